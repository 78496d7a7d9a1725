"""Targets on this machine with a known handicap, of which the run knows nothing."""

import json
import re
import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from rsalab.targets.base import Command, Job, JobResult
from rsalab.targets.local import LocalTarget
from rsalab.tools.zig import zig_program

ONE_MORE_IN = 50  # 2%


class Burdening(LocalTarget):
    """Drives the turns, and gives the last side more operations than it is booked with."""

    def measure(self, jobs: Sequence[Job]) -> Iterator[JobResult]:
        for job in jobs:
            if job.argv[1:2] != ("turns",):
                yield from super().measure([job])
                continue
            argv = list(job.argv)
            first, second = (at + 1 for at, word in enumerate(argv) if word == "--")
            fifties = max(1, round(int(argv[first]) / ONE_MORE_IN))
            argv[first], argv[second] = (str(fifties * n) for n in (ONE_MORE_IN, ONE_MORE_IN + 1))
            for result in super().measure([replace(job, argv=tuple(argv))]):
                totals = json.loads(result.stdout)
                totals["sides"][1] |= {"count": totals["sides"][0]["count"], "result": ""}
                yield replace(result, stdout=json.dumps(totals))


class Burdened(LocalTarget):
    """Its whole processes do as much more than they are booked with."""

    def measure(self, jobs: Sequence[Job]) -> Iterator[JobResult]:
        for job in jobs:
            asked = re.search(r"--count (\d+)", job.argv[-1])
            if asked is None:
                yield from super().measure([job])
                continue
            count = int(asked[1])
            more = round(count * (1 + 1 / ONE_MORE_IN))
            longer = job.argv[-1].replace(asked[0], f"--count {more}")
            for result in super().measure([replace(job, argv=(*job.argv[:-1], longer))]):
                yield replace(result, stdout=_booked_as(result.stdout, more, count))


def _booked_as(stdout: str, done: int, booked: int) -> str:
    """The checksum goes too, since it is that of the longer loop."""
    lines = stdout.splitlines()
    for number, line in enumerate(lines):
        if '"checksum"' in line and (loop := json.loads(line))["count"] == done:
            lines[number] = json.dumps(loop | {"count": booked, "checksum": None})
    return "\n".join(lines)


class Stalling(LocalTarget):
    """Its programs really stall, in turns and in whole processes alike. For Linux."""

    def __init__(self, name: str, folder: Path) -> None:
        super().__init__(name)
        library = folder.absolute() / "stall.so"
        if not library.exists():
            source = Path(__file__).with_name("stall.c")
            flags = ["-shared", "-fPIC", "-O2", "-Wall", "-Wextra", "-Werror"]
            command = [str(zig_program()), "cc", *flags, str(source), "-o", str(library)]
            subprocess.run(command, check=True)
        self._preload = ("/usr/bin/env", f"LD_PRELOAD={library}")

    def command_here(self, argv: Sequence[str]) -> Command:
        plain = super().command_here(argv)
        return replace(plain, words=(*self._preload, *plain.words))

    def measure(self, jobs: Sequence[Job]) -> Iterator[JobResult]:
        return super().measure([replace(job, argv=(*self._preload, *job.argv)) for job in jobs])
