"""A run in progress: what is known so far, kept in step with its folder."""

import logging
import threading
import time
from collections import Counter
from collections.abc import Collection
from pathlib import Path

from rsalab.console import note
from rsalab_analysis.runs.cell import Cell
from rsalab_analysis.runs.folder import SAMPLES, read_samples, write_manifest
from rsalab_analysis.runs.manifest import Calibration, Disturbance, Exclusion, Manifest
from rsalab_analysis.runs.planned import owes_whole_process, planned_rounds
from rsalab_analysis.runs.run import KernelTurns, Run, Sample, samples_frame
from rsalab_analysis.runs.sample_log import SampleLog, Slot, missing_count, slot_of

# A cell that fails this often in a row on one target is left for `resume`, or a hang would
# cost a timeout in every round of the night.
FAILURES_IN_A_ROW = 3

log = logging.getLogger("rsalab.run")


def tell(message: str) -> None:
    """For the user now, and for whoever reads the log in the morning."""
    note(message)
    log.info(message)


class RunRecord:
    """Safe to call from the thread of each host. The caller holds the folder's lock."""

    def __init__(self, folder: Path, manifest: Manifest) -> None:
        self.folder, self.manifest = folder, manifest
        self._lock = threading.RLock()
        self._log = SampleLog(folder / SAMPLES)
        self._samples, _ = read_samples(folder, manifest)
        self._finished: set[Slot] = set()
        self._turns: dict[tuple[str, Cell, int], Sample] = {}
        self._references: dict[Slot, dict[str, KernelTurns]] = {}
        self._failures: Counter[tuple[str, Cell]] = Counter()
        self._excluded = {(each.target, each.cell) for each in manifest.exclusions}
        self.calibrations = {(each.target, each.cell): each for each in manifest.calibrations}
        self._checksums: dict[tuple[object, ...], tuple[str, str, Cell]] = {}
        for each in manifest.calibrations:
            self.compare_checksum(each.target, each.cell, each.check_count, None, each.checksum)
        for sample in self._samples:
            if sample.status == "ok":
                self._take_in(sample)

    def usable_cores(self, target: str) -> int:
        return self.manifest.targets[target].usable_cores or 1

    def is_possible(self, target: str, cell: Cell) -> bool:
        return (None, cell) not in self._excluded and (target, cell) not in self._excluded

    def can_measure(self, target: str, cell: Cell) -> bool:
        pair = target, cell
        is_ready = pair in self.calibrations and self._failures[pair] < FAILURES_IN_A_ROW
        return is_ready and self.is_possible(*pair)

    def lacks_process(self, target: str, cell: Cell, number: int) -> bool:
        return self.can_measure(target, cell) and Slot(target, cell, number) not in self._finished

    def is_owed(self, target: str, cell: Cell, number: int) -> bool:
        """Whether that round still lacks a sample that it must have."""
        has_turns = (target, cell, number) in self._turns
        is_enough = has_turns and not owes_whole_process(self.manifest, number)
        return self.lacks_process(target, cell, number) and not is_enough

    def turns_taken(self, target: str, cell: Cell, number: int) -> Sample | None:
        """The series' latest turns in that round."""
        return self._turns.get((target, cell, number))

    def planned_rounds(self) -> dict[Cell, Collection[int]]:
        with self._lock:
            return planned_rounds(self.manifest, ((s.cell, s.round) for s in self._samples))

    def is_complete(self) -> bool:
        return not missing_count(self.manifest, self._samples)

    def has_samples(self, target: str) -> bool:
        with self._lock:
            return any(sample.target == target for sample in self._samples)

    def hold_reference(self, slot: Slot, reference: dict[str, KernelTurns]) -> None:
        """To be stored with the sample that is about to be taken."""
        self._references[slot] = reference

    def add(self, *samples: Sample) -> None:
        """In one write, so that a kill leaves all of them or none."""
        with self._lock:
            for sample in samples:
                sample.run_id = self.manifest.run_id
                if sample.status == "ok":
                    sample.reference = self._references.pop(slot_of(sample), sample.reference)
            self._log.append(*samples)
            self._samples += samples
            for sample in samples:
                if sample.status != "ok":
                    self._failures[sample.target, sample.cell] += 1
                    tell(f"{sample.target}: {sample.cell}: {sample.error}")
                    continue
                self._take_in(sample)
                if sample.method == "process":
                    self._failures.pop((sample.target, sample.cell), None)

    def fail_trial(self, target: str, cell: Cell, cause: str, has_hung: bool) -> None:
        self.add(
            Sample(
                target=target,
                **cell._asdict(),
                round=0,
                time=time.time(),
                status="timeout" if has_hung else "failed",
                error=f"while calibrating: {cause}",
            )
        )

    def _take_in(self, sample: Sample) -> None:
        self._finished.add(slot_of(sample))
        if sample.method == "turns":
            self._turns[sample.target, sample.cell, sample.round] = sample
        if sample.checksum:
            self.compare_checksum(
                sample.target, sample.cell, sample.count, sample.round, sample.checksum
            )

    def disturbed(self, disturbance: Disturbance) -> None:
        with self._lock:
            self.manifest.disturbances.append(disturbance)
            self.save()

    def restarts(self, target: str) -> int:
        """How often the target booted again when nobody had planned it."""
        events = self.manifest.disturbances
        return sum((each.kind, each.target) == ("reboot", target) for each in events)

    def calibrate(self, calibration: Calibration) -> None:
        with self._lock:
            self.manifest.calibrations.append(calibration)
            self.calibrations[calibration.target, calibration.cell] = calibration

    def exclude(self, exclusion: Exclusion) -> None:
        with self._lock:
            if (exclusion.target, exclusion.cell) not in self._excluded:
                self._excluded.add((exclusion.target, exclusion.cell))
                self.manifest.exclusions.append(exclusion)

    def void(self, cell: Cell, reason: str) -> None:
        with self._lock:
            if (None, cell) not in self._excluded:
                self.exclude(Exclusion(cell=cell, status="void", reason=reason))
                tell(f"VOID: {cell}: {reason}.")
                self.save()

    def replan(self, cells: list[Cell], exclusions: list[Exclusion]) -> None:
        """The new cells include all that have samples."""
        manifest, planned = self.manifest, set(cells)
        manifest.cells = cells
        manifest.exclusions = [each for each in manifest.exclusions if each.cell in planned]
        self._excluded = {(each.target, each.cell) for each in manifest.exclusions}
        for exclusion in exclusions:
            self.exclude(exclusion)

    def notice(self, text: str) -> None:
        with self._lock:
            if text not in self.manifest.notices:
                self.manifest.notices.append(text)
                tell(text)

    def compare_checksum(
        self, target: str, cell: Cell, count: int, number: int | None, checksum: str
    ) -> None:
        """The same work gives one checksum on every target, engine and round, or is void.

        `number` is the round, which picks the keys that are made; None for the calibration.
        """
        if not checksum:
            return
        work = (
            cell.variant,
            cell.bits,
            cell.operation,
            count,
            number if cell.traits.is_random else 0,
        )
        with self._lock:
            first, first_target, first_cell = self._checksums.setdefault(
                work, (checksum, target, cell)
            )
            fresh = [each for each in {cell, first_cell} if (None, each) not in self._excluded]
            if checksum == first or not fresh:
                return
            reason = (
                f"the same work gave checksum {first} on {first_target} ({first_cell.engine}) "
                f"and {checksum} on {target} ({cell.engine}), so one of them computes wrongly"
            )
            for each in fresh:
                self.void(each, reason)

    def as_run(self) -> Run:
        with self._lock:
            return Run(self.manifest, samples_frame(self._samples))

    def sync(self) -> None:
        self._log.sync()

    def save(self) -> None:
        with self._lock:
            self._log.sync()
            write_manifest(self.folder, self.manifest)

    def close(self) -> None:
        self._log.close()
