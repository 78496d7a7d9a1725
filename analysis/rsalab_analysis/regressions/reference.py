"""Throughput as a ratio to OpenSSL's in the same rounds, which cancels a machine's good days."""

import math
from collections.abc import Sequence

import numpy as np

from rsalab_analysis.runs.cell import Cell
from rsalab_analysis.runs.run import Run
from rsalab_analysis.statistics.combine import log_throughput
from rsalab_analysis.statistics.comparisons import log_ratios
from rsalab_analysis.statistics.estimate import Estimates
from rsalab_analysis.statistics.rounds import Grid, Series

YARDSTICK_ENGINE = "openssl"
_PUBLIC_OPERATIONS = ("encrypt", "verify")

# Where processes queue for a processor, a short one gets a larger share than OpenSSL's long
# loop does, so the ratio itself moves. This is the share of its time that ours may have waited.
STARVED = 0.25


def yardsticks(grid: Grid) -> dict[Series, Cell]:
    """For each of our series, the most alike of the cells that OpenSSL ran on the same target."""
    offered: dict[str, list[Cell]] = {}
    for target, cell in grid.series:
        if cell.engine == YARDSTICK_ENGINE:
            offered.setdefault(target, []).append(cell)
    return {
        (target, cell): min(offered[target], key=lambda other: _distance(cell, other))
        for target, cell in grid.series
        if cell.engine != YARDSTICK_ENGINE and target in offered
    }


def _distance(cell: Cell, other: Cell) -> tuple[bool, float, Cell]:
    other_kind = (cell.operation in _PUBLIC_OPERATIONS) != (other.operation in _PUBLIC_OPERATIONS)
    return other_kind, abs(math.log(cell.bits / other.bits)), other


def log_levels(grid: Grid, series: Sequence[Series], against: Sequence[Cell | None]) -> Estimates:
    """Log throughput over that of the cell in `against`, or by itself where that is None."""
    rows = [grid.row_of[one] for one in series]
    alone = Estimates(**{name: every[rows] for name, every in vars(log_throughput(grid)).items()})
    pairs = [(one, (one[0], cell or one[1])) for one, cell in zip(series, against, strict=True)]
    relative = np.array([cell is not None for cell in against], dtype=bool)
    return log_ratios(grid, pairs).where(relative, alone)


def starved_targets(run: Run) -> list[str]:
    """The targets that were too short of CPU for the yardstick to allow for it."""
    cpu, loop, threads, targets = (
        run.samples[name].to_numpy()
        for name in ("cpu_seconds", "loop_seconds", "threads", "target")
    )
    known = (cpu > 0) & (loop > 0) & (threads == 1)
    own = {name: known & (targets == name) for name in run.manifest.targets}
    return [name for name, of in own.items() if cpu[of].sum() < (1 - STARVED) * loop[of].sum()]


def basis_text(yardstick: Cell | None) -> str:
    if yardstick is None:
        return "throughput"
    return f"ratio to OpenSSL {yardstick.bits} {yardstick.operation}"
