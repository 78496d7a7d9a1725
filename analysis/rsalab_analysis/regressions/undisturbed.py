"""A night's ratio to its reference, from the rounds in which each side had its core to itself.

A neighbour on the core's other hardware thread slows our code and the reference's by different
factors. The ratio in a typical round therefore follows the neighbour's hours, by more than the
steps that a history must find. The ratio between undisturbed rounds does not.
"""

from collections.abc import Sequence

import numpy as np

from rsalab_analysis.regressions.reference import Reference, log_levels
from rsalab_analysis.statistics.estimate import Estimates, Floats, estimate, independent_sum
from rsalab_analysis.statistics.rounds import Grid

# Wider than the spread of undisturbed rounds, and well below what a shared core costs.
_WITHIN = 0.10
_FEWEST_ROUNDS = 3
# If one side kept this much more of its rounds than the other, it never ran undisturbed.
_LOPSIDED = 0.5


def _undisturbed(log_speed: Floats) -> Floats:
    """NaN for the other rounds. The mark is the second fastest, since the first may be a fluke."""
    ordered = np.sort(np.nan_to_num(log_speed, nan=-np.inf), axis=1)
    mark = ordered[:, -min(2, ordered.shape[1])]
    return np.where(log_speed >= mark[:, None] - _WITHIN, log_speed, np.nan)


def nightly_levels(grid: Grid, against: Sequence[Reference | None]) -> Estimates:
    """As `log_levels` for every series, which is kept where this has nothing to add."""
    typical = log_levels(grid, grid.series, against)
    pairs = zip(grid.series, against, strict=True)
    rows = np.array(
        [
            (row, grid.row_of[target, other.cell if other else cell])
            for row, ((target, cell), other) in enumerate(pairs)
        ],
        dtype=np.int64,
    ).reshape(-1, 2)
    # The slow changes that `exposed` allows for are what has just been left out.
    sides = estimate(_undisturbed(grid.log_speed), grid.boots, exposed=False)
    kept, taken = sides.rounds[rows], np.isfinite(grid.log_speed).sum(axis=1)[rows]
    share = kept / taken
    applies = (
        (rows[:, 0] != rows[:, 1])
        & ~grid.keygen[rows[:, 0]]  # whose fast rounds are lucky keys
        & (kept < taken).any(axis=1)
        & (kept >= _FEWEST_ROUNDS).all(axis=1)
        & (np.abs(share[:, 0] - share[:, 1]) <= _LOPSIDED)
    )
    weights = np.tile([1.0, -1.0], (len(rows), 1))
    return independent_sum(sides, rows, weights).where(applies, typical)
