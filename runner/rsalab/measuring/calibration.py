"""The short run that proves equal checksums, and the count that fills a sample."""

import contextlib
import math
from collections.abc import Mapping
from dataclasses import dataclass

from rsalab.config.model import Config
from rsalab.measuring.examining import examine
from rsalab.measuring.fleet import Fleet
from rsalab.measuring.record import RunRecord
from rsalab.planning.cells import Plan
from rsalab.programs.base import (
    Examined,
    Work,
    failure_text,
)
from rsalab.targets.base import Target
from rsalab_analysis.runs.cell import Cell
from rsalab_analysis.runs.manifest import Calibration, Exclusion

# A trial of an eighth of a sample is long enough to outlast cold caches, and adds about 1% to
# a run of ten rounds. One that proves under half as long is tried again, longer.
_TRIAL_SHARE = 1 / 8
_MOST_TRIALS = 5
# One stall can make a short trial look long, and would leave its cell with too little work for
# the whole run. So a trial is believed alone only if it took longer than this.
_LONGER_THAN_A_STALL = 0.5
_MOST_GROWTH = 1000  # a clock that read almost 0 must not give a count that runs for hours
_SHORTEST_SECONDS = 1e-6
_LIKE_SPEED = 2.5  # wider than trials of one machine differ, even a busy one


@dataclass
class _Trials:
    """What the trials of one cell have shown so far."""

    checksum: str  # of the first, whose count is the same on every target
    count: int  # of the latest
    seconds_each: float
    repeats: int = 0
    examined: Examined | None = None

    def repeat(self, cell: Cell, count: int, seconds_each: float) -> None:
        # Noise only ever adds time, but a quick key is luck.
        is_keygen = cell.operation == "keygen"
        self.seconds_each = seconds_each if is_keygen else min(self.seconds_each, seconds_each)
        self.count, self.repeats = count, self.repeats + 1

    def suffices(self, seconds: float) -> bool:
        return self.count * self.seconds_each >= (seconds if self.repeats else _LONGER_THAN_A_STALL)


def count_for(seconds: float, seconds_each: float, step: int) -> int:
    return max(1, round(seconds / seconds_each / step)) * step


def shared_counts(seconds: float, costs: Mapping[str, float], step: int) -> dict[str, int]:
    """A count for each target, which is one and the same for targets of like speed.

    Beside a busy neighbour, a short sample gets a larger share of its core than a long one. So
    counts that differed by the luck of a trial would bias a ratio in every round.
    """
    counts: dict[str, int] = {}
    fastest_alike = 0.0
    for target in sorted(costs, key=costs.__getitem__):
        if costs[target] > fastest_alike * _LIKE_SPEED:
            fastest_alike = costs[target]
        counts[target] = count_for(seconds, fastest_alike, step)
    return counts


def key_count(seconds: float, costs: Mapping[str, float]) -> int:
    """All targets make the same keys, so one count must suit the fastest and the slowest."""
    return count_for(seconds, math.sqrt(min(costs.values()) * max(costs.values())), 1)


class Calibrator:
    def __init__(self, config: Config, plan: Plan, record: RunRecord, fleet: Fleet) -> None:
        self._config, self._plan, self._record, self._fleet = config, plan, record, fleet
        self._trials: dict[Cell, dict[str, _Trials]] = {}

    def run(self, keygen_counts: Mapping[Cell, int]) -> None:
        """Calibrates whatever is not yet. `keygen_counts` repeats another run's keys."""
        self._fleet.on_each_target(self._calibrate)
        seconds = self._config.seconds_per_sample
        earlier = {cell: each.count for (_, cell), each in self._record.calibrations.items()}
        for cell, trials in self._trials.items():
            costs = {target: trial.seconds_each for target, trial in trials.items()}
            if cell.operation == "keygen":
                count = earlier.get(cell) or keygen_counts.get(cell) or key_count(seconds, costs)
                counts = dict.fromkeys(costs, count)
            else:
                counts = shared_counts(seconds, costs, self._plan.supported[cell].step)
            for target, trial in trials.items():
                self._settle(target, cell, trial, counts[target])
        self._record.save()

    def _calibrate(self, target: Target) -> None:
        cells = {cell: self._plan.supported[cell] for cell in self._cells_to_try(target)}
        trials: dict[Cell, _Trials] = {}
        counts = {cell: how.check_count for cell, how in cells.items() if not how.is_foreign}
        enough = self._config.seconds_per_sample * _TRIAL_SHARE
        for _ in range(_MOST_TRIALS):
            failed = self._try(target, counts, trials)
            for cell in self._try(target, failed, trials):
                trials.pop(cell, None)
            counts = {
                cell: min(
                    count_for(enough, trial.seconds_each, self._plan.supported[cell].step),
                    trial.count * _MOST_GROWTH,
                )
                for cell, trial in trials.items()
                if not trial.suffices(enough / 2)
            }
        foreign = [cell for cell, how in cells.items() if how.is_foreign]
        for cell, found in examine(target, foreign, self._plan, self._record, self._fleet).items():
            trials[cell] = _Trials("", 1, found.seconds_each, examined=found)
        for cell, trial in trials.items():
            self._trials.setdefault(cell, {})[target.name] = trial

    def _cells_to_try(self, target: Target) -> list[Cell]:
        record, name = self._record, target.name
        facts = record.manifest.targets[name].facts
        cells = []
        for cell, support in self._plan.supported.items():
            if isinstance(cores := facts.get("cores"), int) and cell.threads > cores:
                record.notice(
                    f"{name} has {cores} core(s), so its cells with {cell.threads} threads share "
                    "cores and understate what threads can gain."
                )
            if (name, cell) in record.calibrations or not record.is_possible(name, cell):
                continue
            if isinstance(cores, int) and cell.workers > 1 and cell.workers * cell.threads > cores:
                record.notice(
                    f"{name} has {cores} core(s), so its cells with {cell.workers} workers share "
                    "cores."
                )
            program = self._plan.programs.of(cell)
            if reason := program.why_not_on(record.manifest.targets[name], cell):
                record.exclude(
                    Exclusion(cell=cell, status="unsupported", reason=reason, target=name)
                )
            elif support.check_count:
                cells.append(cell)
            else:
                seconds = program.expected_seconds(cell, self._config.seconds_per_sample)
                record.calibrate(
                    Calibration(target=name, cell=cell, count=0, checksum="", seconds=seconds)
                )
        return cells

    def _try(
        self, target: Target, counts: dict[Cell, int], trials: dict[Cell, _Trials]
    ) -> dict[Cell, int]:
        """Adds to `trials`, and returns the part of `counts` that failed but did not hang."""
        failed = {}
        programs, platform = self._plan.programs, self._fleet.platform_of(target)
        works = [Work(cell, count, self._config.seed) for cell, count in counts.items()]
        jobs = [programs.of(work.cell).trial_job(platform, work) for work in works]
        for result, work in zip(self._fleet.results(target, jobs), works, strict=False):
            cell, trial = work.cell, None
            if result.exit_status == 0:
                with contextlib.suppress(ValueError):
                    trial = programs.of(cell).read_trial(result)
            if trial is None:
                cause = failure_text(result, self._config.timeout)
                self._record.fail_trial(target.name, cell, cause, result.exit_status is None)
                if result.exit_status is None:
                    trials.pop(cell, None)
                else:
                    failed[cell] = work.count
                continue
            seconds_each = max(trial.seconds, _SHORTEST_SECONDS) / work.count
            if cell in trials:
                trials[cell].repeat(cell, work.count, seconds_each)
                continue
            trials[cell] = _Trials(trial.checksum, work.count, seconds_each)
            self._record.compare_checksum(target.name, cell, work.count, None, trial.checksum)
            self._record.manifest.targets[target.name].facts["pinned"] = trial.pinned
        return failed

    def _settle(self, target: str, cell: Cell, trial: _Trials, count: int) -> None:
        calibration = Calibration(
            target=target,
            cell=cell,
            count=count,
            checksum=trial.checksum,
            check_count=self._plan.supported[cell].check_count,
            seconds=count * trial.seconds_each,
        )
        if found := trial.examined:
            calibration.warm_up_seconds = found.warm_up_seconds
            calibration.startup_seconds, calibration.version = found.startup_seconds, found.version
        self._record.calibrate(calibration)
