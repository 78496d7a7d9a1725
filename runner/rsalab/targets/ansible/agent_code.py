"""The roles' own code, in the forms in which it travels to a host."""

import base64
import functools
import json
import zlib
from dataclasses import dataclass

from rsalab.locations import shipped

_MODULE_ARGUMENTS = "<<INCLUDE_ANSIBLE_MODULE_JSON_ARGS>>"
# It must not name $input, or PowerShell reads all its input before it starts.
_POWERSHELL_START = """
$text = [Text.Encoding]::UTF8.GetString([Convert]::FromBase64String([Console]::In.ReadLine()))
$code = ConvertFrom-Json $text
& ([scriptblock]::Create($code.agent)) $code.library $code.source $code.measure
"""


@dataclass(frozen=True)
class AgentCode:
    """A short command, and the first line of its input. So the agent is never a file there."""

    command: str
    first_line: str


def packed(data: object) -> str:
    """JSON in Base64, which no template, shell or code page on the way can alter."""
    return base64.b64encode(json.dumps(data).encode()).decode()


@functools.cache
def linux_sources() -> str:
    """The `sources` of the module rsalab_python."""
    files = sorted((shipped("playbooks") / "roles/linux/files").glob("*.py"))
    sources = {path.stem: path.read_text(encoding="utf-8") for path in files}
    return base64.b64encode(zlib.compress(json.dumps(sources).encode())).decode()


def linux_agent(python: str) -> AgentCode:
    arguments = json.dumps({"sources": linux_sources(), "call": "rsalab_agent"})
    module = _read("linux/library/rsalab_python.py").replace(_MODULE_ARGUMENTS, arguments)
    return AgentCode(f"exec {python} -I -c 'exec(input())'", f"exec({module!a})")


def windows_agent() -> AgentCode:
    code = {
        "agent": _read("windows/files/agent.ps1"),
        "library": _read("windows/files/shared.ps1"),
        "source": _read("windows/files/Session.cs") + _read("windows/files/Job.cs"),
        "measure": _read("windows/files/measure.ps1"),
    }
    start = base64.b64encode(_POWERSHELL_START.encode("utf-16-le")).decode()
    options = "-NoProfile -NonInteractive -InputFormat None"
    return AgentCode(f"powershell {options} -EncodedCommand {start}", packed(code))


def _read(name: str) -> str:
    return (shipped("playbooks") / "roles" / name).read_text(encoding="utf-8")
