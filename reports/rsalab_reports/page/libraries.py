"""Which library on which system: a ranking for each, with versions and what could not run."""

from collections.abc import Sequence
from dataclasses import replace

from rsalab_analysis.runs.cell import Cell
from rsalab_reports import digits
from rsalab_reports.charts.bars import Bar, bar_chart
from rsalab_reports.charts.drawing import draw
from rsalab_reports.page.blocks import (
    Block,
    Column,
    Figure,
    Fold,
    Heading,
    Rows,
    Section,
    Table,
    Text,
    Value,
    badge,
    estimate,
    number,
    prose,
)
from rsalab_reports.page.findings import Findings, grouped, in_reading_order
from rsalab_reports.page.libraries_answer import libraries_answer
from rsalab_reports.page.own_libraries import WINE_CNG, is_wines_cng, own_library_blocks
from rsalab_reports.page.phrases import (
    LANES_CAVEAT,
    LEVEL,
    VERDICT_LEVEL,
    capital,
    listed,
    operation_name,
    rate_unit,
    shorten,
    work_name,
)
from rsalab_reports.page.ranking import Ranking, leading, rankings
from rsalab_reports.page.verdict_values import ratio_value

_MOST_TARGETS_CHARTED = 4
_MOST_BARS = 24
_MOST_COLUMNS_BESIDE_CHART = 5
_LONGEST_REASON = 300
_KEY = (
    "A rank such as 2–3 is a tie: the intervals cannot tell which of those places it has. The "
    f"places of one ranking hold together with {VERDICT_LEVEL} confidence. Start-up and warm-up "
    "are in no figure here."
)


def libraries_section(found: Findings) -> Section | None:
    held = rankings(found)
    if not held:
        return None
    first = leading(held)
    blocks: list[Block] = []
    for place, (target, own) in enumerate(grouped(held, lambda it: it.target).items()):
        lead = next((it for it in first if it.target == target), None) or leading(own)[0]
        table, rest = _ranking_table(found, lead), _grid(found, own) + _left_out(found, target)
        if place < _MOST_TARGETS_CHARTED:
            blocks += [Heading(found.name(target)), *_beside(_figure(found, lead), table), *rest]
        else:
            blocks.append(Fold(found.name(target), [table, *rest]))
    for target in found.targets:
        if all(it.target != target for it in held) and (reasons := _left_out(found, target)):
            blocks += [Heading(found.name(target)), *reasons]
    notes = dict.fromkeys(found.manifest.engine(name).note for name in found.programs)
    blocks += [Text(note, quiet=True) for note in notes if note]
    has_lanes = any(cell.engine == "lanes" for it in held for cell in it.contenders)
    blocks.append(Text(f"{_KEY} {LANES_CAVEAT}" if has_lanes else _KEY, quiet=True))
    blocks += own_library_blocks(found)
    title, short = "Which library on which system?", "Libraries"
    if not any(found.manifest.engine(name).library for name in found.programs):
        title, short = "How fast is your program?", "Your program"
    return Section("libraries", title, blocks, *libraries_answer(found, held), short)


def contender_names(found: Findings, cells: Sequence[Cell]) -> list[str]:
    several_variants = len({cell.variant for cell in cells}) > 1
    return [found.contender_name(cell, several_variants) for cell in cells]


def _speed(found: Findings, target: str, cell: Cell) -> tuple[float, float, float]:
    row = found.throughput[target, cell]
    return row.ops_per_s, row.ci_low, row.ci_high


def _beside(chart: Figure, table: Table) -> list[Block]:
    fits = len(table.columns) <= _MOST_COLUMNS_BESIDE_CHART
    return [replace(chart, table=table)] if fits else [chart, table]


def _figure(found: Findings, ranking: Ranking) -> Figure:
    cells, work = ranking.in_order[:_MOST_BARS], work_name(ranking.bits, ranking.operation)
    bars = [
        Bar(name, work, *_speed(found, ranking.target, cell))
        for name, cell in zip(contender_names(found, cells), cells, strict=True)
    ]
    caption = f"Right is faster; lines are {LEVEL} intervals."
    if any(is_wines_cng(found, ranking.target, cell.engine) for cell in cells):
        caption += f" {WINE_CNG}"
    return Figure(
        f"{work} {found.on(ranking.target)}",
        caption,
        draw(bar_chart(bars, [work], rate_unit(ranking.operation))),
    )


def _ranking_table(found: Findings, ranking: Ranking) -> Table:
    cells = ranking.in_order
    has_users = any(map(found.is_users, cells))
    columns = [
        Column("Program" if has_users else "Library"),
        number("Rank"),
        number("Throughput", f"{rate_unit(ranking.operation)}, {LEVEL} interval"),
        number("Against the first", f"{VERDICT_LEVEL} interval"),
        *([Column("Safety"), Column("Results")] if has_users else []),
        prose("Version and back end"),
    ]
    rows: Rows = []
    for name, cell in zip(contender_names(found, cells), cells, strict=True):
        lead = ranking.leads.get((cell, cells[0]))
        labels = found.safety(cell), "checked" if found.is_checked(cell) else "unchecked"
        rows.append(
            [
                name,
                Value(ranking.rank_text(cell), order=sum(ranking.ranks(cell))),
                estimate(*_speed(found, ranking.target, cell)),
                ratio_value(*lead.ratio[:3]) if lead else Value("1×", order=1),
                *(map(badge, labels) if has_users else []),
                found.version(ranking.target, cell.engine) or digits.UNKNOWN,
            ]
        )
    return Table(columns, rows)


def _grid(found: Findings, held: Sequence[Ranking]) -> list[Block]:
    if len(held) < 2:
        return []
    kinds = list(
        {cell[:2]: cell for it in [*leading(list(held)), *held] for cell in it.in_order}.values()
    )
    columns = [Column("Operation"), number("Bits")]
    for name, cell in zip(contender_names(found, kinds), kinds, strict=True):
        columns.append(number(name, "ops/s" if found.is_checked(cell) else "ops/s, unchecked"))
    rows: Rows = []
    for it in held:
        cells = [kind._replace(bits=it.bits, operation=it.operation) for kind in kinds]
        rows.append([it.operation, str(it.bits), *(_placed(found, it, cell) for cell in cells)])
    return [Table(columns, rows, f"Every ranking {found.on(held[0].target)}")]


def _placed(found: Findings, ranking: Ranking, cell: Cell) -> Value:
    if cell not in ranking.contenders:
        return Value("", detail="no figure")
    speed = _speed(found, ranking.target, cell)
    return Value(digits.figure(*speed), speed[0], f"rank {ranking.rank_text(cell)}")


def _left_out(found: Findings, target: str) -> list[Block]:
    gaps = [
        it
        for it in found.manifest.exclusions
        if it.target in (None, target) and it.cell.engine in found.programs
    ]
    ran = {cell.engine for cell in found.cells.get(target, [])}
    rows: Rows = []
    for (engine, status, reason), alike in grouped(
        gaps, lambda it: (it.cell.engine, it.status, it.reason)
    ).items():
        operations = in_reading_order(it.cell.operation for it in alike)
        what = (
            f"{capital(listed(map(operation_name, operations)))} with "
            f"{listed(dict.fromkeys(it.cell.variant for it in alike))} at "
            f"{listed(map(str, sorted({it.cell.bits for it in alike})))} bits"
        )
        if engine not in ran and sum(it.cell.engine == engine for it in gaps) == len(alike):
            what = "Everything"
        rows.append([engine, badge(status), what, shorten(reason, _LONGEST_REASON)])
    columns = [Column("Name"), Column("Status"), prose("What"), prose("Reason")]
    return [Table(columns, rows, f"Not ranked {found.on(target)}")] if rows else []
