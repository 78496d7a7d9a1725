"""Operations over total time, in a form that the one estimator takes."""

import numpy as np

from rsalab_analysis.statistics.estimate import Floats, divide


def jackknifed(counts: Floats, seconds: Floats) -> Floats:
    """A value a round, whose mean is log(operations / total time) and whose spread is its error.

    A stall or a slow key counts in full: it is neither trimmed nor shrunk by a logarithm.
    A round with a count of 0 is missing.
    """
    present = counts > 0
    seconds = np.where(present, seconds, 0.0)
    rounds = present.sum(axis=-1, keepdims=True)
    done, total = counts.sum(axis=-1, keepdims=True), seconds.sum(axis=-1, keepdims=True)
    without = np.nan_to_num(
        np.log(divide(np.where(done > counts, done - counts, np.nan), total - seconds))
    )
    without *= present
    influence = (rounds - 1) * (divide(without.sum(axis=-1, keepdims=True), rounds) - without)
    return np.where(present, np.log(divide(done, total)) + influence, np.nan)
