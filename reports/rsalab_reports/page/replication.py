"""The studies' claims, each with the published ratio, ours, and a verdict."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from rsalab_analysis.claims import (
    RULE,
    VERDICTS,
    Study,
    claims_table,
    pooled_claims,
    studies_among,
    study_of,
)
from rsalab_analysis.claims.rule import NOT_TESTABLE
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
    rounded,
)
from rsalab_reports.page.findings import grouped
from rsalab_reports.page.phrases import LEVEL, count, listed, system_name, tally
from rsalab_reports.page.rows import ClaimRow, rows_of

# The mean of two machines has one degree of freedom, and so hardly ever a verdict.
FEWEST_RUNS_POOLED = 3
_MOST_ROWS = 1000

_Identity = tuple[str, str, str, float]
_Numbers = Mapping[_Identity, int]


@dataclass(frozen=True, slots=True)
class _PooledRow(ClaimRow):
    engine: str
    machines: int
    one_by_one: str


@dataclass(frozen=True, slots=True)
class _OwnRow(ClaimRow):
    run: str


def claims_section(names: Mapping[Run, str]) -> Section | None:
    """All claims of a study that a run names, and of the others those that it could test."""
    runs = list(names)
    each = grouped(rows_of(claims_table(runs, names, system_name), _OwnRow), lambda row: row.study)
    if not each:
        return None
    studies = studies_among(runs)
    named = Counter(study.id for run in runs if (study := study_of(run.manifest)))
    speaking = {id: named[id] or len({row.run for row in rows}) for id, rows in each.items()}
    shared = [id for id in each if speaking[id] >= FEWEST_RUNS_POOLED]
    every = rows_of(pooled_claims(runs, every_engine=True), _PooledRow) if shared else []
    shown: dict[str, Sequence[ClaimRow]] = dict(each)
    blocks: list[Block] = []
    for id, rows in each.items():
        more: list[Block] = []
        numbers = {it: place for place, it in enumerate(dict.fromkeys(map(_identity, rows)), 1)}
        if id in shared:
            by_claim = grouped((row for row in every if row.study == id), _identity).values()
            shown[id] = [first for first, *_ in by_claim]
            more = _other_engines(list(by_claim), numbers) + _run_by_run(rows, numbers)
        title = f"{studies[id].title} ({id})" if studies[id].title else id
        own = _study(studies[id], shown[id], numbers, more)
        hint = "claims that happen to be tested here"
        blocks += [Heading(title), *own] if id in named else [Fold(title, own, hint)]
    overview = [_overview(shown, studies)] if len(shown) > 1 else []
    blocks = [*overview, *blocks, Fold("The rule behind the verdicts", [Text(RULE)])]
    answered = [row for id in shown if id in named or not named for row in shown[id]]
    details = ["Only ratios are compared, never times from other hardware."]
    if any(isinstance(row, _PooledRow) and row.machines > 1 for row in answered):
        details.append(
            "Each machine counts once, so a few machines give wide intervals however many "
            "rounds they ran."
        )
    title = "Do the published claims hold?"
    return Section("claims", title, blocks, _answer(answered), details, "Claims")


def claims_lead(runs: Sequence[Run]) -> bool:
    """Whether they are the first answer. For a study of systems, that is which is faster."""
    studies = [study for run in runs if (study := study_of(run.manifest))]
    claims = (claim for study in studies for claim in study.claims)
    return len({it.id for it in studies}) > 1 or not all(it.is_across_systems for it in claims)


def claims_answer(run: Run) -> str:
    """The sentence on the run's own study. Empty if it names none."""
    if not (study := study_of(run.manifest)):
        return ""
    return _answer([row for row in rows_of(claims_table([run]), ClaimRow) if row.study == study.id])


def _identity(row: ClaimRow) -> _Identity:
    """Two versions of a study's file may give one id to different claims."""
    return row.study, row.claim, row.statement, row.published


def _answer(rows: Sequence[ClaimRow]) -> str:
    claims = len(set(map(_identity, rows)))
    studies = list(dict.fromkeys(row.study for row in rows))
    source = studies[0] if len(studies) == 1 else f"{len(studies)} studies"
    subject = f"{count(claims, 'claim')} from {source}"
    if len(rows) > claims:
        subject = f"{len(rows)} tests of {subject}"
    machines = {row.machines for row in rows if isinstance(row, _PooledRow)} - {0}
    if machines and len(studies) == 1:
        how = "pooled over" if max(machines) > 1 else "on"
        subject += f", {how} {'up to ' * (len(machines) > 1)}{count(max(machines), 'machine')}"
    sentence = f"Of {subject}: {tally((row.verdict for row in rows), VERDICTS)}."
    if len(rows) == 1 and digits.known((row := rows[0]).measured):
        ours = digits.with_interval(row.measured, row.ci_low, row.ci_high, "×")
        return f"{sentence} Published: {digits.significant(row.published)}×. Measured: {ours}."
    reasons = {row.reason for row in rows}
    if all(row.verdict == NOT_TESTABLE for row in rows) and len(reasons) == 1:
        return f"{sentence} {reasons.pop()}"
    return sentence


def _overview(by_study: Mapping[str, Sequence[ClaimRow]], studies: Mapping[str, Study]) -> Table:
    columns = [Column("Study"), *(number(it.capitalize()) for it in VERDICTS)]
    rows: Rows = [
        [
            Value(id, detail=studies[id].title or ""),
            *(str(sum(row.verdict == verdict for row in own) or "–") for verdict in VERDICTS),
        ]
        for id, own in by_study.items()
    ]
    return Table(columns, rows)


def _study(
    study: Study, rows: Sequence[ClaimRow], numbers: _Numbers, more: Sequence[Block]
) -> list[Block]:
    blocks: list[Block] = [Text(study.citation, quiet=True)] if study.citation else []
    if any(digits.known(row.measured) for row in rows):
        blocks.append(_figure(rows, numbers))
    else:
        reasons = {row.reason for row in rows}
        hint = reasons.pop() if len(reasons) == 1 else ""
        blocks.append(
            Fold(f"{count(len(rows), 'claim')}, not testable here.", [_table(rows, numbers)], hint)
        )
    blocks += more
    if notes := [Text(note) for note in study.notes]:
        blocks.append(Fold("What to know about its figures", notes, count(len(notes), "note")))
    return blocks


def _other_engines(by_claim: Sequence[Sequence[_PooledRow]], numbers: _Numbers) -> list[Block]:
    others = grouped((row for _, *rows in by_claim for row in rows), lambda row: row.engine)
    return [
        Fold(
            f"The same claims on the {engine} engine",
            [_figure(rows, numbers, f"Our ratios on {engine}")],
            tally((row.verdict for row in rows), VERDICTS),
        )
        for engine, rows in others.items()
    ]


def _run_by_run(rows: Sequence[ClaimRow], numbers: _Numbers) -> list[Block]:
    tested = [row for row in rows if digits.known(row.measured)]
    hint = count(len(tested), "row")
    return (
        [Fold("Each run’s own verdicts", [_table(tested, numbers)], hint, True)] if tested else []
    )


def _figure(
    rows: Sequence[ClaimRow], numbers: _Numbers, title: str = "Our ratios beside the published ones"
) -> Figure:
    tested = [row for row in rows if digits.known(row.measured)]
    if engines := [row.engine for row in tested if isinstance(row, _PooledRow)]:
        charted, places = tested, listed(dict.fromkeys(row.target for row in tested))
        scope = f"Measured on {places}"
        scope += "" if ", engine " in places else f", engine {listed(dict.fromkeys(engines))}"
    else:
        by_place = grouped(tested, lambda row: row.target)
        place, charted = max(by_place.items(), key=lambda it: len(it[1]))
        scope = f"{'Measured on' if len(by_place) == 1 else 'The chart is for'} {place}"
    plot = [  # the number comes first, so that no cut can make two labels alike
        ForestRow(
            f"{numbers[_identity(row)]}. {row.claim}",
            *(row.measured, row.ci_low, row.ci_high, row.verdict, row.published),
        )
        for row in charted
    ]
    svg = draw(forest_chart(plot, "times as fast", tick_means="as published"))
    return Figure(
        title, f"{scope}. Upright ticks are the published ratios.", svg, _table(rows, numbers)
    )


def _table(rows: Sequence[ClaimRow], numbers: _Numbers) -> Table:
    one_place = len({row.target for row in rows if digits.known(row.measured)}) == 1
    values: Rows = [
        [
            Value(
                f"{numbers[_identity(row)]}. {row.statement}",
                numbers[_identity(row)],
                "" if one_place and digits.known(row.measured) else row.target,
            ),
            Value(row.verdict, badge=True, detail=_reason(row)),
            rounded(row.published, unit="×"),
            estimate(row.measured, row.ci_low, row.ci_high, "×")
            if digits.known(row.measured)
            else "–",
        ]
        for row in rows[:_MOST_ROWS]
    ]
    columns = [prose("Claim"), prose("Verdict"), number("Published")]
    columns.append(number("Ours", f"{LEVEL} intervals, all together"))
    note = f"The first {len(values):,} of {len(rows):,}." if len(values) < len(rows) else ""
    return Table(columns, values, note=note)


def _reason(row: ClaimRow) -> str:
    if isinstance(row, _PooledRow) and row.machines > 1:
        return f"{row.reason} Run by run: {row.one_by_one}."
    return row.reason
