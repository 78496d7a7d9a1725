"""Fills the cache with what the tests would each wait for, and prints a folder to add to PATH."""

import subprocess
import sys
from pathlib import Path

from rsalab.platforms import WINDOWS, this_platform
from rsalab.targets.wine.prefix import wine_environment
from rsalab.tools import conda
from rsalab.tools.cache import digest, made_once
from rsalab.tools.hyperfine import hyperfine_binary
from rsalab.tools.openssl import openssl_folder

# Debian has neither.
CONDA_PACKAGES = ["actionlint", "powershell >=7.4"]
WINDOWS_PYTHON = Path(__file__).parents[1] / "tests" / "windows" / "wine_python.py"


def main() -> None:
    for platform in (this_platform(), WINDOWS):
        hyperfine_binary(platform, from_source=platform == WINDOWS)
        openssl_folder(platform)
    wine_environment()
    subprocess.run([sys.executable, WINDOWS_PYTHON], stdout=sys.stderr, check=True)

    def fill(folder: Path) -> None:
        conda.install(this_platform(), CONDA_PACKAGES, folder)

    name = digest(*CONDA_PACKAGES)[:16]
    print(made_once("test-tools", name, "prefix/bin/actionlint", fill).parent)


if __name__ == "__main__":
    main()
