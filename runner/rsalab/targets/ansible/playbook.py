"""Runs one playbook on one host through ansible-runner, and can cancel it from any thread."""

import contextlib
import os
import shlex
import shutil
import signal
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import psutil

from rsalab.errors import TargetError
from rsalab.locations import shipped
from rsalab.targets.ansible import launcher
from rsalab.targets.ansible.handover import Route, handover, handover_settings
from rsalab.targets.ansible.outcome import Outcome
from rsalab.targets.ansible.plain_yaml import plain_yaml
from rsalab.targets.ansible.redaction import Redactor
from rsalab.targets.ansible.settings import settings_for

_CANCEL_SECONDS = 15
# A socket's path holds about 100 bytes, and that of Ansible's ssh-agent adds 71 to this folder's.
_LONGEST_AGENT_FOLDER = 30


class UnreachableError(TargetError):
    """The connection failed, as it does while a host boots."""


class Playbooks:
    def __init__(
        self,
        inventory: Sequence[Path],
        host: str,
        log: Path,
        redact: Redactor,
        settings: Mapping[str, str],
    ) -> None:
        self._inventory = [path.absolute() for path in inventory]
        self._host = host
        self._log = log
        self._redact = redact
        self._settings = settings
        self._state = threading.Condition()
        self._running: set[Path] = set()  # the scratch folder of each playbook
        self.cancelled = threading.Event()  # while set, no playbook starts

    def run(
        self,
        playbook: str,
        variables: Mapping[str, Any],
        timeout: float,
        connect: Callable[[Route], None] = lambda route: None,
    ) -> Outcome:
        """Raises TargetError unless every task succeeded. `connect` is for a task's handover."""
        outcome = Outcome(self._redact, self.write_log)
        with self._state:
            self.raise_if_cancelled()
            scratch = Path(tempfile.mkdtemp(prefix="rsalab-", dir=self._scratch_parent()))
            self._running.add(scratch)
        try:
            self.write_log(f"{playbook}: started")
            (scratch / "variables.yml").write_text(plain_yaml(variables), encoding="utf-8")
            with handover(scratch, connect):
                status = self._call_runner(playbook, scratch, outcome, timeout)
        finally:
            _hang_up(scratch)  # Ctrl-C leaves the runner with Ansible still going
            shutil.rmtree(scratch, ignore_errors=True)
            with self._state:
                self._running.remove(scratch)
                self._state.notify_all()
        self.write_log(f"{playbook}: {status}, {outcome.changed} changed")
        self.raise_if_cancelled()
        if status != "successful":
            error = UnreachableError if outcome.unreachable else TargetError
            raise error(f"{self._host}: {outcome.cause()}")
        if not outcome.report:
            raise TargetError(f"{self._host} reported nothing. Check that it is in the inventory.")
        return outcome

    def cancel(self) -> None:
        """Ends the playbooks that are running, and waits until they have gone."""
        with self._state:
            self.cancelled.set()
            for scratch in self._running:
                _hang_up(scratch)
            self._state.wait_for(lambda: not self._running, _CANCEL_SECONDS)

    def _scratch_parent(self) -> str:
        usual = tempfile.gettempdir()
        is_too_long = "ANSIBLE_SSH_AGENT" in self._settings and len(usual) > _LONGEST_AGENT_FOLDER
        return "/tmp" if is_too_long else usual

    def raise_if_cancelled(self) -> None:
        if self.cancelled.is_set():
            raise TargetError(f"The work on {self._host} was cancelled.")

    def _call_runner(self, playbook: str, scratch: Path, outcome: Outcome, timeout: float) -> str:
        import ansible_runner

        deadline = time.monotonic() + timeout

        def watch() -> bool:
            late = time.monotonic() > deadline
            if late:
                outcome.failure = f"no answer within {timeout:.0f} s."
            if late or self.cancelled.is_set():
                _hang_up(scratch)
            return False  # the runner's own way to cancel leaves workers and ssh behind

        arguments = [
            *("-P", launcher.__file__, scratch, shipped("playbooks") / f"{playbook}.yml"),
            *(f"--inventory={path}" for path in self._inventory),
            f"--limit={self._host},",
            *("--extra-vars", f"@{scratch / 'variables.yml'}"),
        ]
        key_checking = os.environ.get("ANSIBLE_HOST_KEY_CHECKING", launcher.UNSET)
        runner = ansible_runner.run(
            private_data_dir=str(scratch),
            project_dir=str(Path.cwd()),
            binary=sys.executable,
            cmdline=shlex.join(map(str, arguments)),
            envvars={
                **settings_for(self._inventory),
                **self._settings,
                **handover_settings(scratch),
                "ANSIBLE_HOST_KEY_CHECKING": key_checking,
                "ANSIBLE_LOCAL_TEMP": str(scratch / "tmp"),
                "ANSIBLE_SSH_CONTROL_PATH_DIR": str(scratch),
            },
            settings={"suppress_output_file": True, "pexpect_timeout": 2},
            quiet=True,
            event_handler=outcome.take,
            cancel_callback=watch,
        )
        return str(runner.status)

    def write_log(self, line: str) -> None:
        self._log.parent.mkdir(parents=True, exist_ok=True)
        with self._log.open("a", encoding="utf-8", errors="replace") as log:
            print(time.strftime("%Y-%m-%d %H:%M:%S"), line, file=log)


def _hang_up(scratch: Path) -> None:
    with contextlib.suppress(OSError, ValueError, psutil.Error):
        process = psutil.Process(int((scratch / launcher.PID_FILE).read_text()))
        if str(scratch) in process.cmdline():  # else the id has passed to another process
            process.send_signal(signal.SIGHUP)
