"""The page of several runs: what to know first, the pooled answers, and the runs side by side."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from rsalab_analysis import statistics
from rsalab_analysis.claims import study_of
from rsalab_analysis.machines.likeness import hardware_differs
from rsalab_reports import digits
from rsalab_reports.page.blocks import (
    Block,
    Callout,
    Column,
    Fold,
    Page,
    Rows,
    Section,
    Table,
    Text,
    Value,
    estimate,
    number,
    prose,
)
from rsalab_reports.page.cell_tables import CELL_HEADINGS, cell_values
from rsalab_reports.page.findings import Findings, grouped
from rsalab_reports.page.phrases import LEVEL, capital, count, listed
from rsalab_reports.page.pooled import pooled_pairs
from rsalab_reports.page.pooled_section import pooled_section
from rsalab_reports.page.provenance import moment
from rsalab_reports.page.replication import claims_lead
from rsalab_reports.page.rows import ThroughputRow, rows_of
from rsalab_reports.page.trust import doubts, notices, warning_name

Runs = dict[str, Findings]  # by label

_MOST_ROWS = 1000
_MOST_COLUMNS = 24
_MOST_NOTICES = 4
_MOST_COLUMNS_UNFOLDED = 4


@dataclass(frozen=True, slots=True)
class _SystemRow(ThroughputRow):
    machines: int


def several_runs_page(runs: Runs, claims: Section | None, each: Section, footer: str) -> Page:
    names = {found.run: label for label, found in runs.items()}
    pooled = pooled_section(pooled_pairs(list(names)), names)
    sections = [*filter(None, [claims, pooled] if claims_lead(list(names)) else [pooled, claims])]
    if sections and (pooled or any(study_of(run.manifest) for run in names)):
        answer, details = sections[0].answer, sections[0].details
    else:
        answer = f"These {len(runs)} runs share no comparison between systems, so none is pooled."
        details = ["They stand side by side below, and then each gives its own answer."]
    sections += [_side_by_side(runs), each]
    subtitle = f"RSA benchmark · {count(len(runs), 'run')}"
    shown = [*_notices(runs), *_trust(runs)]
    return Page(listed(sorted(runs), most=4), subtitle, shown, answer, details, sections, footer)


def _notices(runs: Runs) -> list[Callout]:
    """Each once, with the runs that it concerns, and the grave ones first."""
    by_notice = grouped(
        ((notice, label) for label, found in runs.items() for notice in notices(found)),
        lambda pair: pair[0],
    )
    shown = [
        (notice, [label for _, label in pairs])
        for notice, pairs in sorted(by_notice.items(), key=lambda it: not it[0].grave)
    ]
    callouts = [
        notice
        if len(labels) == len(runs)
        else replace(notice, title=f"{listed(labels)}: {notice.title}")
        for notice, labels in shown[:_MOST_NOTICES]
    ]
    if rest := shown[_MOST_NOTICES:]:
        labels = list(dict.fromkeys(label for _, labels in rest for label in labels))
        text = f"They concern {listed(labels)}, and stand under “Each run in full”."
        is_grave = any(notice.grave for notice, _ in rest)
        callouts.append(Callout(f"{count(len(rest), 'more note')}.", text, grave=is_grave))
    return callouts


def _concerns(found: Findings) -> list[str]:
    kinds = (it.kind for it in found.warnings if it.kind != "holes")  # a doubt tells of those
    return [*doubts(found), *dict.fromkeys(map(warning_name, kinds))]


def _trust(runs: Runs) -> list[Callout]:
    pairs = [(concern, label) for label, found in runs.items() for concern in _concerns(found)]
    if not pairs:
        return []
    doubted = len({label for _, label in pairs})
    which = f"{doubted} of the {len(runs)} runs" if doubted < len(runs) else "every run"
    text = " ".join(
        f"{capital(concern)}: "
        f"{'all' if len(own) == len(runs) else listed((label for _, label in own), most=4)}."
        for concern, own in grouped(pairs, lambda pair: pair[0]).items()
    )
    advice = "Their figures still count here. To leave one out, build the report without it."
    return [Callout(f"Read {which} with care.", text, advice)]


def _side_by_side(runs: Runs) -> Section:
    columns = [Column("Run"), prose("Systems"), prose("CPU"), prose("Warnings")]
    columns += [number("Tests"), number("Rounds"), Column("Started")]
    rows: Rows = [
        [
            label,
            listed(map(found.name, found.targets)),
            listed(
                dict.fromkeys(it.cpu_model or digits.UNKNOWN for it in found.machines.values()),
                most=3,
            ),
            "; ".join(_concerns(found)) or "none",
            str(len({cell for _, cell in found.throughput})),
            str(found.manifest.rounds),
            moment(found.manifest.started),
        ]
        for label, found in sorted(runs.items(), key=lambda it: it[0].casefold())
    ]
    blocks: list[Block] = [Table(columns, rows)]
    machines = [found.machines[name] for found in runs.values() for name in found.cells]
    if any(hardware_differs(machines[0], machine) for machine in machines):
        text = "Speeds from different hardware compare machines, not operating systems."
        blocks.append(Callout("The hardware differs.", text))
    blocks += [*_throughputs(runs), *_by_system(runs)]
    return Section("runs", "The runs, side by side", blocks, short="Runs")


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
        return [Text("No test was made in more than one of them.", quiet=True)]
    series = [(label, found, name) for label, found in runs.items() for name in found.cells]
    shown = series[:_MOST_COLUMNS]
    columns = [*CELL_HEADINGS, *(number(label, found.name(name)) for label, found, name in shown)]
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
        note += " The table is cut short; throughput.csv has every run and test."
    title = "Throughput in the tests that runs share"
    if len(shown) <= _MOST_COLUMNS_UNFOLDED:
        return [Table(columns, rows, title, note)]
    return [Fold(title, [Table(columns, rows, note=note)], count(len(rows), "row"), True)]


def _by_system(runs: Runs) -> list[Block]:
    """It takes in the machines that have one system only, and so no ratio."""
    table = statistics.pooled_throughput([found.run for found in runs.values()])
    every = rows_of(table.rename(columns={"system": "target"}), _SystemRow)
    found = {(row.cell, row.target): row for row in every}
    cells = list(dict.fromkeys(cell for (cell, _), row in found.items() if row.machines > 1))
    if not cells:
        return []
    systems = grouped(every, lambda row: row.target)
    columns = [*CELL_HEADINGS, *(number(name, _over(rows)) for name, rows in systems.items())]
    rows: Rows = [
        [
            *cell_values(cell),
            *(
                estimate(it.ops_per_s, it.ci_low, it.ci_high)
                if (it := found.get((cell, system)))
                else Value("", detail="no figure")
                for system in systems
            ),
        ]
        for cell in cells[:_MOST_ROWS]
    ]
    note = (
        f"Operations a second: the geometric mean over machines, with {LEVEL} intervals. Two "
        "columns may rest on different machines, so do not divide one by another."
    )
    title = "Throughput of each system, over all machines"
    return [Fold(title, [Table(columns, rows, note=note)], count(len(rows), "row"), True)]


def _over(rows: Sequence[_SystemRow]) -> str:
    machines = {row.machines for row in rows}
    return ("up to " if len(machines) > 1 else "") + count(max(machines), "machine")
