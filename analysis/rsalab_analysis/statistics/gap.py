"""Where the time went: how much of a ratio is the code's speed, and how much is interruptions."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rsalab_analysis.runs.run import Run
from rsalab_analysis.statistics.estimate import divide
from rsalab_analysis.statistics.interim_analyses import single_confidence
from rsalab_analysis.statistics.ratios import Pair, Paired, mean_log_ratio, paired_work, rows_of
from rsalab_analysis.statistics.rounds import grid_of
from rsalab_analysis.statistics.values import Estimate
from rsalab_analysis.statistics.verdicts import ratio_bounds


class Gap(NamedTuple):
    code: Estimate  # the ratio with each side's lost time left out, and its 95% interval
    lost: tuple[float, float]  # the share of its time that each side lost
    pairs: int  # for which that was measured

    @property
    def code_share(self) -> float:
        """How much of the whole ratio, on a log scale, is the code's speed."""
        code = math.log(self.code.value)
        whole = code + math.log1p(-self.lost[0]) - math.log1p(-self.lost[1])
        return code / whole if whole else math.nan


def gap_of(run: Run, pairs: Sequence[Pair]) -> Gap | None:
    """The mean over the pairs. None if lost time was measured for none of them.

    Turns lose the time by which they stall. A process loses the time that it is off its CPU.
    """
    grid = grid_of(run)
    work = paired_work(grid, rows_of(grid, pairs))
    cpu, loop = (grid.spread(run.samples[name]) for name in ("cpu_seconds", "loop_seconds"))
    # A CPU clock that always reads 0 has measured nothing, and threads add up their times.
    is_told = np.nansum(cpu, axis=1) > 0
    is_told &= np.array([cell.threads * cell.callers == 1 for _, cell in grid.series], dtype=bool)
    off_cpu = np.where(is_told[:, None], grid.seconds * (1 - divide(cpu, loop)), np.nan)
    stalled = np.maximum(grid.turns.lost_seconds[work.rows] - work.left_out(grid), 0)
    lost = np.where(work.by_turns[:, None, None], stalled, off_cpu[work.rows])
    lost = np.where(work.counts > 0, lost, 0.0)
    shares = divide(lost.sum(axis=2), work.seconds.sum(axis=2))
    known = (shares < 1).all(axis=1) & ~work.has_import(grid)
    if not known.any():
        return None
    running = Paired(
        work.rows[known], work.counts[known], (work.seconds - lost)[known], work.by_turns[known]
    )
    code = mean_log_ratio(grid, running)
    first, second = np.maximum(0, 1 - np.exp(np.log1p(-shares[known]).mean(axis=0))).tolist()
    low, high = np.concatenate(ratio_bounds(code, single_confidence(run))).tolist()
    return Gap(Estimate(math.exp(code.value[0]), low, high), (first, second), int(known.sum()))
