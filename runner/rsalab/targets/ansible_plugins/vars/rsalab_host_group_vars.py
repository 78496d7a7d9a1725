"""Ansible's reader of `host_vars` and `group_vars`, for files in any encoding."""

import functools
from typing import Any

from ansible.plugins.vars import host_group_vars

from rsalab.targets.ansible_plugins.loader import DecodingLoader

DOCUMENTATION = host_group_vars.DOCUMENTATION  # which declares the settings

_decoding = functools.cache(DecodingLoader)  # a loader remembers the files that it has parsed


class VarsModule(host_group_vars.VarsModule):  # type: ignore[misc]
    def get_vars(self, loader: Any, path: str, entities: Any, cache: bool = True) -> Any:
        return super().get_vars(_decoding(loader), path, entities, cache)
