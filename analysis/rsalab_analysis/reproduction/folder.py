"""The folder that `rsalab reproduce` writes: the original run, and this lab's beside it."""

from pathlib import Path

from rsalab_analysis.runs.folder import MANIFEST
from rsalab_analysis.runs.loading import load_run
from rsalab_analysis.runs.run import Run

ORIGINAL = "original"
REPRODUCTION = "reproduction"


def is_reproduction(folder: Path) -> bool:
    return all((folder / part / MANIFEST).is_file() for part in (ORIGINAL, REPRODUCTION))


def load_both(folder: Path) -> tuple[Run, Run]:
    return load_run(folder / ORIGINAL), load_run(folder / REPRODUCTION)
