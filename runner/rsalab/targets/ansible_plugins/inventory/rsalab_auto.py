"""Ansible's `auto` inventory plugin, for files in any encoding."""

from typing import Any

from ansible.plugins.inventory import auto

from rsalab.targets.ansible_plugins.loader import DecodingLoader

DOCUMENTATION = auto.DOCUMENTATION  # which declares the settings


class InventoryModule(auto.InventoryModule):  # type: ignore[misc]
    def parse(self, inventory: Any, loader: Any, path: str, cache: bool = True) -> None:
        super().parse(inventory, DecodingLoader(loader), path, cache)
