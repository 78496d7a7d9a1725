"""The one rule behind `compare` and `history`: how each cell changed, less the machine's change.

The machine's change is that of the fixed reference. Its kernels feel a neighbour differently, so
the interval takes in what each of them says. Without the reference, the programs are each other's
witnesses, and raw throughput tells which of them moved.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import median
from typing import NamedTuple

from rsalab_analysis.regressions.levels import Level, Speed
from rsalab_analysis.regressions.nights import Missing, Result, Visit
from rsalab_analysis.runs.cell import Cell
from rsalab_analysis.statistics.verdicts import verdict

NOT_COMPARABLE = "not comparable"
IN_TURNS = "ratio to the reference, in turns"
BESIDE_REFERENCE = "ratio to the reference"
BESIDE_PROGRAMS = "throughput, beside other programs"
THROUGHPUT = "throughput"

# How far unchanged code may lie from its usual level, beyond the error that its own run shows.
_DRIFT_IN_TURNS = 0.01
_DRIFT_OF_PROCESSES = 0.02
# What slows one program by a factor may slow another by this much more or less, on a log scale.
_UNLIKENESS = 0.5
# No neighbour or clock changes a machine's speed by more, so nothing can be trusted to cancel it.
_MACHINE_RANGE = math.log(3)
_WORTH_TELLING = math.log(1.1)
_ENOUGH_NIGHTS = 4  # with the reference, for the older ones without it to be set aside
_WIDEST = math.log(1e12)


class Shift(NamedTuple):
    """A change of log speed, and its interval. The ends are NaN where there is none."""

    value: float
    low: float
    high: float

    def widened(self, margin: float) -> "Shift":
        return Shift(self.value, self.low - margin, self.high + margin)

    def as_range(self) -> tuple[float, float, float]:
        value, low, high = (math.exp(min(max(end, -_WIDEST), _WIDEST)) for end in self)
        return value, low, high

    def is_slower_by(self, limit: float) -> bool:
        """Whether the whole interval is more than the fraction `limit` below the old speed."""
        return self.high < math.log1p(-limit)


class Judgement(NamedTuple):
    shift: Shift
    basis: str
    obstacle: str | None = None  # why there is no verdict

    def verdict(self, same_within: float) -> str:
        return NOT_COMPARABLE if self.obstacle else verdict(*self.shift.as_range()[1:], same_within)


class Rule:
    """Sets the nights `after` against those `before`, all of one target on one machine."""

    def __init__(self, before: Sequence[Visit], after: Sequence[Visit], confidence: float) -> None:
        with_reference = [visit for visit in before if visit.kernels]
        # Raw throughput reaches back to the older nights, unless it is of no use tonight.
        enough = 1 if after[-1].disturbance else min(len(before), _ENOUGH_NIGHTS)
        self.has_reference = all(it.kernels for it in after) and len(with_reference) >= enough
        self._sides = (with_reference if self.has_reference else before), after
        self._confidence = confidence
        self._results = [_by_cell(side) for side in self._sides]
        self.cells = [cell for cell in self._results[1] if cell in self._results[0]]
        self._kernels = {
            name: self._speed_shifts(*([v.kernels[name] for v in side] for side in self._sides))
            for name in after[-1].kernels
            if self.has_reference and all(name in v.kernels for s in self._sides for v in s)
        }
        self._raw = {
            cell: self._speed_shifts(*([it.speed for it in side[cell]] for side in self._results))
            for cell in self.cells
        }
        of_program: dict[str, list[Cell]] = defaultdict(list)
        for cell in self.cells:
            of_program[self._results[1][cell][-1].program].append(cell)
        self._programs = {
            program: [median(self._raw[cell][view].value for cell in cells) for view in (0, 1)]
            for program, cells in of_program.items()
        }

    def judge(self, cell: Cell) -> Judgement:
        processes, in_turns = self._by_processes(cell), self._in_turns(cell)
        if in_turns is None or self._is_other_machine():
            return processes
        # Quiet turns leave out a program's own stalls, such as a collector's. Processes have them.
        beyond_turns = processes.shift.high < in_turns.low - _WORTH_TELLING
        return (
            processes if beyond_turns and not processes.obstacle else Judgement(in_turns, IN_TURNS)
        )

    def notes(self) -> Iterator[str]:
        """What the machine did, and what cannot be known."""
        if self._kernels:
            if abs(self._machine(0)) > _WORTH_TELLING and not self._is_other_machine():
                yield (
                    f"the machine itself ran at {math.exp(self._machine(0)):.2g} times its earlier "
                    "speed, by the reference. That is allowed for."
                )
            return
        if not self._programs:
            return
        typical = {program: views[0] for program, views in self._programs.items()}
        said = ", ".join(f"{name} {math.exp(value):.3g}" for name, value in typical.items())
        if len(typical) > 1 and max(typical.values()) - min(typical.values()) > _WORTH_TELLING:
            unknown = (
                "which program moved is not certain. Raw throughput decides, as if the machine "
                "had changed as little as it can have"
            )
        elif len(typical) > 1 and abs(self._machine(0)) <= _MACHINE_RANGE:
            unknown = "what the programs share is put down to the machine, which is not certain"
        elif self._is_unchanged():
            unknown = "what the cells share may be the machine's doing: the program is unchanged"
        else:
            unknown = "a change in the machine's own speed would pass for one in the code"
        yield (
            f"without the fixed reference on both sides, {unknown} (raw throughput, new over old: "
            f"{said}). Set `reference: true` to tell."
        )

    def _shift(self, before: Sequence[Level], after: Sequence[Level], drift: float) -> Shift:
        value = median(it.value for it in after) - median(it.value for it in before)
        margins = []
        for side in (before, after):
            known = sorted((it for it in side if math.isfinite(it.error)), key=lambda it: it.error)
            own = known[len(known) // 2].margin(self._confidence) if known else math.nan
            margins.append(math.hypot(own, drift) / math.sqrt(len(side)))
        return Shift(value, value, value).widened(math.hypot(*margins))

    def _speed_shifts(self, before: Sequence[Speed], after: Sequence[Speed]) -> list[Shift]:
        """Of the typical and of the undisturbed rounds, which are the two views."""
        return [
            self._shift(
                [it[view] for it in before], [it[view] for it in after], _DRIFT_OF_PROCESSES
            )
            for view in (0, 1)
        ]

    def _in_turns(self, cell: Cell) -> Shift | None:
        shifts = []
        for kernel in self._kernels:
            before, after = (
                [result.in_turns[kernel] for result in side[cell] if kernel in result.in_turns]
                for side in self._results
            )
            if before and after:
                shifts.append(self._shift(before, after, _DRIFT_IN_TURNS))
        return _hull(shifts) if shifts and math.isfinite(shifts[0].low) else None

    def _by_processes(self, cell: Cell) -> Judgement:
        """A neighbour can make either view show a change, but hardly both. The milder counts."""
        typical, undisturbed = (self._less_machine(self._raw[cell][v], v) for v in (0, 1))
        shift = min(typical, undisturbed, key=lambda it: abs(it.value))
        if typical.high < 0 and shift is undisturbed:  # or the code stalls in most rounds
            shift = shift._replace(low=min(shift.low, typical.low))
        several = BESIDE_PROGRAMS if len(self._programs) > 1 else THROUGHPUT
        return Judgement(
            shift, BESIDE_REFERENCE if self._kernels else several, self._obstacle(shift)
        )

    def _less_machine(self, raw: Shift, view: int) -> Shift:
        def less(machine: float) -> Shift:
            return Shift(raw.value - machine, raw.low - machine, raw.high - machine)

        if self._kernels:
            return _hull([less(views[view].value) for views in self._kernels.values()])
        machine = self._machine(view)
        if abs(machine) > _MACHINE_RANGE:
            return raw
        if len(self._programs) > 1:
            return less(machine).widened(_UNLIKENESS * abs(machine))
        if not self._is_unchanged():
            return raw
        either = _hull([raw, less(machine).widened(_UNLIKENESS * abs(machine))])
        return either._replace(value=raw.value)

    def _machine(self, view: int) -> float:
        """Of several programs, the middle one; of two, the one nearer to no change."""
        if self._kernels:
            return median(views[view].value for views in self._kernels.values())
        shifts = [views[view] for views in self._programs.values()]
        return median([*shifts, 0.0] if len(shifts) % 2 == 0 else shifts)

    def _is_unchanged(self) -> bool:
        """Whether the same programs had one odd night. A change that lasts is no slow day."""
        before, after = self._sides
        is_same = after[0].programs is not None and after[0].programs == before[-1].programs
        return is_same and len(after) == 1 and abs(self._machine(0)) <= _MACHINE_RANGE

    def _is_other_machine(self) -> bool:
        return bool(self._kernels) and min(abs(self._machine(v)) for v in (0, 1)) > _MACHINE_RANGE

    def _obstacle(self, shift: Shift) -> str | None:
        if self._is_other_machine():
            return (
                f"the machine itself ran at {math.exp(self._machine(0)):.2g} times its earlier "
                "speed, which is more than the reference can allow for"
            )
        for age, side in zip(("old", "new"), self._sides, strict=True):
            causes = [visit.disturbance for visit in side if visit.disturbance]
            if 2 * len(causes) >= len(side) and shift.high > -_MACHINE_RANGE:
                return f"the {age} run was {causes[-1]}. Measure again on a quiet machine"
        return "there are too few rounds for an interval" if math.isnan(shift.low) else None


def failures(before: Visit | None, after: Visit, dropped: bool = True) -> list[Missing]:
    """The cells that failed or vanished. `dropped` counts those that were no longer planned."""
    had = {result.cell: result for result in before.results} if before else {}
    found = [each for each in after.missing if each.failed or each.cell in had]
    there = {each.cell for each in after.results} | {each.cell for each in after.missing}
    return found + [
        Missing(cell, "vanished: the run did not plan it")
        for cell, result in had.items()
        if cell not in there and dropped and not after.imported
        if not (result.stands_in and after.kernels)  # the fixed reference has taken its place
    ]


def _by_cell(visits: Sequence[Visit]) -> dict[Cell, list[Result]]:
    results: dict[Cell, list[Result]] = defaultdict(list)
    for visit in visits:
        for result in visit.results:
            results[result.cell].append(result)
    return dict(results)


def _hull(shifts: Sequence[Shift]) -> Shift:
    values, lows, highs = zip(*shifts, strict=True)
    return Shift(median(values), min(lows), max(highs))
