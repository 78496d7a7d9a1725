"""What is common to benchmarks that print each figure on a line of its own."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from rsalab_analysis.errors import InputError
from rsalab_analysis.importing.figures import Figure, finest, rounding_notes
from rsalab_analysis.importing.pasted import SPACE, PastedText
from rsalab_analysis.importing.reading import MAX_RUNS, Reading, Timing
from rsalab_analysis.runs.cell import Cell
from rsalab_analysis.runs.manifest import EngineRecord

_MOST_NAMED = 12


@dataclass(frozen=True)
class Measurement:
    bits: int
    operation: str
    figures: Sequence[Figure | None]  # the rate in each way that the line gives it; None for 0
    variant: str = "crt"
    unusual: str = ""  # such as `with OAEP padding`; it gives way to the usual form of its cell
    note: str = ""


class LineReader(ABC):
    """In its patterns, a space stands for any white space, and letter case does not count."""

    program: str  # as its users call it
    engine: str
    sign: str  # in lower case; a text without it has no figure
    line: str  # a figure's pattern, with the groups `name` and `count`
    header: str = "(?!)"  # what may precede the figures; each named group is a key of `header`
    repeats_lines = False  # whether one run may print a figure's line several times in a row

    @abstractmethod
    def measure(self, line: re.Match[str], header: Mapping[str, str]) -> Measurement | str:
        """What the line says, or why it is left out."""

    def describe(self, reading: Reading, header: Mapping[str, str]) -> None:
        if "version" in header:
            reading.tools[self.engine] = header["version"]

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        either = f"{self.line}|{self.header}".replace(" ", SPACE)
        return re.compile(either, re.IGNORECASE | re.ASCII)


@dataclass
class _Run:
    header: dict[str, str] = field(default_factory=dict)
    line: int = 0  # of its first figure
    forms: dict[Cell, dict[str, list[tuple[Measurement, int]]]] = field(default_factory=dict)
    left_out: list[str] = field(default_factory=list)


def line_readings(reader: LineReader, pasted: PastedText) -> list[Reading]:
    """One for each run. A run ends where a header begins, or a figure comes again."""
    if reader.sign not in pasted.text.lower():
        return []
    runs, header = [_Run()], dict[str, str]()
    previous: re.Match[str] | None = None
    for number, found in pasted.take(reader.pattern):
        if len(runs) > MAX_RUNS:
            raise InputError(f"{pasted.file} has over {MAX_RUNS} runs. Import it in parts.")
        if found["name"] is None:
            if runs[-1].line:
                runs.append(_Run())
            header = runs[-1].header
            header |= {key: value.strip() for key, value in found.groupdict().items() if value}
            continue
        measured, name = reader.measure(found, header), " ".join(found["name"].split())
        figures = [] if isinstance(measured, str) else list(filter(None, measured.figures))
        if isinstance(measured, str) or not int(found["count"]) or not figures:
            why = measured if isinstance(measured, str) else "no time or no operation was counted"
            runs[-1].left_out.append(f"Left out `{name}`: {why}.")
        else:
            if not all(a.agrees_with(b) for a in figures for b in figures):
                raise pasted.damaged(number, "its count, time and rate do not go together")
            bits = pasted.key_size(number, measured.bits)
            cell = Cell(measured.variant, reader.engine, 1, bits, measured.operation)
            is_again = measured.unusual in runs[-1].forms.get(cell, {})
            if is_again and not (reader.repeats_lines and _follows(previous, found)):
                runs.append(_Run())
            forms = runs[-1].forms.setdefault(cell, {})
            forms.setdefault(measured.unusual, []).append((measured, int(found["count"])))
        runs[-1].line, previous = runs[-1].line or number, found
    return [_reading(reader, run, pasted.file) for run in runs if run.line]


def _follows(previous: re.Match[str] | None, found: re.Match[str]) -> bool:
    """Whether it is the next line with any text, and has the same name."""
    if previous is None or previous["name"] != found["name"]:
        return False
    between = found.string[previous.end() : found.start()].split("\n")[1:-1]
    return not "".join(between).strip()


def _reading(reader: LineReader, run: _Run, file: str) -> Reading:
    reading = Reading(f"{file}, line {run.line}", {}, line=run.line)
    reading.engines[reader.engine] = EngineRecord(program=reader.program, timer="own clock")
    reading.notes += list(dict.fromkeys(run.left_out))[:_MOST_NAMED]
    used = []
    for cell, forms in run.forms.items():
        form = "" if "" in forms else next(iter(forms))
        figures = [
            (finest(filter(None, measured.figures)), count) for measured, count in forms[form]
        ]
        reading.timings[cell] = [Timing(count, count / figure.rate) for figure, count in figures]
        reading.setup[str(cell)] = form or "as usual"
        used += [figure for figure, _ in figures]
        what = f"{reader.engine} {cell.operation}"
        reading.notes += [f"The figure of {what} was taken {form}."] if form else []
        reading.notes += [f"Left out {what} {other}." for other in forms if other != form]
        reading.notes += [measured.note for measured, _ in forms[form][:1] if measured.note]
    reading.notes += rounding_notes(used)
    reader.describe(reading, run.header)
    return reading
