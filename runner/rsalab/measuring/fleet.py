"""The targets of a run: hosts side by side, retries, and setting the dead aside."""

import sys
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial

from rsalab.errors import InputError, RsalabError, TargetError
from rsalab.measuring.record import RunRecord, tell
from rsalab.measuring.survey import changes, salted, survey
from rsalab.platforms import Platform
from rsalab.programs.registry import Programs
from rsalab.targets.base import CONTROLLER, Job, JobResult, Target
from rsalab.tools.stage import Stage, Stages
from rsalab_analysis.runs.manifest import Disturbance

HOSTS_AT_ONCE = 16
_MOST_NAMED = 5
# Seconds before each new attempt. The last is long enough for a host to reboot.
RETRY_PAUSES = (1.0, 5.0, 30.0)


class ChangedTargetError(InputError):
    """A target is no longer what the run's samples were measured on."""


class _StoppedError(Exception):
    """Unwinds a host's thread once the run is ending."""


class Fleet:
    def __init__(
        self,
        targets: Sequence[Target],
        record: RunRecord,
        programs: Programs,
        stages: Stages,
    ) -> None:
        self._targets, self._record, self._stages = list(targets), record, stages
        self._programs = programs
        self._stage_of: dict[str, Stage] = {}
        self._set_aside: set[str] = set()
        self._stopping = threading.Event()
        self._pool = ThreadPoolExecutor(HOSTS_AT_ONCE)

    @property
    def alive(self) -> list[Target]:
        return [target for target in self._targets if target.name not in self._set_aside]

    def platform_of(self, target: Target) -> Platform:
        described = self._record.manifest.targets[target.name]
        return Platform(described.os, described.arch)

    @property
    def hosts(self) -> dict[str, list[Target]]:
        """The living targets, by the physical machine that they share."""
        hosts: dict[str, list[Target]] = defaultdict(list)
        for target in self.alive:
            hosts[target.host].append(target)
        return dict(hosts)

    def is_alive(self, name: str) -> bool:
        return name not in self._set_aside

    def in_background(self, task: Callable[[], None]) -> Future[None]:
        return self._pool.submit(task)

    def on_each_host(self, task: Callable[[list[Target]], None]) -> None:
        """Other hosts work side by side. This one waits, since driving them keeps it busy."""
        hosts = self.hosts
        here = hosts.pop(CONTROLLER, [])
        for future in [self._pool.submit(task, targets) for targets in hosts.values()]:
            future.result()
        task(here)

    def start(self) -> None:
        """Raises ChangedTargetError, so that a resumed run stops before it measures anything."""
        names = [target.name for target in self._targets]
        which = ", ".join(names) if len(names) <= _MOST_NAMED else f"{len(names)} targets"
        tell(f"Preparing {which}.")
        self.on_each_host(self._start)

    def _start(self, targets: list[Target]) -> None:
        for target in targets:
            try:
                self._prepare(target)
            except ChangedTargetError:
                raise
            except RsalabError as error:
                self._recover(target, error)

    def reboot(self, target: Target) -> None:
        try:
            target.reboot()
            manifest = self._record.manifest
            manifest.targets[target.name].boot = salted(manifest.run_id, target.describe().boot)
        except RsalabError as error:
            self._recover(target, error)

    def copy_programs_anew(self, targets: Sequence[Target]) -> None:
        """On Linux alone, since other systems scan a new program while it would be timed."""
        if sys.platform != "linux":
            return
        stages = (self._stage_of[target.name] for target in targets if target.runs_here)
        for program in {it for stage in stages for it in stage.timed}:
            self._stages.copier.copy_anew(program)

    def results(self, target: Target, jobs: Sequence[Job]) -> Iterator[JobResult]:
        """A result for each job, in order, or fewer if the target had to be set aside."""
        done = losses = 0
        while done < len(jobs) and target.name not in self._set_aside:
            self._unwind_if_stopping()
            try:
                for result in target.measure(jobs[done:]):
                    self._unwind_if_stopping()  # a job that we cancelled is no sample
                    done, losses = done + 1, 0
                    yield self._programs.without_secrets(result)
            except TargetError as error:
                losses += 1
                if losses > len(RETRY_PAUSES):  # it comes back each time, but never measures
                    self._put_aside(target, error)
                else:
                    self._recover(target, error)

    def release(self) -> None:
        self._stopping.set()
        with ThreadPoolExecutor(HOSTS_AT_ONCE) as pool:
            list(pool.map(self._release, self._targets))
        self._pool.shutdown(cancel_futures=True)

    def _prepare(self, target: Target) -> None:
        self._unwind_if_stopping()
        manifest = self._record.manifest
        stage_for = partial(self._stages.stage, from_source=not target.runs_packaged_tools)
        target.prepare(lambda platform: stage_for(platform).folder)
        stage = self._stage_of[target.name] = stage_for(target.describe().platform)
        before = manifest.targets[target.name]
        now = survey(target, self._programs, stage, manifest.run_id)
        if not before.hashes:
            manifest.targets[target.name] = now
        elif changed := changes(before, now):
            raise ChangedTargetError(
                f"{target.name} has changed since this run began: {'; '.join(changed)}. "
                "New samples would not be comparable. Put that back, or start a new run."
            )
        elif before.boot != now.boot and self._record.has_samples(target.name):
            tell(f"{target.name} has been restarted.")
            before.boot = now.boot
            self._record.disturbed(Disturbance(kind="reboot", time=time.time(), target=target.name))
        before.boot, before.error = now.boot, None

    def _recover(self, target: Target, error: RsalabError) -> None:
        for pause in RETRY_PAUSES:
            self._unwind_if_stopping()
            if not isinstance(error, TargetError):
                break
            tell(f"{target.name}: {error} Trying again in {pause:g} s.")
            self._stopping.wait(pause)
            try:
                self._prepare(target)
                return
            except RsalabError as again:
                error = again
        self._put_aside(target, error)

    def _put_aside(self, target: Target, error: RsalabError) -> None:
        self._unwind_if_stopping()
        self._set_aside.add(target.name)
        self._record.manifest.targets[target.name].error = str(error)
        self._record.save()
        tell(f"Setting {target.name} aside: {error}")
        self._release(target)

    def _release(self, target: Target) -> None:
        try:
            target.release()
        except (RsalabError, OSError) as error:  # the others must still be released
            tell(f"Could not release {target.name}: {error}")

    def _unwind_if_stopping(self) -> None:
        if self._stopping.is_set():
            raise _StoppedError
