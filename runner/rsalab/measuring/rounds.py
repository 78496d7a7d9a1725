"""The rounds: every cell on every target, in a seeded order, until enough are done."""

import time
from functools import partial

from rsalab.config.model import MAX_ROUNDS, Config
from rsalab.console import duration_text
from rsalab.measuring.fleet import Fleet
from rsalab.measuring.progress import RoundProgress
from rsalab.measuring.record import RunRecord
from rsalab.measuring.sampling import read_sample, sample_job
from rsalab.measuring.schedule import blocks, boot_of, round_order, shuffled
from rsalab.planning.cells import Plan
from rsalab.targets.base import BATCH_SECONDS, Job, Target
from rsalab_analysis.runs.cell import Cell
from rsalab_analysis.runs.sample_log import Slot
from rsalab_analysis.statistics import rounds_needed


class Rounds:
    def __init__(self, config: Config, plan: Plan, record: RunRecord, fleet: Fleet) -> None:
        self._config, self._record, self._fleet = config, record, fleet
        self._programs, self._cells = plan.programs, list(plan.supported)
        self._timed_cells = [cell for cell, how in plan.supported.items() if not how.check_count]
        self._progress = RoundProgress()
        self._boot: int | None = None
        self._rounds_foreseen = 0

    def run(self) -> None:
        manifest = self._record.manifest
        self._tell_of_late_samples()
        number = 0
        with self._progress:
            while number < manifest.rounds and self._fleet.alive:
                if self._seconds_to_do(number):
                    self._round(number)
                number += 1
                if self._config.precision:
                    self._decide_on_more(number, self._config.precision)

    def _round(self, number: int) -> None:
        manifest, began = self._record.manifest, time.monotonic()
        rounds = max(manifest.rounds, self._rounds_foreseen)
        later = (rounds - 1 - number) * self._seconds_to_do(rounds - 1)
        self._progress.begin_round(number, rounds, self._seconds_to_do(number) + later)
        self._reboot_if_due(number)
        order = round_order(self._cells, self._config.seed, number)
        self._fleet.on_each_host(partial(self._round_on_host, number, order))
        manifest.measuring_seconds += time.monotonic() - began
        self._record.save()

    def _reboot_if_due(self, number: int) -> None:
        if self._config.boots == 1:
            return
        boot = boot_of(number, self._config.fixed_rounds, self._config.boots)
        if self._boot not in (None, boot):
            self._fleet.on_each_target(self._fleet.reboot)
        self._boot = boot

    def _round_on_host(self, number: int, order: list[Cell], targets: list[Target]) -> None:
        def slowest(cell: Cell) -> float:
            return max(self._seconds(target.name, cell) for target in targets)

        limit = BATCH_SECONDS if any(target.batched for target in targets) else 0.0
        for position, block in enumerate(blocks(order, slowest, limit)):
            for target in shuffled(targets, self._config.seed, number, "targets", position):
                self._measure(target, block, number)

    def _measure(self, target: Target, block: list[Cell], number: int) -> None:
        # A failure may be a passing one, and its second try is still beside its partners.
        failed = self._sample(target, block, number)
        if failed:
            self._sample(target, failed, number)

    def _sample(self, target: Target, cells: list[Cell], number: int) -> list[Cell]:
        """Returns the cells that failed. One that timed out is too slow to try again."""
        work, failed = self._jobs(target, cells, number), []
        results = self._fleet.results(target, list(work))
        for result, (job, served) in zip(results, work.items(), strict=False):
            for cell in served:
                sample = read_sample(
                    self._config, self._programs.of(cell), target, cell, number, job, result
                )
                self._record.add(sample)
                self._progress.advance(self._seconds(target.name, cell))
                if sample.status == "failed":
                    failed.append(cell)
        return failed

    def _jobs(self, target: Target, block: list[Cell], number: int) -> dict[Job, list[Cell]]:
        """A program that runs for a set time may give several cells' samples in one job."""
        record, platform = self._record, self._fleet.platform_of(target)

        def jobs_of(cells: list[Cell]) -> dict[Cell, Job]:
            return {
                cell: sample_job(
                    self._config,
                    self._programs.of(cell),
                    platform,
                    record.calibrations[target.name, cell],
                    number,
                )
                for cell in cells
                if record.is_worth_trying(Slot(target.name, cell, number))
            }

        work = {job: [cell] for cell, job in jobs_of(block).items()}
        if any(cell in self._timed_cells for cell in block):
            for cell, job in jobs_of(self._timed_cells).items():
                if job in work and cell not in work[job]:
                    work[job].append(cell)
        return work

    def _seconds(self, target: str, cell: Cell) -> float:
        calibrated = self._record.calibrations.get((target, cell))
        return calibrated.seconds if calibrated else 0.0

    def _seconds_to_do(self, number: int) -> float:
        return sum(
            self._seconds(target.name, cell)
            for target in self._fleet.alive
            for cell in self._cells
            if self._record.is_worth_trying(Slot(target.name, cell, number))
        )

    def _tell_of_late_samples(self) -> None:
        """Pairing cancels slow changes of the machine only if both sides are close in time."""
        samples = self._record.as_run().samples
        begun = samples.loc[samples["status"] == "ok", "round"]
        passed = int(begun.max()) if len(begun) else 0
        if late := sum(bool(self._seconds_to_do(number)) for number in range(passed)):
            self._record.notice(
                f"Holes in {late} round(s) were filled later, by `rsalab resume`. Those samples "
                "were not taken beside the ones they are compared with, so a change in the "
                "machine between the two attempts would bias their ratios."
            )

    def _decide_on_more(self, done: int, precision: float) -> None:
        """Plans one more round at a time, so that a stop leaves no planned round undone."""
        record, manifest = self._record, self._record.manifest
        if done < manifest.rounds or manifest.finished:
            return
        needed = rounds_needed(record.as_run(), precision)
        if needed <= done or not self._seconds_to_do(done):
            return
        if manifest.measuring_seconds < self._config.time_budget and done < MAX_ROUNDS:
            manifest.rounds = done + 1
            affordable = done * self._config.time_budget / max(manifest.measuring_seconds, 1e-3)
            self._rounds_foreseen = min(needed, int(affordable) + 1, MAX_ROUNDS)
            return
        record.notice(
            f"The time budget of {duration_text(self._config.time_budget)} ended after {done} "
            f"rounds, and a precision of {precision * 100:g}% needs at least {needed}. The "
            "intervals hold, but some are too wide. Raise `time_budget`, or quiet the machine."
        )
