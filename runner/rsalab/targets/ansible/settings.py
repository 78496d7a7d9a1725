"""The environment that Ansible runs in: the user's own settings, but for those that we rely on."""

import importlib.util
import os
import sys
import sysconfig
import urllib.request
from collections.abc import Sequence
from pathlib import Path

from rsalab.errors import MissingToolError

_FIXED = {
    "ANSIBLE_PIPELINING": "True",  # one connection per task, and no file in ~/.ansible
    "ANSIBLE_SSH_CONTROL_PATH": "none",  # so no ssh master outlives a playbook
    "ANSIBLE_SSH_USETTY": "False",
    "ANSIBLE_SSH_RETRIES": "0",  # a retry would run jobs twice without saying so
    "ANSIBLE_NO_TARGET_SYSLOG": "True",
    "ANSIBLE_STDOUT_CALLBACK": "default",
    "ANSIBLE_STRATEGY": "linear",
    "ANSIBLE_VERBOSITY": "0",
    "ANSIBLE_DEBUG": "False",
    "ANSIBLE_NOCOLOR": "True",
    "ANSIBLE_NO_LOG": "False",  # it would hide the results
    "ANSIBLE_TASK_TIMEOUT": "0",
    "ANSIBLE_RUN_TAGS": "all",
    "ANSIBLE_INVENTORY_UNPARSED_FAILED": "True",
    "ANSIBLE_INVENTORY_ANY_UNPARSED_IS_FAILED": "True",
    "PYTHONWARNINGS": "ignore",  # they would bury the cause in a failure's message
    "MAX_EVENT_RES": str(2**31),  # ansible-runner drops larger results
    "LC_ALL": "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8",  # Ansible needs UTF-8
}
_YAML = (".yml", ".yaml", ".json")


def check_ansible() -> None:
    """Raises MissingToolError unless this machine can be an Ansible controller."""
    if sys.platform == "win32":
        raise MissingToolError(
            "Ansible does not run on Windows. Run rsalab inside WSL, or use `kind: local` and "
            "`kind: wsl`."
        )
    if not all(map(importlib.util.find_spec, ("ansible", "ansible_runner"))):
        raise MissingToolError(
            f"Ansible is not installed. Run `{sys.executable} -m pip install ansible "
            "ansible-runner`."
        )


def settings_for(inventory: Sequence[Path]) -> dict[str, str]:
    settings = _FIXED | {
        # ssh gets a password by calling `ansible`, which it looks for on PATH.
        "PATH": os.pathsep.join(
            [sysconfig.get_path("scripts"), os.environ.get("PATH", os.defpath)]
        ),
        "ANSIBLE_TIMEOUT": os.environ.get("ANSIBLE_TIMEOUT", "60"),
    }
    if sys.platform == "darwin":
        settings |= _for_macos()
    suffixes = {path.suffix for path in inventory}
    if unusual := [each for each in suffixes if each.lower() in _YAML and each not in _YAML]:
        settings["ANSIBLE_YAML_FILENAME_EXT"] = ",".join([*_YAML, *unusual])
    if all(suffix.lower() in _YAML for suffix in suffixes):
        settings["ANSIBLE_INVENTORY_ENABLED"] = "auto,yaml"
    beside = inventory[0].with_name("ansible.cfg")
    if beside.is_file() and "ANSIBLE_CONFIG" not in os.environ and not Path(beside.name).exists():
        # Like Ansible, ignore one that anybody could have put there.
        trusted = not beside.parent.stat().st_mode & 0o002
        settings |= {"ANSIBLE_CONFIG": str(beside)} if trusted else {}
    return settings


def _for_macos() -> dict[str, str]:
    """macOS kills a forked worker that asks it for its proxies, as WinRM's HTTP client does.

    Python asks only where no proxy variable is set, so those of the user can stay.
    """
    no_proxy = {} if urllib.request.getproxies_environment() else {"no_proxy": "*"}
    return {"OBJC_DISABLE_INITIALIZE_FORK_SAFETY": "YES", **no_proxy}
