"""The trials of one cell of a program that speaks the protocol, before it is timed.

They show that it starts, computes rightly, does as many operations as it is told and tells their
true time, and they find how long it must warm up.
"""

import re
from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass

from rsalab.config.model import Config
from rsalab.platforms import Platform
from rsalab.programs.base import (
    Examined,
    ProgramError,
    UnsupportedError,
    WrongResultError,
    failure_text,
    is_flooded,
    printable,
)
from rsalab.programs.problems import as_number
from rsalab.programs.turns import Side, SideTotals, TurnTotals, turns_job
from rsalab.programs.warm_up import is_compiling, settled_share
from rsalab.targets.base import Command, Job, JobResult

TURN_SECONDS = 0.005  # long enough that the caches, which other sides emptied, hardly count
_TRIAL_SECONDS = 0.06
_FIRST_WARM_UP = 0.2  # at most; it only serves to size the later turns
_WATCH_SECONDS = (2.0, 6.0, 18.0)
_WARM_UP_MARGIN = 1.5
# A busy machine delays an answer too. That weighs less in longer turns, and a false clock does not.
_PROOF_TURN_SECONDS = (0.02, 0.1, 0.5)
_LEAST_SHARE_OF_WALL = 0.8
_MOST_SHARE_OF_WALL = 1.05
_COARSEST_TICK = 0.016
_PATIENCE_SECONDS = 60.0
_UNSUPPORTED = re.compile(r"is unsupported: *(.*)")
_NOT_STARTED = re.compile(
    r"^rsabench: side .*(cannot start in|did, with exit status 127$)", re.MULTILINE
)

_Sides = Generator[Job, JobResult, list[SideTotals]]


def overstates(seconds: float, wall_seconds: float) -> bool:
    return seconds > _MOST_SHARE_OF_WALL * wall_seconds + _COARSEST_TICK


def shown_version(rest_of_ready_line: str) -> str:
    """In ASCII, since rsabench and Python would read other bytes in two ways."""
    return re.sub(r"[^ -~]+", "?", rest_of_ready_line.strip())[:200]


def clock_error(seconds: float, wall_seconds: float) -> ProgramError:
    return ProgramError(
        f"it misreports its time: it gave {seconds:.3g} s for work that took {wall_seconds:.3g} s. "
        "Print the seconds, by a wall clock, that all the operations of that line took"
    )


@dataclass(frozen=True)
class Examination:
    config: Config
    platform: Platform
    words: Sequence[str]
    check: Callable[[str], object]  # raises WrongResultError
    least_warm_up: float
    watches: bool  # for a warm-up beyond the least
    omits_compiling: bool  # so its clock may show less than ours
    doubts_count: bool
    words_to_refuse: Sequence[str] | None = None  # with a spoilt signature

    def run(self) -> Generator[Job, JobResult, Examined]:
        warm_up = min(_FIRST_WARM_UP, self.least_warm_up)
        (side,) = yield from self._turns([1], 2, warm_up, 0.0)
        if self.doubts_count:
            yield from self._prove_count(_wall_each(side))
        if self.words_to_refuse:
            yield from self._prove_refusal(self.words_to_refuse)
        warm_up, is_settled = self.least_warm_up, True
        watches = [each for each in _WATCH_SECONDS if self.watches and each > warm_up]
        for watch in watches or [warm_up]:
            side = yield from self._trial(TURN_SECONDS, self._each(side), watch)
            times = side.warm_up_nanoseconds or []
            share = settled_share(times) if watches else 0.0
            if watches and watch == _WATCH_SECONDS[0] and is_compiling(times):
                continue
            is_settled = share is not None
            needed = watch if share is None else _WARM_UP_MARGIN * share * watch
            warm_up = max(self.least_warm_up, needed)
            if is_settled:
                break
        for turn in _PROOF_TURN_SECONDS:
            if self._tells_the_time(side):
                break
            side = yield from self._trial(turn, _wall_each(side), warm_up)
        if not self._tells_the_time(side):
            raise clock_error(side.seconds, side.wall_seconds)
        each = side.seconds / side.count
        return Examined(
            each, warm_up, side.startup_seconds, shown_version(side.version), is_settled
        )

    def _each(self, side: SideTotals) -> float:
        return side.seconds / side.count if self.omits_compiling else _wall_each(side)

    def _tells_the_time(self, side: SideTotals) -> bool:
        least = 0 if self.omits_compiling else _LEAST_SHARE_OF_WALL
        return least * side.wall_seconds <= side.seconds <= _MOST_SHARE_OF_WALL * side.wall_seconds

    def _trial(
        self, turn: float, each: float, warm_up: float
    ) -> Generator[Job, JobResult, SideTotals]:
        count = max(1, round(turn / each))
        turns = max(2, round(_TRIAL_SECONDS / (count * each)))
        (side,) = yield from self._turns([count], turns, warm_up, count * each)
        return side

    def _prove_count(self, each: float) -> Generator[Job, JobResult, None]:
        for turn in _PROOF_TURN_SECONDS:
            count = max(1, round(turn / each / 4))
            turns = 5 if each < turn else 1
            few, many = yield from self._turns([count, 4 * count], turns, 0.0, 4 * count * each)
            # Medians of one operation, which outlast a stall. A clock that reads 0 is judged later.
            if 2 * many.p50_seconds > few.p50_seconds or not many.p50_seconds:
                return
        raise ProgramError(
            f"by its own clock, {4 * count} operations took about as long as {count}. Do the whole "
            "operation as many times as each line says, and print the seconds for all of them"
        )

    def _prove_refusal(self, words: Sequence[str]) -> Generator[Job, JobResult, None]:
        side = Side(1, Command(".", tuple(words)))
        result = yield turns_job(self.platform, [side], 1, 0, False, self._patience)
        if result.exit_status == 0 and as_number(_sides(result)[0].result):
            raise WrongResultError("it accepts a signature with one bit changed")

    @property
    def _patience(self) -> float:
        """Less than `timeout`, since a first try that hangs is usually a mistake."""
        return max(min(self.config.timeout, _PATIENCE_SECONDS), self.config.timeout / 10)

    def _turns(self, counts: Sequence[int], turns: int, warm_up: float, turn: float) -> _Sides:
        sides = [Side(count, Command(".", tuple(self.words)), warm_up) for count in counts]
        timeout = self._patience + warm_up + 10 * turns * turn
        config = self.config
        result = yield turns_job(self.platform, sides, turns, 0, config.pin, timeout, self.watches)
        if is_flooded(result):
            raise ProgramError(failure_text(result, timeout))
        if result.exit_status is None:
            raise ProgramError(
                f"it gave no answer within {timeout:.0f} s. Flush the output after `ready` and "
                "after each answer, and end with the input. If it is only slow, raise `timeout`",
                has_hung=True,
            )
        if unsupported := result.exit_status and _UNSUPPORTED.search(result.stderr):
            raise UnsupportedError(printable(unsupported[1].strip()[:300]))
        if result.exit_status and _NOT_STARTED.search(result.stderr):
            raise UnsupportedError(
                f"`{self.words[0]}` cannot be started there. Install it on the target's PATH, or "
                "list it under `files`",
                is_surprise=True,
            )
        if result.exit_status:
            raise ProgramError(failure_text(result, timeout))
        answered = _sides(result)
        for side in answered:
            self.check(side.result)
        return answered


def _sides(result: JobResult) -> list[SideTotals]:
    return TurnTotals.model_validate_json(result.stdout).sides


def _wall_each(side: SideTotals) -> float:
    """By our clock, since a false one would give a count that runs for hours."""
    return side.wall_seconds / side.count
