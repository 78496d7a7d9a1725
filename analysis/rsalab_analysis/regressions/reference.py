"""Throughput as a ratio to a reference's in the same rounds, which cancels a machine's speed."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rsalab_analysis.runs.cell import Cell
from rsalab_analysis.runs.run import Run
from rsalab_analysis.statistics.combine import log_throughput
from rsalab_analysis.statistics.estimate import Estimates
from rsalab_analysis.statistics.ratios import log_ratios
from rsalab_analysis.statistics.rounds import Grid, Series, grid_of

# The verdict on a reference's own cells. The word is a released value of that column.
REFERENCE_VERDICT = "yardstick"
_PUBLIC_OPERATIONS = ("encrypt", "verify")

# Where processes queue for a processor, a short one gets a larger share than a reference's long
# loop does, so the ratio itself moves. This is the share of its time that ours may have waited.
STARVED = 0.25


class Reference(NamedTuple):
    """A cell that others are taken relative to. Its version is the tool named as its engine."""

    cell: Cell
    title: str  # of its engine


def references(run: Run) -> dict[Series, Reference]:
    """For each other series, the most alike cell that a reference engine ran on its target."""
    series, engine = grid_of(run).series, run.manifest.engine
    offered: dict[str, list[Reference]] = {}
    for target, cell in series:
        if (record := engine(cell.engine)).reference:
            offered.setdefault(target, []).append(Reference(cell, record.title or cell.engine))
    return {
        (target, cell): min(offered[target], key=lambda other: _distance(cell, other.cell))
        for target, cell in series
        if target in offered and not engine(cell.engine).reference
    }


def _distance(cell: Cell, other: Cell) -> tuple[bool, float, Cell]:
    other_kind = (cell.operation in _PUBLIC_OPERATIONS) != (other.operation in _PUBLIC_OPERATIONS)
    return other_kind, abs(math.log(cell.bits / other.bits)), other


def log_levels(
    grid: Grid, series: Sequence[Series], against: Sequence[Reference | None]
) -> Estimates:
    """Log throughput over that of its reference in `against`, or by itself where that is None."""
    rows = [grid.row_of[one] for one in series]
    alone = Estimates(**{name: every[rows] for name, every in vars(log_throughput(grid)).items()})
    pairs = [
        (one, (one[0], to.cell) if to else one) for one, to in zip(series, against, strict=True)
    ]
    relative = np.array([to is not None for to in against], dtype=bool)
    return log_ratios(grid, pairs).where(relative, alone)


def starved_targets(run: Run) -> list[str]:
    """The targets that were too short of CPU for a reference to allow for it."""
    cpu, loop, threads, targets = (
        run.samples[name].to_numpy()
        for name in ("cpu_seconds", "loop_seconds", "threads", "target")
    )
    known = (cpu > 0) & (loop > 0) & (threads == 1)
    own = {name: known & (targets == name) for name in run.manifest.targets}
    return [name for name, of in own.items() if cpu[of].sum() < (1 - STARVED) * loop[of].sum()]


def basis_text(reference: Reference | None) -> str:
    if reference is None:
        return "throughput"
    return f"ratio to {reference.title} {reference.cell.bits} {reference.cell.operation}"
