"""The harness: `rsabench turns` and `rsabench workers` start, warm up and time every program."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from pydantic import Field

from rsalab.platforms import Platform
from rsalab.programs.base import Answer
from rsalab.programs.hyperfine import commands_job, read_commands
from rsalab.programs.rsabench import staged_rsabench
from rsalab.targets.base import Command, Job
from rsalab_analysis.runs.record import Record

SHORTEST_TURN = 0.002
# A machine's speed changes within longer turns than this, so they would cancel little.
LONGEST_TURN = 0.05
# A turn is this many times as long as what it costs to begin and end one. The harness believes a
# program's clock to within twice that cost.
TURN_OVER_SWITCH = 200
# Untimed work before a turn refills the caches, and wakes a runtime's threads.
_LEAD_IN, _STEADY_LEAD_IN = 0.0004, 0.0001
_LONGEST_LEAD_IN = 0.016  # a longer step hardly feels cold caches
MOST_COUNT = 2**32 - 1
# A Windows command line holds the commands of all sides.
_MOST_SIDES, _MOST_LETTERS = 64, 28_000


@dataclass(frozen=True)
class Side:
    """One process of a program. docs/rsabench.md explains each option."""

    command: Command
    count: int  # of one turn
    turns: int
    warm_up_seconds: float = 0.0
    untimed: int = 0
    singles: int = 0
    step: int = 1
    every: int = 1
    slice_seconds: float = 0.0
    lead_in: int = 0
    environment: Mapping[str, str] = field(default_factory=dict)

    @property
    def operations(self) -> int:
        """Of its turns, the untimed ones too."""
        return (self.turns + self.untimed) * self.count + self.turns * self.lead_in

    @property
    def words(self) -> list[str]:
        options = {
            "--turns": self.turns,
            "--warm-up": round(1000 * self.warm_up_seconds),
            "--untimed": self.untimed,
            "--singles": self.singles,
            "--step": self.step,
            "--lead-in": self.lead_in,
            "--every": self.every,
            "--slice": round(1000 * self.slice_seconds),
        }
        given = [str(word) for option in options.items() for word in option]
        given += [word for pair in self.environment.items() for word in ("--env", "=".join(pair))]
        return ["--", *given, str(self.count), self.command.folder, *self.command.words]


class SideTotals(Record):
    version: str
    key: str | None
    result: str | None
    done: int  # operations up to that result, the untimed ones too
    count: int = Field(ge=0)
    seconds: float = Field(ge=0)  # by its own clock
    confirmed_seconds: float = Field(ge=0)  # by that clock as far as the harness's confirms it
    lost_seconds: float
    waited_seconds: float | None
    quick_seconds: float  # the lower quartile of its turns, by its own clock
    quick_wall_seconds: float  # and by the harness's, without any wait for the core
    exchange_seconds: float  # by which the two clocks differ in a turn
    restart_seconds: float
    startup_seconds: float
    warm_up_seconds: float
    p50_seconds: float | None
    p99_seconds: float | None
    latencies: int  # that its answers told, on which those two then rest
    cpu_seconds: float | None
    other_threads_share: float | None
    peak_rss: int | None
    nanoseconds: list[int] = Field(default_factory=list)
    # Of each stretch of its warm-up:
    warm_up_turns: list[int] = Field(default_factory=list)
    warm_up_nanoseconds: list[int] = Field(default_factory=list)

    @property
    def busy_seconds(self) -> float:
        return self.confirmed_seconds - (self.waited_seconds or 0.0)

    @property
    def clock_rate(self) -> float:
        """How much of the time that passes its own clock shows."""
        return self.quick_seconds / self.quick_wall_seconds if self.quick_wall_seconds else 1.0

    @property
    def shown_version(self) -> str:
        return re.sub(r"[^ -~]+", "?", self.version.strip())[:200]

    def answer(self, cores: int) -> Answer:
        """`cores` are the target's, all of which it may have used if its CPU time is not known."""
        busy, cpu = self.busy_seconds, self.cpu_seconds
        used = busy * cores if cpu is None else max(busy, cpu)
        mostly_slept = cpu is not None and cpu < busy / 2
        return Answer(self.result or "", self.key, None if mostly_slept else used / self.count)


class Totals(Record):
    """What the harness prints. All but `sides` is of the whole stretch in which they were timed."""

    sides: list[SideTotals]
    wall_seconds: float
    other_cpu_seconds: float | None
    steal_seconds: float | None
    joules: float | None
    pinned: bool


@dataclass(frozen=True)
class WholeProcess:
    total_seconds: float  # by hyperfine, as is the next
    startup_seconds: float
    timed: Totals
    singly: Totals  # with the percentiles


def count_for(seconds: float, seconds_each: float, step: int = 1) -> int:
    return min(max(1, round(seconds / seconds_each / step)), MOST_COUNT // step) * step


def turn_for(switch_seconds: float) -> float:
    return min(max(SHORTEST_TURN, TURN_OVER_SWITCH * switch_seconds), LONGEST_TURN)


def with_lead_in(side: Side, seconds_each: float, is_steady: bool = False) -> Side:
    if seconds_each * side.step > _LONGEST_LEAD_IN:
        return side
    seconds = _STEADY_LEAD_IN if is_steady else _LEAD_IN
    return replace(side, lead_in=count_for(seconds, seconds_each, side.step))


def most_in_one_job(sides: Sequence[Side]) -> int:
    longest = max(sum(len(word) + 3 for word in side.words) for side in sides)
    return max(1, min(_MOST_SIDES, _MOST_LETTERS // longest))


def turns_job(
    platform: Platform,
    sides: Sequence[Side],
    timeout: float,
    *,
    pin: bool,
    seed: int = 0,
    burst: int = 1,
    with_times: bool = False,
) -> Job:
    argv = [staged_rsabench(platform), "turns", "--count", "0", "--seed", str(seed)]
    argv += ["--burst", str(burst), *["--pin"] * pin, *["--times"] * with_times]
    return Job((*argv, *(word for side in sides for word in side.words)), timeout)


def read_turns(stdout: str, sides: int) -> Totals:
    """Like the other reader, raises ValueError."""
    totals = Totals.model_validate_json(stdout)
    if len(totals.sides) != sides:
        raise ValueError(f"it tells of {len(totals.sides)} sides, not {sides}")
    return totals


def process_job(platform: Platform, side: Side, copies: int, pin: bool, timeout: float) -> Job:
    """hyperfine times the side's work, and the same command with no work.

    Its first child is slower than the rest, and so is not used. That one takes the single turns,
    unless it would have to warm up for them.
    """

    def command(each: Side) -> list[str]:
        options = ["--count", "0", "--copies", str(copies), *["--pin"] * pin]
        return [staged_rsabench(platform), "workers", *options, *each.words]

    empty = Side(side.command, side.count, turns=0, environment=side.environment)
    first = [staged_rsabench(platform), "list"]
    if side.singles and not (side.warm_up_seconds or side.untimed):
        first, side = command(replace(side, turns=0)), replace(side, singles=0)
    return commands_job(platform, [first, command(empty), command(side)], timeout)


def read_process(stdout: str) -> WholeProcess:
    (first, _, last), (_, startup, total) = read_commands(stdout)
    timed = Totals.model_validate(last)
    singly = Totals.model_validate(first) if "sides" in first else timed
    return WholeProcess(total, startup, timed, singly)
