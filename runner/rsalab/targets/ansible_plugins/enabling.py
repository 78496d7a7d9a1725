"""Puts our plugins in the place of Ansible's own readers of files, by its settings."""

import os
from pathlib import Path

from rsalab.targets.ansible_plugins.pipes import piped
from rsalab_analysis.files import decode_text

_HERE = Path(__file__).parent
_REPLACED = ("auto", "ini", "yaml", "host_group_vars")


def enable_plugins() -> None:
    """Call it before `ansible.constants` is imported, which reads the settings once."""
    from ansible.config.manager import ConfigManager

    setting = ConfigManager().get_config_value
    settings = {
        "ANSIBLE_INVENTORY_PLUGINS": _with("inventory", setting("DEFAULT_INVENTORY_PLUGIN_PATH")),
        "ANSIBLE_VARS_PLUGINS": _with("vars", setting("DEFAULT_VARS_PLUGIN_PATH")),
        "ANSIBLE_INVENTORY_ENABLED": ",".join(map(_ours, setting("INVENTORY_ENABLED"))),
        "ANSIBLE_VARS_ENABLED": ",".join(map(_ours, setting("VARIABLE_PLUGINS_ENABLED"))),
    }
    if password_file := setting("DEFAULT_VAULT_PASSWORD_FILE"):
        settings["ANSIBLE_VAULT_PASSWORD_FILE"] = _in_utf8(password_file)
    if identities := setting("DEFAULT_VAULT_IDENTITY_LIST"):
        parts = (identity.rpartition("@") for identity in identities)
        settings["ANSIBLE_VAULT_IDENTITY_LIST"] = ",".join(
            f"{label}{at}{_in_utf8(source)}" for label, at, source in parts
        )
    os.environ.update(settings)


def _with(folder: str, theirs: list[str]) -> str:
    return os.pathsep.join([str(_HERE / folder), *theirs])


def _ours(plugin: str) -> str:
    name = plugin.removeprefix("ansible.builtin.").removeprefix("ansible.legacy.")
    return f"rsalab_{name}" if name in _REPLACED else plugin


def _in_utf8(password_file: str) -> str:
    path = Path(password_file).expanduser()
    if not path.is_file() or not os.access(path, os.R_OK) or os.access(path, os.X_OK):
        return password_file  # a script, or a mistake for Ansible to report
    data = path.read_bytes()
    text = decode_text(data)
    return password_file if text.encode() == data else piped(text)
