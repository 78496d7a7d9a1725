"""Turns: the series that are compared on one machine share a core, a millisecond at a time."""

import random
import uuid
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from rsalab.config.model import Config
from rsalab.measuring.calibration import key_count, shared_counts
from rsalab.measuring.fleet import Fleet
from rsalab.measuring.pauses import Pauses
from rsalab.measuring.record import FAILURES_IN_A_ROW, RunRecord, log
from rsalab.measuring.sampling import (
    allowance_to_start,
    calibrated_work,
    empty_sample,
    hung_after,
    was_paused,
)
from rsalab.measuring.schedule import derived_seed
from rsalab.planning.cells import Plan
from rsalab.programs.base import ProgramError, WrongResultError, failure_text
from rsalab.programs.reference import REFERENCE_COUNT, reference_commands
from rsalab.programs.turns import Side, SideTotals, TurnTotals, turns_job
from rsalab.targets.base import Command, Job, JobResult, Target
from rsalab_analysis.runs.cell import Cell
from rsalab_analysis.runs.run import KernelTurns
from rsalab_analysis.runs.sample_log import Slot

TURN_SECONDS = 0.001
# A machine's speed changes within longer turns than this, so they would cancel little.
LONGEST_TURN_SECONDS = 0.025
_FEWEST_TURNS = 2
_TURNS_OF_REFERENCE_ALONE = 50
_MOST_SIDES = 64  # a Windows command line holds their commands
_MOST_LETTERS = 20_000  # of it, for the inputs in hex that libraries and users' programs are given

_Group = tuple[tuple[Target, Cell], ...]


@dataclass(frozen=True)
class Station:
    """Targets whose programs one process can start. The first of them runs that process."""

    targets: tuple[Target, ...]

    def command(self, target: Target, argv: Sequence[str]) -> Command:
        return target.command_here(argv) if self.targets[0].is_native else Command(".", tuple(argv))


def stations(targets: Sequence[Target]) -> list[Station]:
    """Of the targets of one host. A guest is a station by itself."""
    here = sorted((t for t in targets if t.runs_here), key=lambda target: not target.is_native)
    joined = tuple(here) if here and here[0].is_native else ()
    alone = [Station((target,)) for target in targets if target not in joined]
    return [Station(joined), *alone] if joined else alone


class Turns:
    def __init__(
        self, config: Config, plan: Plan, record: RunRecord, fleet: Fleet, pauses: Pauses
    ) -> None:
        self._config, self._plan, self._record, self._fleet = config, plan, record, fleet
        self._pauses = pauses
        self._failures: Counter[_Group] = Counter()

    def is_quick_enough(self, target: str, cell: Cell) -> bool:
        takes_turns = self._plan.supported[cell].takes_turns
        return takes_turns and self._step_seconds(target, cell) <= LONGEST_TURN_SECONDS

    def take(self, station: Station, cells: Sequence[Cell], number: int) -> None:
        due = [group for group in self._groups(station, cells) if self._is_due(group, number)]
        jobs = [self._job(station, group, number) for group in due]
        paused = self._pauses.total()
        results = self._fleet.results(station.targets[0], jobs)
        for result, job, group in zip(results, jobs, due, strict=False):
            before, paused = paused, self._pauses.total()
            problem = self._keep(station, group, number, job, result, paused - before)
            self._failures[group] = self._failures[group] + 1 if problem else 0
            if problem:
                log.info("Turns failed in round %d: %s", number + 1, problem)
            if self._failures[group] == FAILURES_IN_A_ROW:
                self._record.notice(
                    f"The turns of {group[0][1].bits}-bit {group[0][1].operation} on "
                    f"{station.targets[0].name} kept failing, so those ratios rest on fewer "
                    "rounds or on whole processes. logs/run.log has the cause."
                )
        if self._config.reference:
            self._take_reference_alone(station, cells, number)

    def _take_reference_alone(self, station: Station, cells: Sequence[Cell], number: int) -> None:
        """For the series that took no turns, just before their whole processes."""
        record, first = self._record, station.targets[0]
        slots = [Slot(target.name, cell, number) for target in station.targets for cell in cells]
        waiting = [s for s in slots if record.is_worth_trying(s) and not record.turns_taken(*s[:3])]
        if not waiting:
            return
        kernels, platform = self._kernels(station), self._fleet.platform_of(first)
        turns, pin = _TURNS_OF_REFERENCE_ALONE, self._config.pin
        job = turns_job(platform, list(kernels.values()), turns, number, pin, hung_after(0), True)
        for result in self._fleet.results(first, [job]):
            try:
                totals = TurnTotals.model_validate_json(result.stdout)
                reference = _reference_turns(kernels, totals.sides, turns)
            except ValueError:
                log.info("The reference failed: %s", failure_text(result, job.timeout))
                return
            for slot in waiting:
                record.hold_reference(slot, reference)

    def _kernels(self, station: Station) -> dict[str, Side]:
        """The reference's sides, which come last in a job."""
        if not self._config.reference:
            return {}
        first = station.targets[0]
        described = self._record.manifest.targets[first.name]
        commands = reference_commands(self._config, self._fleet.platform_of(first), described)
        return {
            kernel: Side(REFERENCE_COUNT, station.command(first, argv))
            for kernel, argv in commands.items()
        }

    def _groups(self, station: Station, cells: Sequence[Cell]) -> Iterator[_Group]:
        """The series of one size and operation, since those are what is compared."""
        alike: dict[tuple[int, str], list[tuple[Target, Cell]]] = {}
        for cell in sorted(cells) if self._config.turn_seconds else ():
            for target in station.targets:
                if self._record.can_measure(target.name, cell) and self.is_quick_enough(
                    target.name, cell
                ):
                    alike.setdefault((cell.bits, cell.operation), []).append((target, cell))
        for (bits, _), sides in alike.items():
            has_inputs = any(self._plan.supported[cell].is_foreign for _, cell in sides)
            most = min(_MOST_SIDES, _MOST_LETTERS // (bits // 4)) if has_inputs else _MOST_SIDES
            parts = (sides[at : at + most] for at in range(0, len(sides), most))
            yield from (tuple(part) for part in parts if len(part) > 1 or self._config.reference)

    def _seconds_each(self, target: str, cell: Cell) -> float:
        calibrated = self._record.calibrations[target, cell]
        return calibrated.seconds / calibrated.count

    def _step_seconds(self, target: str, cell: Cell) -> float:
        """Of the least work that the series can do."""
        return self._seconds_each(target, cell) * self._plan.supported[cell].step

    def _is_due(self, group: _Group, number: int) -> bool:
        """Turns come first in a round. A late side needs its partners to take theirs again."""
        record = self._record
        taken = [record.turns_taken(target.name, cell, number) for target, cell in group]
        is_whole = all(taken) and len({sample.group for sample in taken if sample}) == 1
        is_open = any(record.is_worth_trying(Slot(t.name, cell, number)) for t, cell in group)
        return is_open and not is_whole and self._failures[group] < FAILURES_IN_A_ROW

    def _job(self, station: Station, group: _Group, number: int) -> Job:
        config = self._config
        # Equally long turns, since beside a busy neighbour a short one is interrupted less.
        turn = max(TURN_SECONDS, *(self._step_seconds(target.name, cell) for target, cell in group))
        turn = max(turn, *(self._plan.supported[cell].shortest_turn for _, cell in group))
        sides = []
        for target, cell in group:
            costs = {t.name: self._seconds_each(t.name, c) for t, c in group if c == cell}
            if cell.operation == "keygen":
                count = key_count(turn, costs)
            else:
                count = shared_counts(turn, costs, self._plan.supported[cell].step)[target.name]
            work = replace(calibrated_work(config, self._record, target, cell, number), count=count)
            platform = self._fleet.platform_of(target)
            argv = self._plan.programs.of(cell).serving_command(platform, work)
            sides.append(Side(count, station.command(target, argv), work.warm_up_seconds))
        seed = derived_seed(config.seed, "turns", number, group[0][1].bits, group[0][1].operation)
        # Rounds of one length would cut a side's periodic stalls short at the same point.
        seconds = config.turn_seconds * random.Random(seed).uniform(0.5, 1.5)
        turns = max(_FEWEST_TURNS, round(seconds / turn))
        platform = self._fleet.platform_of(station.targets[0])
        sides += self._kernels(station).values()
        timeout = hung_after(len(sides) * turns * turn)
        timeout += sum(allowance_to_start(self._record.calibrations[t.name, c]) for t, c in group)
        return turns_job(platform, sides, turns, seed, config.pin, timeout, config.reference)

    def _keep(
        self,
        station: Station,
        group: _Group,
        number: int,
        job: Job,
        result: JobResult,
        paused: float,
    ) -> str | None:
        """Records the samples, or says why there are none."""
        if result.exit_status != 0:
            return failure_text(result, job.timeout)
        try:
            totals = TurnTotals.model_validate_json(result.stdout)
            sides = list(zip(group, totals.sides[: len(group)], strict=True))
            kernels = self._kernels(station)
            reference = _reference_turns(kernels, totals.sides[len(group) :], totals.turns)
        except ValueError as error:
            return f"unreadable output: {error}"
        if any(was_paused(side.seconds, paused) for side in totals.sides):
            return "they were frozen, or their machine slept"
        record, samples, name = self._record, [], uuid.uuid4().hex[:8]
        for (target, cell), side in sides:
            try:
                work = calibrated_work(self._config, record, target, cell, number)
                checksum = self._plan.programs.of(cell).check_answer(
                    work, side.version, side.result
                )
            except WrongResultError as error:
                record.void(cell, f"on {target.name}, {error}")
                checksum = ""
            except ProgramError as error:
                return f"{target.name}: {cell}: {error}"
            earlier = record.turns_taken(target.name, cell, number)
            sample = empty_sample(self._config, record, target, cell, number)
            sample.method, sample.group, sample.turns = "turns", name, totals.turns
            sample.repeat = earlier.repeat + 1 if earlier else 0
            sample.count, sample.total_seconds = side.count, side.seconds
            # A slow key is no stall.
            sample.lost_seconds = None if cell.operation == "keygen" else side.lost_seconds
            # Threads may wait for each other's cores, which is a cost of their own. And the waiting
            # is known only of a first thread, on which a JVM or Go may do no work.
            is_foreign = self._plan.supported[cell].is_foreign
            is_known = cell.threads == 1 and not is_foreign
            sample.waited_seconds = side.waited_seconds if is_known else None
            sample.warm_up_seconds = side.warm_up_seconds if is_foreign else None
            sample.turn_nanoseconds = side.nanoseconds
            samples.append(sample)
            record.compare_checksum(target.name, cell, side.count, name, checksum)
        samples[0].reference = reference or None
        record.add(*samples)
        return None


def _reference_turns(
    kernels: Iterable[str], sides: Sequence[SideTotals], turns: int
) -> dict[str, KernelTurns]:
    """Raises ValueError unless each kernel has its side."""
    return {
        kernel: KernelTurns(
            count=side.count // turns,
            seconds=side.seconds / turns,
            turn_nanoseconds=side.nanoseconds or [],
        )
        for kernel, side in zip(kernels, sides, strict=True)
    }
