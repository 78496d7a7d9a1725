"""What several runs show together: pooled ratios and throughputs, and each run's own average."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from rsalab_analysis import statistics
from rsalab_analysis.runs.run import Run
from rsalab_analysis.statistics.system_pairs import SystemPair
from rsalab_reports.charts.forest import ForestRow
from rsalab_reports.charts.lettering import told_apart
from rsalab_reports.page.findings import grouped
from rsalab_reports.page.phrases import VERDICT_LEVEL, count, listed
from rsalab_reports.page.rows import ThroughputRow, VerdictRow, rows_of
from rsalab_reports.page.systems_answer import caveats
from rsalab_reports.paper.figures import Figure, can_be_drawn, forests, ratio_key
from rsalab_reports.paper.one_run import build_notes, pair_notes
from rsalab_reports.paper.pivots import verdict_entry, verdict_key
from rsalab_reports.paper.results import Context, Topic, in_order, safety_sentence, span
from rsalab_reports.paper.tables import Table


@dataclass(frozen=True, slots=True)
class _Row(VerdictRow):
    runs: int
    machines: int
    ops_per_s: float
    ci_low: float
    ci_high: float
    baseline_ops_per_s: float
    baseline_ci_low: float
    baseline_ci_high: float


@dataclass(frozen=True, slots=True)
class _SpeedRow(ThroughputRow):
    machines: int


def pooled_topics(pair: SystemPair, name: str, context: Context) -> list[Topic]:
    rows = rows_of(statistics.pair_table(pair), _Row)
    if not rows:
        return []
    machines, runs = span(it.machines for it in rows), span(it.runs for it in rows)
    scope = f"Machines pooled: {machines}; runs: {runs}."
    notes = [scope, *pair_notes([member.machines for member in pair.members])]
    speeds = [
        context.result(system, row.cell, figures)
        for row in rows
        for system, figures in (
            (
                pair.baseline_label,
                (row.baseline_ops_per_s, row.baseline_ci_low, row.baseline_ci_high),
            ),
            (pair.target_label, (row.ops_per_s, row.ci_low, row.ci_high)),
        )
    ]
    spread = "The intervals include the spread between machines, which a ratio cancels."
    return [
        Topic(
            f"{name}-systems",
            f"Pooled throughput of {_title(pair, context)}",
            in_order(context.ratio("", row) for row in rows),
            [*notes, *build_notes(pair.members[0].run.manifest, rows, context)],
            _same_within(pair),
        ),
        Topic(
            f"{name}-throughput", "Pooled operations per second", in_order(speeds), [*notes, spread]
        ),
    ]


def run_by_run(
    pair: SystemPair, name: str, labels: Mapping[Run, str], context: Context
) -> Iterator[Table | Figure]:
    average = statistics.pooled_average(pair)
    if average is None:
        return
    whose = [context.names(labels[member.run]) for member in average.each]
    names = told_apart([*whose, f"Pooled, {count(average.machines, 'machine')}"])
    same_within = _same_within(pair)
    rows = [
        ForestRow(name, value, low, high, statistics.verdict(low, high, same_within))
        for name, (value, low, high, _) in zip(
            names, [*average.each.values(), average.ratio], strict=True
        )
    ]
    engines = listed(dict.fromkeys(context.engine(cell.engine) for cell in average.cells))
    operations = listed(dict.fromkeys(context.names(it.operation) for it in average.cells), 10)
    title = (
        f"Throughput of {_title(pair, context)}, run by run: the geometric mean over "
        f"{count(len(average.cells), 'combination')} of variant, size and operation "
        f"({operations}; engine {engines})."
    )
    safety = safety_sentence(
        (context.names(cell.variant), cell.bits, context.safety(cell)) for cell in average.cells
    )
    level = f"Each interval alone has {VERDICT_LEVEL} confidence."
    notes = " ".join(pair_notes([member.machines for member in average.each]))
    yield Table(
        f"{name}-runs",
        title,
        {"Run": 1},
        ["Ratio"],
        [([row.label], [verdict_entry(row[1:4], row.kind)]) for row in rows],
        f"{verdict_key(same_within)} {level} {safety} {notes}",
    )
    if drawn := [row for row in rows if can_be_drawn(row[1:4])]:
        left_out = (
            f" Too noisy to draw: {len(rows) - len(drawn)}." if len(drawn) < len(rows) else ""
        )
        caption = f"{title} {level} {ratio_key(same_within)} {notes}{left_out}"
        note = f"Throughput of {_title(pair, context)}. {safety}"
        yield from forests(f"{name}-runs", caption, drawn, note, same_within)


def unpaired_throughput(runs: list[Run], context: Context) -> list[Topic]:
    """For runs of one system each, such as those of a class whose members have one."""
    table = statistics.pooled_throughput(runs)
    rows = rows_of(table.rename(columns={"system": "target"}), _SpeedRow)
    if not any(row.machines > 1 for row in rows):
        return []
    results = (
        context.result(it.target, it.cell, (it.ops_per_s, it.ci_low, it.ci_high)) for it in rows
    )
    machines = [target.as_machine() for run in runs for target in run.manifest.targets.values()]
    counts = (
        f"{span(it.machines for it in own)} with {system}"
        for system, own in grouped(rows, lambda it: it.target).items()
    )
    notes = [f"Machines pooled: {'; '.join(counts)}."]
    notes += ["Each system’s figures are from other machines, so they do not compare the systems."]
    notes += caveats([(machine, machine) for machine in machines])
    return [Topic("pooled-throughput", "Pooled operations per second", in_order(results), notes)]


def _title(pair: SystemPair, context: Context) -> str:
    return context.names(f"{pair.target_label} over that of {pair.baseline_label}")


def _same_within(pair: SystemPair) -> float:
    return min(member.run.manifest.same_within for member in pair.members)
