"""Turns: the series that are compared on one machine alternate, a few milliseconds at a time."""

import uuid
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace

from rsalab.measuring.harness import (
    LONGEST_TURN,
    SHORTEST_TURN,
    Side,
    SideTotals,
    most_in_one_job,
    read_turns,
    turns_job,
    with_lead_in,
)
from rsalab.measuring.launchers import Launcher
from rsalab.measuring.pauses import Pauses
from rsalab.measuring.pilot import lengthen_turns
from rsalab.measuring.record import FAILURES_IN_A_ROW, log
from rsalab.measuring.schedule import derived_seed
from rsalab.measuring.sides import Draw, Series, Sides, by_our_clock, hung_after, was_paused
from rsalab.programs.base import ProgramError, WrongResultError, failure_text
from rsalab.programs.reference import COUNTS_A_SECOND, reference_commands
from rsalab.targets.base import Job, JobResult
from rsalab_analysis.grouping import grouped
from rsalab_analysis.runs.cell import Cell
from rsalab_analysis.runs.run import KernelTurns
from rsalab_analysis.runs.sample_log import Slot

# A steady program's longer step is cut into slices. Another might sleep on while it is suspended.
_SLICED_FROM = 0.01
_SHORTEST_SLICE = 0.004
# What recurs every few milliseconds, such as a timer's tick, meets turns of this length evenly.
_EVEN_TURN, _FEWEST_EVEN_TURNS = 0.005, 20
_MOST_IN_CACHE = 2
_LEAST_STEPS_A_TURN = 4  # where one more is spent on its lead-in
_ALL_ON_CPU = 0.99
_KERNEL_SHARE = 0.3  # of a turn
_TURNS_OF_REFERENCE_ALONE = 50
# A core changes its clock for up to a millisecond when AVX-512 code starts or stops. Totals
# average that out, but a side is set against the reference turn by turn, and must first settle.
_BURST_WITH_REFERENCE = 4

_Group = tuple[Series, ...]


class Turns:
    def __init__(self, sides: Sides, pauses: Pauses) -> None:
        self._sides, self._pauses = sides, pauses
        self._config, self._record, self._fleet = sides.config, sides.record, sides.fleet
        self._failures: Counter[_Group] = Counter()

    def pilot(self, launcher: Launcher, new: Collection[tuple[str, Cell]]) -> None:
        """Of each group with a newly calibrated program whose working set may be large."""
        for group in list(self._groups(launcher, list(self._sides.plan.supported))):
            quick = [it for it in group if not (self._is_sliced(it) or it.cell.traits.is_random)]
            if any(
                (target.name, cell) in new and not self._sides.plan.serving(cell).is_ours
                for target, cell in quick
            ):
                lengthen_turns(self._sides, launcher, quick)

    def takes_turns(self, series: Series) -> bool:
        # Workers fill the machine, so nothing can take turns with them.
        if not self._config.turn_seconds or series.cell.workers > 1:
            return False
        return bool(self._sides.calibration(series).turn_seconds) and (
            self._is_steady(series) or self._sides.step_seconds(series) <= LONGEST_TURN
        )

    def take(self, launcher: Launcher, cells: Sequence[Cell], number: int) -> None:
        due = [group for group in self._groups(launcher, cells) if self._is_due(group, number)]
        planned = [self._sides_of(launcher, group, number) for group in due]
        jobs = [self._job(launcher, *pair, number) for pair in zip(due, planned, strict=True)]
        paused = self._pauses.total()
        results = self._fleet.results(launcher.runs_on, jobs)
        for result, job, group, sides in zip(results, jobs, due, planned, strict=False):
            before, paused = paused, self._pauses.total()
            try:
                self._keep(launcher, group, sides, number, job, result, paused - before)
                self._failures[group] = 0
            except (ProgramError, ValueError) as error:
                self._failures[group] += 1
                log.info("Turns failed in round %d: %s", number + 1, error)
            if self._failures[group] == FAILURES_IN_A_ROW:
                self._record.notice(
                    f"On {launcher.runs_on.name}, the turns of {group[0].cell} and what it is "
                    "compared with kept failing, so those ratios rest on fewer rounds or on "
                    "whole processes. logs/run.log has the cause."
                )
        if self._config.reference:
            self._take_reference_alone(launcher, cells, number)

    def _is_steady(self, series: Series) -> bool:
        return self._sides.plan.serving(series.cell).is_steady

    def _is_sliced(self, series: Series) -> bool:
        return self._is_steady(series) and self._sides.step_seconds(series) > _SLICED_FROM

    def _has_stalled(self, series: Series, number: int) -> bool:
        """In a round before that one."""
        earlier = (
            self._record.turns_taken(series.target.name, series.cell, n) for n in range(number)
        )
        return any(
            it.lost_seconds or (it.cpu_seconds or 0) < _ALL_ON_CPU * (it.total_seconds or 0)
            for it in earlier
            if it
        )

    def _groups(self, launcher: Launcher, cells: Sequence[Cell]) -> Iterator[_Group]:
        every = (Series(target, cell) for cell in sorted(cells) for target in launcher.targets)
        able = (it for it in every if self._record.can_measure(it.target.name, it.cell))
        taking = filter(self.takes_turns, able)
        for group in grouped(taking, lambda it: self._sides.families[it.cell]).values():
            # The cores warm them up in this order, so the longest begin first.
            group.sort(key=lambda it: -round(self._sides.calibration(it).warm_up_seconds))
            most = most_in_one_job([self._sides.side(launcher, it, 0, 1, 1, 0) for it in group])
            parts = (group[at : at + most] for at in range(0, len(group), most))
            yield from (tuple(part) for part in parts if len(part) > 1 or self._config.reference)

    def _is_due(self, group: _Group, number: int) -> bool:
        """Turns come first in a round. A late side needs its partners to take theirs again."""
        record = self._record
        taken = [record.turns_taken(target.name, cell, number) for target, cell in group]
        is_whole = all(taken) and len({sample.group for sample in taken if sample}) == 1
        is_open = any(record.is_owed(target.name, cell, number) for target, cell in group)
        return is_open and not is_whole and self._failures[group] < FAILURES_IN_A_ROW

    def _sides_of(self, launcher: Launcher, group: _Group, number: int) -> list[Side]:
        """With those of the reference, which come last."""
        config, sides = self._config, self._sides
        # Equally long turns, since beside a busy neighbour a short one is interrupted less.
        step = max((sides.step_seconds(it) for it in group if not self._is_sliced(it)), default=0)
        # Two steady programs stay in the caches together.
        is_steady = all(map(self._is_steady, group))
        leads_in = len(group) > _MOST_IN_CACHE or not is_steady
        turn = max(
            step,
            # Against the reference, each turn is a figure of its own, so many are better.
            min(_EVEN_TURN, config.turn_seconds / _FEWEST_EVEN_TURNS) * (not config.reference),
            min(_LEAST_STEPS_A_TURN * step, LONGEST_TURN) * leads_in,
            _SHORTEST_SLICE * any(map(self._is_sliced, group)),
            *(sides.calibration(series).turn_seconds for series in group),
        )
        # A ratio is no surer than its shorter side, so the partners of one that stalls work longer.
        period = max(sides.calibration(series).stall_period for series in group)
        seconds = max(config.turn_seconds, period / max(1, len(group) - 1))
        draw, planned = Draw.of(config.seed, number, sides.families[group[0].cell], "turns"), []
        if is_steady and number and not any(self._has_stalled(it, number) for it in group):
            draw = Draw(length=1.0, phase=0.0)
        for series in group:
            side = sides.side_in_turns(launcher, series, number, turn, seconds, draw)
            each = sides.shared_seconds[series.cell][series.target.name]
            # All targets alike, or their times would be by different clocks.
            is_sliced = any(self._is_sliced(it) for it in group if it.cell == series.cell)
            cycles = side.turns * (max(1.0, side.count * each / turn) if is_sliced else 1)
            if leads_in and not (is_sliced or series.cell.traits.is_random):
                side = with_lead_in(side, each, is_steady)
            planned.append((replace(side, slice_seconds=turn * is_sliced), cycles))
        turns = max(1, round(draw.length * config.turn_seconds / turn))
        planned += [(side, turns) for side in self._kernels(launcher, turn, turns).values()]
        # A side with little to do spreads it over the time that the longest takes.
        longest = max(cycles for _, cycles in planned)
        return [replace(side, every=int(longest / cycles)) for side, cycles in planned]

    def _job(self, launcher: Launcher, group: _Group, sides: list[Side], number: int) -> Job:
        config, cell = self._config, group[0].cell
        seconds = sum(
            side.operations * self._sides.seconds_each(series)
            for series, side in zip(group, sides, strict=False)
        )
        return turns_job(
            self._fleet.platform_of(launcher.runs_on),
            sides,
            max(hung_after(seconds), self._sides.timeout(group, seconds)),
            pin=self._sides.may_pin(group),
            seed=derived_seed(config.seed, "turns", number, *self._sides.families[cell]),
            burst=_BURST_WITH_REFERENCE if config.reference else 1,
            with_times=config.reference,
        )

    def _keep(
        self,
        launcher: Launcher,
        group: _Group,
        sides: list[Side],
        number: int,
        job: Job,
        result: JobResult,
        paused: float,
    ) -> None:
        """Records the samples, or raises ProgramError or ValueError."""
        if result.exit_status != 0:
            raise ProgramError(failure_text(result, job.timeout))
        totals = read_turns(result.stdout, len(sides))
        if was_paused(totals.wall_seconds, paused):
            raise ProgramError("they were frozen, or their machine slept")
        record, samples, name = self._record, [], uuid.uuid4().hex[:8]
        for series, side, done in zip(group, sides, totals.sides, strict=False):
            try:
                sample = self._sides.sample(series, number, side, [done], totals)
            except WrongResultError as error:
                record.void(series.cell, f"on {series.target.name}, {error}")
                continue
            except ProgramError as error:
                raise ProgramError(f"{series.target.name}: {series.cell}: {error}") from error
            earlier = record.turns_taken(series.target.name, series.cell, number)
            sample.method, sample.group, sample.turns = "turns", name, side.turns
            sample.repeat = earlier.repeat + 1 if earlier else 0
            # A slow key is no stall.
            sample.lost_seconds = None if series.cell.traits.is_random else done.lost_seconds
            sample.turn_nanoseconds = _nanoseconds(done, result.clock_rate) or None
            samples.append(by_our_clock(sample, result.clock_rate))
        if samples and self._config.reference:
            kernels = self._kernels(launcher, 0, 0)
            samples[0].reference = _reference(
                kernels, sides[len(group) :], totals.sides[len(group) :], result.clock_rate
            )
        record.add(*samples)

    def _kernels(self, launcher: Launcher, turn: float, turns: int) -> dict[str, Side]:
        if not self._config.reference:
            return {}
        target, count = launcher.runs_on, round(_KERNEL_SHARE * turn * COUNTS_A_SECOND)
        described = self._record.manifest.targets[target.name]
        commands = reference_commands(self._config, self._fleet.platform_of(target), described)
        return {
            kernel: Side(launcher.command(target, argv), count, turns, untimed=1)
            for kernel, argv in commands.items()
        }

    def _take_reference_alone(self, launcher: Launcher, cells: Sequence[Cell], number: int) -> None:
        """For the series that took no turns, just before their whole processes."""
        record, target = self._record, launcher.runs_on
        slots = [(each.name, cell, number) for each in launcher.targets for cell in cells]
        waiting = [it for it in slots if record.lacks_process(*it) and not record.turns_taken(*it)]
        if not waiting:
            return
        kernels = self._kernels(launcher, SHORTEST_TURN, _TURNS_OF_REFERENCE_ALONE)
        sides, platform = list(kernels.values()), self._fleet.platform_of(target)
        job = turns_job(
            platform,
            sides,
            hung_after(0),
            pin=self._config.pin,
            burst=_BURST_WITH_REFERENCE,
            with_times=True,
        )
        for result in self._fleet.results(target, [job]):
            try:
                totals = read_turns(result.stdout, len(sides))
                reference = _reference(kernels, sides, totals.sides, result.clock_rate)
            except ValueError:
                log.info("The reference failed: %s", failure_text(result, job.timeout))
                return
            for slot in waiting:
                record.hold_reference(Slot(*slot), reference)


def _nanoseconds(done: SideTotals, clock_rate: float) -> list[int]:
    return [round(each / clock_rate) for each in done.nanoseconds]


def _reference(
    kernels: Iterable[str], sides: Sequence[Side], totals: Sequence[SideTotals], clock_rate: float
) -> dict[str, KernelTurns]:
    return {
        kernel: KernelTurns(
            count=side.count,
            seconds=done.confirmed_seconds / side.turns / clock_rate,
            waited_seconds=done.waited_seconds and done.waited_seconds / side.turns / clock_rate,
            turn_nanoseconds=_nanoseconds(done, clock_rate),
        )
        for kernel, side, done in zip(kernels, sides, totals, strict=True)
    }
