"""One ratio from several runs, with the machine as the unit."""

import math
from collections.abc import Sequence
from statistics import fmean, variance
from typing import NamedTuple

import numpy as np
import pandas as pd

from rsalab_analysis.machines.likeness import HARDWARE, fingerprint
from rsalab_analysis.runs.cell import CELL_COLUMNS, Cell
from rsalab_analysis.runs.copies import distinct_runs, sample_digests
from rsalab_analysis.runs.run import Run
from rsalab_analysis.statistics.comparisons import baseline_pairs
from rsalab_analysis.statistics.estimate import Estimates
from rsalab_analysis.statistics.ratios import log_ratios
from rsalab_analysis.statistics.rounds import Series, grid_of
from rsalab_analysis.statistics.verdicts import Judged

# Ratios that agree this well are one figure, rounded or copied, and say nothing of its error.
_NO_SPREAD = 1e-9

_Pair = frozenset[tuple[str, ...]]  # the fingerprints of the machines of two targets


class _Finding(NamedTuple):
    machines: _Pair
    value: float
    error: float
    freedom: float
    rounds: int
    sides: tuple[set[int], set[int]]  # the digests of the samples behind it


class _Comparison(NamedTuple):
    baseline: str
    target: str
    cell: Cell
    # Wine, an emulated CPU or another OS under the same name is another thing to compare.
    baseline_label: str
    target_label: str
    baseline_os: str
    os: str

    def reversed(self) -> "_Comparison":
        names, labels = (self.target, self.baseline), (self.target_label, self.baseline_label)
        return _Comparison(*names, self.cell, *labels, self.os, self.baseline_os)


def pooled_comparisons(runs: Sequence[Run]) -> pd.DataFrame:
    """The comparisons that at least two runs made, between targets of the same names.

    Each machine counts once, however many runs and rounds it gave. Where all the runs are from
    one machine, the run is the unit, and the result speaks of that machine alone.
    """
    runs = distinct_runs(runs)
    independent = {key: _independent(found) for key, found in _findings(runs).items()}
    shared = {key: found for key, found in independent.items() if len(found) > 1}
    pooled = np.array([_pool(found) for found in shared.values()]).reshape(-1, 5)
    rounds = np.array([sum(f.rounds for f in found) for found in shared.values()], dtype=np.int64)
    value, error, freedom, unit_error, unit_freedom = pooled.T
    estimates = Estimates(value, error, freedom, unit_error, unit_freedom, rounds)
    table = pd.DataFrame(
        [(key.baseline, key.target, key.os, *key.cell) for key in shared],
        columns=["baseline", "target", "os", *CELL_COLUMNS],
    )
    same_within = min((run.manifest.same_within for run in runs), default=0.0)
    return table.assign(
        **Judged(estimates, same_within).columns(),
        rounds=rounds,
        runs=[len(found) for found in shared.values()],
        machines=[len({f.machines for f in found}) for found in shared.values()],
        baseline_label=[key.baseline_label for key in shared],
        target_label=[key.target_label for key in shared],
    )


def _findings(runs: Sequence[Run]) -> dict[_Comparison, list[_Finding]]:
    findings: dict[_Comparison, list[_Finding]] = {}
    for run in runs:
        measured = _measured(run)
        pairs, targets = baseline_pairs(run), run.manifest.targets
        machines = {
            name: fingerprint(target.as_machine(), HARDWARE) for name, target in targets.items()
        }
        found = log_ratios(grid_of(run), pairs)
        error, freedom = found.coarsest()
        for row, ((name, cell), (baseline, counterpart)) in enumerate(pairs):
            if not found.rounds[row] or counterpart != cell:  # two libraries share no cell
                continue
            labels = targets[baseline].label(baseline), targets[name].label(name)
            key = _Comparison(baseline, name, cell, *labels, targets[baseline].os, targets[name].os)
            value = found.value[row]
            if key.reversed() in findings:
                key, value = key.reversed(), -value
            both = frozenset({machines[baseline], machines[name]})
            sides = measured[name, cell], measured[baseline, cell]
            finding = _Finding(both, value, error[row], freedom[row], found.rounds[row], sides)
            findings.setdefault(key, []).append(finding)
    return findings


def _measured(run: Run) -> dict[Series, set[int]]:
    grid, digests = grid_of(run), sample_digests(run.samples)
    found: dict[Series, set[int]] = {series: set() for series in grid.series}
    for row, digest in zip(grid.sample_row.tolist(), digests.tolist(), strict=True):
        if row >= 0:
            found[grid.series[row]].add(digest)
    return found


def _independent(findings: list[_Finding]) -> list[_Finding]:
    """Two imports may share one side, such as the file of a baseline. The fuller then counts."""
    kept: list[_Finding] = []
    for finding in sorted(findings, key=lambda it: -sum(map(len, it.sides))):
        pairs = ((a, b) for other in kept for a in finding.sides for b in other.sides)
        if not any(a <= b or b <= a for a, b in pairs):
            kept.append(finding)
    return kept


def _pool(findings: list[_Finding]) -> tuple[float, float, float, float, float]:
    """The mean over units; its error and freedom within the runs; and those between the units."""
    by_machine: dict[_Pair, list[_Finding]] = {}
    for finding in findings:
        by_machine.setdefault(finding.machines, []).append(finding)
    units = list(by_machine.values()) if len(by_machine) > 1 else [[f] for f in findings]
    means = [fmean(finding.value for finding in unit) for unit in units]
    # A run of one figure has no error of its own, yet it shows in the spread between the units.
    errors = [f.error / len(unit) / len(units) for unit in units for f in unit]
    within = float(np.nansum(np.square(errors)))
    between = variance(map(float, means)) / len(units)
    if max(within, between) < _NO_SPREAD**2:
        within = between = math.nan
    freedom = max(float(np.nansum([finding.freedom for finding in findings])), 1.0)
    return fmean(means), math.sqrt(within), freedom, math.sqrt(between), len(units) - 1
