"""The interface of a program: its cells, its files, its jobs and their answers."""

from abc import ABC, abstractmethod
from collections.abc import Generator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NotRequired, TypedDict

from rsalab.errors import RsalabError
from rsalab.platforms import Platform
from rsalab.targets.base import OUTPUT_LIMIT, Job, JobResult
from rsalab_analysis.runs.cell import Cell
from rsalab_analysis.runs.manifest import EngineRecord, Fact, TargetRecord


class ProgramError(RsalabError):
    """A program broke the protocol. The message goes after the name of its cell."""

    def __init__(self, message: str, has_hung: bool = False) -> None:
        super().__init__(message)
        self.has_hung = has_hung


class WrongResultError(RsalabError):
    """It voids the cell."""


class UnsupportedError(RsalabError):
    """A target cannot run the cell."""

    def __init__(self, reason: str, is_surprise: bool = False) -> None:
        super().__init__(reason)
        self.is_surprise = is_surprise


def is_flooded(result: JobResult) -> bool:
    return max(len(result.stdout.encode()), len(result.stderr.encode())) >= OUTPUT_LIMIT


def failure_text(result: JobResult, timeout: float) -> str:
    if is_flooded(result):
        return "it floods its output, with over 1 MiB. Print only what the protocol asks for"
    if result.exit_status is None:
        return f"no answer within {timeout:g} s; raise `timeout` if it is only slow"
    lines = [line.strip() for line in result.stderr.splitlines() if line.strip()]
    said = " ".join(line[:200] for line in lines[-3:])[-400:]
    return f"exit status {result.exit_status}: {printable(said) or 'no message'}"


def printable(text: str) -> str:
    """A program's words, without any that would drive the terminal."""
    return "".join(letter if letter.isprintable() else "?" for letter in text)


@dataclass(frozen=True)
class Work:
    """One loop of one cell."""

    cell: Cell
    count: int
    seed: int
    round: int = 0
    # From its calibration:
    seconds_each: float = 0.0
    warm_up_seconds: float = 0.0
    version: str = ""


@dataclass(frozen=True)
class Support:
    """How a program does a cell."""

    step: int = 1  # a count is a multiple of this, so that no batch or lane is timed half empty
    check_count: int = 0  # of the short run that proves equal results; 0 if it has none
    needs_key: bool = False
    takes_turns: bool = False
    shortest_turn: float = 0.0  # seconds
    is_foreign: bool = False  # not our code: it is examined, and may work on several threads


@dataclass(frozen=True)
class Survey:
    """What a program says of itself on one target."""

    facts: dict[str, Fact] = field(default_factory=dict)
    tools: dict[str, str] = field(default_factory=dict)  # name to version


@dataclass(frozen=True)
class Trial:
    """A short run, by the program's own clock."""

    seconds: float
    checksum: str
    pinned: bool | None


@dataclass(frozen=True)
class Examined:
    """What the trials of a foreign program's cell found."""

    seconds_each: float  # once warm
    warm_up_seconds: float
    startup_seconds: float
    version: str
    is_settled: bool  # or else it still gained speed when the watch ended


class Figures(TypedDict):
    """The fields of a sample that its job gives."""

    count: int
    total_seconds: float
    startup_seconds: NotRequired[float | None]
    warm_up_seconds: NotRequired[float]
    loop_seconds: NotRequired[float]
    cpu_seconds: NotRequired[float | None]
    other_cpu_seconds: NotRequired[float | None]
    steal_seconds: NotRequired[float | None]
    joules: NotRequired[float | None]
    peak_rss: NotRequired[int | None]
    checksum: NotRequired[str | None]
    p50_seconds: NotRequired[float | None]
    p99_seconds: NotRequired[float | None]
    percentile_count: NotRequired[int | None]


class Program(ABC):
    """What is timed. Its readers raise ValueError or RsalabError on an answer that is no good."""

    record: EngineRecord
    own_variants: Sequence[str] = ()  # that rsabench does not know

    @abstractmethod
    def support(self, cell: Cell) -> Support | str:
        """How it does the cell, or why it cannot. The variant exists at that size."""

    def why_not_for(self, platform: Platform) -> str | None:
        """Why it cannot run there at all. It is then neither checked nor staged."""
        return None

    def why_not_on(self, target: TargetRecord, cell: Cell) -> str | None:
        """Why a surveyed target cannot run a cell that the program supports."""
        return None

    @abstractmethod
    def expected_seconds(self, cell: Cell, wanted: float) -> float:
        """For a forecast: how long a sample takes that should take `wanted` seconds."""

    def check(self, platform: Platform) -> None:  # noqa: B027
        """Raises if its files cannot be had. Fetches nothing."""

    def use_keys(self, folder: Path) -> None:  # noqa: B027
        """Called once the run's keys are made, before any job is asked for."""

    @abstractmethod
    def stage(self, platform: Platform, folder: Path) -> Mapping[str, Path]:
        """Puts its files in a stage. Gives those whose hashes the run records, by name."""

    @abstractmethod
    def survey_commands(self, platform: Platform) -> list[tuple[str, ...]]:
        """What it is asked on each target."""

    @abstractmethod
    def read_survey(self, answers: Sequence[str]) -> Survey:
        """From the standard output of each of those commands."""

    def trial_job(self, platform: Platform, work: Work) -> Job:
        """Only for a cell with a `check_count`. Any other runs for a set time."""
        raise NotImplementedError

    def read_trial(self, result: JobResult) -> Trial:
        raise NotImplementedError

    def examine(self, platform: Platform, cell: Cell) -> Generator[Job, JobResult, Examined]:
        """In place of those two, for a cell that `is_foreign`. It is sent each job's result."""
        raise NotImplementedError

    def serving_command(self, platform: Platform, work: Work, pin: bool = True) -> list[str]:
        """For turns and workers: it speaks as `rsabench serve` does. `pin` lets it pin itself."""
        raise NotImplementedError

    def check_answer(self, work: Work, version: str, result: str) -> str:
        """Of that command. Gives the checksum to compare with others', or raises, or gives ""."""
        return result

    @abstractmethod
    def sample_job(self, platform: Platform, work: Work, timeout: float) -> Job:
        """Cells whose jobs are equal get their samples from one run of it."""

    @abstractmethod
    def read_sample(self, result: JobResult, work: Work) -> Figures: ...
