"""The figures that the five studies print.

`published.csv` holds one per row, with the number of its table. They are the work of the authors
whom `studies.py` cites, and only the names of the variants are ours.
"""

from functools import cache
from importlib.resources import files
from typing import Any

import pandas as pd

_TEXT_COLUMNS = ["study", "table", "os", "variant", "engine", "operation", "unit", "note"]


@cache
def _rows() -> list[dict[Any, Any]]:
    return published_figures().to_dict("records")


def published_figures() -> pd.DataFrame:
    """Columns: study, table, os, variant, engine, operation, bits, value, unit and note."""
    with files(__package__).joinpath("published.csv").open("rb") as file:
        return pd.read_csv(file, dtype=dict.fromkeys(_TEXT_COLUMNS, str), keep_default_na=False)


def _matching(study: str, where: dict[str, str | int]) -> list[dict[Any, Any]]:
    wanted = (where | {"study": study}).items()
    return [row for row in _rows() if all(row[column] == value for column, value in wanted)]


def figures(study: str, **where: str | int) -> list[float]:
    return [row["value"] for row in _matching(study, where)]


def sizes(study: str, **where: str | int) -> list[int]:
    return sorted({row["bits"] for row in _matching(study, where)})


def figure(study: str, **where: str | int) -> float:
    """The one figure that matches."""
    (value,) = figures(study, **where)
    return value
