"""One pinned hyperfine for each platform, in a form that a bare guest can run."""

import shutil
import tempfile
from pathlib import Path

from rsalab.console import note
from rsalab.platforms import Platform
from rsalab.tools import conda
from rsalab.tools.cache import cached_file, made_once
from rsalab.tools.hyperfine_crate import build_crate, plan_crate_build
from rsalab.tools.windows_runtime import RUNTIME_LIBRARY, add_runtime

HYPERFINE_VERSION = "1.20.0"

_SPEC = f"hyperfine =={HYPERFINE_VERSION}"
_PACKAGE = "package"
_CRATE = "crate"


def hyperfine_binary(platform: Platform, from_source: bool = False) -> Path:
    """The program. Its folder holds nothing else but the DLLs that must travel with it."""
    origin = _origin(platform, from_source)
    program = platform.executable("hyperfine")

    def fill(folder: Path) -> None:
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            if origin == _CRATE:
                built = build_crate(plan_crate_build(platform), HYPERFINE_VERSION, Path(scratch))
                shutil.copy(built, folder / program)
            else:
                _fetch(platform, folder, Path(scratch))

    needs = [RUNTIME_LIBRARY] if platform.os == "windows" and origin == _PACKAGE else []
    return made_once("hyperfine", _cache_name(platform, origin), program, fill, needs)


def check_hyperfine(platform: Platform, from_source: bool = False) -> None:
    """Raises MissingToolError if it cannot be had. Downloads no more than the channel's index."""
    if _origin(platform, from_source) == _CRATE and not _is_cached(platform, _CRATE):
        plan_crate_build(platform)


def _origin(platform: Platform, from_source: bool) -> str:
    if from_source:
        return _CRATE
    for origin in (_PACKAGE, _CRATE):
        if _is_cached(platform, origin):
            return origin
    return _PACKAGE if conda.offers(platform, _SPEC) else _CRATE


def _cache_name(platform: Platform, origin: str) -> str:
    return f"{platform}-{HYPERFINE_VERSION}-{origin}"


def _is_cached(platform: Platform, origin: str) -> bool:
    program = platform.executable("hyperfine")
    return cached_file("hyperfine", _cache_name(platform, origin), program).exists()


def _fetch(platform: Platform, folder: Path, scratch: Path) -> None:
    note(f"Fetching hyperfine {HYPERFINE_VERSION} for {platform}.")
    package = conda.unpack(platform, _SPEC, scratch / "hyperfine")
    # Windows packages keep their programs in bin or in Library/bin.
    shutil.copy(next(package.rglob(f"bin/{platform.executable('hyperfine')}")), folder)
    if platform.os == "windows":
        add_runtime(folder, scratch)
