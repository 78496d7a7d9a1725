"""The interface of a program: its cells, its files, its command and the proof of its answers."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from rsalab.errors import RsalabError
from rsalab.platforms import Platform
from rsalab.targets.base import OUTPUT_LIMIT, Job, JobResult
from rsalab_analysis.runs.cell import Cell
from rsalab_analysis.runs.manifest import EngineRecord, Fact, TargetRecord

# A runtime prints the cause of a crash before its stack, or after it.
_FIRST_LINES, _LAST_LINES, _LINE_LETTERS = 2, 3, 160
_HYPERFINE_ERROR = "Error: Command terminated"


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
    lines = [line.strip() for line in result.stderr.splitlines()]
    lines = [line for line in lines if line and not line.startswith(_HYPERFINE_ERROR)]
    if len(lines) > _FIRST_LINES + _LAST_LINES:
        lines[_FIRST_LINES:-_LAST_LINES] = ["..."]
    said = " ".join(line[:_LINE_LETTERS] for line in lines)
    return f"exit status {result.exit_status}: {printable(said) or 'no message'}"


def printable(text: str) -> str:
    """A program's words, without any that would drive the terminal."""
    return "".join(letter if letter.isprintable() else "?" for letter in text)


@dataclass(frozen=True)
class Support:
    """How a program does a cell."""

    step: int = 1  # a count is a multiple of this, so that no batch or lane is timed half empty
    check_count: int = 1  # of the short run that proves equal results on every target
    needs_key: bool = False


@dataclass(frozen=True)
class Survey:
    """What a program says of itself on one target."""

    facts: dict[str, Fact] = field(default_factory=dict)
    tools: dict[str, str] = field(default_factory=dict)  # name to version


@dataclass(frozen=True)
class Answer:
    """What a program printed, and how soon."""

    result: str
    key: str | None  # the rest of its `key` line
    core_seconds: float | None  # of one operation, over all cores; None if a device may do the work


@dataclass(frozen=True)
class Proof:
    is_checked: bool
    checksum: str = (
        ""  # of all its results so far, which must equal that of the same work elsewhere
    )


class Program(ABC):
    """What is timed: a ServingProgram, or an OwnBenchmark."""

    record: EngineRecord
    own_variants: Sequence[str] = ()  # that rsabench does not know
    secrets: Sequence[str] = ()  # values that it is given, and that no run may store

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


class ServingProgram(Program):
    """It speaks the protocol of docs/programs.md, and the harness times it."""

    # Known to work on one thread, in little memory, with no compiler or collector of its own.
    is_steady = True
    # rsabench or a driver. Our tests show that it obeys its count, tells the time, works on one
    # thread for each caller, and keeps too little on its heap to pause.
    is_ours = True
    least_warm_up = 0.0  # seconds
    # Of a program that is not steady:
    finds_warm_up = True  # or else the least is all that it gets
    watch_seconds: float | None = None  # by default, as long as the run can afford

    @abstractmethod
    def words(self, platform: Platform, cell: Cell, seed: int) -> list[str]:
        """Its command, which is run in the stage's folder."""

    def environment(self, platform: Platform, cell: Cell) -> dict[str, str]:
        """The variables that its command gets, besides those of the target."""
        return {}

    def words_to_refuse(self, platform: Platform, cell: Cell) -> list[str] | None:
        """A command whose result must be 0, where a program could pass by never looking."""
        return None

    @abstractmethod
    def prove(self, cell: Cell, answer: Answer) -> Proof:
        """Raises WrongResultError."""


class OwnBenchmark(Program):
    """It runs for a set time, and tells how much it did."""

    @abstractmethod
    def timed_job(self, platform: Platform, cell: Cell) -> Job:
        """Cells whose jobs are equal get their samples from one run of it."""

    @abstractmethod
    def read_timed(self, result: JobResult, cell: Cell) -> tuple[int, float]:
        """The count of operations and their seconds. Raises RsalabError if the job gave none."""
