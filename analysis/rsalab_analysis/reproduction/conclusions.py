"""Which of the original run's verdicts held in this lab."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import pandas as pd

from rsalab_analysis.reproduction.agreement import counterparts
from rsalab_analysis.runs.cell import CELL_COLUMNS, Cell
from rsalab_analysis.runs.run import Run
from rsalab_analysis.statistics import comparisons_table, contrast_table, speedups_table

Outcome = Literal["held", "contradicted", "not confirmed", "not tested"]

_BASELINES: tuple[tuple[str, str | int], ...] = (
    ("variant", "crt"),
    ("engine", "mont"),
    ("threads", 1),
)


class Question(NamedTuple):
    target: str
    cell: Cell
    column: str  # what differs in the series that it is compared with
    baseline: str | int  # that series' value in the column


class Answer(NamedTuple):
    ratio: float
    ratio_low: float
    ratio_high: float
    verdict: str


class Conclusion(NamedTuple):
    question: Question  # in the original's names
    original: Answer
    ours: Answer | None

    @property
    def outcome(self) -> Outcome:
        theirs, ours = self.original, self.ours
        if ours is None:
            return "not tested"
        if ours.verdict == theirs.verdict:
            return "held"
        are_apart = ours.ratio_low > theirs.ratio_high or ours.ratio_high < theirs.ratio_low
        return "contradicted" if are_apart and ours.verdict != "inconclusive" else "not confirmed"


def conclusions(original: Run, ours: Run) -> list[Conclusion]:
    """One for each ratio that the original called faster, slower or the same."""
    matched = counterparts(original.manifest, ours.manifest)
    own = dict(_answers(_with_baseline(ours, matched.get(next(iter(original.manifest.targets))))))
    found = []
    for question, theirs in _answers(original):
        if theirs.verdict == "inconclusive":
            continue
        asked = question._replace(target=matched.get(question.target, ""))
        if question.column == "target":
            asked = asked._replace(baseline=matched.get(str(question.baseline), ""))
        found.append(Conclusion(question, theirs, own.get(asked)))
    return found


def _answers(run: Run) -> Iterator[tuple[Question, Answer]]:
    tables = [("target", comparisons_table(run).rename(columns={"baseline": "reference"}))]
    tables += [(name, contrast_table(run, name, to, corrected=True)) for name, to in _BASELINES]
    tables.append(("variant and engine", _speedups_of_own_variants(run)))
    for column, table in tables:
        for row in table.to_dict("records"):
            cell = Cell._make(row[name] for name in CELL_COLUMNS)
            answer = Answer._make(row[name] for name in Answer._fields)
            yield Question(row["target"], cell, column, row["reference"]), answer


def _speedups_of_own_variants(run: Run) -> pd.DataFrame:
    """A program's own variant may have no `crt` on its engine, and has none on `mont`."""
    table = speedups_table(run)
    unchecked = [name for name, engine in run.manifest.engines.items() if not engine.checked]
    is_apart = table["variant"].ne(table["baseline_variant"]) & table["engine"].ne(
        table["baseline_engine"]
    )
    rows = table[is_apart & table["engine"].isin(unchecked)]
    names = zip(rows["baseline_variant"], rows["baseline_engine"], strict=True)
    return rows.assign(reference=[f"{variant} ({engine})" for variant, engine in names])


def _with_baseline(run: Run, name: str | None) -> Run:
    targets = run.manifest.targets
    if name is None:
        return run
    reordered = run.manifest.model_copy(update={"targets": {name: targets[name], **targets}})
    return Run(reordered, run.samples)
