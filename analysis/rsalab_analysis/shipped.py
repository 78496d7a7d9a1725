"""Where the files that come with rsalab are."""

from pathlib import Path
from typing import Literal

_PACKAGES = Path(__file__).resolve().parents[1]


def shipped(folder: Literal["configs", "examples", "playbooks", "vagrant", "workload"]) -> Path:
    """A folder that is inside the runner's package in a wheel, and at the top of a checkout."""
    packaged = _PACKAGES / "rsalab" / "data" / folder
    return packaged if packaged.is_dir() else _PACKAGES.parent / folder
