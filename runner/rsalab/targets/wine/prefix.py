"""A Wine prefix of our own, so that the user's prefix is never touched."""

import os
import shutil
import subprocess
import tempfile
from functools import cache
from pathlib import Path

from rsalab.console import note
from rsalab.errors import MissingToolError, TargetError
from rsalab.locations import cache_dir
from rsalab.tools.cache_users import file_lock
from rsalab.tools.zig import compile_windows_library

_SETUP_SECONDS = 600


def find_wine() -> str | None:
    return shutil.which("wine") or shutil.which("wine64")


def require_wine() -> str:
    wine = find_wine()
    if wine is None:
        raise MissingToolError(
            "Wine is not installed. Install it with `sudo apt-get install wine wine64` "
            "or `sudo dnf install wine`."
        )
    return wine


@cache
def wine_command() -> tuple[str, ...]:
    """Wine, with a fixed memory layout where that is allowed.

    With a random one, Linux can put the heap on a page whose address Windows fixes. Wine then
    fails to start, and a night's run starts it thousands of times.
    """
    setarch = shutil.which("setarch")
    if setarch and subprocess.run([setarch, "-R", "true"], capture_output=True).returncode == 0:
        return setarch, "-R", require_wine()
    return (require_wine(),)


def wineserver() -> str:
    return shutil.which("wineserver") or str(Path(require_wine()).with_name("wineserver"))


def wine_environment(prefix_name: str = "default") -> dict[str, str]:
    """The environment for `wine`, with the prefix made on first use."""
    prefix = cache_dir("wine", prefix_name)
    environment = os.environ | {
        "WINEPREFIX": str(prefix),
        "WINEDEBUG": "-all",
        # No offer to download Mono or Gecko, and no entries in the user's menus. No desktop
        # either: Java would start one, which outlives it and keeps its standard error open.
        "WINEDLLOVERRIDES": "mscoree=;mshtml=;winemenubuilder.exe=;explorer.exe=",
        "LC_ALL": "C.UTF-8",  # Wine reads file names in the locale's encoding
        # Each process searches the registry for its time zone. This one, Afghanistan's, comes
        # first, which saves a third of the time to start.
        "TZ": "AFT-4:30",
    }
    environment.pop("DISPLAY", None)
    ready = prefix / "rsalab-ready"
    with file_lock(f"{prefix}.lock"):
        if not ready.exists():
            note("Setting up Wine (once).")
            for command in ([*wine_command(), "wineboot", "--init"], [wineserver(), "--wait"]):
                _run_setup(command, environment)
            ready.touch()
        _add_process_prng(prefix)
    return environment


def _add_process_prng(prefix: Path) -> None:
    """Where Wine has none of its own. Go looks for this library in system32 alone."""
    library = prefix / "drive_c" / "windows" / "system32" / "bcryptprimitives.dll"
    if not library.exists():
        with tempfile.TemporaryDirectory(dir=prefix) as scratch:
            source = Path(__file__).with_name("process_prng.c")
            compile_windows_library(Path(scratch), source, library.name, "advapi32").rename(library)


def _run_setup(command: list[str], environment: dict[str, str]) -> None:
    try:
        subprocess.run(
            command, env=environment, capture_output=True, timeout=_SETUP_SECONDS, check=True
        )
    except subprocess.SubprocessError as error:
        raise TargetError(
            f"Wine could not make its prefix: {error} Check that `wine --version` works."
        ) from error
