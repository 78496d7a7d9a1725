"""A program that speaks the protocol of docs/programs.md: a library's driver, or a user's own."""

import math
from abc import abstractmethod
from collections.abc import Collection, Generator, Sequence
from functools import cached_property, partial
from pathlib import Path

from rsalab.config.model import Config
from rsalab.platforms import Platform
from rsalab.programs.base import Examined, Figures, Program, ProgramError, Support, Survey, Work
from rsalab.programs.counts import COUNTS, counts_of, rung_for, tally
from rsalab.programs.examination import (
    TURN_SECONDS,
    Examination,
    clock_error,
    overstates,
    shown_version,
)
from rsalab.programs.hyperfine import fed_job, read_fed
from rsalab.programs.keys import pem_name
from rsalab.programs.problems import Problems, as_number, plain_input, with_spoilt_signature
from rsalab.programs.rsabench import Rsabench
from rsalab.targets.base import Job, JobResult
from rsalab_analysis.runs.cell import Cell
from rsalab_analysis.runs.manifest import TargetRecord

_ROUNDS_WITH_STARTUP = 3  # each costs one more start


class ProtocolProgram(Program):
    """A subclass gives `record`, `variants`, `operations`, `command` and `stage`."""

    variants: Collection[str] = ("crt",)
    operations: Collection[str]
    has_jit = False  # if it may, each cell is watched until its speed settles
    least_warm_up = 0.02  # seconds; for what a first operation sets up, such as blinding
    is_proven = True  # by our own tests, to obey its count and to refuse a bad signature
    _problems: Problems

    def __init__(self, name: str, config: Config) -> None:
        self.name, self.config = name, config

    @abstractmethod
    def command(self, platform: Platform) -> list[str]:
        """The words before OPERATION. They are run in the stage's folder."""

    def computes(self, variant: str) -> bool:
        return variant in self.variants

    @cached_property
    def rsabench(self) -> Rsabench:
        return Rsabench(self.config)

    def support(self, cell: Cell) -> Support | str:
        if not self.computes(cell.variant):
            return f"{self.name} has only the variants {', '.join(self.variants)}"
        if cell.operation not in self.operations:
            return f"{self.name} has only the operations {', '.join(self.operations)}"
        if cell.threads != 1:
            return f"{self.name} is not told a number of threads"
        if self._is_checked(cell) and not self.rsabench.shape(cell.variant, cell.bits).pkcs8:
            return f"a key of {cell.variant} has no PKCS#8 form to give to {self.name}"
        return Support(
            check_count=1,
            needs_key=self._has_key(cell),
            takes_turns=True,
            shortest_turn=TURN_SECONDS,
            is_foreign=True,
        )

    def why_not_on(self, target: TargetRecord, cell: Cell) -> str | None:
        return self.why_not_for(Platform(target.os, target.arch))

    def expected_seconds(self, cell: Cell, wanted: float) -> float:
        return self.rsabench.expected_seconds(cell, wanted) + 2 * self.least_warm_up

    def use_keys(self, folder: Path) -> None:
        self._problems = Problems(folder, self.rsabench.local, self.config.seed)

    def survey_commands(self, platform: Platform) -> list[tuple[str, ...]]:
        return []  # it tells its version whenever it starts

    def read_survey(self, answers: Sequence[str]) -> Survey:
        return Survey()

    def examine(self, platform: Platform, cell: Cell) -> Generator[Job, JobResult, Examined]:
        words = self._words(platform, cell)
        must_refuse = cell.operation.startswith("verify") and self._is_checked(cell)
        is_even = cell.operation != "keygen"  # whose time is luck
        return Examination(
            self.config,
            platform,
            words,
            partial(self._check_result, cell),
            self.least_warm_up,
            watches=self.has_jit and is_even,
            omits_compiling=self.has_jit and self.is_proven,
            doubts_count=is_even and not self.is_proven,
            words_to_refuse=[*words[:-1], with_spoilt_signature(words[-1])]
            if must_refuse and not self.is_proven
            else None,
        ).run()

    def serving_command(self, platform: Platform, work: Work, pin: bool = True) -> list[str]:
        return self._words(platform, work.cell)

    def check_answer(self, work: Work, version: str, result: str) -> str:
        if shown_version(version) != work.version:
            raise ProgramError(
                f"it has changed since this run began: its `ready` line gave {work.version!r}, "
                f"and now {shown_version(version)!r}. Put that back, or start a new run"
            )
        self._check_result(work.cell, result)
        return ""

    def _check_result(self, cell: Cell, result: str) -> None:
        if self._is_checked(cell):
            self._problems.check(cell, result)
        else:
            as_number(result)

    def sample_job(self, platform: Platform, work: Work, timeout: float) -> Job:
        counts = f"{COUNTS}/{_rung(work)}"
        words = self._words(platform, work.cell)
        return fed_job(platform, words, counts, work.round < _ROUNDS_WITH_STARTUP, timeout)

    def read_sample(self, result: JobResult, work: Work) -> Figures:
        """The loop is timed by the program's clock, since hyperfine's includes the warm-up."""
        timing, counts = read_fed(result.stdout), counts_of(_rung(work))
        ready, *lines = timing.lines or [""]
        if not ready.startswith("ready") or len(lines) != len(counts):
            raise ProgramError(
                f"it printed {len(timing.lines)} lines for {len(counts)} counts. Print `ready`, "
                "one line for each count, and anything else to standard error"
            )
        answers = [line.strip().partition(" ") for line in lines]
        seconds = [float(answer[0]) for answer in answers]
        self.check_answer(work, ready.removeprefix("ready"), answers[-1][2])
        found = tally(counts, seconds, work.count)
        if min(seconds) < 0 or not found.seconds or overstates(sum(seconds), timing.total_seconds):
            raise clock_error(sum(seconds), timing.total_seconds)
        figures = Figures(
            count=found.count,
            total_seconds=timing.total_seconds,
            startup_seconds=timing.startup_seconds,
            loop_seconds=found.seconds,
            warm_up_seconds=found.warm_up_seconds,
        )
        if found.percentile(50) > 0:  # or else its clock is too coarse for one operation
            figures["p50_seconds"] = found.percentile(50)
            figures["p99_seconds"] = found.percentile(99)
            figures["percentile_count"] = len(found.singles)
        return figures

    def _is_checked(self, cell: Cell) -> bool:
        return cell.variant not in self.own_variants

    def _has_key(self, cell: Cell) -> bool:
        return self._is_checked(cell) and cell.operation != "keygen"

    def _words(self, platform: Platform, cell: Cell) -> list[str]:
        key, given = "-", plain_input(cell, self.config.seed)
        if self._has_key(cell):
            key, given = f"keys/{pem_name(cell.variant, cell.bits)}", self._problems.of(cell).input
        return [*self.command(platform), cell.operation, cell.variant, str(cell.bits), key, given]


def _rung(work: Work) -> int:
    warm_up = math.ceil(work.warm_up_seconds / work.seconds_each)
    return rung_for(work.count + warm_up)
