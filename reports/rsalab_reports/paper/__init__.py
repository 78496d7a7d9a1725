"""A paper's LaTeX tables, vector figures and methods, from one run or from several."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from rsalab_analysis import statistics
from rsalab_analysis.errors import InputError
from rsalab_analysis.runs.run import Run
from rsalab_reports.charts.lettering import told_apart
from rsalab_reports.page.findings import Findings
from rsalab_reports.page.phrases import count, listed
from rsalab_reports.paper.claims import claim_items
from rsalab_reports.paper.document import MAIN, Section, document_files
from rsalab_reports.paper.figures import Figure, topic_figures
from rsalab_reports.paper.methods import methods_text
from rsalab_reports.paper.one_run import run_topics
from rsalab_reports.paper.pivots import pivot_tables
from rsalab_reports.paper.pooled import pooled_topics, run_by_run, unpaired_throughput
from rsalab_reports.paper.results import Context, Topic
from rsalab_reports.paper.setting import machines_table, safety_tables
from rsalab_reports.paper.tables import Table

__all__ = ["MAIN", "Paper", "build_paper"]

_MOST_RUNS_IN_FULL = 6


class Paper(NamedTuple):
    files: dict[str, bytes]  # by their paths in its folder
    remarks: list[str]  # for its author


def build_paper(runs: Sequence[Run], labels: Sequence[str]) -> Paper:
    """`labels` name the runs, of which none may be a copy of another."""
    labelled = dict(zip(told_apart(labels), map(Findings, runs), strict=True))
    found = {label: it for label, it in labelled.items() if it.throughput}
    if not found:
        raise InputError("There is no usable sample to write about. `rsalab report` says why.")
    remarks = [f"{it} has no usable sample, and is left out." for it in labelled if it not in found]
    runs = [it.run for it in found.values()]
    context = Context(runs, list(found))
    pooled = list(_pooled_sections(found, context)) if len(found) > 1 else []
    sections = [*pooled]
    if len(found) == 1:
        sections.append(Section("Results", _items(run_topics(next(iter(found.values())), context))))
    elif len(found) <= _MOST_RUNS_IN_FULL or not pooled:
        for number, (label, it) in enumerate(found.items(), 1):
            title = context.names(label)
            topics = (
                topic._replace(name=f"run{number}-{topic.name}", title=f"{title}: {topic.title}")
                for topic in run_topics(it, context)
            )
            sections.append(Section(title, _items(topics)))
    else:
        remarks.append("These runs are given pooled. For one run’s own tables, name it alone.")
    setting = [machines_table(found, context), *safety_tables(found, context)]
    sections += [Section("Claims", list(claim_items(runs, context))), Section("Setting", setting)]
    if changed := context.names.changed:
        forms = listed(f"“{form}”" for form in changed.values())
        remarks.append(f"Cut, or put in Latin letters: {count(len(changed), 'name')} ({forms}).")
    methods = methods_text(found, context, bool(pooled))
    year = max(run.manifest.started.year for run in runs)
    return Paper(document_files(methods, [it for it in sections if it.items], year), remarks)


def _items(topics: Iterable[Topic]) -> list[Table | Figure]:
    items: list[Table | Figure] = []
    for topic in topics:
        items += pivot_tables(topic)
        items += topic_figures(topic)
    return items


def _pooled_sections(found: Mapping[str, Findings], context: Context) -> Iterator[Section]:
    labels = {it.run: label for label, it in found.items()}
    pairs = statistics.system_pairs(list(labels))
    for number, pair in enumerate(pairs, 1):
        name = f"pooled{number}" if number > 1 else "pooled"
        if topics := pooled_topics(pair, name, context):
            items = [*_items(topics[:1]), *run_by_run(pair, name, labels, context)]
            title = context.names(f"Pooled: {pair.target_label} and {pair.baseline_label}")
            yield Section(title, items + _items(topics[1:]))
    if not pairs and (topics := unpaired_throughput(list(labels), context)):
        yield Section("Pooled", _items(topics))
