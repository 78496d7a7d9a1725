"""Tables with a row per series: throughput, descriptive figures and start-up time."""

from collections import Counter

import numpy as np
import pandas as pd

from rsalab_analysis.runs.run import Run
from rsalab_analysis.statistics.estimate import divide, estimate
from rsalab_analysis.statistics.looks import single_confidence
from rsalab_analysis.statistics.rounds import grid_of, series_frame
from rsalab_analysis.statistics.throughput import consistent_log_throughput


def throughput_table(run: Run) -> pd.DataFrame:
    """`ops_per_s` with its 95% interval; `overall_ops_per_s` is all operations over all time."""
    grid = grid_of(run)
    found = consistent_log_throughput(run)
    margin = found.margin(single_confidence(run))
    return series_frame(run, grid.series).assign(
        ops_per_s=np.exp(found.value),
        ci_low=np.exp(found.value - margin),
        ci_high=np.exp(found.value + margin),
        samples=found.rounds,
        overall_ops_per_s=grid.counts.sum(axis=1) / grid.seconds.sum(axis=1),
    )


def cell_summary(run: Run) -> pd.DataFrame:
    """Seconds per operation over all rounds, untrimmed; `cv` is a fraction, `peak_rss` bytes."""
    grid = grid_of(run)
    per_op = pd.DataFrame(divide(grid.seconds, grid.counts))
    mean, deviation = per_op.mean(axis=1).to_numpy(), per_op.std(axis=1).to_numpy()
    joules, memory = grid.spread(run.samples["joules"]), grid.spread(run.samples["peak_rss"])
    metered = joules > 0  # a counter that stands still has measured nothing
    metered_ops = np.where(metered, grid.spread(run.samples["count"]), 0).sum(axis=1)
    return series_frame(run, grid.series).assign(
        samples=(grid.counts > 0).sum(axis=1),
        mean=mean,
        sd=deviation,
        min=per_op.min(axis=1).to_numpy(),
        max=per_op.max(axis=1).to_numpy(),
        cv=deviation / mean,
        peak_rss=np.fmax.reduce(np.where(memory > 0, memory, np.nan), axis=1),
        joules_per_op=divide(np.where(metered, joules, 0).sum(axis=1), metered_ops),
    )


def startup_table(run: Run) -> pd.DataFrame:
    """Each target's time for a command with no timed operation, on one cell for all targets.

    Start-up includes loading a key and a round trip, so the cell is `keygen`, which has
    neither, or else the smallest. Targets whose start-up was not timed have no row.
    """
    grid = grid_of(run)
    seconds = grid.spread(run.samples["startup_seconds"])
    found = estimate(np.log(np.where(seconds > 0, seconds, np.nan)), grid.boots)
    timed = np.flatnonzero(found.rounds > 0).tolist()
    # Ranked by size, not by the times: the least of many noisy times would flatter a target.
    rank = {
        cell: (-targets, cell.operation != "keygen", cell.bits, cell)
        for cell, targets in Counter(grid.series[row][1] for row in timed).items()
    }
    chosen: dict[str, int] = {}
    for row in sorted(timed, key=lambda row: rank[grid.series[row][1]]):
        chosen.setdefault(grid.series[row][0], row)
    rows = sorted(chosen.values())
    value, margin = found.value[rows], found.margin()[rows]
    return series_frame(run, [grid.series[row] for row in rows]).assign(
        startup_seconds=np.exp(value),
        ci_low=np.exp(value - margin),
        ci_high=np.exp(value + margin),
        samples=found.rounds[rows],
    )
