"""From the config's `targets` to targets that are known to have their tools."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from rsalab.config.model import Config
from rsalab.config.target_specs import TargetSpec, WineSpec
from rsalab.console import note
from rsalab.errors import InputError, MissingToolError
from rsalab.targets.base import Target
from rsalab.targets.local import LocalTarget
from rsalab.targets.wine.target import WineTarget
from rsalab.tools.stage import check_tools
from rsalab_analysis.errors import suggestion


@dataclass
class Selection:
    config: Config  # whose `targets` are just the chosen ones
    targets: list[Target]
    notices: list[str] = field(default_factory=list)


def targets_of(name: str, spec: TargetSpec) -> list[Target]:
    # Vagrant and Ansible are imported late, because Ansible cannot be installed on Windows.
    if spec.kind == "vagrant":
        from rsalab.targets.vagrant import vagrant_target

        return [vagrant_target(name, spec)]
    if spec.kind == "inventory":
        from rsalab.targets.inventory import inventory_targets

        return inventory_targets(name, spec)
    return [WineTarget(name) if spec.kind == "wine" else LocalTarget(name)]


def _chosen(config: Config, names: Sequence[str]) -> dict[str, list[Target]]:
    """A name picks an entry of the config, or one host of an inventory, as `lab/host`."""
    chosen: dict[str, list[Target]] = {}
    known = list(config.targets)
    for entry, spec in config.targets.items():
        is_whole = not names or entry in names
        if is_whole or any(name.startswith(f"{entry}/") for name in names):
            targets = targets_of(entry, spec)
            known += [target.name for target in targets if target.name != entry]
            chosen[entry] = [target for target in targets if is_whole or target.name in names]
    for name in names:
        if name not in known:
            raise InputError(f"There is no target `{name}`. {suggestion(name, known)}")
    if len(set(known)) < len(known):
        raise InputError(
            f"{config.place_of('targets')}: a target is named like an inventory's host. Rename it."
        )
    return chosen


def check_entry(config: Config, spec: TargetSpec, targets: Sequence[Target]) -> None:
    for target in targets:
        target.check()
    check_tools(config, spec)


def _usable(config: Config, names: Sequence[str]) -> Selection:
    specs: dict[str, TargetSpec] = {}
    usable: list[Target] = []
    missing: list[str] = []
    left_out: list[str] = []
    for entry, targets in _chosen(config, names).items():
        spec = config.targets[entry]
        try:
            check_entry(config, spec, targets)
        except MissingToolError as error:
            is_optional = isinstance(spec, WineSpec) and spec.optional and entry not in names
            (left_out if is_optional else missing).append(f"{entry}: {error}")
            continue
        specs[entry] = spec
        usable += targets
    if missing or not usable:
        raise MissingToolError("\n".join(missing or left_out))
    for reason in left_out:
        note(f"Leaving out {reason}")
    return Selection(config.model_copy(update={"targets": specs, "fallback": None}), usable)


def select_targets(config: Config, names: Sequence[str] = (), fallback: bool = False) -> Selection:
    """Every missing tool is found here, before anything is started or measured."""
    try:
        return _usable(config, names)
    except MissingToolError as error:
        if not (fallback and config.fallback):
            raise
        note(f"These targets cannot run here.\n{error}")
    selection = _usable(config.model_copy(update={"targets": config.fallback}), ())
    used = [
        f"{target.name} ({'Wine, not Windows' if target.kind == 'wine' else target.kind})"
        for target in selection.targets
    ]
    notice = (
        f"This is a fallback run. A tool or hypervisor that {' and '.join(config.targets)} need "
        f"is missing, so the same work was measured on {' and '.join(used)} instead. "
        "The command rsalab doctor, given the config, says what to install."
    )
    note(notice)
    selection.notices.append(notice)
    return selection
