"""Ansible's `ini` inventory plugin, for files in any encoding."""

from typing import Any

from ansible.plugins.inventory import ini

from rsalab.targets.ansible_plugins.loader import DecodingLoader, is_yaml
from rsalab.targets.ansible_plugins.pipes import piped

DOCUMENTATION = ini.DOCUMENTATION  # which declares the settings


class InventoryModule(ini.InventoryModule):  # type: ignore[misc]
    def verify_file(self, path: str) -> bool:
        # Otherwise YAML with a mistake is tried as INI, and its lines become hosts.
        return bool(super().verify_file(path)) and not is_yaml(path)

    def parse(self, inventory: Any, loader: Any, path: str, cache: bool = True) -> None:
        # Unlike the others, it reads bytes, past the loader's public methods.
        text = DecodingLoader(loader).get_text_file_contents(path)
        super().parse(inventory, loader, piped(text), cache)
