"""A figure with all that must be said beside it, and the names of rows of them."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from rsalab_analysis.runs.cell import Cell
from rsalab_analysis.runs.run import Run
from rsalab_reports.page.findings import grouped, in_reading_order
from rsalab_reports.page.phrases import LANES_CAVEAT, VERDICT_LEVEL, count, listed
from rsalab_reports.page.rows import VerdictRow
from rsalab_reports.paper.text import LONGEST_NAME, Names

SAFETY_ORDER = ("sound", "unreviewed", "weak", "broken")
JOINT_LEVEL = f"The intervals hold together with {VERDICT_LEVEL} confidence."

Figures = tuple[float, float, float]  # an estimate, and the ends of its interval


class Result(NamedTuple):
    """Its names are as the paper prints them."""

    system: str
    cell: Cell
    safety: str
    figures: Figures
    verdict: str = ""  # of a ratio


class Topic(NamedTuple):
    """Results of one kind, which become tables and figures."""

    name: str  # of their files
    title: str
    results: Sequence[Result]
    notes: Sequence[str] = ()  # what limits their meaning
    same_within: float = 0.0

    def part(self, operation: str) -> str:
        return f"{self.name}-{re.sub('[^a-z0-9]+', '-', operation.lower())[:LONGEST_NAME]}"


class Context:
    """What the runs of one paper share: their names and their safety labels."""

    def __init__(self, runs: Sequence[Run], labels: Sequence[str]) -> None:
        manifests = [run.manifest for run in runs]
        cells = (cell for it in manifests for cell in it.cells)
        words = (word for it in cells for word in (it.variant, it.engine, it.operation))
        self.names = Names([*labels, *(name for it in manifests for name in it.targets), *words])
        records = (record for it in manifests for record in it.variants)
        worst_last = sorted(records, key=lambda record: SAFETY_ORDER.index(record.safety))
        self.variants = {(record.variant, record.bits): record for record in worst_last}
        self._unchecked = {
            name for it in manifests for name, engine in it.engines.items() if not engine.checked
        }

    def safety(self, cell: Cell) -> str:
        record = self.variants.get((cell.variant, cell.bits))
        return record.safety if record else "unreviewed"

    def engine(self, name: str) -> str:
        return self.names(name) + (" (unchecked)" if name in self._unchecked else "")

    def result(self, system: str, cell: Cell, figures: Figures, verdict: str = "") -> Result:
        shown = cell._replace(
            variant=self.names(cell.variant),
            engine=self.engine(cell.engine),
            operation=self.names(cell.operation),
        )
        return Result(self.names(system), shown, self.safety(cell), figures, verdict)

    def ratio(self, system: str, row: VerdictRow) -> Result:
        return self.result(
            system, row.cell, (row.ratio, row.ratio_low, row.ratio_high), row.verdict
        )


# For each way in which results differ: its name in a row, and in a caption where all share it.
_FIELDS: dict[str, tuple[Callable[[Result], str], str]] = {
    "operation": (lambda it: it.cell.operation, "operation {}"),
    "variant": (lambda it: it.cell.variant, "variant {}"),
    "engine": (lambda it: it.cell.engine, "engine {}"),
    "threads": (lambda it: count(it.cell.threads, "thread") if it.cell.threads > 1 else "", "{}"),
    "workers": (lambda it: count(it.cell.workers, "worker") if it.cell.workers > 1 else "", "{}"),
    "bits": (lambda it: str(it.cell.bits), "{} bits"),
    "system": (lambda it: it.system, "on {}"),
}


def field_text(result: Result, field: str) -> str:
    return _FIELDS[field][0](result)


def varied_fields(results: Sequence[Result]) -> list[str]:
    return [name for name in _FIELDS if len({field_text(it, name) for it in results}) > 1]


def row_names(results: Sequence[Result], without: str = "") -> list[str]:
    """From the fields in which they differ, other than the one that runs across."""
    fields = [name for name in varied_fields(results) if name != without]
    return [
        ", ".join(filter(None, (field_text(it, name) for name in fields))) or it.cell.variant
        for it in results
    ]


def shared_setting(results: Sequence[Result]) -> str:
    """What the rows' names leave out, since all share it."""
    varied = varied_fields(results)
    return ", ".join(
        template.format(text)
        for name, (text_of, template) in _FIELDS.items()
        if name not in varied and (text := text_of(results[0]))
    )


def in_order(results: Iterable[Result]) -> list[Result]:
    """By operation and series, in the order of the run, and then by size."""
    by_operation = grouped(results, lambda it: it.cell.operation)
    return [
        result
        for operation in in_reading_order(by_operation)
        for cells in grouped(by_operation[operation], lambda it: it.cell._replace(bits=0)).values()
        for series in grouped(cells, lambda it: it.system).values()
        for result in sorted(series, key=lambda it: it.cell.bits)
    ]


def span(values: Iterable[float]) -> str:
    """`5 to 40`, or `5`."""
    known = sorted(values)
    return " to ".join(dict.fromkeys(f"{it:,g}" for it in (known[0], known[-1])))


def safety_sentence(labels: Iterable[tuple[str, int, str]]) -> str:
    """From variants, sizes and labels: `Safety of crt: broken at 512, sound at 2048 bits.`"""
    clauses: dict[str, list[str]] = {}
    for variant, own in grouped(sorted(set(labels)), lambda it: it[0]).items():
        clause = ", ".join(
            f"{safety} at {listed((str(bits) for _, bits, _ in sizes), most=len(sizes))}"
            for safety, sizes in grouped(own, lambda it: it[2]).items()
        )
        clauses.setdefault(clause, []).append(variant)
    said = (f"{', '.join(names)}: {clause} bits" for clause, names in clauses.items())
    return f"Safety of {'; of '.join(said)}."


def reading_notes(results: Sequence[Result]) -> list[str]:
    notes = [LANES_CAVEAT] if any(it.cell.engine == "lanes" for it in results) else []
    if any(it.cell.workers > 1 for it in results):
        notes.append("A figure for several workers is that of all of them together.")
    return notes
