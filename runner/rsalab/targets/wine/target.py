"""`kind: wine`: the Windows binary under the Windows hyperfine. Wine is not Windows."""

import os
import platform
from collections.abc import Iterator, Sequence
from pathlib import Path

from rsalab.errors import MissingToolError, TargetError
from rsalab.platforms import LINUX, WINDOWS, this_platform
from rsalab.targets.base import Command, Description, Job, JobResult, Overhead, StageMaker, Target
from rsalab.targets.process import JobRunner
from rsalab.targets.wine.keeper import WineKeeper
from rsalab.targets.wine.prefix import require_wine, wine_command, wine_environment


class WineTarget(Target):
    kind = "wine"
    platform = WINDOWS
    runs_here = True
    # A packaged Rust program imports bcryptprimitives.dll, which Wine 8 lacks.
    runs_packaged_tools = False
    overhead = Overhead(process=0.05)
    _folder: Path
    _environment: dict[str, str]

    def __init__(self, name: str, is_optional: bool = False) -> None:
        self.name, self.is_optional = name, is_optional
        self._runner = JobRunner()
        self._keeper: WineKeeper | None = None

    @property
    def kind_label(self) -> str:
        return "wine (Wine, not Windows)"

    @property
    def is_for_this_system(self) -> bool:
        return this_platform() == LINUX

    def check(self) -> None:
        if not self.is_for_this_system:
            raise MissingToolError("A wine target needs Linux on x86-64. Use `kind: local` here.")
        require_wine()

    def prepare(self, stage: StageMaker) -> None:
        self._folder = stage(WINDOWS)
        self._environment = wine_environment()
        if not (self._keeper and self._keeper.is_up):
            self._keeper = WineKeeper(self._environment)

    def describe(self) -> Description:
        return Description(WINDOWS, wine=True, machine=platform.node())

    def measure(self, jobs: Sequence[Job]) -> Iterator[JobResult]:
        for job in jobs:
            if not (self._keeper and self._keeper.is_up):
                raise TargetError("Wine has stopped.")
            yield self._runner.run(job, self._folder, wine_command(), self._environment)

    def command_here(self, argv: Sequence[str]) -> Command:
        own = [f"{k}={v}" for k, v in self._environment.items() if os.environ.get(k) != v]
        unset = [f"--unset={name}" for name in os.environ if name not in self._environment]
        return Command(str(self._folder), ("/usr/bin/env", *unset, *own, *wine_command(), *argv))

    def release(self) -> None:
        self._runner.cancel()
        keeper, self._keeper = self._keeper, None
        if keeper:
            keeper.close()
