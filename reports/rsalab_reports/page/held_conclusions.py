"""Which of the original run's verdicts held in this lab."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import pandas as pd

from rsalab_analysis.reproduction.agreement import counterparts
from rsalab_analysis.runs.cell import CELL_COLUMNS, Cell
from rsalab_analysis.runs.run import Run
from rsalab_analysis.statistics import comparisons_table, contrast_table
from rsalab_reports import digits

HELD, CONTRADICTED, UNCONFIRMED, UNTESTED = "held", "contradicted", "not confirmed", "not tested"
RULE = (
    "A conclusion is a ratio that the original run called faster, slower or the same. It held if "
    "this lab reached the same verdict. It is contradicted if this lab reached another, and the "
    "two intervals do not overlap. Otherwise it is not confirmed or, without like targets, not "
    "tested."
)
_REFERENCES: tuple[tuple[str, str | int], ...] = (
    ("variant", "crt"),
    ("engine", "mont"),
    ("threads", 1),
)


class _Question(NamedTuple):
    target: str
    cell: Cell
    column: str  # what differs in the series that it is compared with
    reference: str | int


def _findings(run: Run) -> Iterator[tuple[_Question, dict[Any, Any]]]:
    tables = [("target", comparisons_table(run).rename(columns={"baseline": "reference"}))]
    tables += [(name, contrast_table(run, name, to, corrected=True)) for name, to in _REFERENCES]
    for column, table in tables:
        for row in table.to_dict("records"):
            cell = Cell._make(row[name] for name in CELL_COLUMNS)
            yield _Question(row["target"], cell, column, row["reference"]), row


def _with_baseline(run: Run, name: str | None) -> Run:
    targets = run.manifest.targets
    if name is None:
        return run
    reordered = run.manifest.model_copy(update={"targets": {name: targets[name], **targets}})
    return Run(reordered, run.samples)


def _outcome(theirs: dict[Any, Any], ours: dict[Any, Any]) -> str:
    if ours["verdict"] == theirs["verdict"]:
        return HELD
    are_apart = ours["ratio_low"] > theirs["ratio_high"] or ours["ratio_high"] < theirs["ratio_low"]
    return CONTRADICTED if are_apart and ours["verdict"] != "inconclusive" else UNCONFIRMED


def _ratio_text(row: dict[Any, Any]) -> str:
    ratio = digits.with_interval(row["ratio"], row["ratio_low"], row["ratio_high"])
    return f"{ratio}, {row['verdict']}"


def conclusions(original: Run, ours: Run) -> pd.DataFrame:
    targets = original.manifest.targets
    matched = counterparts(original.manifest, ours.manifest)
    own = dict(_findings(_with_baseline(ours, matched.get(next(iter(targets))))))
    rows = []
    for question, theirs in _findings(original):
        if theirs["verdict"] == "inconclusive":
            continue
        asked = question._replace(target=matched.get(question.target, ""))
        against = "1 thread" if question.column == "threads" else str(question.reference)
        if question.column == "target":
            asked = asked._replace(reference=matched.get(against, ""))
            against = targets[against].label(against)
        found = own.get(asked)
        result = _outcome(theirs, found) if found else UNTESTED
        label = targets[question.target].label(question.target)
        measured = _ratio_text(found) if found else ""
        rows.append((str(question.cell), label, against, _ratio_text(theirs), measured, result))
    return pd.DataFrame(rows, columns=["Cell", "On", "Against", "Original", "This lab", "Outcome"])
