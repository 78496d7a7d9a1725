"""One host of an inventory, driven by the playbooks."""

import base64
import hashlib
import importlib.metadata
import json
import re
import socket
import tempfile
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

from pydantic import Base64Bytes, BaseModel, ValidationError

from rsalab.errors import TargetError
from rsalab.platforms import Platform
from rsalab.targets.ansible.archive import contents_of, write_archive
from rsalab.targets.ansible.outcome import Outcome
from rsalab.targets.ansible.playbook import Playbooks, UnreachableError
from rsalab.targets.ansible.redaction import Redactor
from rsalab.targets.base import Description, Job, JobResult, StageMaker
from rsalab_analysis.runs.manifest import Fact

# How long a host may stay busy with another run's jobs before we give up our turn.
_TURN_SECONDS = 3600
# For Ansible's own work in one playbook, on a slow link to an emulated machine.
_OVERHEAD_SECONDS = 900
_RETRY_SECONDS = 5
_SETTLE_SECONDS = 300


class _Survey(BaseModel):
    facts: dict[str, Fact]


class _Identity(_Survey):
    system: str
    architecture: str
    machine: str
    boot: str | None = None


class _Result(BaseModel):
    exit_status: int | None
    stdout: Base64Bytes
    stderr: Base64Bytes


class _Results(BaseModel):
    results: list[_Result]


_Report = TypeVar("_Report", bound=BaseModel)


class AnsibleHost:
    """All methods but `close` raise TargetError when the host is lost.

    Quieting a Linux host lasts until it reboots, so call `provision` after every boot.
    Host keys are checked as the inventory and the user's Ansible settings say.
    """

    def __init__(
        self,
        inventory: Path,
        host: str,
        *,
        quiet: bool,
        log_dir: Path,
        connect_seconds: float = 0,  # how long to keep trying a host that is still booting
        settle_seconds: float | None = None,  # the longest wait for idleness; none unless quiet
        folder: str | None = None,  # on the host, in place of the inventory's `rsalab_folder`
        secrets: Iterable[str] = (),  # kept out of logs and messages
        settings: Mapping[str, str] | None = None,  # ANSIBLE_* variables
    ) -> None:
        self._host = host
        self._connect_seconds = connect_seconds
        self._settle_seconds = _SETTLE_SECONDS * quiet if settle_seconds is None else settle_seconds
        log = log_dir / f"ansible-{re.sub(r'[^A-Za-z0-9._-]', '_', host)[:100]}.log"
        self._playbooks = Playbooks(inventory, host, log, Redactor(secrets), settings or {})
        # The same when a run is resumed, so that it can end what its last attempt left running.
        owner = repr((socket.gethostname(), log_dir.resolve(), host))
        self._variables: dict[str, Any] = {
            "rsalab_quiet": quiet,
            "rsalab_settle_seconds": self._settle_seconds,
            "rsalab_owner": hashlib.sha256(owner.encode()).hexdigest()[:16],
            "rsalab_turn_seconds": _TURN_SECONDS,
            **({"rsalab_folder": folder} if folder else {}),
        }
        self._description: Description | None = None
        self.boot: str | None = None  # names a Linux host's running kernel, once provisioned

    def provision(self, stage: StageMaker) -> int:
        """Pushes the stage and quiets the host if asked. Gives the number of changed tasks."""
        self._playbooks.cancelled.clear()
        deadline = time.monotonic() + self._connect_seconds
        while True:
            try:
                return self._provision(stage)
            except UnreachableError:  # Windows restarts during its first boot, perhaps twice
                if time.monotonic() >= deadline or self._playbooks.cancelled.wait(_RETRY_SECONDS):
                    raise

    def describe(self) -> Description:
        if self._description is None:
            raise TargetError(f"{self._host} has not been provisioned.")
        return self._description

    def measure(self, jobs: Sequence[Job]) -> Iterator[JobResult]:
        """All the jobs are one task, so results come only when the last has ended."""
        self.describe()
        if not jobs:
            return
        request = [{"argv": j.argv, "timeout": j.timeout, "stop_at": j.stop_at} for j in jobs]
        seconds = sum(job.timeout for job in jobs)
        outcome = self._run("measure", {"rsalab_jobs": _packed(request)}, seconds)
        results = self._read(_Results, outcome).results
        if len(results) != len(jobs):
            raise TargetError(f"{self._host} gave {len(results)} results for {len(jobs)} jobs.")
        for result in results:
            stdout, stderr = (
                text.decode(errors="replace") for text in (result.stdout, result.stderr)
            )
            yield JobResult(result.exit_status, stdout, stderr)

    def close(self) -> None:
        """Cancels a running playbook, from any thread. `provision` opens the host again."""
        self._playbooks.cancel()

    def _provision(self, stage: StageMaker) -> int:
        found = self._playbooks.run("identify", {}, _OVERHEAD_SECONDS)
        identity = self._read(_Identity, found)
        platform = Platform.named(identity.system, identity.architecture)
        folder = stage(platform)
        contents = contents_of(folder)
        self._variables |= _ways_in(found.discovered)
        self._variables |= {"rsalab_role": platform.os, "rsalab_stage": contents.name}
        with tempfile.TemporaryDirectory(prefix="rsalab-") as scratch:
            archive = Path(scratch, "stage.zip")
            write_archive(folder, contents, archive, as_text=platform.os == "linux")
            variables = {"rsalab_archive": str(archive), "rsalab_files": _packed(contents.files)}
            outcome = self._run("provision", variables, self._settle_seconds)
        self.boot = self._variables["rsalab_boot"] = identity.boot
        self._description = Description(
            platform,
            facts=identity.facts | self._read(_Survey, outcome).facts,
            tools={"ansible": importlib.metadata.version("ansible-core")},
            machine=identity.machine,
            boot=identity.boot,
        )
        return outcome.changed

    def _run(self, playbook: str, variables: dict[str, Any], seconds: float) -> Outcome:
        timeout = seconds + _TURN_SECONDS + _OVERHEAD_SECONDS
        return self._playbooks.run(playbook, self._variables | variables, timeout)

    def _read(self, model: type[_Report], outcome: Outcome) -> _Report:
        try:
            return model.model_validate(outcome.report)
        except ValidationError as error:
            raise TargetError(f"{self._host} sent an answer that cannot be read.") from error


def _ways_in(discovered: dict[str, Any]) -> dict[str, str]:
    """Spares later playbooks the search. A host sets no other variable: some start programs."""
    if discovered.get("ansible_shell_type") in ("cmd", "powershell"):
        return {"ansible_shell_type": discovered["ansible_shell_type"]}
    if python := discovered.get("discovered_interpreter_python"):
        return {"ansible_python_interpreter": str(python)}
    return {}


def _packed(data: object) -> str:
    """JSON in Base64, which no template, shell or code page on the way can alter."""
    return base64.b64encode(json.dumps(data).encode()).decode()
