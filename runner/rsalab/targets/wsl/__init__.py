"""`kind: wsl`: the other system of a Windows machine that has WSL 2."""

import sys

from rsalab.config.target_specs import WslSpec
from rsalab.targets.base import Target
from rsalab.targets.wsl.linux_side import LinuxSide
from rsalab.targets.wsl.windows_side import WindowsSide


def wsl_target(name: str, spec: WslSpec) -> Target:
    if sys.platform == "win32":
        return LinuxSide(name, spec.optional, spec.distribution)
    return WindowsSide(name, spec.optional)
