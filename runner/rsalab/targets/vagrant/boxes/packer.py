"""Gets Packer and runs a build, passing on what the guest says through its serial port."""

import contextlib
import re
import subprocess
from collections.abc import Mapping
from pathlib import Path

import psutil

from rsalab.console import note
from rsalab.errors import RsalabError
from rsalab.platforms import this_platform
from rsalab.targets.vagrant.program import complaint, environment
from rsalab.targets.vagrant.virtualbox import kvm_conflict
from rsalab.tools import conda
from rsalab.tools.cache import made_once

# The last release with the QEMU, VirtualBox and Vagrant plugins inside, so it downloads nothing.
PACKER_VERSION = "1.9.5"

_SOURCES = {"libvirt": "qemu.libvirt", "virtualbox": "virtualbox-iso.virtualbox"}
_SCREEN = re.compile(r"\b(?:vnc|rdp)://[\d.]+:\d+")
_GUEST_SAYS = re.compile(r"^rsalab: (.*?)\r*\n", re.M)
_CLEAN_UP_SECONDS = 60


def packer_binary() -> Path:
    def fill(folder: Path) -> None:
        conda.unpack(this_platform(), f"packer =={PACKER_VERSION}", folder / "package")

    name = f"{PACKER_VERSION}-{this_platform()}"
    return made_once("packer", name, "package/bin/packer", fill)


def packer_environment(folder: Path) -> dict[str, str]:
    """Without the user's plugins, or Packer's check for a newer release."""
    places = ("PACKER_CACHE_DIR", "PACKER_CONFIG_DIR", "PACKER_PLUGIN_PATH")
    settings = {"CHECKPOINT_DISABLE": "1", "PACKER_NO_COLOR": "1"}
    return environment() | dict.fromkeys(places, str(folder / "packer")) | settings


def run_packer(folder: Path, provider: str, variables: Mapping[str, str], log: Path) -> None:
    options = [f"-var={name}={value}" for name, value in variables.items()]
    with log.open("wb") as output:
        packer = subprocess.Popen(
            [packer_binary(), "build", f"-only={_SOURCES[provider]}", *options, "box.pkr.hcl"],
            cwd=folder,
            env=packer_environment(folder),
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
        )
    try:
        _follow(packer, log, folder / "serial.log")
    finally:
        _end(packer)
    if packer.returncode:
        printed = _text(log)
        raise RsalabError(
            kvm_conflict(printed)
            or f"The box could not be built. The end of {log}:\n{complaint(printed)}"
        )


def _follow(packer: subprocess.Popen[bytes], log: Path, serial: Path) -> None:
    told: set[str] = set()
    while packer.poll() is None:
        with contextlib.suppress(subprocess.TimeoutExpired):
            packer.wait(1)
        screens = [f"To watch the VM, open {each}." for each in _SCREEN.findall(_text(log))]
        for line in [*screens, *_GUEST_SAYS.findall(_text(serial))]:
            if line.startswith("failed:"):
                raise RsalabError(f"The set-up inside the VM {line}")
            if line not in told:
                told.add(line)
                note(line)


def _end(packer: subprocess.Popen[bytes]) -> None:
    """Asked to end, Packer deletes its VM."""
    if packer.poll() is not None:
        return
    started = psutil.Process(packer.pid).children(recursive=True)
    packer.terminate()
    try:
        packer.wait(_CLEAN_UP_SECONDS)
    except subprocess.TimeoutExpired:
        packer.kill()
        packer.wait()
        for process in started:
            with contextlib.suppress(psutil.Error):
                process.kill()


def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace") if path.exists() else ""
