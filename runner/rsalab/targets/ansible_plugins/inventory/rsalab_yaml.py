"""Ansible's `yaml` inventory plugin, for files in any encoding."""

from typing import Any

from ansible.plugins.inventory import yaml

from rsalab.targets.ansible_plugins.loader import DecodingLoader

DOCUMENTATION = yaml.DOCUMENTATION  # which declares the settings


class InventoryModule(yaml.InventoryModule):  # type: ignore[misc]
    def parse(self, inventory: Any, loader: Any, path: str, cache: bool = True) -> None:
        super().parse(inventory, DecodingLoader(loader), path, cache)
