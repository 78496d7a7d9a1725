"""The interface of a program: its cells, its files, its jobs and their answers."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NotRequired, TypedDict

from rsalab.platforms import Platform
from rsalab.targets.base import Job, JobResult
from rsalab_analysis.runs.cell import Cell
from rsalab_analysis.runs.manifest import EngineRecord, Fact, TargetRecord


@dataclass(frozen=True)
class Work:
    """One loop of one cell."""

    cell: Cell
    count: int
    seed: int


@dataclass(frozen=True)
class Support:
    """How a program does a cell."""

    step: int = 1  # a count is a multiple of this, so that no batch or lane is timed half empty
    check_count: int = 0  # of the short run that proves equal results; 0 if it has none
    needs_key: bool = False
    takes_turns: bool = False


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


class Figures(TypedDict):
    """The fields of a sample that its job gives."""

    count: int
    total_seconds: float
    startup_seconds: NotRequired[float]
    loop_seconds: NotRequired[float]
    cpu_seconds: NotRequired[float | None]
    other_cpu_seconds: NotRequired[float | None]
    steal_seconds: NotRequired[float | None]
    joules: NotRequired[float | None]
    peak_rss: NotRequired[int | None]
    checksum: NotRequired[str | None]


class Program(ABC):
    """What is timed. Its readers raise ValueError or RsalabError on an answer that is no good."""

    record: EngineRecord

    @abstractmethod
    def support(self, cell: Cell) -> Support | str:
        """How it does the cell, or why it cannot. The variant exists at that size."""

    def why_not_on(self, target: TargetRecord, cell: Cell) -> str | None:
        """Why a surveyed target cannot run a cell that the program supports."""
        return None

    @abstractmethod
    def expected_seconds(self, cell: Cell, wanted: float) -> float:
        """For a forecast: how long a sample takes that should take `wanted` seconds."""

    def check(self, platform: Platform) -> None:  # noqa: B027
        """Raises if its files cannot be had. Fetches nothing."""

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

    def serving_command(self, platform: Platform, work: Work) -> list[str]:
        """Only for a cell that `takes_turns`: a program that speaks as `rsabench serve` does."""
        raise NotImplementedError

    @abstractmethod
    def sample_job(self, platform: Platform, work: Work, timeout: float) -> Job:
        """Cells whose jobs are equal get their samples from one run of it."""

    @abstractmethod
    def read_sample(self, result: JobResult, cell: Cell) -> Figures: ...
