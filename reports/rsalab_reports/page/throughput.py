"""Throughput by key size and target, as bars and as tables, and in the study's own measures."""

from collections.abc import Sequence

from rsalab_analysis.runs.cell import Cell
from rsalab_reports import digits
from rsalab_reports.charts.bars import Bar, bar_chart
from rsalab_reports.charts.drawing import draw
from rsalab_reports.page import study
from rsalab_reports.page.blocks import (
    Block,
    Column,
    Figure,
    Fold,
    Heading,
    Rows,
    Table,
    Text,
    Value,
    estimate,
    number,
)
from rsalab_reports.page.findings import (
    Findings,
    cell_names,
    in_reading_order,
    least_parallel,
    plainest,
    preferred,
    usual_size,
)
from rsalab_reports.page.phrases import (
    LANES_CAVEAT,
    LEVEL,
    VERDICT_LEVEL,
    capital,
    count,
    listed,
    operation_name,
    rate_unit,
)
from rsalab_reports.page.study import STUDY_MEASURES, Measure
from rsalab_reports.page.verdict_values import builds_note, ratio_and_verdict, throughput_beside

_MOST_BARS = 24
_MOST_TARGETS_SIDE_BY_SIDE = 4
_MOST_SHOWN_UNFOLDED = 2


def throughput_answer(found: Findings) -> tuple[str, list[str]]:
    target = found.main_target
    cells = plainest(found.cells[target])
    operation = in_reading_order(cell.operation for cell in cells)[0]
    cells = _of_one_variant([cell for cell in cells if cell.operation == operation])
    bits = usual_size(cell.bits for cell in cells)
    cell = next(cell for cell in cells if cell.bits == bits)
    row = found.throughput[target, cell]
    figures = row.ops_per_s, row.ci_low, row.ci_high
    sure = f"{LEVEL} interval {digits.interval(*figures)}"
    engine = "" if cell.engine == "mont" else f" on the {cell.engine} engine"
    threads = f" with {cell.threads} threads" if cell.threads > 1 else ""
    workers = f" in {cell.workers} workers" if cell.workers > 1 else ""
    variant = "the usual RSA (crt)" if cell.variant == "crt" else cell.variant
    sentence = (
        f"{capital(found.on(target))}, {variant}{engine}{threads}{workers} does "
        f"{digits.figure(*figures)} {rate_unit(operation).removesuffix('/s')} a second at "
        f"{bits} bits ({sure if digits.known(*figures) else 'one figure, with no interval'})."
    )
    details = [LANES_CAVEAT] if cell.engine == "lanes" else []
    if len(found.targets) > 1:
        details.append("No test has figures from both the first system and another to compare.")
    return sentence, details


def throughput_blocks(found: Findings) -> list[Block]:
    cells = list(dict.fromkeys(cell for _, cell in found.throughput))
    operations = in_reading_order(cell.operation for cell in cells)
    measures = [Measure(capital(operation_name(name)), name) for name in operations]
    blocks: list[Block] = [Heading("Throughput")] if found.comparisons else []
    unfolded = [] if found.programs else measures[:_MOST_SHOWN_UNFOLDED]
    if study.is_its_kind(found):
        blocks = [Heading("Throughput, in the study’s tables"), *study.preface(found)]
        unfolded = [measure for measure in STUDY_MEASURES if measure.operation in operations]
    blocks += [_figure(found, cells, measure) for measure in unfolded]
    if study.is_its_kind(found) and "keygen" in operations:
        unfolded.append(Measure("Real key generation", "keygen"))
        blocks += [Heading("What the study did not time"), _figure(found, cells, unfolded[-1])]
    shown = {measure.operation for measure in unfolded}
    if rest := [measure for measure in measures if measure.operation not in shown]:
        summary = capital(listed(operation_name(measure.operation) for measure in rest))
        figures = [_figure(found, cells, measure) for measure in rest]
        blocks.append(
            Fold(summary, figures, count(len(rest), "more chart" if unfolded else "chart"))
        )
    if any(cell.engine == "lanes" for cell in cells):
        blocks.append(Text(LANES_CAVEAT, quiet=True))
    return blocks


def _of_one_variant(cells: Sequence[Cell]) -> list[Cell]:
    variant = preferred((cell.variant for cell in cells), "crt")
    return [cell for cell in cells if cell.variant == variant]


def _figure(found: Findings, cells: Sequence[Cell], measure: Measure) -> Figure:
    cells = _of_one_variant([cell for cell in cells if cell.operation == measure.operation])
    cells = sorted(least_parallel(cells), key=lambda cell: cell.bits)
    threads, workers = cells[0].threads, cells[0].workers
    targets = [
        name for name in found.targets if any((name, cell) in found.throughput for cell in cells)
    ]
    if len(targets) > _MOST_TARGETS_SIDE_BY_SIDE:
        bits = usual_size(cell.bits for cell in plainest(cells))
        cells = [cell for cell in plainest(cells) if cell.bits == bits]
    unit = "Mbit/s" if measure.in_megabits else rate_unit(measure.operation)
    engines = listed(dict.fromkeys(cell.engine for cell in cells))
    caption = f"{cells[0].variant} on {engines}" + (f", {threads} threads" if threads > 1 else "")
    caption += f", {workers} workers" if workers > 1 else ""
    if len(targets) > _MOST_TARGETS_SIDE_BY_SIDE:
        caption += f", {cells[0].bits} bits"
    caption += f". Right is faster; lines are {LEVEL} intervals."
    if measure.in_megabits:
        caption += f" {capital(rate_unit(measure.operation))} × key size ÷ 10⁶."
    if measure.study_table:
        caption += f" The study’s Table {measure.study_table}."
    if len(targets) > _MOST_TARGETS_SIDE_BY_SIDE:
        return Figure(measure.title, caption, *_fleet(found, cells[0], targets, measure, unit))
    table = _table(found, cells, targets, measure, unit)
    return Figure(measure.title, caption, _chart(found, cells, targets, measure, unit), table)


def _figures(
    found: Findings, target: str, cell: Cell, measure: Measure
) -> tuple[float, float, float]:
    row = found.throughput[target, cell]
    scale = measure.scale(cell.bits)
    return row.ops_per_s * scale, row.ci_low * scale, row.ci_high * scale


def _chart(
    found: Findings, cells: Sequence[Cell], targets: Sequence[str], measure: Measure, unit: str
) -> str:
    if len(cells) * len(targets) > _MOST_BARS:
        cells = plainest(cells)
    if len(cells) * len(targets) > _MOST_BARS:
        round_sizes = [cell for cell in cells if cell.bits.bit_count() == 1]
        cells = round_sizes or cells[:: len(cells) * len(targets) // _MOST_BARS + 1]
    several_engines = len({cell.engine for cell in cells}) > 1
    names = cell_names(cells) if several_engines else [f"{cell.bits} bits" for cell in cells]
    bars = [
        Bar(
            name,
            found.chart_label(target),
            *_figures(found, target, cell, measure),
            f"{cell.bits} bits",
        )
        for name, cell in zip(names, cells, strict=True)
        for target in targets
        if (target, cell) in found.throughput
    ]
    return draw(bar_chart(bars, [found.chart_label(name) for name in found.cells], unit))


def _fleet(
    found: Findings, cell: Cell, targets: Sequence[str], measure: Measure, unit: str
) -> tuple[str, Table]:
    figures = {
        target: _figures(found, target, cell, measure)
        for target in targets
        if (target, cell) in found.throughput
    }
    name = f"{cell.bits} bits"
    bars = [Bar(found.chart_label(target), name, *figures[target]) for target in figures]
    rows: Rows = [[found.name(target), estimate(*figures[target])] for target in figures]
    table = Table([Column("System"), number("Throughput", unit)], rows)
    return draw(bar_chart(bars, [name], unit)), table


def _table(
    found: Findings, cells: Sequence[Cell], targets: Sequence[str], measure: Measure, unit: str
) -> Table:
    several_engines = len({cell.engine for cell in cells}) > 1
    compared = targets[1] if len(targets) == 2 and targets[0] == found.baseline else None
    baseline_os = found.targets[found.baseline].os
    paper = study.PaperColumns(baseline_os, measure.study_table) if measure.study_table else None
    columns = [number("Bits"), *([Column("Engine")] if several_engines else [])]
    columns += [number(found.name(target), unit) for target in targets]
    note = f"Throughputs have {LEVEL} intervals."
    if compared:
        columns += [number("Ratio", f"{VERDICT_LEVEL} interval"), Column("Verdict")]
        note += f" A ratio is {found.named(compared)} over {found.named(found.baseline)}."
        note += builds_note(map(found.is_shared, cells))
    rows = []
    for cell in cells:
        row: list[Value | str] = [str(cell.bits), *([cell.engine] if several_engines else [])]
        it = found.comparisons.get((compared, cell)) if compared else None
        row += [
            throughput_beside(_figures(found, target, cell, measure), it)
            if (target, cell) in found.throughput
            else Value("", detail="no figure")
            for target in targets
        ]
        if it:
            row += ratio_and_verdict(it, found.is_shared(cell))
        elif compared:
            row += ["", ""]
        rows.append(row + (paper.values(cell.bits) if paper else []))
    return Table(columns + (paper.columns() if paper else []), rows, note=note)
