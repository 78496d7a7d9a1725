"""Cuts the lines of `openssl speed` into runs.

A run's progress goes to standard error and its summary to standard output, so a text may have
either or both.
"""

import re
from dataclasses import dataclass, field
from enum import IntEnum

from rsalab_analysis.errors import InputError
from rsalab_analysis.importing.reading import MAX_BITS, Timing
from rsalab_analysis.importing.speed_lines import NUMBER, speed_lines

MAX_RUNS = 10_000

Measure = tuple[int, str]  # bits and operation

_COLUMNS = ("sign", "verify", "encrypt", "decrypt")
_WHOLE_RATE = re.compile(r"\d{1,12}\.\d{6}|-?inf|-?nan")


@dataclass(frozen=True)
class Figure:
    rate: float
    slack: float  # how far the rounding of what was printed may have moved the rate
    loop: Timing | None = None  # where the count and its seconds were printed

    def agrees_with(self, other: "Figure") -> bool:
        return abs(self.rate - other.rate) <= (self.slack + other.slack) * 1.001


class Stage(IntEnum):
    """The order of one run's lines. A step backwards begins the next run."""

    COMMAND = 0
    PROGRESS = 1
    HEADER = 2
    SUMMARY = 3


@dataclass(eq=False)
class SpeedRun:
    file: str
    line: int = 0  # of its first figure
    stage: Stage = Stage.COMMAND
    commands: list[str] = field(default_factory=list)  # what followed `openssl speed`
    earlier_commands: list[str] = field(default_factory=list)  # the last ones before this run
    header: dict[str, str] = field(default_factory=dict)  # lines, by their first word
    loops: dict[Measure, Figure] = field(default_factory=dict)
    summary: dict[Measure, Figure] = field(default_factory=dict)
    failed: set[Measure] = field(default_factory=set)
    children: int = 0  # of -multi
    overlapping: bool = False  # loops began side by side, as only those of -multi do
    clock: str | None = None

    @property
    def place(self) -> str:
        return f"{self.file}, line {self.line}"


class _Scanner:
    """Has a method for each kind of line."""

    def __init__(self, file: str) -> None:
        self.runs = [SpeedRun(file)]
        self.line = 1
        self._begun: str | None = None  # the loop that has been announced and has not ended

    def error(self, problem: str) -> InputError:
        return InputError(
            f"{self.runs[0].file}, line {self.line}: {problem}. "
            "Paste the line again as openssl printed it, or delete it."
        )

    def run_at(self, stage: Stage, repeats: bool = False) -> SpeedRun:
        last = self.runs[-1]
        if repeats or stage < last.stage:
            if len(self.runs) >= MAX_RUNS:
                raise InputError(f"{last.file} has over {MAX_RUNS} runs. Import it in parts.")
            earlier = last.commands or last.earlier_commands
            self.runs.append(SpeedRun(last.file, earlier_commands=earlier))
            self._begun = None
        self.runs[-1].stage = stage
        return self.runs[-1]

    def command(self, found: re.Match[str]) -> None:
        # PowerShell quotes the command after the first line of standard error.
        is_echo = _text_before(found).rpartition("\n")[2].startswith("+ ")
        last = self.runs[-1]
        follows_start = is_echo and last.stage == Stage.PROGRESS and len(last.loops) <= 1
        (last if follows_start else self.run_at(Stage.COMMAND)).commands.append(found[1])

    def elapsed(self, found: re.Match[str]) -> None:
        self.run_at(Stage.PROGRESS, repeats=bool(self.runs[-1].loops)).clock = "elapsed"

    def child(self, found: re.Match[str]) -> None:
        run = self.run_at(Stage.PROGRESS)
        run.children = max(run.children, int(found[1]) + 1)

    def announcement(self, found: re.Match[str]) -> None:
        run = self.run_at(Stage.PROGRESS)
        run.overlapping |= self._begun == found[0]
        self._begun = found[0]

    def worded_loop(self, found: re.Match[str]) -> None:
        operation = found[4] or ("sign" if found[3] == "private" else "verify")
        run = self._loop(int(found[1]), int(found[2]), operation, float(found[5]))
        run.clock = run.clock or "unannounced"

    def tagged_loop(self, found: re.Match[str]) -> None:
        tag, count, bits = int(found[1]), int(found[2]), int(found[3])
        # Where RSA has two loops, R3 and R4 are DSA's. Only the announcement tells which.
        if tag <= 2 or (self._begun or "").endswith(f"rsa {_COLUMNS[tag - 1]}"):
            self._loop(count, bits, _COLUMNS[tag - 1], float(found[4]))
        self._begun = None

    def header(self, found: re.Match[str]) -> None:
        kind = "version" if found[0].startswith(("OpenSSL", "LibreSSL")) else found[0].split(":")[0]
        run = self.run_at(Stage.HEADER, repeats=kind in self.runs[-1].header)
        run.header[kind] = found[0].strip()

    def table_row(self, found: re.Match[str]) -> None:
        times, rates = (re.findall(NUMBER, found[group]) for group in (2, 3))
        rates = rates[: len(times)]
        if len(times) not in (2, 4) or len(rates) != len(times):
            raise self.error("this row of the table is cut short or damaged")
        self._row(int(found[1]), [self._cell(*pair) for pair in zip(times, rates, strict=True)])

    def tagged_row(self, found: re.Match[str]) -> None:
        rates = found[2].split(":")[1:]
        if len(rates) not in (2, 4) or not all(map(_WHOLE_RATE.fullmatch, rates)):
            raise self.error("this +F2 line is cut short or damaged")
        self._row(int(found[1]), [_printed_rate(rate) for rate in rates])

    def _cell(self, time: str, rate: str) -> Figure | None:
        """The table gives each figure twice. Slow ones have more digits as a time."""
        direct, seconds = _printed_rate(rate), _printed_rate(time)
        if seconds is None:
            return direct
        inverse = Figure(1 / seconds.rate, 1 / (seconds.rate - seconds.slack) - 1 / seconds.rate)
        if not inverse.agrees_with(direct or Figure(0, _half_unit(rate))):
            raise self.error(f"a time of {time} s does not go with a rate of {rate} a second")
        return direct if direct and direct.slack < inverse.slack else inverse

    def _loop(self, count: int, bits: int, operation: str, seconds: float) -> SpeedRun:
        last, measure = self.runs[-1], self._measure(bits, operation)
        side_by_side = last.overlapping or last.children > 0
        run = self.run_at(Stage.PROGRESS, repeats=measure in last.loops and not side_by_side)
        run.line = run.line or self.line
        if count > 0 and seconds >= 0.01:
            rate = count / seconds
            run.loops[measure] = Figure(
                rate, count / (seconds - 0.005) - rate, Timing(count, seconds)
            )
        else:
            run.failed.add(measure)
        self._begun = None
        return run

    def _row(self, bits: int, figures: list[Figure | None]) -> None:
        run = self.run_at(Stage.SUMMARY, repeats=(bits, "sign") in self.runs[-1].summary)
        run.line = run.line or self.line
        for operation, figure in zip(_COLUMNS, figures, strict=False):
            if figure:
                run.summary[self._measure(bits, operation)] = figure
            else:
                run.failed.add((bits, operation))

    def _measure(self, bits: int, operation: str) -> Measure:
        if not 64 <= bits <= MAX_BITS:
            raise self.error(f"{bits} bits is not the size of an RSA key")
        return bits, operation


def _text_before(found: re.Match[str]) -> str:
    return found.string[max(0, found.start() - 300) : found.start()]


def _half_unit(number: str) -> float:
    return 0.5 / 10.0 ** len(number.partition(".")[2])


def _printed_rate(number: str) -> Figure | None:
    """None for the 0, inf and nan that stand for a loop that failed."""
    usable = number[0].isdigit() and float(number) > 0
    return Figure(float(number), _half_unit(number)) if usable else None


def scan_speed(text: str, file: str) -> list[SpeedRun]:
    """The runs that have an RSA figure, or tried to get one."""
    scanner = _Scanner(file)
    for line, kind, found in speed_lines(text):
        scanner.line = line
        getattr(scanner, kind)(found)
    return _with_headers(scanner.runs)


def timed_loop(text: str, bits: int, operation: str) -> Timing | None:
    """The count and seconds of one loop, from the progress lines of a run that rsalab started."""
    loops = (run.loops.get((bits, operation)) for run in scan_speed(text, "openssl speed"))
    return next((figure.loop for figure in loops if figure), None)


def _with_headers(runs: list[SpeedRun]) -> list[SpeedRun]:
    """-mr prints no version, but people often run `openssl version -a` just before."""
    kept, spare = [], dict[str, str]()
    for run in runs:
        if run.line:
            if run.header.get("version") in (None, spare.get("version")):
                run.header = spare | run.header
            kept.append(run)
            spare = {}
        elif run.header:
            spare = run.header
    return kept
