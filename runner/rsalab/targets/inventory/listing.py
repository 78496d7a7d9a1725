"""The hosts of an inventory. None is contacted."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass, field

from rsalab.config.inventory_spec import InventorySpec
from rsalab.errors import InputError
from rsalab.targets.ansible.settings import settings_for
from rsalab.targets.ansible_plugins import listing_process
from rsalab_analysis.errors import suggestion
from rsalab_analysis.files import size_text

MAX_BYTES = 4 * 2**20
_LISTING_SECONDS = 300  # an inventory may be a script that asks a server


@dataclass(frozen=True)
class ListedHost:
    name: str
    address: str | None
    connection: str | None
    runs_on: str | None
    has_key: bool  # whether a variable holds a private key itself, not the name of its file
    secrets: list[str] = field(repr=False)


def vault_settings(spec: InventorySpec) -> dict[str, str]:
    if spec.vault_password_file is None:
        return {}
    return {"ANSIBLE_VAULT_PASSWORD_FILE": str(spec.vault_password_file)}


def list_hosts(spec: InventorySpec) -> list[ListedHost]:
    """In the inventory's order. Raises InputError unless there is at least one."""
    for path in filter(None, (*spec.path, spec.vault_password_file)):
        if not path.exists():
            raise InputError(f"There is no {path}. Correct the path in the config.")
        if path.stat().st_size > MAX_BYTES:
            raise InputError(
                f"{path} is over the limit of {size_text(MAX_BYTES)}. "
                "Check that it is the right file."
            )
    limit, name = spec.limit or "all", _name_of(spec)
    answer = json.loads(_ask_ansible(spec, limit))
    if "error" in answer:
        raise InputError(f"Cannot use the inventory {name}: {answer['error']}")
    hosts = [ListedHost(**host) for host in answer["hosts"]]
    if not hosts and spec.limit:
        raise InputError(
            f"`limit: {limit}` names a host or group that {name} lacks, or leaves no host. "
            f"{suggestion(limit, answer['known'])}"
        )
    if not hosts:
        raise InputError(f"The inventory {name} has no hosts. Add one.")
    return hosts


def _name_of(spec: InventorySpec) -> str:
    return " + ".join(map(str, spec.path))


def _ask_ansible(spec: InventorySpec, limit: str) -> str:
    try:
        done = subprocess.run(
            [sys.executable, "-P", "-m", listing_process.__name__, limit, *spec.path],
            env=os.environ | settings_for(spec.path) | vault_settings(spec),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_LISTING_SECONDS,
            check=True,
        )
    except subprocess.SubprocessError as error:
        raise InputError(
            f"Ansible could not read {_name_of(spec)}. "
            "`ansible-inventory --list -i FILE` says why; check ansible.cfg too."
        ) from error
    return done.stdout.splitlines()[-1].decode()
