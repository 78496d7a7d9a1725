"""The claims of the studies that the runs name, beside what was measured."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rsalab_analysis.claims import Study, claims_table, pooled_claims, study_of
from rsalab_analysis.runs.run import Run
from rsalab_reports import digits
from rsalab_reports.charts.forest import ForestRow
from rsalab_reports.page.findings import grouped
from rsalab_reports.page.phrases import LEVEL, listed
from rsalab_reports.page.rows import ClaimRow, rows_of
from rsalab_reports.paper.figures import Figure, can_be_drawn, forests
from rsalab_reports.paper.pivots import SAFETY_MARKS, interval_text, safety_key, verdict_entry
from rsalab_reports.paper.results import SAFETY_ORDER, Context, Figures
from rsalab_reports.paper.tables import Entry, Table
from rsalab_reports.paper.text import LONGEST_NAME, abridged

_LONGEST_STATEMENT = 200
_KEY = (
    f"Each claim is that one thing is so many times as fast as another. The intervals hold "
    f"together with {LEVEL} confidence over a study, and decide the verdicts; ? is inconclusive."
)


@dataclass(frozen=True, slots=True)
class _Row(ClaimRow):
    @property
    def figures(self) -> Figures:
        return self.measured, self.ci_low, self.ci_high


def claim_items(runs: Sequence[Run], context: Context) -> Iterator[Table | Figure]:
    studies = {study.id: study for run in runs if (study := study_of(run.manifest))}
    if not studies:
        return
    rows = rows_of(claims_table(runs) if len(runs) == 1 else pooled_claims(runs), _Row)
    by_study = grouped((row for row in rows if row.study in studies), lambda row: row.study)
    for number, (key, own) in enumerate(by_study.items(), 1):
        yield from _study(
            studies[key], f"claims-{number}" if number > 1 else "claims", own, context
        )


def _study(
    study: Study, name: str, rows: Sequence[_Row], context: Context
) -> Iterator[Table | Figure]:
    safety = {
        claim.id: max(
            (context.safety(cell) for pair in claim.cells("") for cell in pair),
            key=SAFETY_ORDER.index,
        )
        for claim in study.claims
    }
    numbers = {claim: n for n, claim in enumerate(dict.fromkeys(it.claim for it in rows), 1)}
    tested = [row for row in rows if digits.known(row.measured)]
    places = {context.names(row.target) for row in tested}
    where = f" Measured on {next(iter(places))}." if len(places) == 1 else ""
    labels = {row: safety.get(row.claim, "unreviewed") for row in tested}

    def place(row: _Row) -> str:
        return "" if where else f" [{context.names(row.target)}]"

    def table_row(row: _Row) -> tuple[list[str], list[Entry | None]]:
        text = f"{numbers[row.claim]}. {abridged(row.statement, _LONGEST_STATEMENT)}"
        ours = None
        if row in labels:
            ours = Entry(digits.figure(*row.figures), interval_text(row.figures))
            ours = verdict_entry(row.figures, "") if row.verdict == "inconclusive" else ours
            ours = ours._replace(superscript=SAFETY_MARKS.get(labels[row], ""))
        verdict = Entry(row.verdict)
        published = Entry(digits.significant(row.published))
        return [text + (place(row) if ours else "")], [published, ours, verdict]

    untested = grouped((it for it in rows if it not in labels), lambda it: it.reason)
    why = [
        f"Not testable ({listed(str(numbers[it.claim]) for it in own)}): {context.names(reason)}"
        for reason, own in untested.items()
    ]
    title = f"The claims of {abridged(study.id, LONGEST_NAME)}"
    note = [_KEY, safety_key(set(labels.values())) if labels else "", abridged(" ".join(why))]
    yield Table(
        name,
        f"{title}.{where} {abridged(study.citation or '')}".strip(),
        {"Claim": 1},
        ["Theirs", "Ours", "Verdict"],
        list(map(table_row, rows)),
        " ".join(filter(None, note)),
    )
    drawn = [
        ForestRow(
            f"{numbers[row.claim]}. {abridged(row.claim, LONGEST_NAME)}{place(row)}"
            + ("" if labels[row] == "sound" else f" ({labels[row]})"),
            *row.figures,
            row.verdict,
            row.published,
        )
        for row in tested
        if can_be_drawn(row.figures)
    ]
    if drawn:
        caption = f"{title}, numbered as in their table. Upright ticks are the published ratios."
        yield from forests(
            name,
            f"{caption} {_KEY}",
            drawn,
            f"{title}.{where} Safety: rows with no label are sound.",
        )
