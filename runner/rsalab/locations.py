"""Where the shipped files and the cache are."""

import os
import sys
from functools import cache
from pathlib import Path

import platformdirs

from rsalab_analysis.shipped import shipped as shipped


def cache_root() -> Path:
    """RSALAB_CACHE moves the whole cache."""
    if chosen := os.environ.get("RSALAB_CACHE"):
        return Path(chosen).absolute()
    usual = platformdirs.user_cache_path("rsalab", appauthor=False)
    return as_other_programs_see_it(usual) if sys.platform == "win32" else usual


@cache
def as_other_programs_see_it(folder: Path) -> Path:
    """Python from the Microsoft Store keeps what it makes in AppData in a place of its own.

    Only the real path of a file shows where. The compiler would not find the other path.
    """
    marker = folder / ".location"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        marker.touch()
    except OSError:  # the first real use reports it
        return folder
    return marker.resolve().parent


def cache_dir(*parts: str) -> Path:
    """A folder of the cache, made if needed."""
    folder = cache_root().joinpath(*parts)
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:  # which may name a folder above the cache
        raise OSError(error.errno, error.strerror, str(folder)) from error
    return folder


def explained(error: OSError) -> str:
    """The cause and its place, and for a place in the cache, the fix."""
    where = f" ({error.filename})" if error.filename else ""
    cause = f"{error.strerror or error}{where}."
    if not Path(str(error.filename)).is_relative_to(cache_root()):
        return cause
    return f"{cause} Set RSALAB_CACHE to a folder that you can write to, on a disk with free space."
