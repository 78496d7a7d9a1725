"""From an entry of the config's `targets` to its targets."""

from rsalab.config.target_specs import TargetSpec
from rsalab.targets.base import Target
from rsalab.targets.local import LocalTarget
from rsalab.targets.wine.target import WineTarget
from rsalab.targets.wsl import wsl_target


def targets_of(name: str, spec: TargetSpec) -> list[Target]:
    # Vagrant and Ansible are imported late, because Ansible cannot be installed on Windows.
    if spec.kind == "vagrant":
        from rsalab.targets.vagrant import vagrant_target

        return [vagrant_target(name, spec)]
    if spec.kind == "inventory":
        from rsalab.targets.inventory import inventory_targets

        return inventory_targets(name, spec)
    if spec.kind == "wsl":
        return [wsl_target(name, spec)]
    return [WineTarget(name, spec.optional) if spec.kind == "wine" else LocalTarget(name)]
