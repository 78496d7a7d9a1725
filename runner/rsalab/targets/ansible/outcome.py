"""Reads ansible-runner's events: what the tasks reported, and why one failed."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from rsalab.targets.ansible.redaction import Redactor

_KEPT_START, _KEPT_END = 200, 800  # characters of a message
# Ansible quotes the lines around a mistake, and a password may be among them, cut short.
_QUOTED_SOURCE = re.compile(r"^\s*(\d+ .*|\^+ column.*)$", re.M)
# Ansible's WinRM plugins call a host unreachable only if it fails to connect or times out.
_LOST_IN_MID_TASK = re.compile(
    r"Connection (aborted|broken|reset)|Max retries exceeded|winrm send_input failed"
    r"|Bad HTTP response returned from server. Code 50\d|the shell was not found on the server"
)
_ADVICE = {
    "Host key verification failed": "Connect to it once with ssh, and accept its key.",
    "Permission denied (": "Check ansible_user, and its key or password.",
    "Connection refused": "Check that the host is up, and its ansible_host and ansible_port.",
    "credentials were rejected": "Check the account, and try ansible_winrm_transport=ntlm.",
    "CERTIFICATE_VERIFY_FAILED": "Name the host's certificate in ansible_winrm_ca_trust_path.",
    "sudo": "Quieting needs root: set ansible_become_password, or `quiet: false`.",
    "python3: not found": "Install Python 3.8 or later on the host.",
    "module interpreter": "Install Python 3.8 or later there, or set ansible_python_interpreter.",
}


@dataclass
class Outcome:
    redact: Redactor
    log: Callable[[str], None]
    changed: int = 0
    report: dict[str, Any] = field(default_factory=dict)  # all that tasks gave under `rsalab`
    discovered: dict[str, Any] = field(default_factory=dict)  # what Ansible learnt of the host
    failure: str | None = None
    unreachable: bool = False
    _other_output: list[str] = field(default_factory=list)

    def take(self, event: dict[str, Any]) -> bool:
        kind, data = event.get("event"), event.get("event_data", {})
        result, task = data.get("res") or {}, data.get("task")
        if kind == "runner_on_ok":
            self._take_result(result)
            state = "changed" if result.get("changed") else "ok"
            self.log(f"  {task}: {state} in {data.get('duration') or 0:.1f} s")
        elif kind in ("runner_on_failed", "runner_on_unreachable"):
            message = one_line(self.redact, _message_in(result))
            self.log(f"  {task}: {message}")
            if not data.get("ignore_errors"):
                self.failure = message
                lost = _LOST_IN_MID_TASK.search(message)
                self.unreachable = kind == "runner_on_unreachable" or bool(lost)
        elif kind in ("error", "verbose"):
            self._other_output.append(event.get("stdout", ""))
        return False  # the runner then keeps no file of the event

    def cause(self) -> str:
        cause = self.failure or one_line(self.redact, "\n".join(self._other_output))
        cause = cause or "Ansible failed."
        advice = next((advice for sign, advice in _ADVICE.items() if sign in cause), "")
        return f"{cause} {advice}".strip()

    def _take_result(self, result: dict[str, Any]) -> None:
        self.changed += bool(result.get("changed"))
        self.discovered |= result.get("ansible_facts", {})
        # A Linux module's result is at the top, and that of a PowerShell script one level down.
        report = result.get("rsalab") or result.get("result", {}).get("rsalab") or {}
        self.report |= report | {"facts": self.report.get("facts", {}) | report.get("facts", {})}


def one_line(redact: Redactor, text: str) -> str:
    """Safe to show. Of a long text it keeps the end, which is where a traceback has its cause."""
    line = " ".join(_QUOTED_SOURCE.sub("", redact(text)).split())
    if len(line) <= _KEPT_START + _KEPT_END:
        return line
    return f"{line[:_KEPT_START]} ... {line[-_KEPT_END:]}"


def _message_in(result: dict[str, Any]) -> str:
    thrown = [(error.get("exception") or {}).get("message") for error in result.get("error", [])]
    parts = thrown or [result.get(key) for key in ("msg", "module_stderr", "stderr")]
    return " ".join(str(part).removeprefix("Task failed: ") for part in parts if part)
