"""Like rows of a table tell each other how noisy a round is.

This follows Smyth's moderated t (2004), but never lowers a row's own variance: a row that agrees
with itself by luck is widened, and in return gains degrees of freedom.
"""

from collections.abc import Hashable, Sequence
from dataclasses import replace

import numpy as np
from scipy.special import digamma, polygamma

from rsalab_analysis.grouping import grouped
from rsalab_analysis.statistics.estimate import Estimates, Flags

_FEWEST_ROWS = 4
# How alike the rows are is itself a rough estimate, so they are never trusted further than this.
_MOST_BORROWED_FREEDOM = 12.0
_FAR_NOISIER = 4.0  # times the median variance


def with_moderated_variance(
    found: Estimates, kinds: Sequence[Hashable], has_odd_round: Flags | None = None
) -> Estimates:
    """Rows of one kind were measured in the same way, for about as long.

    A row that one odd round made far noisier than the rest says nothing of them, so they then share
    once more without it.
    """
    known = np.flatnonzero((found.standard_error > 0) & (found.degrees_of_freedom > 0)).tolist()
    error, freedom = found.standard_error.copy(), found.degrees_of_freedom.copy()
    variances = error**2 * found.rounds
    groups = []
    for rows in map(np.array, grouped(known, kinds.__getitem__).values()):
        groups.append(rows)
        if has_odd_round is not None:
            is_noisy = variances[rows] > _FAR_NOISIER * np.median(variances[rows])
            if (is_odd := is_noisy & has_odd_round[rows]).any():
                groups.append(rows[~is_odd])
    for rows in (rows for rows in groups if len(rows) >= _FEWEST_ROWS):
        own, variance = found.degrees_of_freedom[rows], variances[rows]
        logs = np.log(variance) - digamma(own / 2) + np.log(own / 2)
        chance = polygamma(1, own / 2).mean()  # the variance of the logs if all rows are alike
        # Only a row that is noisier than the others is at risk, so a very quiet one is no bar.
        unlikeness = np.maximum(logs, np.median(logs) - np.sqrt(chance)).var(ddof=1) - chance
        borrowed = 2 / max(unlikeness, 2 / _MOST_BORROWED_FREEDOM)
        shared = (borrowed * np.exp(logs.mean()) + own * variance) / (borrowed + own)
        error[rows] = np.sqrt(np.maximum(variance, shared) / found.rounds[rows])
        freedom[rows] = own + borrowed
    return replace(found, standard_error=error, degrees_of_freedom=freedom)
