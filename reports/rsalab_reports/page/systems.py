"""Question 1: which system is faster, by how much, and how surely."""

from collections.abc import Sequence
from dataclasses import replace

from rsalab_analysis import statistics
from rsalab_reports import digits
from rsalab_reports.charts.drawing import draw
from rsalab_reports.charts.forest import ForestRow, extent, forest_chart
from rsalab_reports.page.blocks import (
    Block,
    Column,
    Figure,
    Fold,
    Gallery,
    Heading,
    Rows,
    Section,
    Table,
    Text,
    badge,
    estimate,
    number,
)
from rsalab_reports.page.cell_tables import CELL_HEADINGS, capped, cell_values
from rsalab_reports.page.findings import Findings, cell_names, grouped, in_reading_order
from rsalab_reports.page.phrases import (
    BUILDS,
    LEVEL,
    VERDICT_LEVEL,
    band,
    capital,
    count,
    operation_name,
)
from rsalab_reports.page.rows import StartupRow, VerdictRow, rows_of
from rsalab_reports.page.systems_answer import (
    Average,
    averages,
    overall_averages,
    systems_answer,
)
from rsalab_reports.page.throughput import throughput_answer, throughput_blocks
from rsalab_reports.page.time_spent import time_blocks
from rsalab_reports.page.verdict_values import builds_note, ratio_and_verdict

RATIO_AXIS = "throughput ratio; right is faster"
MOST_FOREST_ROWS = 24
_MOST_TARGETS_IN_DETAIL = 3


def systems_section(found: Findings) -> Section:
    answer, details = systems_answer(found)
    if not answer:
        blocks = throughput_blocks(found) + _startup(found)
        return Section("systems", "How fast is it?", blocks, *throughput_answer(found), "Speed")
    blocks = [
        *_ratio_blocks(found),
        *time_blocks(found),
        Fold("Every comparison", [_comparisons(found)], count(len(found.comparisons), "row"), True),
        *throughput_blocks(found),
        *_startup(found),
    ]
    return Section("systems", "Which system is faster?", blocks, answer, details, "Systems")


def verdict_key(same_within: float) -> Text:
    return Text(
        "A test, or cell, is one variant, engine, key size and operation. The intervals of all "
        f"tests hold together with {VERDICT_LEVEL} confidence. A test is “same” if its interval "
        f"lies within {band(same_within)} (the grey band), “faster” or “slower” if it excludes 1, "
        "and otherwise “inconclusive”, which does not mean equal.",
        quiet=True,
    )


def forests(
    rows: Sequence[VerdictRow], target: str, baseline: str, same_within: float
) -> list[Figure]:
    """Rows of a comparison in one plot, or in one for each operation, or none if too many."""
    rows = [
        row
        for row in rows
        if digits.known(row.ratio) and not digits.is_too_wide(row.ratio_low, row.ratio_high)
    ]
    by_operation = grouped(rows, lambda row: row.operation)
    if not rows or max(map(len, by_operation.values())) > MOST_FOREST_ROWS:
        return []
    groups = {
        capital(operation_name(name)): by_operation[name] for name in in_reading_order(by_operation)
    }
    if len(rows) <= MOST_FOREST_ROWS:
        groups = {"Test by test": [row for group in groups.values() for row in group]}
    plots = {
        title: [
            ForestRow(name, row.ratio, row.ratio_low, row.ratio_high, row.verdict)
            for name, row in zip(cell_names([row.cell for row in group]), group, strict=True)
        ]
        for title, group in groups.items()
    }
    span = extent([row for plot in plots.values() for row in plot], same_within)
    return [
        Figure(
            title,
            f"Throughput of {target} over that of {baseline}.",
            draw(forest_chart(plot, RATIO_AXIS, same_within, span)),
        )
        for title, plot in plots.items()
    ]


def _ratio_blocks(found: Findings) -> list[Block]:
    overall, same_within = overall_averages(found), found.manifest.same_within
    baseline = found.named(found.baseline)
    by_target = grouped(found.comparisons.values(), lambda row: row.target)

    def cell_by_cell(target: str) -> list[Figure]:
        shared = grouped(by_target[target], lambda row: found.is_shared(row.cell))
        own, built = (
            forests(shared.get(it, []), found.named(target), baseline, same_within)
            for it in (True, False)
        )
        if own and found.programs:  # these have their own section, and a row in the table
            return own
        return own + [
            replace(it, title=f"{it.title}, with unlike builds", caption=f"{it.caption} {BUILDS}")
            for it in built
        ]

    if len(overall) == 1:
        figures = _by_operation(found, overall[0].target) + cell_by_cell(overall[0].target)
        return [Gallery(figures), verdict_key(same_within)]
    names = [found.chart_label(average.target) for average in overall]
    caption = f"Geometric mean of each system’s throughput over that of {baseline}."
    if not all(found.is_shared(cell) for average in overall for cell in average.cells):
        caption += f" {BUILDS}"
    blocks: list[Block] = [*_average_figure(found, "By system", caption, names, overall)]
    if len(overall) <= _MOST_TARGETS_IN_DETAIL:
        for average in overall:
            figures = cell_by_cell(average.target) or _by_operation(found, average.target)
            blocks.append(Fold(f"{found.name(average.target)} in detail", [Gallery(figures)]))
    return [*blocks, verdict_key(same_within)]


def _by_operation(found: Findings, target: str) -> list[Figure]:
    cells = [cell for name, cell in found.comparisons if name == target and found.is_shared(cell)]
    groups = grouped(cells, lambda cell: (cell.operation, cell.engine))
    if len(groups) == len(cells):
        return []
    order = in_reading_order(operation for operation, _ in groups)
    keys = sorted(groups, key=lambda key: order.index(key[0]))
    several_engines = len({engine for _, engine in keys}) > 1
    names = [" ".join(key if several_engines else key[:1]) for key in keys]
    caption = (
        f"Throughput of {found.named(target)} over that of {found.named(found.baseline)}: "
        "the geometric mean over sizes and variants."
    )
    means = averages(found, [(target, groups[key]) for key in keys])
    return _average_figure(found, "By operation", caption, names, means)


def _average_figure(
    found: Findings, title: str, caption: str, names: Sequence[str], means: Sequence[Average]
) -> list[Figure]:
    rows = [
        ForestRow(name, *mean.ratio[:3], mean.verdict)
        for name, mean in zip(names, means, strict=True)
        if digits.known(mean.ratio.value)
    ]
    if not rows:
        return []
    svg = draw(forest_chart(rows, RATIO_AXIS, found.manifest.same_within))
    table = Table(
        [Column("System"), number("Ratio", f"{VERDICT_LEVEL} interval"), Column("Verdict")],
        [
            [found.name(mean.target), estimate(*mean.ratio[:3], "×"), badge(mean.verdict)]
            for mean in means
        ],
    )
    several_targets = len({mean.target for mean in means}) > 1
    return [Figure(title, caption, svg, table if several_targets else None)]


def _comparisons(found: Findings) -> Table:
    columns = [
        Column("System"),
        *CELL_HEADINGS,
        number("Ratio", f"{VERDICT_LEVEL} interval"),
        Column("Verdict"),
        number("Rounds"),
    ]
    series, cut = capped(list(found.comparisons.items()), "comparisons")
    rows: Rows = [
        [
            found.name(target),
            *cell_values(cell),
            *ratio_and_verdict(row, found.is_shared(cell)),
            str(row.rounds),
        ]
        for (target, cell), row in series
    ]
    note = f"Throughput over that of {found.named(found.baseline)}.{cut}"
    return Table(columns, rows, note=note + builds_note(found.is_shared(c) for (_, c), _ in series))


def _startup(found: Findings) -> list[Block]:
    rows: Rows = [
        [
            found.name(row.target),
            estimate(1e3 * row.startup_seconds, 1e3 * row.ci_low, 1e3 * row.ci_high),
            str(row.cell),
        ]
        for row in rows_of(statistics.startup_table(found.run), StartupRow)
    ]
    if not rows or found.programs:  # each program's own is among the service figures
        return []
    columns = [Column("System"), number("Start-up", f"ms, {LEVEL} interval"), Column("Timed on")]
    return [
        Heading("Start-up, apart from the work"),
        Text(
            "The time to start the program and load a key. It is subtracted from each sample, "
            "so no figure above includes it.",
            quiet=True,
        ),
        Table(columns, rows),
    ]
