"""`figures.json`: all that a history needs of an old night, in place of its samples and report."""

import json
import shutil
from collections.abc import Iterator
from pathlib import Path

from pydantic import BaseModel, ConfigDict

from rsalab_analysis.errors import InputError
from rsalab_analysis.files import read_bytes, write_atomically
from rsalab_analysis.regressions.nights import Night, night_of
from rsalab_analysis.runs.folder import (
    KEYS,
    LOGS,
    MANIFEST,
    MAX_MANIFEST_BYTES,
    REPORT,
    SAMPLES,
    locked,
    read_manifest,
)
from rsalab_analysis.runs.loading import find_runs, load_run
from rsalab_analysis.runs.migrations import refuse_newer_format
from rsalab_analysis.runs.run import Run

FIGURES = "figures.json"
FIGURES_FORMAT = 1
# The manifest goes first, so that a folder is always either a whole run or a thinned one.
THINNED_AWAY = (MANIFEST, SAMPLES, REPORT)


class _Figures(BaseModel):
    model_config = ConfigDict(ser_json_inf_nan="strings")

    format: int = FIGURES_FORMAT
    night: Night


def is_thinned(folder: Path) -> bool:
    return (folder / FIGURES).is_file() and not (folder / MANIFEST).exists()


def load_run_or_night(path: Path) -> Run | Night:
    return _read_figures(path / FIGURES) if is_thinned(path) else load_run(path)


def _read_figures(path: Path) -> Night:
    data = read_bytes(path, MAX_MANIFEST_BYTES)
    try:
        document = json.loads(data)
        refuse_newer_format(document, FIGURES_FORMAT, path)
        return _Figures.model_validate(document).night
    except (ValueError, RecursionError):
        raise InputError(f"{path} is damaged. Restore it from a copy.") from None


def thin_history(history: Path, keep: int) -> Iterator[tuple[Path, str | None]]:
    """Thins all but the newest `keep` runs. Gives each folder, and why it was left whole, if so."""
    started = {}
    for folder in (path for path in find_runs([history]).runs if path.is_dir()):
        try:
            started[folder] = read_manifest(folder).started
        except InputError as error:
            yield folder, str(error)
    for folder in sorted(started, key=started.__getitem__, reverse=True)[keep:]:
        try:
            _thin(folder)
            yield folder, None
        except InputError as error:
            yield folder, str(error)


def _thin(folder: Path) -> None:
    if folder.is_symlink():
        raise InputError("It is a link to a run that is kept elsewhere.")
    with locked(folder):
        night, figures = night_of(load_run(folder)), folder / FIGURES
        if figures.exists() and _read_figures(figures).name != night.name:
            raise InputError(f"Its {FIGURES} is of another run.")
        write_atomically(figures, _Figures(night=night).model_dump_json() + "\n")
        _read_figures(figures)
        for name in THINNED_AWAY:
            (folder / name).unlink(missing_ok=True)
        for name in (KEYS, LOGS):
            if (folder / name).is_dir() and not (folder / name).is_symlink():
                shutil.rmtree(folder / name)
