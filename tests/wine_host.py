"""A stand-in for a Windows host: Windows' PowerShell 7 under Wine, in a prefix of its own.

Run as a script, this takes the place of `ssh` and `sftp`, so that Ansible sends its real
Windows modules there. Wine is not Windows, and PowerShell 7 is not Windows PowerShell 5.1.
"""

import base64
import contextlib
import json
import os
import pty
import re
import shlex
import subprocess
import sys
import threading
from pathlib import Path

from rsalab.targets.wine.prefix import require_wine, wine_environment

_VERSION = "7.5.4"


def environment():
    settings = wine_environment("powershell-tests") | {
        "WINEDLLOVERRIDES": "mshtml=;winemenubuilder.exe=",  # .NET needs mscoree
        "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1",
        "POWERSHELL_TELEMETRY_OPTOUT": "1",
        "POWERSHELL_UPDATECHECK": "Off",
    }
    modern = Path(settings["WINEPREFIX"], "windows-10")
    if not modern.exists():
        command = [require_wine(), "winecfg", "-v", "win10"]
        subprocess.run(command, env=settings, check=True, capture_output=True)
        modern.touch()
    return settings


def powershell_program():
    from rsalab.platforms import WINDOWS
    from rsalab.tools import conda
    from rsalab.tools.cache import made_once

    def fill(folder):
        conda.unpack(WINDOWS, f"powershell =={_VERSION}", folder / "package")

    return made_once("test-powershell", _VERSION, "package/powershell/pwsh.exe", fill)


def windows_path(path):
    return "Z:" + str(path).replace("/", "\\")


def run(words, data, output=subprocess.PIPE):
    """Gives the exit status and standard output. Under Wine, PowerShell needs a terminal."""
    screen, terminal = pty.openpty()

    def drain():
        with contextlib.suppress(OSError):
            while os.read(screen, 4096):
                pass
        os.close(screen)

    threading.Thread(target=drain, daemon=True).start()
    try:
        done = subprocess.run(
            [require_wine(), *words],
            env=environment(),
            input=data,
            stdout=output,
            stderr=terminal,
            timeout=1800,
        )
    finally:
        os.close(terminal)
    return done.returncode, done.stdout


def write_inventory(folder):
    powershell_program()
    variables = {}
    for tool in ("ssh", "sftp"):
        script = folder / tool
        script.write_text(f'#!/bin/sh\nexec {shlex.join([sys.executable, __file__, tool])} "$@"\n')
        script.chmod(0o700)
        variables[f"ansible_{tool}_executable"] = str(script)
    variables |= {"ansible_connection": "ssh", "ansible_ssh_transfer_method": "sftp"}
    inventory = folder / "hosts.json"
    inventory.write_text(json.dumps({"all": {"hosts": {"wine": variables}}}))
    return inventory


def _without_debug_symbols(match):
    """Ansible compiles its C# with symbols, through a library that this PowerShell lacks."""
    script = base64.b64decode(match[0])
    return base64.b64encode(script.replace(b"Emit($code_ms, $pdb_ms)", b"Emit($code_ms)"))


def _ssh(command):
    first, *rest = command.split()
    if "-InputFormat" in rest:  # the agent, whose input stays open
        return run([powershell_program(), *rest], None, output=None)[0]
    if first.lower().startswith("powershell"):
        sent = b"" if sys.stdin.isatty() else sys.stdin.buffer.read()
        data = re.sub(rb'(?<=")[A-Za-z0-9+/]{5000,}=*(?=")', _without_debug_symbols, sent)
        status, output = run([powershell_program(), *rest], data)
    else:
        status, output = run(["cmd", "/c", first, *rest], b"")
    sys.stdout.buffer.write(output)
    return status


def _sftp():
    _, source, destination = shlex.split(sys.stdin.read())
    drive, _, rest = destination.lstrip("/").partition("/")
    target = Path(environment()["WINEPREFIX"], "dosdevices", drive.lower(), rest)
    target.write_bytes(Path(source).read_bytes())


if __name__ == "__main__":
    sys.exit(_ssh(sys.argv[-1]) if sys.argv[1] == "ssh" else _sftp())
