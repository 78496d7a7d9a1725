"""Turns a target's keys into a VM's settings, and finds what is missing before any boot."""

import shlex
import sys
import tempfile
from pathlib import Path

from rsalab.config.vagrant_spec import VagrantSpec
from rsalab.errors import MissingToolError, RsalabError
from rsalab.targets.vagrant.box import OFFLINE_BOX, offline_box_version
from rsalab.targets.vagrant.hypervisor import find_hypervisor
from rsalab.targets.vagrant.program import (
    ask,
    complaint,
    installed,
    installed_boxes,
    vagrant_version,
)
from rsalab.targets.vagrant.settings import Settings, vm_id, write_project

# Each is published for both providers. docs/vms.md says why these.
DEFAULT_BOXES = {"linux": "cloud-image/fedora-43", "windows": "gusztavvargadr/windows-11"}


def resolve(name: str, spec: VagrantSpec) -> tuple[Settings, dict[str, str]]:
    """The VM's settings and the tools' versions. Starts and changes nothing.

    A missing tool raises MissingToolError, on which a run may fall back to other targets.
    A missing box does not: one command gets it, and the user should have the real comparison.
    """
    if sys.platform == "win32":
        raise MissingToolError(
            "VMs are provisioned by Ansible, which does not run on Windows. Use Linux or macOS."
        )
    vagrant = vagrant_version()
    if not installed("ssh"):
        raise MissingToolError("ssh is not installed: run `sudo apt-get install openssh-client`.")
    box = spec.box or DEFAULT_BOXES[spec.os]
    provider = spec.provider or ("libvirt" if box == OFFLINE_BOX else None)
    hypervisor = find_hypervisor(provider, spec.allow_emulation)
    settings = Settings(
        id=vm_id(name, spec),
        name=name,
        os=spec.os,
        box=box,
        box_version=spec.box_version or (offline_box_version() if box == OFFLINE_BOX else None),
        provider=hypervisor.provider,
        communicator=spec.communicator or ("winrm" if spec.os == "windows" else "ssh"),
        cpus=spec.cpus,
        memory_mb=spec.memory_mb,
        boot_timeout=spec.boot_timeout,
        emulated=hypervisor.emulated,
        private=hypervisor.private,
    )
    validate(settings)
    if settings.private and settings.communicator == "winrm":
        raise MissingToolError(
            "WinRM cannot reach a VM of rsalab's private libvirtd. Start the system's with "
            "`sudo systemctl enable --now libvirtd`, or set `communicator: winssh`."
        )
    settings.box_version = _installed_version(settings)
    return settings, {"vagrant": vagrant} | hypervisor.tools


def validate(settings: Settings) -> None:
    """Vagrant alone knows if it has the WinRM gems, and supports this release of VirtualBox."""
    with tempfile.TemporaryDirectory(prefix="rsalab-") as folder:
        write_project(Path(folder), [settings])
        answer = ask("vagrant", "validate", folder=Path(folder), provider=settings.provider)
    if answer.returncode == 0:
        return
    output = answer.stdout + answer.stderr
    if "cannot load such file -- winrm" in output:
        raise MissingToolError(
            "This Vagrant lacks its WinRM gems, as Debian's and Ubuntu's do. Run "
            "`vagrant plugin install winrm winrm-fs winrm-elevated`, "
            "or set `communicator: winssh` on the Windows target."
        )
    error = MissingToolError if "isn't usable on this system" in output else RsalabError
    raise error(f"Vagrant cannot run {settings.name!r}:\n{complaint(output)}")


def _installed_version(settings: Settings) -> str:
    versions = [
        box.version
        for box in installed_boxes()
        if (box.name, box.provider) == (settings.box, settings.provider)
        and settings.box_version in (None, box.version)
    ]
    if versions:
        return versions[-1]
    if settings.box == OFFLINE_BOX:
        raise RsalabError(
            f"The box {OFFLINE_BOX} is not built for {settings.provider} and this version of "
            "rsalab. Run `make box`, or `rsalab vm box`; it is for libvirt alone."
        )
    command = ["vagrant", "box", "add", settings.box, "--provider", settings.provider]
    if settings.box_version:
        command += ["--box-version", settings.box_version]
    raise RsalabError(f"The box {settings.box} is not installed. Run `{shlex.join(command)}`.")
