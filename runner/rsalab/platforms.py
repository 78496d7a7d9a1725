"""The systems that programs are built for."""

import platform
import shutil
from dataclasses import dataclass

from rsalab.errors import RsalabError

_SYSTEMS = {"linux": "linux", "windows": "windows", "darwin": "macos"}
_ARCHITECTURES = {"x86_64": "x86_64", "amd64": "x86_64", "aarch64": "aarch64", "arm64": "aarch64"}


@dataclass(frozen=True)
class Platform:
    os: str
    arch: str = "x86_64"

    @classmethod
    def named(cls, system: str, machine: str) -> "Platform":
        """From the names that uname, Python and Ansible use."""
        if system.lower() not in _SYSTEMS or machine.lower() not in _ARCHITECTURES:
            raise RsalabError(
                f"{system} on {machine} is not supported. "
                "Use Linux, Windows or macOS on x86-64 or 64-bit Arm."
            )
        return cls(_SYSTEMS[system.lower()], _ARCHITECTURES[machine.lower()])

    def executable(self, name: str) -> str:
        return f"{name}.exe" if self.os == "windows" else name

    def __str__(self) -> str:
        return f"{self.os}-{self.arch}"


LINUX = Platform("linux")
WINDOWS = Platform("windows")


def this_platform() -> Platform:
    return Platform.named(platform.system(), platform.machine())


def is_inside_wsl() -> bool:
    """WSL puts `wslpath` in every distribution. A container on the same kernel lacks it."""
    return platform.system() == "Linux" and shutil.which("wslpath") is not None


def wsl_version(kernel_release: str) -> int:
    """By WSL's own rule: only WSL 1 spells Microsoft with a capital."""
    return 1 if "Microsoft" in kernel_release else 2
