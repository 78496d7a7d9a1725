"""Estimates of log throughput, and of its weighted sums: ratios, their means, and slopes."""

from dataclasses import replace

import numpy as np

from rsalab_analysis.statistics.estimate import (
    TRIM,
    Estimates,
    Flags,
    Floats,
    Integers,
    divide,
    estimate,
    independent_sum,
)
from rsalab_analysis.statistics.rounds import Grid

# A ratio is spoilt by a burst on either side, so it is trimmed harder once there are rounds to
# spare. In simulation, with a neighbour busy half the time, that finds a 5% difference in 93% of
# runs of 60 rounds, where TRIM finds it in 59%. With fewer rounds it loses more than it gains.
RATIO_TRIM = 0.3
MANY_ROUNDS = 30


def log_throughput(grid: Grid) -> Estimates:
    """Of each series: the trimmed mean over rounds, but for `keygen` keys over total time."""
    found = estimate(_round_values(grid), grid.boots, np.where(grid.keygen, 0.0, TRIM))
    # Imported figures that are all equal are one figure, rounded or copied, with no known spread.
    repeated = grid.imported & (found.error < 1e-12)
    return replace(found, error=np.where(repeated, np.nan, found.error))


def weighted_sums(grid: Grid, rows: Integers, weights: Floats, same_keys: Flags) -> Estimates:
    """For each line of `rows` and `weights`, that sum of log throughputs, taken round by round.

    A weight of 0 pads a short line. `same_keys` marks the lines whose `keygen` terms cancel the
    luck of the keys, by comparing one cell on two targets.
    """
    used = weights != 0
    lucky = (grid.keygen[rows] & used).any(axis=1) & ~same_keys
    terms = grid.log_speed[rows]
    if lucky.any():
        terms[lucky] = _round_values(grid)[rows[lucky]]
    sums = np.where(used[:, :, None], terms * weights[:, :, None], 0.0).sum(axis=1)
    apart = (grid.hosts[rows] != grid.hosts[rows[:, :1]]).any(axis=1)
    trim = np.where(np.isfinite(sums).sum(axis=1) >= MANY_ROUNDS, RATIO_TRIM, TRIM)
    paired = estimate(sums, grid.boots, np.where(lucky, 0.0, trim), exposed=apart)
    unpaired = (grid.imported[rows] & used).any(axis=1)
    if not unpaired.any():
        return paired
    return independent_sum(log_throughput(grid), rows, weights).where(unpaired, paired)


def _round_values(grid: Grid) -> Floats:
    values = grid.log_speed.copy()
    values[grid.keygen] = _jackknifed(grid.counts[grid.keygen], grid.seconds[grid.keygen])
    return values


def _jackknifed(counts: Floats, seconds: Floats) -> Floats:
    """Values whose mean is log(keys / total time), and whose spread gives its jackknife error.

    A slow key is part of the cost of key generation, so it may be neither trimmed nor shrunk
    by a logarithm.
    """
    present = counts > 0
    rounds = present.sum(axis=1, keepdims=True)
    keys, total = counts.sum(axis=1, keepdims=True), seconds.sum(axis=1, keepdims=True)
    without = np.nan_to_num(np.log(divide(keys - counts, total - seconds))) * present
    influence = (rounds - 1) * (without.sum(axis=1, keepdims=True) / rounds - without)
    return np.where(present, np.log(keys / total) + influence, np.nan)
