"""The Visual C++ runtime, which conda-forge's programs need and a fresh Windows lacks."""

import shutil
from pathlib import Path

from rsalab.platforms import WINDOWS
from rsalab.tools import conda

# A newer runtime runs programs from older compilers. The Universal CRT is part of Windows 10.
_PACKAGE = "vc14_runtime >=14.44"
RUNTIME_LIBRARY = "vcruntime140.dll"


def add_runtime(folder: Path, scratch: Path) -> None:
    """Windows looks for a DLL beside the program first, so nothing has to be installed."""
    package = conda.unpack(WINDOWS, _PACKAGE, scratch / "runtime")
    shutil.copyfile(package / "Library" / "bin" / RUNTIME_LIBRARY, folder / RUNTIME_LIBRARY)
