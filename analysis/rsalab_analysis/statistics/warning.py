"""A warning about a run, and the wording that all warnings share."""

from collections.abc import Sequence
from typing import NamedTuple

from rsalab_analysis.runs.cell import Cell

_CELLS_NAMED = 3


class RunWarning(NamedTuple):
    kind: str
    target: str | None  # None where it concerns the whole run
    message: str
    advice: str


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def some_cells(cells: Sequence[Cell]) -> str:
    """`5 cells (a; b; c; and 2 more)`, so that one warning serves any number of them."""
    distinct = list(dict.fromkeys(cells))
    names = [str(cell) for cell in distinct[:_CELLS_NAMED]]
    if len(distinct) == 1:
        return names[0]
    if len(distinct) > _CELLS_NAMED:
        names.append(f"and {len(distinct) - _CELLS_NAMED:,} more")
    return f"{len(distinct):,} cells ({'; '.join(names)})"
