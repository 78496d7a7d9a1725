"""One call of `rsabench turns` times several programs, a short turn each at a time."""

from collections.abc import Sequence

from pydantic import Field

from rsalab.platforms import Platform
from rsalab.programs.rsabench import staged_rsabench
from rsalab.targets.base import Command, Job
from rsalab_analysis.runs.record import Record


class SideTotals(Record):
    count: int = Field(gt=0)
    seconds: float = Field(gt=0)
    lost_seconds: float
    waited_seconds: float | None
    result: str
    nanoseconds: list[int] | None = None  # of single turns, if asked for


class TurnTotals(Record):
    """What `rsabench turns` prints."""

    turns: int
    sides: list[SideTotals]


def turns_job(
    platform: Platform,
    sides: Sequence[tuple[int, Command]],
    turns: int,
    seed: int,
    pin: bool,
    timeout: float,
    with_times: bool = False,
) -> Job:
    """Each side is the count of one turn, and its command."""
    argv = [staged_rsabench(platform), "turns", "--count", str(turns), "--seed", str(seed)]
    argv += ["--pin"] * pin + ["--times"] * with_times
    for count, command in sides:
        argv += ["--", str(count), command.folder, *command.words]
    return Job(tuple(argv), timeout)
