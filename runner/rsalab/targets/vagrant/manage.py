"""What `rsalab vm` does to the VMs of a config, or to all that rsalab has made."""

from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple

from rsalab.config.load import load_config
from rsalab.config.vagrant_spec import VagrantSpec
from rsalab.console import note
from rsalab.errors import InputError
from rsalab.targets.vagrant.connection import connect
from rsalab.targets.vagrant.program import vagrant_version
from rsalab.targets.vagrant.requirements import fetch, resolve
from rsalab.targets.vagrant.settings import vm_id
from rsalab.targets.vagrant.vm import Vm, known_vms


class Status(NamedTuple):
    name: str
    state: str
    details: str

    def __str__(self) -> str:
        return f"{self.name}: {self.state}{self.details}"


def bring_up(config: str) -> Iterator[Status]:
    """The VMs stay up, until `halt` or the end of a run that uses them."""
    resolved = [(resolve(name, spec)[0], spec) for name, spec in _specs(config).items()]
    for settings, spec in resolved:
        fetch(settings, spec)
        vm = Vm(settings.id)
        with vm.borrowed():
            note(f"Booting {settings.name}.")
            try:
                vm.up(settings)
                connect(vm)  # so that the user can log in
            except BaseException:
                vm.halt(force=True)
                raise
            if settings.private:
                vm.libvirt.outlive()
        yield _status(settings.name, vm)


def statuses(config: str | None) -> Iterator[Status]:
    for name, vm in _vms(config):
        yield _status(name, vm)


def bring_down(config: str | None, how: Literal["halt", "destroy"]) -> Iterator[Status]:
    for name, vm in _vms(config):
        with vm.borrowed():
            if how == "halt":
                vm.halt()
            else:
                vm.destroy()
        yield _status(name, vm)


def _specs(config: str) -> Mapping[str, VagrantSpec]:
    targets = load_config(config).targets
    specs = {name: spec for name, spec in targets.items() if isinstance(spec, VagrantSpec)}
    if not specs:
        raise InputError(f"{config} has no target of `kind: vagrant`. Try `offline`.")
    return specs


def _vms(config: str | None) -> list[tuple[str, Vm]]:
    if config is None:
        named = [(made.name, each) for each in known_vms() if (made := each.settings)]
        if not named:
            note("rsalab has made no VM.")
    else:
        named = [(name, Vm(vm_id(name, spec))) for name, spec in _specs(config).items()]
    if any(vm.settings for _, vm in named):
        vagrant_version()
    return named


def _status(name: str, vm: Vm) -> Status:
    made = vm.settings
    if made is None:
        return Status(name, "not made", "")
    emulated = ", emulated CPU" if made.emulated else ""
    details = f" ({made.box} {made.box_version}, {made.provider}{emulated}) in {vm.folder}"
    return Status(name, vm.state(), details)
