"""Cuts the lines of `openssl speed` into runs.

A run's progress goes to standard error and its summary to standard output, so a text may have
either or both.
"""

import re
from dataclasses import dataclass, field, replace
from enum import IntEnum
from itertools import takewhile

from rsalab_analysis.errors import InputError
from rsalab_analysis.importing.figures import Figure, half_unit, printed, rate_of
from rsalab_analysis.importing.pasted import PastedText
from rsalab_analysis.importing.reading import MAX_RUNS, Timing
from rsalab_analysis.importing.speed_commands import is_whole, sizes_of
from rsalab_analysis.importing.speed_lines import NUMBER, speed_lines
from rsalab_analysis.importing.speed_units import prints_seconds

Measure = tuple[int, str]  # bits and operation

_COLUMNS = ("sign", "verify", "encrypt", "decrypt")
_WHOLE_RATE = re.compile(r"\d{1,12}\.\d{6}|-?inf|-?nan")


class Stage(IntEnum):
    """The order of one run's lines. A step backwards begins the next run."""

    COMMAND = 0
    BANNER = 1
    PROGRESS = 2
    HEADER = 3
    SUMMARY = 4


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
    engine: str | None = None  # OpenSSL's word for an accelerator's plug-in
    keygen_rows: set[tuple[int, str]] = field(default_factory=set)  # bits and table
    has_two_values: bool = False  # in +F2, which are then seconds in some versions
    notes: list[str] = field(default_factory=list)

    @property
    def place(self) -> str:
        return f"{self.file}, line {self.line}"


class _Scanner:
    """Has a method for each kind of line."""

    def __init__(self, pasted: PastedText) -> None:
        self.runs = [SpeedRun(pasted.file)]
        self.line = 1
        self._pasted = pasted
        self._begun: str | None = None  # the loop that has been announced and has not ended
        self._table = ""  # which of the two that have keygen was headed last

    def error(self, problem: str) -> InputError:
        return self._pasted.damaged(self.line, problem)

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

    def banner(self, found: re.Match[str]) -> None:
        self.run_at(Stage.BANNER).engine = found[1].rpartition("/")[2]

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

    def worded_keygen_loop(self, found: re.Match[str]) -> None:
        if found[3]:
            run = self._keygen_loop(int(found[1]), int(found[2]), float(found[4]))
            run.clock = run.clock or "unannounced"

    def tagged_keygen_loop(self, found: re.Match[str]) -> None:
        self._keygen_loop(int(found[1]), int(found[2]), float(found[3]))

    def keygen_heading(self, found: re.Match[str]) -> None:
        self._table = found[1]

    def keygen_row(self, found: re.Match[str]) -> None:
        """The KEM table and the signature table each time keygen. The first counts."""
        row, measure = (int(found[1]), self._table), self._measure(int(found[1]), "keygen")
        run = self.run_at(Stage.SUMMARY, repeats=row in self.runs[-1].keygen_rows)
        run.line = run.line or self.line
        run.keygen_rows.add(row)
        if figure := self._cell(found[2], found[3]):
            run.summary.setdefault(measure, figure)
        else:
            run.failed.add(measure)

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
        self._row(int(found[1]), [printed(rate) for rate in rates])
        self.runs[-1].has_two_values |= len(rates) == 2

    def _cell(self, time: str, rate: str) -> Figure | None:
        """The table gives each figure twice. Slow ones have more digits as a time."""
        direct, seconds = printed(rate), printed(time)
        if seconds is None:
            return direct
        inverse = seconds.inverted()
        if not inverse.agrees_with(direct or Figure(0, half_unit(rate))):
            raise self.error(f"a time of {time} s does not go with a rate of {rate} a second")
        return direct if direct and direct.slack < inverse.slack else inverse

    def _keygen_loop(self, count: int, bits: int, seconds: float) -> SpeedRun:
        last = self.runs[-1]
        if last.stage == Stage.PROGRESS and (bits, "keygen") in last.loops:
            return last  # the signature table's, after the KEM table's
        return self._loop(count, bits, "keygen", seconds)

    def _loop(self, count: int, bits: int, operation: str, seconds: float) -> SpeedRun:
        last, measure = self.runs[-1], self._measure(bits, operation)
        side_by_side = last.overlapping or last.children > 0
        run = self.run_at(Stage.PROGRESS, repeats=measure in last.loops and not side_by_side)
        run.line = run.line or self.line
        if count > 0 and seconds >= 0.01:
            loop = Timing(count, seconds)
            run.loops[measure] = replace(rate_of(count, seconds, 0.005), loop=loop)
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
        return self._pasted.key_size(self.line, bits), operation


def _text_before(found: re.Match[str]) -> str:
    return found.string[max(0, found.start() - 300) : found.start()]


def scan_speed(pasted: PastedText) -> list[SpeedRun]:
    """The runs that have an RSA figure, or tried to get one."""
    scanner = _Scanner(pasted)
    for line, kind, found in speed_lines(pasted):
        scanner.line = line
        getattr(scanner, kind)(found)
    runs = _with_headers(scanner.runs)
    _share_out_commands(runs)
    for run in runs:
        version = run.header.get("version")
        if run.has_two_values and prints_seconds(run.summary, run.loops, version, run.place):
            run.summary = {measure: each.inverted() for measure, each in run.summary.items()}
    return runs


def timed_loop(text: str, bits: int, operation: str) -> Timing | None:
    """The count and seconds of one loop, from the progress lines of a run that rsalab started."""
    runs = scan_speed(PastedText(text, "openssl speed"))
    loops = (run.loops.get((bits, operation)) for run in runs)
    return next((figure.loop for figure in loops if figure), None)


def _share_out_commands(runs: list[SpeedRun]) -> None:
    """A report may list its commands first, and then as many results."""
    for number, first in enumerate(runs):
        commands = [command for command in first.commands if is_whole(command)]
        if len(set(commands)) < 2:
            continue
        later = runs[number + 1 : number + 1 + len(commands)]
        listed = [first, *takewhile(lambda run: not run.commands, later)]
        if len(listed) == len(commands) and all(map(_could_give, commands, listed)):
            for command, run in zip(commands, listed, strict=True):
                run.commands, run.earlier_commands = [command], []
                run.notes.append("The text lists its commands first. They were taken in order.")


def _could_give(command: str, run: SpeedRun) -> bool:
    sizes, measured = sizes_of(command), {bits for bits, _ in run.summary}
    return bool(measured) and (not sizes or measured <= sizes)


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
