"""Tables with a row for each cell: its figures, its rounds, or why it has none."""

import math
from collections.abc import Sequence
from typing import TypeVar

from rsalab_analysis import statistics
from rsalab_analysis.runs.cell import CELL_COLUMNS, Cell
from rsalab_analysis.statistics import Series
from rsalab_reports import digits
from rsalab_reports.page.blocks import (
    Block,
    Column,
    Fold,
    Rows,
    Table,
    Value,
    badge,
    estimate,
    number,
    prose,
    rounded,
)
from rsalab_reports.page.findings import Findings
from rsalab_reports.page.phrases import LEVEL, count
from rsalab_reports.page.rows import SummaryRow

Item = TypeVar("Item")

CELL_HEADINGS = (
    Column("Variant"),
    Column("Engine"),
    number("Threads"),
    number("Bits"),
    Column("Operation"),
)
# A browser slows down, and the file outgrows an e-mail, beyond these.
MOST_ROWS = 4000
_MOST_SAMPLES_AS_TEXT = 50_000
_MOST_SAMPLES_DRAWN = 120_000

_TRACE_WIDTH, _TRACE_HEIGHT = 96, 22
# A sparkline's height stands for at least this ratio, so that a steady cell looks steady.
_LEAST_TRACE_RANGE = 1.2


def cell_values(cell: Cell) -> list[str]:
    threads = f"{cell.threads} × {cell.workers} workers" if cell.workers > 1 else str(cell.threads)
    return [cell.variant, cell.engine, threads, str(cell.bits), cell.operation]


def capped(items: Sequence[Item], table: str) -> tuple[Sequence[Item], str]:
    """The rows that fit on a page, and a sentence on the rest if there are more."""
    if len(items) <= MOST_ROWS:
        return items, ""
    rest = f"rsalab export --table {table} gives them all"
    return items[:MOST_ROWS], f" These are the first {MOST_ROWS:,} of {len(items):,} rows; {rest}."


def memory(size: float) -> Value:
    return Value(f"{size / 2**20:,.1f}", size) if digits.known(size) else rounded(size)


def cell_folds(found: Findings) -> list[Block]:
    folds: list[Block] = []
    if found.throughput:
        rows = count(len(found.throughput), "row")
        hint = f"{rows}: spread, memory, energy and the samples by round"
        folds.append(Fold("Every test", [_figures_table(found)], hint, appendix=True))
    if gaps := _gaps(found):
        columns = [Column("System"), *CELL_HEADINGS, Column("Status"), prose("Reason")]
        more = f"The first {MOST_ROWS:,} are shown." if len(gaps) > MOST_ROWS else ""
        table = Table(columns, gaps[:MOST_ROWS], note=more)
        folds.append(Fold("Void, missing and unsupported tests", [table], count(len(gaps), "row")))
    return folds


def _figures_table(found: Findings) -> Table:
    series, cut = capped(list(found.throughput), "cells")
    times = _times_by_round(found)
    samples = sum(len(times[key]) for key in series)
    metered = any(digits.known(row.joules_per_op) for row in found.summaries.values())
    columns = [
        Column("System"),
        *CELL_HEADINGS,
        number("Throughput", f"ops/s, {LEVEL} interval"),
        *(number(name, "per op") for name in ("Mean", "SD", "Min", "Max")),
        number("CV", "%"),
        number("Memory", "peak MiB"),
        *([number("Energy", "mJ per op")] if metered else []),
        number("Samples"),
        *([Column("Time by round")] if samples <= _MOST_SAMPLES_DRAWN else []),
    ]
    rows = []
    for target, cell in series:
        speed, summary = found.throughput[target, cell], found.summaries[target, cell]
        row = [
            found.name(target),
            *cell_values(cell),
            estimate(speed.ops_per_s, speed.ci_low, speed.ci_high),
            *_spread(summary),
            memory(summary.peak_rss),
            *([rounded(1e3 * summary.joules_per_op, 2)] if metered else []),
            str(summary.samples),
        ]
        if samples <= _MOST_SAMPLES_DRAWN:
            row.append(_trace(times[target, cell], samples <= _MOST_SAMPLES_AS_TEXT))
        rows.append(row)
    energy = (
        "Energy is that of the whole CPU package, idle cores included."
        if metered
        else "Energy is unknown: no target had a readable energy counter."
    )
    note = (
        "Mean, standard deviation (SD), extremes and coefficient of variation (CV) are over all "
        "rounds. Throughput trims the extreme rounds, so it is not quite one over the mean. "
        f"A sparkline’s height spans {_LEAST_TRACE_RANGE - 1:.0%}, or the test’s range if that is "
        f"more. {energy}{cut}"
    )
    return Table(columns, rows, note=note)


def _spread(summary: SummaryRow) -> list[Value | str]:
    unit, size = digits.time_unit(summary.mean)
    deviation = summary.sd / size

    def time(seconds: float) -> Value:
        value = seconds / size
        return Value(
            f"{digits.figure(value, value - deviation, value + deviation)} {unit}", seconds
        )

    spread = Value(f"{digits.significant(deviation, 2)} {unit}", summary.sd)
    return [
        time(summary.mean),
        spread if digits.known(deviation) else digits.UNKNOWN,
        time(summary.min),
        time(summary.max),
        rounded(100 * summary.cv, 2),
    ]


def _times_by_round(found: Findings) -> dict[Series, list[float]]:
    table = statistics.round_table(found.run)
    columns = (table[name].tolist() for name in ["target", "seconds_per_op", *CELL_COLUMNS])
    times: dict[Series, list[float]] = {}
    for target, seconds, *cell in zip(*columns, strict=True):
        times.setdefault((target, Cell(*cell)), []).append(seconds)
    return times


def _trace(times: Sequence[float], with_values: bool) -> Value:
    low, high = min(times), max(times)
    middle, reach = math.sqrt(low * high), math.log(max(high / low, _LEAST_TRACE_RANGE))
    heights = [_TRACE_HEIGHT * (0.5 - math.log(time / middle) / reach) for time in times]
    heights = heights * 2 if len(heights) == 1 else heights
    step = _TRACE_WIDTH / max(len(times) - 1, 1) if len(times) > 1 else 0
    points = " ".join(f"{index * step:.0f},{abs(y):.0f}" for index, y in enumerate(heights))
    unit, size = digits.time_unit(middle)
    values = f"{unit} by round: {' '.join(f'{time / size:.4g}' for time in times)}"
    return Value("", tip=values if with_values else "", trace=points)


def _gaps(found: Findings) -> Rows:
    failed = found.run.samples[found.run.samples["status"] != "ok"]
    columns = (failed[name].tolist() for name in ["target", "status", "error", *CELL_COLUMNS])
    errors = {
        (target, Cell(*cell)): error if isinstance(error, str) else status
        for target, status, error, *cell in zip(*columns, strict=True)
    }
    gaps = [(it.target, it.cell, it.status, it.reason) for it in found.manifest.exclusions]
    rows: list[tuple[str | None, Cell, str, str]] = [*gaps]
    for (target, cell), hole in found.holes.items():
        cause = errors.get((target, cell)) or found.targets[target].error or "not measured yet"
        status = "short" if hole.samples else "missing"
        rows.append((target, cell, status, f"{hole.samples} of {hole.planned} rounds: {cause}"))
    rows.sort(key=lambda row: ("void", "missing", "short", "unsupported").index(row[2]))
    return [
        [
            found.name(target) if target in found.targets else target or "all",
            *cell_values(cell),
            badge(status),
            reason[:300],
        ]
        for target, cell, status, reason in rows
    ]
