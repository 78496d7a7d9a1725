"""What one run shows: throughputs, ratios between systems, and speed-ups."""

from collections.abc import Iterator, Sequence

from rsalab_analysis import statistics
from rsalab_analysis.machines.facts import Machine
from rsalab_analysis.machines.likeness import are_two_sides
from rsalab_analysis.runs.manifest import Manifest
from rsalab_analysis.statistics.comparisons import baseline_of
from rsalab_reports.page.findings import Findings, grouped
from rsalab_reports.page.phrases import listed, system_name
from rsalab_reports.page.rows import VerdictRow, rows_of
from rsalab_reports.page.systems_answer import caveats, hardware_clause
from rsalab_reports.paper.results import Context, Topic, in_order, safety_sentence


def run_topics(found: Findings, context: Context) -> list[Topic]:
    topics = [*_systems(found, context), *_throughput(found, context), *_speedups(found, context)]
    partial = ["The run is partial."] if found.holes or not found.manifest.finished else []
    return [it._replace(notes=[*it.notes, *partial]) for it in topics]


def pair_notes(pairs: Sequence[tuple[Machine, Machine]]) -> list[str]:
    """What limits a comparison of these machines."""
    clause = hardware_clause([it for it in pairs if not are_two_sides(*it)]).removeprefix("; ")
    return [*([f"Note that {clause}"] if clause != "." else []), *caveats(pairs)]


def build_notes(manifest: Manifest, rows: Sequence[VerdictRow], context: Context) -> list[str]:
    engines = dict.fromkeys(row.engine for row in rows if not manifest.engine(row.engine).shared)
    names = listed(map(context.names, engines), most=len(engines))
    return [f"Each system has its own build of {names}, which may explain a gap."] if names else []


def _against_baseline(found: Findings, targets: Sequence[str]) -> list[str]:
    return pair_notes([(found.machines[found.baseline], found.machines[name]) for name in targets])


def _own_notes(found: Findings, target: str) -> list[str]:
    return caveats([(found.machines[target], found.machines[target])])


def _throughput(found: Findings, context: Context) -> Iterator[Topic]:
    systems = {name: system_name(found.manifest, name) for name in found.cells}
    results = [
        context.result(systems[target], cell, (row.ops_per_s, row.ci_low, row.ci_high))
        for (target, cell), row in found.throughput.items()
    ]
    others = [name for name in found.cells if name != found.baseline]
    if results:
        notes = _against_baseline(found, others) if others else _own_notes(found, found.baseline)
        yield Topic("throughput", "Operations per second", in_order(results), notes)


def _systems(found: Findings, context: Context) -> Iterator[Topic]:
    rows = [row for row in found.comparisons.values() if row.rounds]
    systems = {row.target: system_name(found.manifest, row.target) for row in rows}
    if not rows:
        return
    subject = "Throughput"
    if len(systems) == 1:
        subject, systems = f"Throughput of {systems[rows[0].target]}", {rows[0].target: ""}
    yield Topic(
        "systems",
        context.names(f"{subject} over that of {system_name(found.manifest, found.baseline)}"),
        in_order(context.ratio(systems[row.target], row) for row in rows),
        [*build_notes(found.manifest, rows, context), *_against_baseline(found, list(systems))],
        found.manifest.same_within,
    )


def _speedups(found: Findings, context: Context) -> Iterator[Topic]:
    rows = [it for it in rows_of(statistics.speedups_table(found.run), VerdictRow) if it.rounds]
    baseline = baseline_of(found.run)
    variant, engine = baseline.variant or "", baseline.engine or ""
    by_target = grouped(rows, lambda row: row.target)
    for number, (target, own) in enumerate(by_target.items(), 1):
        system = context.names(system_name(found.manifest, target))
        cells = [row.cell._replace(variant=variant) for row in own]
        notes = _own_notes(found, target)
        if any(row.variant != variant for row in own):
            labels = ((context.names(variant), it.bits, context.safety(it)) for it in cells)
            notes = [safety_sentence(labels), *notes]
        yield Topic(
            "speedups" + (f"-{number}" if number > 1 else ""),
            f"Speed-up over {context.names(variant)} with engine {context.engine(engine)}",
            in_order(context.ratio(system, row) for row in own),
            notes,
            found.manifest.same_within,
        )
