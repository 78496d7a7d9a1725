"""The studies' claims, each with the published ratio, ours, and a verdict."""

from collections.abc import Sequence

from rsalab_analysis.claims import RULE, STUDIES, VERDICTS, claims_table
from rsalab_analysis.runs.run import Run
from rsalab_reports import digits
from rsalab_reports.charts.drawing import draw
from rsalab_reports.charts.forest import ForestRow, forest_chart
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
    estimate,
    number,
    prose,
)
from rsalab_reports.page.findings import grouped
from rsalab_reports.page.phrases import count, tally
from rsalab_reports.page.rows import ClaimRow, rows_of

_NOT_TESTABLE = VERDICTS[-1]
_LONGEST_LABEL = 24


def claims_section(runs: Sequence[Run]) -> Section | None:
    """All claims of a study that a run replicates, and of the others those that it could test."""
    replicated = {str(run.manifest.config.study) for run in runs}
    rows = [
        row
        for row in rows_of(claims_table(runs), ClaimRow)
        if row.study in replicated or row.verdict != _NOT_TESTABLE
    ]
    if not rows:
        return None
    by_study = grouped(rows, lambda row: row.study)
    blocks: list[Block] = []
    if len(by_study) > 1:
        blocks.append(_overview(by_study))
    folds: list[Block] = []
    for study, own in by_study.items():
        title = f"{STUDIES[study].topic} ({study})"
        if study in replicated:
            blocks += [Heading(title), *_study(study, own)]
        else:
            folds.append(Fold(title, _study(study, own), "claims that this run happens to test"))
    blocks += [*folds, Fold("The rule behind the verdicts", [Text(RULE)])]
    details = ["Only ratios are compared, never times from other hardware."]
    title = "Do the published claims hold?"
    return Section("claims", title, blocks, _answer(rows), details, "Claims")


def _answer(rows: Sequence[ClaimRow]) -> str:
    claims = len({(row.study, row.claim) for row in rows})
    studies = list(dict.fromkeys(row.study for row in rows))
    source = studies[0] if len(studies) == 1 else f"{len(studies)} studies"
    subject = f"{count(claims, 'claim')} from {source}"
    if len(rows) > claims:
        subject = f"{len(rows)} tests of {subject}"
    sentence = f"Of {subject}: {tally((row.verdict for row in rows), VERDICTS)}."
    reasons = {row.reason for row in rows}
    if all(row.verdict == _NOT_TESTABLE for row in rows) and len(reasons) == 1:
        return f"{sentence} {reasons.pop()}"
    return sentence


def _overview(by_study: dict[str, list[ClaimRow]]) -> Table:
    columns = [Column("Study"), Column("Topic"), *(number(it.capitalize()) for it in VERDICTS)]
    rows: Rows = [
        [
            study,
            STUDIES[study].topic,
            *(str(sum(row.verdict == verdict for row in own) or "–") for verdict in VERDICTS),
        ]
        for study, own in by_study.items()
    ]
    return Table(columns, rows)


def _study(study: str, rows: Sequence[ClaimRow]) -> list[Block]:
    about = STUDIES[study]
    claims = dict.fromkeys(row.claim for row in rows)
    numbers = {claim: place for place, claim in enumerate(claims, 1)}
    tested = [row for row in rows if digits.known(row.measured)]
    blocks: list[Block] = [Text(f"{about.citation} {about.setup}", quiet=True)]
    if tested:
        blocks.append(_figure(tested, numbers, _table(rows, numbers)))
    else:
        reasons = {row.reason for row in rows}
        hint = reasons.pop() if len(reasons) == 1 else ""
        summary = f"{count(len(numbers), 'claim')}, not testable here."
        blocks.append(Fold(summary, [_table(rows, numbers)], hint))
    notes = [Text(oddity) for oddity in about.oddities]
    return [*blocks, Fold("What to know about its figures", notes, count(len(notes), "note"))]


def _figure(tested: Sequence[ClaimRow], numbers: dict[str, int], table: Table) -> Figure:
    target, rows = max(grouped(tested, lambda row: row.target).items(), key=lambda it: len(it[1]))
    plot = [
        ForestRow(
            f"{_label(row.claim)} ({numbers[row.claim]})",
            *(row.measured, row.ci_low, row.ci_high, row.verdict, row.published),
        )
        for row in rows
    ]
    svg = draw(forest_chart(plot, "times as fast", tick_means="as published"))
    scope = "Measured on" if len(rows) == len(tested) else "The chart is for"
    caption = f"{scope} “{target}”. Upright ticks are the published ratios."
    return Figure("Our ratios beside the published ones", caption, svg, table)


def _label(claim: str) -> str:
    """Cut in the middle, since a claim's name ends with what tells it from its neighbours."""
    half = _LONGEST_LABEL // 2
    return claim if len(claim) <= _LONGEST_LABEL else f"{claim[:half]}…{claim[1 - half :]}"


def _table(rows: Sequence[ClaimRow], numbers: dict[str, int]) -> Table:
    columns = [number("#"), prose("Claim"), number("Published"), number("Ours", "interval")]
    one_target = len({row.target for row in rows if digits.known(row.measured)}) == 1
    values: Rows = [
        [
            str(numbers[row.claim]),
            Value(row.statement, detail="" if one_target else row.target),
            f"{digits.significant(row.published)}×",
            estimate(row.measured, row.ci_low, row.ci_high, "×")
            if digits.known(row.measured)
            else "–",
            Value(row.verdict, badge=True, detail=row.reason),
        ]
        for row in rows
    ]
    return Table([*columns, prose("Verdict")], values)
