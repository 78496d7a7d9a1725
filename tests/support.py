"""What tests of every area need."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]


def missing(reason):
    """Skips for want of a tool, except in CI, which installs every tool."""
    if os.environ.get("CI"):
        pytest.fail(f"{reason}, and CI should have installed it")
    pytest.skip(reason)


def require_tool(name):
    search = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"], "/usr/sbin"])
    return shutil.which(name, path=search) or missing(f"{name} is not installed")


def public_file(name):
    """Public test data, which is kept in a folder named `shared` beside the checkout."""
    path = ROOT.parent / "shared" / name
    if not path.exists():
        if os.environ.get("CI") and (ROOT.parent / "shared").is_dir():
            pytest.fail(f"../shared exists, so CI needs ../shared/{name}")
        pytest.skip(f"../shared/{name} is absent")
    return path


def rsalab(*arguments, **options):
    """Runs the real command line."""
    command = [sys.executable, "-m", "rsalab", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", **options)
