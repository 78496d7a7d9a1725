"""From a calibrated series to its side in a job, and from what the side did to a sample.

Turns and whole processes, of every program, go through both.
"""

import random
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from rsalab.config.model import Config
from rsalab.measuring.calibration import shared_costs
from rsalab.measuring.families import Family, families
from rsalab.measuring.fleet import Fleet
from rsalab.measuring.harness import Side, SideTotals, Totals, count_for
from rsalab.measuring.launchers import Launcher
from rsalab.measuring.record import RunRecord
from rsalab.measuring.schedule import boot_of, derived_seed, work_seed
from rsalab.planning.cells import Plan
from rsalab.programs.base import ProgramError
from rsalab.targets.base import Target
from rsalab_analysis.runs.cell import Cell
from rsalab_analysis.runs.manifest import Calibration
from rsalab_analysis.runs.pairs import compared_cells
from rsalab_analysis.runs.run import Sample

# A process is timed for this many of its own stalls. Fewer would leave each round to chance.
STALLS_A_SAMPLE = 3
# A job is hung once it is this far beyond its calibration. The margin is wide, because a
# timeout that cut off merely slow samples would flatter the figures.
_HUNG_AFTER_SECONDS = 60.0
_HUNG_AFTER_FACTOR = 30.0
_SINGLES_SHARE = 0.05  # of a sample's time
_MOST_SINGLES = 500
_EXCHANGE_SECONDS = 2e-5  # roughly, for a single turn
_EVEN_STEPS = (5**0.5 - 1) / 2, 2**0.5 - 1  # whose multiples are the slowest to repeat
_TRUE_CLOCK = 0.98, 1.02


class Series(NamedTuple):
    target: Target
    cell: Cell


class Draw(NamedTuple):
    """Samples of one length and start would meet a side's periodic stalls at the same points."""

    length: float  # times the usual
    phase: float  # the share of a period that passes untimed

    @classmethod
    def of(cls, seed: int, number: int, family: Family, method: str) -> "Draw":
        """Each is uniformly random, and any few rounds in a row cover its range evenly."""
        chance = random.Random(derived_seed(seed, method, *family))
        length, phase = ((chance.random() + number * step) % 1 for step in _EVEN_STEPS)
        return cls(0.5 + length, phase)


def hung_after(expected_seconds: float) -> float:
    return _HUNG_AFTER_SECONDS + _HUNG_AFTER_FACTOR * expected_seconds


def was_paused(seconds: float, paused: float) -> bool:
    """Whether a time took in the controller's pause. A job may also have run on, undisturbed."""
    return seconds > paused / 2 > 0


@dataclass(frozen=True)
class Sides:
    config: Config
    plan: Plan
    record: RunRecord
    fleet: Fleet

    @cached_property
    def families(self) -> dict[Cell, Family]:
        return families(self.plan.supported, compared_cells(self.record.manifest))

    def calibration(self, series: Series) -> Calibration:
        return self.record.calibrations[series.target.name, series.cell]

    def seconds_each(self, series: Series) -> float:
        found = self.calibration(series)
        return found.seconds / found.count

    @cached_property
    def shared_seconds(self) -> dict[Cell, dict[str, float]]:
        """Of one operation, by cell and target, so that counts are equal where they can be."""
        costs: dict[Cell, dict[str, float]] = {}
        for (target, cell), found in self.record.calibrations.items():
            if found.count:
                costs.setdefault(cell, {})[target] = found.seconds / found.count
        return {cell: shared_costs(cell, own) for cell, own in costs.items()}

    def step_seconds(self, series: Series) -> float:
        """Of the least work that the series can do."""
        return self.seconds_each(series) * self.plan.supported[series.cell].step

    def may_pin(self, group: Sequence[Series]) -> bool:
        """None if not all, since one that could flee a busy core would gain on the others."""
        return self.config.pin and not any(self.calibration(it).has_threads for it in group)

    def timeout(self, group: Sequence[Series], seconds: float) -> float:
        """Of a job whose timed work should take so long."""
        starts = [self.calibration(series) for series in group]
        to_start = 10 * sum(
            (it.startup_seconds + it.warm_up_seconds) * it.cell.workers for it in starts
        )
        # One trial says little about a long tail.
        is_random = any(series.cell.traits.is_random for series in group)
        most = self.config.timeout * len(group)
        return to_start + (most if is_random else min(most, hung_after(seconds)))

    def side(
        self, launcher: Launcher, series: Series, number: int, count: int, turns: int, untimed: int
    ) -> Side:
        target, cell = series
        step, each = self.plan.supported[cell].step, self.seconds_each(series)
        seed = work_seed(self.config.seed, cell, number)
        program, platform = self.plan.serving(cell), self.fleet.platform_of(target)
        command = launcher.command(target, program.words(platform, cell, seed))
        affordable = _SINGLES_SHARE * turns * count * each / (step * each + _EXCHANGE_SECONDS)
        # Callers tell their own latencies, since they only contend while all keep working.
        needs_none = count == step or cell.callers > 1
        singles = 0 if needs_none else min(max(1, round(affordable)), _MOST_SINGLES)
        warm_up = self.calibration(series).warm_up_seconds
        side = Side(command, count, turns, warm_up, untimed, singles, step)
        return replace(side, environment=program.environment(platform, cell))

    def side_in_turns(
        self,
        launcher: Launcher,
        series: Series,
        number: int,
        turn: float,
        seconds: float,
        draw: Draw,
    ) -> Side:
        """Timed for about `seconds`, or longer if it must meet its stalls."""
        period = self.calibration(series).stall_period
        each = self.shared_seconds[series.cell][series.target.name]
        count = count_for(turn, each, self.plan.supported[series.cell].step)
        seconds = draw.length * max(seconds, STALLS_A_SAMPLE * period)
        # A first turn pays for cold caches and new pages, which a slow one hardly feels.
        untimed = round((draw.phase * (period or seconds / 2) + turn) / (count * each))
        return self.side(launcher, series, number, count, count_for(seconds, count * each), untimed)

    def empty_sample(self, series: Series, number: int) -> Sample:
        config, target = self.config, series.target
        planned = boot_of(number, config.fixed_rounds, config.boots) if config.boots > 1 else 0
        return Sample(
            target=target.name,
            **series.cell._asdict(),
            round=number,
            boot=planned + self.record.restarts(target.name),
            time=round(time.time(), 3),
            host_load=target.host_load(),
        )

    def sample(
        self,
        series: Series,
        number: int,
        side: Side,
        copies: Sequence[SideTotals],
        job: Totals,
        singly: Sequence[SideTotals] = (),
    ) -> Sample:
        """Raises ProgramError or WrongResultError. `singly` may have the percentiles."""
        checksum, *_ = [self._prove(series, number, totals) for totals in copies]
        sample, first = self.empty_sample(series, number), copies[0]
        sample.count = sum(totals.count for totals in copies)
        # For several copies, how long all their operations take at the sum of their speeds.
        seconds = sample.count / sum(totals.count / totals.confirmed_seconds for totals in copies)
        sample.total_seconds = sample.loop_seconds = seconds
        share = min(1.0, seconds / job.wall_seconds)  # of what befell the machine meanwhile
        sample.other_cpu_seconds = job.other_cpu_seconds and share * job.other_cpu_seconds
        sample.steal_seconds = job.steal_seconds and share * job.steal_seconds
        if side.warm_up_seconds or side.untimed or len(copies) > 1:
            sample.warm_up_seconds = max(totals.warm_up_seconds for totals in copies)
        if len(copies) == 1:
            sample.own_seconds, sample.cpu_seconds = first.seconds, first.cpu_seconds
            sample.checksum = checksum if checksum and first.done == first.count else None
            # Threads may wait for each other, which is a cost of their own.
            if series.cell.threads == 1 and not self.calibration(series).has_threads:
                sample.waited_seconds = first.waited_seconds
        # The middle copy's, since percentiles cannot be added up.
        middle = sorted(singly or copies, key=lambda it: it.p50_seconds or 0)[len(copies) // 2]
        is_known = first.clock_rate and (middle.latencies or series.cell.callers == 1)
        if is_known and middle.p50_seconds and middle.p99_seconds:  # or its clock is coarse
            rate = 1.0 if _is_clock_true(first) else first.clock_rate
            sample.p50_seconds, sample.p99_seconds = (
                middle.p50_seconds / rate,
                middle.p99_seconds / rate,
            )
            sample.percentile_count = middle.latencies or side.singles or side.turns
        self.record.manifest.targets[series.target.name].facts.setdefault("pinned", job.pinned)
        return sample

    def _prove(self, series: Series, number: int, totals: SideTotals) -> str:
        name, cell, found = series.target.name, series.cell, self.calibration(series)
        if totals.shown_version != found.version:
            raise ProgramError(
                f"it has changed since this run began: its `ready` line gave {found.version!r}, "
                f"and now {totals.shown_version!r}. Put that back, or start a new run"
            )
        if not (totals.count and totals.confirmed_seconds):
            raise ProgramError("it did no work that could be timed")
        proof = self.plan.serving(cell).prove(cell, totals.answer(self.record.usable_cores(name)))
        if found.checked and not proof.is_checked:
            raise ProgramError("it has stopped printing its `key` line")
        self.record.compare_checksum(name, cell, totals.done, number, proof.checksum)
        return proof.checksum


def _is_clock_true(totals: SideTotals) -> bool:
    """Its clock runs on while it waits for the core, so it lies between our two."""
    least, most = _TRUE_CLOCK
    return least * totals.busy_seconds <= totals.seconds <= most * totals.confirmed_seconds


def by_our_clock(sample: Sample, clock_rate: float) -> Sample:
    """For a target whose clock runs at another rate than the controller's."""
    if clock_rate == 1:
        return sample
    times = {
        name: value / clock_rate
        for name, value in vars(sample).items()
        if name.endswith("_seconds") and value is not None
    }
    return sample.model_copy(update=times | {"clock_rate": clock_rate})
