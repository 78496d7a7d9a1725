"""Reads an inventory with Ansible's own code, and prints its hosts as JSON.

No message that leaves here quotes the inventory: the line with the mistake may be the line with
the password.
"""

import json
import re
from typing import Any

from ansible import constants
from ansible.cli import CLI
from ansible.parsing.dataloader import DataLoader
from ansible.plugins.loader import init_plugin_loader
from ansible.template import Templar
from ansible.vars.hostvars import HostVars
from ansible.vars.manager import VariableManager

from rsalab.targets.ansible_plugins.host_names import is_a_setting
from rsalab.targets.ansible_plugins.mistakes import (
    VAULT_ADVICE,
    ExplainingInventory,
    ListingError,
    explain,
    is_vault_error,
)

MAX_HOSTS = 1000
_SECRET_NAME = re.compile(r"(pass(word|wd|phrase)?|secret|token|private_key|api_key)$", re.I)
_PLACE_VARIABLES = {
    "address": ("ansible_ssh_host", "ansible_winrm_host", "ansible_psrp_host", "ansible_host"),
    "connection": ("ansible_connection",),
    "runs_on": ("rsalab_runs_on",),
}
_OUR_VARIABLES = ("rsalab_runs_on", "rsalab_folder")


def _describe(name: str, variables: dict[str, Any], loader: Any) -> dict[str, Any]:
    # A misspelt rsalab_runs_on would silently let neighbours disturb each other.
    for key in variables:
        if re.match(r"rsalab[-_]", key, re.I) and key not in _OUR_VARIABLES:
            raise ListingError(f"{name} sets `{key}`. Ours are {' and '.join(_OUR_VARIABLES)}.")
    templar = Templar(loader=loader, variables=variables)
    host: dict[str, Any] = {"name": name, "secrets": []}
    for key, names in _PLACE_VARIABLES.items():
        given = next((each for each in names if variables.get(each) is not None), None)
        try:
            host[key] = given and str(templar.template(variables[given]))
        except Exception as error:
            unknown = f"{given} of {name} cannot be worked out. Define the variables that it uses."
            raise ListingError(VAULT_ADVICE if is_vault_error(error) else unknown) from error
    for key in filter(_SECRET_NAME.search, variables):
        try:
            if isinstance(variables[key], str):
                host["secrets"].append(variables[key])
            value = templar.template(variables[key])
            if value is not None and not isinstance(value, bool):
                host["secrets"].append(str(value))
        except Exception as error:  # otherwise it matters only if Ansible comes to use it
            if key.startswith("ansible_") and is_vault_error(error):
                raise ListingError(VAULT_ADVICE) from error
    host["has_key"] = bool({"ansible_private_key", "ansible_ssh_private_key"} & variables.keys())
    return host


def _list_hosts(sources: list[str], limit: str) -> dict[str, Any]:
    init_plugin_loader()
    loader = DataLoader()
    try:
        identities = list(constants.DEFAULT_VAULT_IDENTITY_LIST)
        loader.set_vault_secrets(CLI.setup_vault_secrets(loader, identities, auto_prompt=False))
    except Exception as error:
        raise ListingError(VAULT_ADVICE) from error
    inventory = ExplainingInventory(loader, sources)
    if any(map(is_a_setting, inventory.hosts)):  # from a script or a plugin, which has no lines
        raise ListingError("it has a variable where a host's name belongs.")
    manager = VariableManager(loader=loader, inventory=inventory)
    HostVars(inventory, manager, loader)  # so that one host's variables can name another's
    try:
        chosen = inventory.get_hosts(limit) if inventory.hosts else []
    except Exception:
        chosen = []  # a part of the pattern matches nothing
    # Ansible makes up a `localhost` when asked for one, which no playbook here would visit.
    names = [host.name for host in chosen if host.name in inventory.hosts]
    if len(names) > MAX_HOSTS:
        raise ListingError(
            f"it has {len(names)} hosts, and the limit is {MAX_HOSTS}. Choose some with `limit`."
        )
    return {
        "hosts": [
            _describe(name, manager.get_vars(host=inventory.get_host(name)), loader)
            for name in names
        ],
        "known": [*inventory.groups, *inventory.hosts],
    }


def print_hosts(sources: list[str], limit: str) -> None:
    try:
        answer = _list_hosts(sources, limit)
    except ListingError as error:
        answer = {"error": str(error)}
    except Exception as error:
        answer = {"error": explain(error)}
    print(f"\n{json.dumps(answer)}")
