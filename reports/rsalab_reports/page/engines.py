"""What the engine and the number of threads change, where they were varied."""

from collections.abc import Sequence

from rsalab_analysis import statistics
from rsalab_reports import digits
from rsalab_reports.charts.drawing import draw
from rsalab_reports.charts.forest import ForestRow, forest_chart
from rsalab_reports.page.blocks import (
    Block,
    Column,
    Figure,
    Fold,
    Gallery,
    Rows,
    Section,
    Table,
    Text,
    badge,
    estimate,
    number,
)
from rsalab_reports.page.cell_tables import CELL_HEADINGS, cell_values
from rsalab_reports.page.findings import (
    Findings,
    cell_names,
    grouped,
    in_reading_order,
    preferred,
    usual_size,
)
from rsalab_reports.page.phrases import LANES_CAVEAT, VERDICT_LEVEL, count
from rsalab_reports.page.rows import VerdictRow, rows_of

_MOST_CHARTED = 16
_MOST_CHARTS = 3
_MOST_ROWS = 1000
_ABOUT = {
    "lanes": LANES_CAVEAT,
    "scalar": "The scalar engine is Montgomery multiplication without the vector unit.",
    "division": "The division engine reduces by long division, not by Montgomery multiplication.",
}


def engines_section(found: Findings) -> Section | None:
    cells = [cell for _, cell in found.throughput if cell.engine not in found.programs]
    if not cells:
        return None
    references: dict[str, str | int] = {
        "engine": preferred((cell.engine for cell in cells), "mont"),
        "threads": min(cell.threads for cell in cells),
    }
    figures: list[Figure] = []
    folds: list[Block] = []
    varied = []
    for column, reference in references.items():
        table = statistics.contrast_table(found.run, column, reference, corrected=True)
        ours = (row for row in rows_of(table, VerdictRow) if row.engine not in found.programs)
        if rows := [row for row in ours if digits.known(row.ratio)]:
            varied.append("engines" if column == "engine" else "threads")
            figures += _figures(found, rows, column, _name(reference))
            summary = f"Every speed-up over {_name(reference)}"
            folds.append(Fold(summary, [_table(found, rows)], count(len(rows), "row"), True))
    if not figures:
        return None
    engines = dict.fromkeys(cell.engine for cell in cells)
    notes = (found.manifest.engine(name).note or _ABOUT.get(name) for name in engines)
    about = " ".join(filter(None, notes))
    blocks: list[Block] = [*([Text(about)] if about else []), Gallery(figures), *folds]
    title = " and ".join(varied)
    return Section("engines", f"What do {title} change?", blocks, short=title.capitalize())


def _name(value: str | int) -> str:
    return value if isinstance(value, str) else count(value, "thread")


def _figures(
    found: Findings, rows: Sequence[VerdictRow], column: str, reference: str
) -> list[Figure]:
    target = preferred((row.target for row in rows), found.main_target)
    rows = [row for row in rows if row.target == target]
    figures = []
    for value, group in list(grouped(rows, lambda row: getattr(row, column)).items())[
        :_MOST_CHARTS
    ]:
        shown = _typical(group)
        names = cell_names([row.cell for row in shown])
        plot = [
            ForestRow(name, row.ratio, row.ratio_low, row.ratio_high, row.verdict)
            for name, row in zip(names, shown, strict=True)
        ]
        shared = [
            template.format(getattr(shown[0], field))
            for field, template in (("variant", "{}"), ("operation", "{}"), ("bits", "{} bits"))
            if len({getattr(row, field) for row in shown}) == 1
        ]
        caption = f"{', '.join([*shared, found.on(target)])}."
        if len(shown) < len(group):
            caption += f" {len(shown)} of {len(group)} tests; the table has the rest."
        svg = draw(
            forest_chart(plot, f"speed-up, {VERDICT_LEVEL} interval", found.manifest.same_within)
        )
        figures.append(Figure(f"{_name(value)} against {reference}", caption, svg))
    return figures


def _typical(rows: Sequence[VerdictRow]) -> list[VerdictRow]:
    """As many rows as a chart holds, narrowed to the usual size and then to one operation."""
    order = in_reading_order(row.operation for row in rows)
    rows = sorted(rows, key=lambda row: order.index(row.operation))
    if len(rows) > _MOST_CHARTED:
        bits = usual_size(row.bits for row in rows)
        rows = [row for row in rows if row.bits == bits]
    if len(rows) > _MOST_CHARTED:
        rows = [row for row in rows if row.operation == rows[0].operation]
    return rows[:_MOST_CHARTED]


def _table(found: Findings, rows: Sequence[VerdictRow]) -> Table:
    columns = [
        Column("System"),
        *CELL_HEADINGS,
        number("Speed-up", f"{VERDICT_LEVEL} interval"),
        Column("Verdict"),
    ]
    values: Rows = [
        [
            found.name(row.target),
            *cell_values(row.cell),
            estimate(row.ratio, row.ratio_low, row.ratio_high, "×"),
            badge(row.verdict),
        ]
        for row in rows[:_MOST_ROWS]
    ]
    note = f"The intervals hold together with {VERDICT_LEVEL} confidence."
    return Table(
        columns, values, note=note + (len(rows) > len(values)) * f" The first {len(values):,}."
    )
