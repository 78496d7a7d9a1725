"""One call of `rsabench turns` times several programs, a short turn each at a time."""

from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import Field

from rsalab.platforms import Platform
from rsalab.programs.rsabench import staged_rsabench
from rsalab.targets.base import Command, Job
from rsalab_analysis.runs.record import Record


@dataclass(frozen=True)
class Side:
    count: int  # of one turn
    command: Command
    warm_up_seconds: float = 0.0


class SideTotals(Record):
    count: int = Field(gt=0)
    seconds: float = Field(ge=0)  # by its own clock, which may be coarse
    wall_seconds: float = Field(gt=0)  # by the driver's
    lost_seconds: float
    waited_seconds: float | None
    startup_seconds: float
    warm_up_seconds: float
    p50_seconds: float
    p99_seconds: float
    version: str
    result: str
    nanoseconds: list[int] | None = None  # of single turns, if asked for
    warm_up_nanoseconds: list[int] | None = None  # of a turn at each hundredth of the warm-up


class TurnTotals(Record):
    """What `rsabench turns` and `rsabench workers` print."""

    turns: int
    sides: list[SideTotals]


def side_words(side: Side) -> list[str]:
    milliseconds = round(1000 * side.warm_up_seconds)
    warm_up = ["--warm-up", str(milliseconds)] if milliseconds else []
    return ["--", *warm_up, str(side.count), side.command.folder, *side.command.words]


def turns_job(
    platform: Platform,
    sides: Sequence[Side],
    turns: int,
    seed: int,
    pin: bool,
    timeout: float,
    with_times: bool = False,
) -> Job:
    argv = [staged_rsabench(platform), "turns", "--count", str(turns), "--seed", str(seed)]
    argv += ["--pin"] * pin + ["--times"] * with_times
    for side in sides:
        argv += side_words(side)
    return Job(tuple(argv), timeout)
