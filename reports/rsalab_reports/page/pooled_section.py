"""The section on pooled systems: the study's tables over machines, and each run by name."""

from collections.abc import Mapping, Sequence

from rsalab_analysis.runs.run import Run
from rsalab_reports.charts.bars import Bar, bar_chart
from rsalab_reports.charts.drawing import draw
from rsalab_reports.charts.forest import ForestRow, forest_chart
from rsalab_reports.page import study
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
    Value,
    badge,
    estimate,
    number,
)
from rsalab_reports.page.cell_tables import CELL_HEADINGS, cell_values
from rsalab_reports.page.findings import least_parallel, plainest
from rsalab_reports.page.phrases import (
    LEVEL,
    VERDICT_LEVEL,
    capital,
    count,
    rate_unit,
    system_name,
)
from rsalab_reports.page.pooled import Pooled, PooledRow, pooled_answer
from rsalab_reports.page.systems import RATIO_AXIS, forests, verdict_key
from rsalab_reports.page.verdict_values import builds_note, ratio_and_verdict, throughput_beside

_MOST_ROWS = 1000
_MOST_PAIRS_CHARTED = 3
_MOST_RUNS_CHARTED = 60

_Figures = tuple[float, float, float]


def pooled_section(pairs: Sequence[Pooled], names: Mapping[Run, str]) -> Section | None:
    """The first pair leads, and the others follow with their details folded."""
    if not pairs:
        return None
    blocks = [*_run_by_run(pairs[0], names), *_tests(pairs[0], is_charted=True)]
    for place, it in enumerate(pairs[1:], 1):
        title = f"{capital(it.target)} against {it.baseline}"
        sentence, details = pooled_answer(it)
        blocks += [Heading(title), Text(" ".join([sentence, *details])), *_run_by_run(it, names)]
        blocks.append(Fold(f"{title}, test by test", _tests(it, place < _MOST_PAIRS_CHARTED)))
    blocks.append(verdict_key(min(it.same_within for it in pairs)))
    title = "Which system is faster, over all runs?"
    return Section("pooled", title, blocks, *pooled_answer(pairs[0]), "Pooled")


def _run_by_run(it: Pooled, names: Mapping[Run, str]) -> list[Block]:
    if not it.average or not it.each:
        return []
    plot: list[ForestRow] = []
    rows: Rows = []
    for member in sorted(it.pair.members, key=lambda member: names[member.run].casefold()):
        manifest, ratio = member.run.manifest, it.each.get(member)
        name = names[member.run]
        if sum(other.run is member.run for other in it.pair.members) > 1:
            name += f", {member.target}"
        systems = " ÷ ".join(system_name(manifest, on) for on in (member.target, member.baseline))
        is_usual = systems == f"{it.pair.target_label} ÷ {it.pair.baseline_label}"
        who = Value(name, detail="" if is_usual else systems)
        if ratio:
            plot.append(ForestRow(name, *ratio[:3], it.verdict(ratio)))
            rows.append([who, estimate(*ratio[:3], "×"), badge(it.verdict(ratio))])
        else:
            rows.append([who, Value("", detail="lacks some of the tests"), ""])
    if len(plot) > 1:
        ratio, name = it.average.ratio, f"Pooled over {count(it.average.machines, 'machine')}"
        plot.append(ForestRow(name, *ratio[:3], it.verdict(ratio)))
        rows.append([name, estimate(*ratio[:3], "×"), badge(it.verdict(ratio))])
    caption = (
        f"The speed of {it.target} over that of {it.baseline}, as the geometric mean of the same "
        f"{count(len(it.average.cells), 'test')} in every run."
    )
    is_charted = len(plot) <= _MOST_RUNS_CHARTED
    svg = draw(forest_chart(plot, RATIO_AXIS, it.same_within)) if is_charted else None
    columns = [Column("Run"), number("Ratio", f"{VERDICT_LEVEL} interval"), Column("Verdict")]
    return [Figure("Run by run", caption, svg, Table(columns, rows))]


def _tests(it: Pooled, is_charted: bool) -> list[Block]:
    every = Fold("Every pooled comparison", [_every(it)], count(len(it.rows), "row"), True)
    if not is_charted:
        return [every]
    machines = [machine for member in it.pair.members for machine in member.machines]
    systems = {machine.os for machine in machines}
    is_named = any(member.run.manifest.config.study == study.STUDY for member in it.pair.members)
    cells = (row.cell for row in it.rows)
    if systems != {"linux", "windows"} or not study.has_its_tables(cells, systems, is_named):
        figures = forests(it.rows, f"{it.target}, pooled,", it.baseline, it.same_within)
        return [Gallery(figures), every]
    blocks: list[Block] = [Heading("The study’s tables, pooled"), study.preface_for(machines)]
    blocks += [figure for measure in study.STUDY_MEASURES for figure in _measure(it, measure)]
    if keys := _measure(it, study.Measure("Real key generation", "keygen")):
        blocks += [Heading("What the study did not time"), *keys]
    return [*blocks, every]


def _speeds(row: PooledRow, measure: study.Measure) -> tuple[_Figures, _Figures]:
    """Of the baseline and of the target."""
    scale = measure.scale(row.bits)
    return (
        (scale * row.baseline_ops_per_s, scale * row.baseline_ci_low, scale * row.baseline_ci_high),
        (scale * row.ops_per_s, scale * row.ci_low, scale * row.ci_high),
    )


def _measure(it: Pooled, measure: study.Measure) -> list[Figure]:
    own = {r.cell: r for r in it.rows if (r.variant, r.operation) == ("crt", measure.operation)}
    if not own:
        return []
    cells = sorted(least_parallel(list(own)), key=lambda cell: cell.bits)
    unit = "Mbit/s" if measure.in_megabits else rate_unit(measure.operation)
    labels = it.pair.baseline_label, it.pair.target_label
    charted = plainest(cells)
    bars = [
        Bar(f"{cell.bits} bits", label, *figures)
        for cell in charted
        for label, figures in zip(labels, _speeds(own[cell], measure), strict=True)
    ]
    paper = None
    if measure.study_table:
        paper = study.PaperColumns(it.pair.members[0].machines[0].os, measure.study_table)
    several_engines = len({cell.engine for cell in cells}) > 1
    rows: Rows = [
        [
            Value(str(cell.bits), cell.bits, cell.engine if several_engines else ""),
            *(throughput_beside(s, own[cell]) for s in _speeds(own[cell], measure)),
            *ratio_and_verdict(own[cell], it.is_shared(cell.engine)),
            *(paper.values(cell.bits) if paper else []),
        ]
        for cell in cells
    ]
    columns = [number("Bits", "and engine" if several_engines else "")]
    columns += [number(label, unit) for label in labels]
    columns += [number("Ratio", f"{VERDICT_LEVEL} interval"), Column("Verdict")]
    machines = {own[cell].machines for cell in cells}
    over = ("up to " if len(machines) > 1 else "") + count(max(machines), "machine")
    caption = (
        f"The geometric mean over {over}; the chart is of crt on {charted[0].engine}. Right is "
        f"faster; lines are {LEVEL} intervals."
    )
    caption += f" The study’s Table {measure.study_table}." if paper else ""
    note = (
        f"A ratio is {it.target} over {it.baseline}. Machines differ in speed, so the {LEVEL} "
        "intervals of throughputs are wider than those of ratios, which are taken within a run."
    ) + builds_note(it.is_shared(cell.engine) for cell in cells)
    table = Table(columns + (paper.columns() if paper else []), rows, note=note)
    return [Figure(measure.title, caption, draw(bar_chart(bars, labels, unit)), table)]


def _every(it: Pooled) -> Table:
    columns = [*CELL_HEADINGS, number("Ratio", f"{VERDICT_LEVEL} interval"), Column("Verdict")]
    rows: Rows = [
        [
            *cell_values(row.cell),
            *ratio_and_verdict(row, it.is_shared(row.engine)),
            str(row.machines),
        ]
        for row in it.rows[:_MOST_ROWS]
    ]
    note = f"The speed of {it.target} over that of {it.baseline}."
    note += f" The first {len(rows):,} of {len(it.rows):,}." if len(rows) < len(it.rows) else ""
    note += builds_note(it.is_shared(row.engine) for row in it.rows)
    return Table([*columns, number("Machines")], rows, note=note)
