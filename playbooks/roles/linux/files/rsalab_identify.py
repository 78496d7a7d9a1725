"""The few facts that choose a build. Ansible's `setup` takes far longer."""

import os
from pathlib import Path


def read(name):
    try:
        return Path(name).read_text().strip()
    except OSError:
        return ""


def main():
    system = os.uname()
    if system.sysname != "Linux":
        return {
            "failed": True,
            "msg": f"This host runs {system.sysname}, and only Linux and Windows can be measured "
            "through Ansible. Run rsalab on it with `kind: local`.",
        }
    identity = {
        "system": system.sysname,
        "architecture": system.machine,
        "machine": f"{system.nodename} {read('/etc/machine-id')}",
        "boot": read("/proc/sys/kernel/random/boot_id"),
        "facts": {"kernel": system.release},
    }
    return {"rsalab": identity}
