"""The trial of one cell on one target, before it is timed.

It shows that the program starts, computes rightly and does as many operations as it is told, and
finds how it must be timed. It yields each request, so that one job can serve many trials.
"""

from collections.abc import Generator
from dataclasses import dataclass, replace

from rsalab.config.model import Config
from rsalab.measuring.harness import (
    SHORTEST_TURN,
    Side,
    SideTotals,
    count_for,
    turn_for,
    with_lead_in,
)
from rsalab.measuring.launchers import Launcher
from rsalab.measuring.lifetime import Lifetime, Stretch, read_lifetime
from rsalab.platforms import Platform
from rsalab.programs.base import ProgramError, ServingProgram, Support, WrongResultError
from rsalab.programs.results import as_number
from rsalab.targets.base import Target
from rsalab_analysis.runs.cell import Cell
from rsalab_analysis.runs.manifest import Calibration

_SIZING_SECONDS = 0.016
_MOST_SIZINGS = 5
_MOST_GROWTH = 1000  # a clock that read almost 0 must not give a count that runs for hours
# One stall can make a short turn look long, and would leave its cell with too little work.
_LONGER_THAN_A_STALL = 0.25
_FIRST_WARM_UP = 0.2  # at most; it only serves to size the later turns
# A stall or a coarse clock can spoil a short proof, and a fault spoils them all.
_PROOF_TURN_SECONDS = (0.02, 0.1, 0.5)
_GROSS_CLOCK_ERROR = 3.0  # it is then no time of the turn at all
_NOTABLE_CLOCK_ERROR = 0.03
_LONGER_WATCH, _LONGEST_WATCH = 3, 30.0
# Threads take a while to wake and spread over the cores, and a stall in a lead-in is not counted.
_LONG_TURN = 0.016
_LEAST_THREADS_SHARE = 0.01  # of a program's CPU time


@dataclass(frozen=True)
class Request:
    launcher: Launcher
    sides: list[Side]
    pin: bool
    seconds: float  # that it should take
    is_watch: bool = False


@dataclass
class TrialResult:
    calibration: Calibration  # of one operation, until the targets have agreed on a count
    notices: list[str]


Steps = Generator[Request, list[SideTotals], TrialResult]
_Step = Generator[Request, list[SideTotals], SideTotals]


def exchange_seconds(short: SideTotals, long: SideTotals) -> float:
    """What grows with the turn is no cost of an exchange, but a clock that runs at a false rate."""
    exchange, longer = short.exchange_seconds, long.quick_wall_seconds - short.quick_wall_seconds
    rate = max(0.0, long.exchange_seconds - exchange) / longer
    return min(exchange, abs(exchange - rate * short.quick_wall_seconds))


def _turn_seconds(each: float, exchange: float, has_threads_or_stalls: bool) -> float:
    turn = turn_for(exchange if each < _SIZING_SECONDS else 0.0)
    return max(turn, _LONG_TURN) if has_threads_or_stalls else turn


@dataclass
class Trial:
    config: Config
    launcher: Launcher
    target: Target
    platform: Platform
    cores: int
    cell: Cell
    program: ServingProgram
    support: Support
    usual_watch: float

    def run(self) -> Steps:
        """Raises ProgramError or WrongResultError."""
        program, cell, check_count = self.program, self.cell, self.support.check_count
        # By the target's own harness, which alone can tell that a command is not to be had there.
        alone = Launcher((self.target,))
        (first,) = yield Request(alone, [self._side(check_count, 1, alone)], False, 0.0)
        proof = program.prove(cell, replace(first.answer(self.cores), core_seconds=None))
        last, each = yield from self._size(first)
        notices: list[str] = []
        exchange = None
        if not program.is_ours and not cell.traits.is_random:
            few, many = yield from self._prove_count(each)
            exchange = exchange_seconds(few, many)
            if abs(many.clock_rate - 1) >= _NOTABLE_CLOCK_ERROR and not many.waited_seconds:
                notices.append(
                    f"On {self.target.name}, the clock of {cell.engine} does not show the time "
                    "that passes, so its figures are by rsalab's clock."
                )
        yield from self._prove_refusal()
        life = Lifetime(program.least_warm_up)
        watch = self.usual_watch if program.watch_seconds is None else program.watch_seconds
        if not program.is_steady and not cell.traits.is_random and watch:
            last, each, life = yield from self._watch(each, watch)
        if not life.is_settled:
            notices.append(
                f"On {self.target.name}, {cell} still changed its speed after "
                f"{life.warm_up_seconds:.0f} s of warm-up, so its figures may not last."
            )
        program.prove(cell, last.answer(self.cores))
        has_threads = self._has_threads(last)
        exchange = last.exchange_seconds if exchange is None else exchange
        calibration = Calibration(
            target=self.target.name,
            cell=cell,
            count=1,
            seconds=each,
            checksum=proof.checksum,
            check_count=check_count,
            checked=proof.is_checked,
            version=first.shown_version,
            startup_seconds=first.startup_seconds,
            warm_up_seconds=life.warm_up_seconds,
            stall_period=life.stall_period,
            has_threads=has_threads,
            turn_seconds=_turn_seconds(each, exchange, has_threads or bool(life.stall_period)),
        )
        return TrialResult(calibration, notices)

    def _has_threads(self, totals: SideTotals) -> bool:
        share = totals.other_threads_share
        is_split = not self.program.is_ours and (share is None or share > _LEAST_THREADS_SHARE)
        return is_split or self.cell.callers > 1

    def _side(self, count: int, turns: int, launcher: Launcher | None = None) -> Side:
        words = self.program.words(self.platform, self.cell, self.config.seed)
        command = (launcher or self.launcher).command(self.target, words)
        environment = self.program.environment(self.platform, self.cell)
        return Side(command, count, turns, step=self.support.step, environment=environment)

    def _each(self, totals: SideTotals, count: int) -> float:
        """By the harness's clock, since a false one would give a count that runs for hours."""
        if self.cell.traits.is_random:
            return totals.busy_seconds / totals.count
        return totals.quick_wall_seconds / count

    def _take(self, each: float, warm_up: float, is_watch: bool = False) -> _Step:
        count = count_for(SHORTEST_TURN, each, self.support.step)
        turns = max(2, round(_SIZING_SECONDS / (count * each)))
        side = replace(self._side(count, turns), warm_up_seconds=warm_up)
        side = side if self.cell.traits.is_random else with_lead_in(side, each)
        pin = self.config.pin and self.program.is_ours and self.cell.callers == 1
        seconds = warm_up + turns * count * each
        (totals,) = yield Request(self.launcher, [side], pin, seconds, is_watch)
        return totals

    def _size(
        self, first: SideTotals
    ) -> Generator[Request, list[SideTotals], tuple[SideTotals, float]]:
        """Finds the seconds of one operation, in turns that are long enough to tell."""
        last, each = first, self._each(first, first.count)
        for _ in range(_MOST_SIZINGS if first.busy_seconds < _LONGER_THAN_A_STALL else 0):
            count = count_for(SHORTEST_TURN, each, self.support.step)
            last = yield from self._take(each, min(_FIRST_WARM_UP, self.program.least_warm_up))
            each = max(self._each(last, count), each / _MOST_GROWTH)
            if count * each >= SHORTEST_TURN / 3:
                break
        return last, each

    def _prove_count(self, each: float) -> Generator[Request, list[SideTotals], list[SideTotals]]:
        """Gives the totals of some turns, and of some that are four times as long."""
        for turn in _PROOF_TURN_SECONDS:
            count, turns = count_for(turn / 4, each, self.support.step), 4 if each < turn else 1
            sides = [with_lead_in(self._side(it, turns), each) for it in (count, 4 * count)]
            few, many = yield Request(self.launcher, sides, False, 5 * turns * count * each)
            obeys = many.quick_wall_seconds > 2 * few.quick_wall_seconds
            passed = many.confirmed_seconds  # with its waits for the core, as its own clock has
            if obeys and passed / _GROSS_CLOCK_ERROR < many.seconds < passed * _GROSS_CLOCK_ERROR:
                return [few, many]
        if not obeys:
            raise ProgramError(
                f"{4 * count} operations took about as long as {count}. Do the whole operation as "
                "many times as each line says"
            )
        raise ProgramError(
            f"it misreports its time: it gave {many.seconds:.3g} s for work that took "
            f"{passed:.3g} s. Print the seconds, by a wall clock, that all the operations of that "
            "line took"
        )

    def _prove_refusal(self) -> Generator[Request, list[SideTotals], None]:
        if words := self.program.words_to_refuse(self.platform, self.cell):
            command = self.launcher.command(self.target, words)
            side = replace(self._side(self.support.check_count, 1), command=command)
            (refusal,) = yield Request(self.launcher, [side], False, 0.0)
            if as_number(refusal.result or ""):
                raise WrongResultError("it accepts a signature with one bit changed")

    def _watch(
        self, each: float, seconds: float
    ) -> Generator[Request, list[SideTotals], tuple[SideTotals, float, Lifetime]]:
        least, finds = self.program.least_warm_up, self.program.finds_warm_up
        while True:
            count = count_for(SHORTEST_TURN, each, self.support.step)
            last = yield from self._take(each, least + seconds, is_watch=True)
            times = (nanoseconds / 1e9 for nanoseconds in last.warm_up_nanoseconds)
            stretches = list(map(Stretch, last.warm_up_turns, times))
            life = read_lifetime(stretches, least, finds, may_pause=not self.program.is_ours)
            each = life.turn_seconds / count or each
            if life.is_clear or (seconds := _LONGER_WATCH * seconds) > _LONGEST_WATCH:
                return last, each, life
