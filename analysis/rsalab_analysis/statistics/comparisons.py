"""Ratios of throughput: between targets, between cells, and their verdicts."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rsalab_analysis.runs.run import Run
from rsalab_analysis.statistics.combine import weighted_sums
from rsalab_analysis.statistics.estimate import (
    CONFIDENCE,
    VERDICT_CONFIDENCE,
    Estimates,
    Floats,
    Integers,
    each_of,
)
from rsalab_analysis.statistics.rounds import Grid, Series, grid_of, series_frame

Pair = tuple[Series, Series]

# An interval from very few rounds can be wider than a float; nobody reads it beyond this.
_WIDEST_MARGIN = math.log(1e12)


class Ratio(NamedTuple):
    value: float
    low: float
    high: float
    rounds: int


def verdict(low: float, high: float, same_within: float) -> str:
    """`same`, `faster`, `slower` or `inconclusive`, from a throughput ratio's interval alone."""
    if 1 - same_within <= low and high <= 1 + same_within:
        return "same"
    if low > 1:
        return "faster"
    return "slower" if high < 1 else "inconclusive"


def comparisons_table(run: Run) -> pd.DataFrame:
    """Each target's throughput over the baseline's, in each cell that both measured.

    `ratio_low` and `ratio_high` hold for all rows together with VERDICT_CONFIDENCE, and decide
    the verdict. `single_low` and `single_high` are the 95% interval of that row taken alone.
    """
    grid, pairs = grid_of(run), baseline_pairs(run)
    found = log_ratios(grid, pairs)
    table = series_frame(run, [first for first, _ in pairs])
    table.insert(0, "baseline", [second[0] for _, second in pairs])
    rows = _rows_of(grid, pairs)
    paired = ~(grid.imported[rows[:, 0]] | grid.imported[rows[:, 1]])
    return table.assign(
        **judged_columns(found, run.manifest.same_within),
        rounds=found.rounds,
        paired=paired,
        same_host=paired & (grid.hosts[rows[:, 0]] == grid.hosts[rows[:, 1]]),
    )


def contrast_table(
    run: Run, column: str, reference: str | int, corrected: bool = False
) -> pd.DataFrame:
    """Each series' throughput over that of the series that differs only in `column`.

    The references themselves have no row. Intervals are 95% each, and carry no verdict, unless
    `corrected` asks for the columns of `comparisons_table`.
    """
    grid = grid_of(run)
    change: dict[str, Any] = {column: reference}
    candidates = (((t, cell), (t, cell._replace(**change))) for t, cell in grid.series)
    pairs = [(a, b) for a, b in candidates if a != b and b in grid.row_of]
    found = log_ratios(grid, pairs)
    table = series_frame(run, [first for first, _ in pairs]).assign(reference=reference)
    if corrected:
        return table.assign(**judged_columns(found, run.manifest.same_within), rounds=found.rounds)
    low, high = ratio_bounds(found, CONFIDENCE)
    return table.assign(
        ratio=np.exp(found.value), ratio_low=low, ratio_high=high, rounds=found.rounds
    )


def paired_ratio(run: Run, pairs: Sequence[Pair], comparisons: int = 1) -> Ratio:
    """The geometric mean over the pairs of the first's throughput over the second's.

    Only rounds that have every series count. The interval holds with 95% confidence together
    with those of `comparisons` such calls. All is NaN if a series has no usable sample.
    """
    grid = grid_of(run)
    if not pairs or any(series not in grid.row_of for pair in pairs for series in pair):
        return Ratio(math.nan, math.nan, math.nan, 0)
    net = Counter(grid.row_of[first] for first, _ in pairs)
    net.subtract(grid.row_of[second] for _, second in pairs)
    rows, weights = np.array([list(net)]), np.array([list(net.values())]) / len(pairs)
    same_keys = all(a[1] == b[1] for a, b in pairs if "keygen" in (a[1].operation, b[1].operation))
    found = weighted_sums(grid, rows, weights, np.array([same_keys]))
    low, high = ratio_bounds(found, each_of(comparisons, CONFIDENCE))
    return Ratio(math.exp(found.value[0]), float(low[0]), float(high[0]), int(found.rounds[0]))


def baseline_pairs(run: Run) -> list[Pair]:
    grid, baseline = grid_of(run), next(iter(run.manifest.targets), "")
    return [
        ((target, cell), (baseline, cell))
        for target, cell in grid.series
        if target != baseline and (baseline, cell) in grid.row_of
    ]


def log_ratios(grid: Grid, pairs: Sequence[Pair]) -> Estimates:
    same_keys = np.array([a[1] == b[1] for a, b in pairs], dtype=bool)
    weights = np.tile([1.0, -1.0], (len(pairs), 1))
    return weighted_sums(grid, _rows_of(grid, pairs), weights, same_keys)


def _rows_of(grid: Grid, pairs: Sequence[Pair]) -> Integers:
    rows = [(grid.row_of[first], grid.row_of[second]) for first, second in pairs]
    return np.array(rows, dtype=np.int64).reshape(-1, 2)


def ratio_bounds(found: Estimates, confidence: float) -> tuple[Floats, Floats]:
    margin = np.minimum(found.margin(confidence), _WIDEST_MARGIN)
    return np.exp(found.value - margin), np.exp(found.value + margin)


def verdict_confidence(found: Estimates) -> float:
    """What each interval needs, counting the rows that have one."""
    return each_of(int(np.isfinite(found.error).sum()), VERDICT_CONFIDENCE)


def judged_columns(found: Estimates, same_within: float) -> dict[str, Any]:
    low, high = ratio_bounds(found, verdict_confidence(found))
    single_low, single_high = ratio_bounds(found, CONFIDENCE)
    verdicts = [verdict(a, b, same_within) for a, b in zip(low, high, strict=True)]
    return {
        "ratio": np.exp(found.value),
        "ratio_low": low,
        "ratio_high": high,
        "verdict": np.array(verdicts, dtype=str),
        "single_low": single_low,
        "single_high": single_high,
    }
