"""Question 2: which variant to use."""

import math
from dataclasses import replace

from rsalab_analysis import statistics
from rsalab_analysis.runs.cell import Cell
from rsalab_analysis.statistics import Series
from rsalab_reports import digits
from rsalab_reports.charts.drawing import draw
from rsalab_reports.charts.forest import ForestRow, extent, forest_chart
from rsalab_reports.charts.frontier import Costs, frontier, frontier_chart
from rsalab_reports.page.blocks import (
    Block,
    Column,
    Figure,
    Fold,
    Gallery,
    Rows,
    Section,
    Table,
    Value,
    badge,
    estimate,
    number,
    prose,
    rounded,
)
from rsalab_reports.page.cell_tables import cell_values, memory
from rsalab_reports.page.findings import Findings, grouped, in_reading_order
from rsalab_reports.page.phrases import LEVEL, capital, count, operation_name
from rsalab_reports.page.rows import RatioRow, by_series
from rsalab_reports.page.variants_answer import Contest, contests, variants_answer
from rsalab_reports.page.vector_gains import vector_gains

_REFERENCE = 1.0, math.nan, math.nan
_MOST_CHARTED = 30
_MOST_SPEED_UP_ROWS = 1000


def variants_section(found: Findings) -> Section | None:
    held = contests(found)
    if not held:
        return None
    reference = held[0].reference.variant
    ratios = by_series(statistics.contrast_table(found.run, "variant", reference), RatioRow)
    comparable = [contest for contest in held if contest.reference.variant == reference]
    figures = _speed_up_figures(found, comparable, ratios) + _frontier_figures(found, held)
    costs = _costs_table(found, comparable, ratios)
    blocks: list[Block] = [Gallery(figures), costs]
    if len(figures) == 1:
        blocks = [replace(figures[0], table=replace(costs, title=""))]
    blocks += vector_gains(found, reference)
    blocks += _all_speed_ups(found, reference, ratios) + _safety_notes(found)
    answer, details = variants_answer(found, held)
    return Section("variants", "Which variant to use?", blocks, answer, details, "Variants")


def _theory(found: Findings, cell: Cell, reference: str) -> float:
    """Theory is for decryption, and over `crt`; any other reference divides it."""
    records = [found.variants.get((name, cell.bits)) for name in (cell.variant, reference)]
    mine, theirs = (record.theory_speedup if record else None for record in records)
    return mine / theirs if mine and theirs and cell.operation == "decrypt" else math.nan


def _where(found: Findings, contest: Contest) -> str:
    cell = contest.reference
    threads = f", {cell.threads} threads" if cell.threads > 1 else ""
    return f"{cell.bits} bits, {cell.engine}{threads}, {found.on(contest.target)}"


def _speed_up_figures(
    found: Findings, held: list[Contest], ratios: dict[Series, RatioRow]
) -> list[Figure]:
    private = [it for it in held if it.reference.operation in ("sign", "decrypt")] or held[:1]
    plots = []
    for contest in private:
        rows = []
        for cell in contest.cells:
            row = ratios.get((contest.target, cell))
            value, low, high = (row.ratio, row.ratio_low, row.ratio_high) if row else _REFERENCE
            theory = _theory(found, cell, contest.reference.variant) if row else math.nan
            if digits.known(value):
                rows.append(ForestRow(cell.variant, value, low, high, found.safety(cell), theory))
        plots.append(rows)
    span = extent([row for rows in plots for row in rows[:_MOST_CHARTED]])
    return [
        Figure(
            f"{capital(operation_name(contest.reference.operation))}: speed-up over "
            f"{contest.reference.variant}",
            f"{_where(found, contest)}."
            + (" Upright ticks are theory." if any(row.expected > 0 for row in rows) else "")
            + (f" The first {_MOST_CHARTED} are drawn." if len(rows) > _MOST_CHARTED else ""),
            draw(forest_chart(rows[:_MOST_CHARTED], f"speed-up, {LEVEL} interval", span=span)),
        )
        for contest, rows in zip(private, plots, strict=True)
    ]


def _frontier_figures(found: Findings, held: list[Contest]) -> list[Figure]:
    by_operation = {contest.reference.operation: contest for contest in held}
    for public, private in (("encrypt", "decrypt"), ("verify", "sign")):
        if public not in by_operation or private not in by_operation:
            continue
        contest = by_operation[private]
        points = [
            Costs(
                cell.variant,
                found.safety(cell),
                1 / found.throughput[contest.target, other].ops_per_s,
                1 / found.throughput[contest.target, cell].ops_per_s,
            )
            for cell in contest.cells
            if (other := cell._replace(operation=public)) in by_operation[public].cells
        ]
        if len(points) < 2:
            continue
        best = frontier(points)
        drawn = list(dict.fromkeys([*best, *points]))[:_MOST_CHARTED]
        caption = f"{_where(found, contest)}. Left is cheaper."
        title = f"Cost of {operation_name(public)} against {operation_name(private)}"
        return [Figure(title, caption, draw(frontier_chart(drawn, public, private)))]
    return []


def _speed_up(
    found: Findings, series: Series, reference: str, ratios: dict[Series, RatioRow]
) -> Value:
    if row := ratios.get(series):
        return estimate(row.ratio, row.ratio_low, row.ratio_high, "×")
    if series[1].variant == reference and series in found.throughput:
        return Value("1×", 1, "reference")
    return Value("", detail="no figure")


def _safety(found: Findings, cell: Cell, reason: str = "") -> Value:
    label = badge(found.safety(cell), reason)
    return label if found.is_checked(cell) else replace(label, detail="results unchecked")


def _theory_value(found: Findings, cell: Cell, reference: str) -> Value | str:
    theory = _theory(found, cell._replace(operation="decrypt"), reference)
    return rounded(theory, unit="×") if digits.known(theory) else ""


def _costs_table(found: Findings, held: list[Contest], ratios: dict[Series, RatioRow]) -> Table:
    target, reference = held[0].target, held[0].reference
    operations = in_reading_order(contest.reference.operation for contest in held)
    columns = [
        Column("Variant"),
        Column("Safety"),
        *(number(capital(name), "speed-up") for name in operations),
        number("Theory", "decrypt"),
        *(number(name, "bytes") for name in ("Public key", "Private key", "Ciphertext")),
        number("Memory", "peak MiB"),
    ]
    rows: Rows = []
    for variant, cells in grouped(
        (c for it in held for c in it.cells), lambda c: c.variant
    ).items():
        record = found.variants.get((variant, reference.bits))
        sizes = [digits.UNKNOWN] * 3
        if record:
            counts = record.public_key_bytes, record.private_key_bytes, record.ciphertext_bytes
            sizes = [digits.UNKNOWN if size is None else f"{size:,}" for size in counts]
        peaks = [found.summaries[target, cell].peak_rss for cell in cells]
        series = [(target, cells[0]._replace(operation=name)) for name in operations]
        rows.append(
            [
                variant,
                _safety(found, cells[0], record.safety_reason if record else ""),
                *(_speed_up(found, it, reference.variant, ratios) for it in series),
                _theory_value(found, cells[0], reference.variant),
                *sizes,
                memory(max(filter(digits.known, peaks), default=math.nan)),
            ]
        )
    note = f"Speed-ups are over {reference.variant}, each with its own {LEVEL} interval."
    return Table(columns, rows, f"All costs at {_where(found, held[0])}", note)


def _all_speed_ups(found: Findings, reference: str, ratios: dict[Series, RatioRow]) -> list[Block]:
    settings = list(dict.fromkeys((t, cell._replace(operation="")) for t, cell in ratios))
    if len({(target, cell[1:]) for target, cell in settings}) < 2:
        return []
    operations = in_reading_order(cell.operation for _, cell in ratios)
    columns = [
        *(Column("System"), Column("Variant"), Column("Engine"), number("Threads")),
        *(number("Bits"), Column("Safety")),
        *(number(capital(name), "speed-up") for name in operations),
        number("Theory", "decrypt"),
    ]
    rows: Rows = [
        [
            found.name(target),
            *cell_values(cell)[:4],
            _safety(found, cell),
            *(
                _speed_up(found, (target, cell._replace(operation=name)), reference, ratios)
                for name in operations
            ),
            _theory_value(found, cell, reference),
        ]
        for target, cell in settings[:_MOST_SPEED_UP_ROWS]
    ]
    note = f"Each speed-up has its own {LEVEL} interval."
    note += f" The first {len(rows):,} of {len(settings):,}." if len(rows) < len(settings) else ""
    summary = f"Speed-up over {reference} at every size and on every system"
    return [Fold(summary, [Table(columns, rows, note=note)], count(len(rows), "row"), True)]


def _safety_notes(found: Findings) -> list[Block]:
    measured = {(cell.variant, cell.bits) for _, cell in found.throughput}
    alike = grouped(
        (record for key, record in found.variants.items() if key in measured),
        lambda it: (it.variant, it.safety, it.safety_reason, it.safety_source, it.note),
    )
    rows: Rows = [
        [
            variant,
            ", ".join(str(record.bits) for record in records),
            badge(safety),
            f"{reason} {note or ''}".strip(),
            source,
        ]
        for (variant, safety, reason, source, note), records in alike.items()
    ]
    columns = [
        Column("Variant"),
        Column("Bits"),
        Column("Safety"),
        prose("Reason"),
        prose("Source"),
    ]
    summary = "Why each variant has its safety label"
    return [Fold(summary, [Table(columns, rows)])] if rows else []
