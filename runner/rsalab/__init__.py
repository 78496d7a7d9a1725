"""Repeatable benchmarks of RSA variants across operating systems.

The public API is `load_run` and what it returns: see docs/api.md.
"""

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rsalab.results import Results

__all__ = ["load_run"]


def load_run(path: str | PathLike[str]) -> "Results":
    """Open a run folder, finished or not, or a bundle. Its tables are pandas frames.

    Raises `rsalab.errors.InputError` if it is not one, is damaged, or has a newer format.
    """
    # Imported here, or every command would wait for pandas.
    from rsalab.results import Results
    from rsalab_analysis.runs import loading

    return Results(loading.load_run(Path(path)))
