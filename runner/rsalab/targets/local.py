"""`kind: local`: this machine, with no root, hypervisor, compiler or Ansible."""

import platform
from collections.abc import Iterator, Sequence
from pathlib import Path

from rsalab.platforms import is_inside_wsl, this_platform, wsl_version
from rsalab.targets.base import Command, Description, Job, JobResult, StageMaker, Target
from rsalab.targets.process import JobRunner
from rsalab_analysis.runs.manifest import Fact


class LocalTarget(Target):
    kind = "local"
    runs_here = is_native = True
    _folder: Path

    def __init__(self, name: str) -> None:
        self.name, self.platform = name, this_platform()
        self._runner = JobRunner()

    def check(self) -> None:
        """It needs no tool."""

    def prepare(self, stage: StageMaker) -> None:
        self._folder = stage(this_platform())

    def describe(self) -> Description:
        facts: dict[str, Fact] = {"wsl": wsl_version(platform.release())} if is_inside_wsl() else {}
        return Description(this_platform(), facts=facts, machine=platform.node())

    def measure(self, jobs: Sequence[Job]) -> Iterator[JobResult]:
        for job in jobs:
            yield self._runner.run(job, self._folder)

    def command_here(self, argv: Sequence[str]) -> Command:
        program = str(self._folder / argv[0]) if "/" in argv[0] else argv[0]  # or one on the PATH
        return Command(str(self._folder), (program, *argv[1:]))

    def release(self) -> None:
        self._runner.cancel()
