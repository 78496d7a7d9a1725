"""Several runs at once: side by side, and pooled with the machine as the unit."""

from collections.abc import Sequence

from rsalab_analysis import statistics
from rsalab_analysis.machines.likeness import hardware_differs
from rsalab_reports import digits
from rsalab_reports.charts.drawing import draw
from rsalab_reports.charts.forest import ForestRow, forest_chart
from rsalab_reports.page.blocks import (
    Block,
    Callout,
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
    prose,
)
from rsalab_reports.page.cell_tables import CELL_HEADINGS, cell_values
from rsalab_reports.page.findings import Findings, grouped
from rsalab_reports.page.phrases import LEVEL, VERDICT_LEVEL, count, listed, shorten, tally
from rsalab_reports.page.provenance import moment
from rsalab_reports.page.rows import PooledRow, rows_of
from rsalab_reports.page.systems import RATIO_AXIS, forests, verdict_key
from rsalab_reports.page.systems_answer import Average, caveats, hardware_clause, overall_averages

Runs = dict[str, Findings]  # by label

_MOST_ROWS = 1000
_MOST_RUNS_AS_COLUMNS = 12
_MOST_PAIRS_CHARTED = 3


def pooled_section(runs: Runs) -> Section | None:
    table = statistics.pooled_comparisons([found.run for found in runs.values()])
    by_pair = grouped(rows_of(table, PooledRow), lambda row: (row.target_label, row.baseline_label))
    if not by_pair:
        return None
    same_within = min(found.manifest.same_within for found in runs.values())
    blocks: list[Block] = []
    for place, ((target, baseline), rows) in enumerate(by_pair.items()):
        if len(by_pair) > 1:
            blocks.append(Heading(f"{target} against {baseline}"))
        if place < _MOST_PAIRS_CHARTED:
            figures = forests(rows, f"{target}, pooled,", baseline, same_within)
            blocks.append(Gallery([*_by_run(runs, rows[0]), *figures]))
        blocks.append(_pooled_table(runs, rows))
    blocks.append(verdict_key(same_within))
    answer, details = _answer(runs, max(by_pair.values(), key=len))
    return Section(
        "pooled", "Which system is faster, over all runs?", blocks, answer, details, "Pooled"
    )


def _holding(runs: Runs, row: PooledRow) -> Runs:
    """The runs that have both targets of a pooled row."""
    wanted = {row.target: row.target_label, row.baseline: row.baseline_label}
    return {
        label: found
        for label, found in runs.items()
        if all(name in found.cells and found.label(name) == wanted[name] for name in wanted)
    }


def _answer(runs: Runs, rows: Sequence[PooledRow]) -> tuple[str, list[str]]:
    first, verdicts = rows[0], [row.verdict for row in rows]
    holding = list(_holding(runs, first).values())
    target, baseline = holding[0].named(first.target), holding[0].named(first.baseline)
    counts = {row.runs for row in rows}
    machines = max(row.machines for row in rows)
    scope = (
        f"Over {'up to ' if len(counts) > 1 else ''}{max(counts)} runs on "
        f"{count(machines, 'machine') if machines > 1 else 'one kind of machine'}"
    )
    shared = f"the {count(len(rows), 'cell')} compared"
    decided = [
        f"{words} in {verdicts.count(verdict)}"
        for verdict, words in (("faster", "faster"), ("slower", "slower"), ("same", "as fast"))
        if verdict in verdicts
    ]
    if decided:
        sentence = f"{scope}, {target} is {listed(decided)} of {shared} with {baseline}"
    else:
        sentence = f"{scope}, pooling gives no verdict on {target} against {baseline} in any cell"
    ratios = [row.ratio for row in rows]
    details = [
        f"The pooled throughput ratios lie between {digits.significant(min(ratios))}× and "
        f"{digits.significant(max(ratios))}×: {tally(verdicts)}.",
        "Each machine counts once, so a few machines give wide intervals however many rounds ran."
        if machines > 1
        else "The result speaks of that machine alone.",
    ]
    if each := [average.verdict for average in _run_averages(runs, first).values()]:
        details.insert(1, f"Run by run, its average is: {tally(each)}.")
    pairs = [(it.machines[first.baseline], it.machines[first.target]) for it in holding]
    return sentence + hardware_clause(pairs), details + caveats(pairs)


def _run_averages(runs: Runs, pooled: PooledRow) -> dict[str, Average]:
    return {
        label: average
        for label, found in _holding(runs, pooled).items()
        if found.baseline == pooled.baseline
        for average in overall_averages(found)
        if average.target == pooled.target and digits.known(average.ratio.value)
    }


def _by_run(runs: Runs, pooled: PooledRow) -> list[Figure]:
    rows = [
        ForestRow(shorten(label, 24), *average.ratio[:3], average.verdict)
        for label, average in _run_averages(runs, pooled).items()
    ]
    if not rows:
        return []
    caption = (
        f"Throughput of {pooled.target_label} over that of {pooled.baseline_label}: each run’s "
        f"geometric mean over its own cells, with its {VERDICT_LEVEL} interval."
    )
    same_within = min(found.manifest.same_within for found in runs.values())
    return [Figure("Run by run", caption, draw(forest_chart(rows, RATIO_AXIS, same_within)))]


def _pooled_table(runs: Runs, rows: Sequence[PooledRow]) -> Fold:
    shown = dict(list(_holding(runs, rows[0]).items())[:_MOST_RUNS_AS_COLUMNS])

    def own(found: Findings, pooled: PooledRow) -> Value:
        cell = pooled.cell
        if found.baseline == pooled.baseline and (
            it := found.comparisons.get((pooled.target, cell))
        ):
            return estimate(it.ratio, it.ratio_low, it.ratio_high, "×")
        if found.baseline == pooled.target and (
            it := found.comparisons.get((pooled.baseline, cell))
        ):
            return estimate(1 / it.ratio, 1 / it.ratio_high, 1 / it.ratio_low, "×")
        return Value("", detail="no figure")

    columns = [*CELL_HEADINGS, *(number(label, "ratio") for label in shown)]
    columns += [number("Pooled", "ratio"), Column("Verdict"), number("Machines")]
    values: Rows = [
        [
            *cell_values(row.cell),
            *(own(found, row) for found in shown.values()),
            estimate(row.ratio, row.ratio_low, row.ratio_high, "×"),
            badge(row.verdict),
            str(row.machines),
        ]
        for row in rows[:_MOST_ROWS]
    ]
    note = f"Throughput of {rows[0].target_label} over that of {rows[0].baseline_label}."
    note += f" The first {len(values):,} of {len(rows):,}." if len(values) < len(rows) else ""
    table = Table(columns, values, note=note)
    return Fold("Each run’s ratio beside the pooled one", [table], count(len(rows), "row"))


def side_by_side_section(runs: Runs) -> Section:
    columns = [Column("Run"), Column("Started"), prose("Targets"), prose("CPU")]
    columns += [number("Cells"), number("Rounds"), number("Warnings")]
    rows: Rows = [
        [
            label,
            moment(found.manifest.started),
            listed(map(found.label, found.targets)),
            listed(
                dict.fromkeys(it.cpu_model or digits.UNKNOWN for it in found.machines.values()),
                most=3,
            ),
            str(len({cell for _, cell in found.throughput})),
            str(found.manifest.rounds),
            str(len(found.warnings)),
        ]
        for label, found in runs.items()
    ]
    blocks: list[Block] = [Table(columns, rows)]
    machines = [found.machines[name] for found in runs.values() for name in found.cells]
    if any(hardware_differs(machines[0], machine) for machine in machines):
        text = "Speeds from different hardware compare machines, not operating systems."
        blocks.append(Callout("The hardware differs.", text))
    return Section("runs", "The runs, side by side", blocks + _throughputs(runs), short="Runs")


def _throughputs(runs: Runs) -> list[Block]:
    measured = grouped(
        (
            (label, cell)
            for label, found in runs.items()
            for cell in dict.fromkeys(cell for _, cell in found.throughput)
        ),
        lambda pair: pair[1],
    )
    shared = [cell for cell, pairs in measured.items() if len(pairs) > 1]
    if not shared:
        return [Text("No cell was measured in more than one of them.", quiet=True)]
    series = [(label, found, name) for label, found in runs.items() for name in found.cells]
    shown = series[:_MOST_RUNS_AS_COLUMNS]
    columns = [*CELL_HEADINGS, *(number(label, found.label(name)) for label, found, name in shown)]
    rows: Rows = [
        [
            *cell_values(cell),
            *(
                estimate(it.ops_per_s, it.ci_low, it.ci_high)
                if (it := found.throughput.get((name, cell)))
                else Value("", detail="no figure")
                for _, found, name in shown
            ),
        ]
        for cell in shared[:_MOST_ROWS]
    ]
    note = f"Operations a second, with {LEVEL} intervals."
    if len(shown) < len(series) or len(rows) < len(shared):
        note += " The table is cut short; throughput.csv has every run and cell."
    return [Table(columns, rows, "Throughput in the cells that runs share", note)]
