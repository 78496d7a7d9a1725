"""The command that would settle what a run cannot tell."""

import math
from collections.abc import Sequence

from rsalab_analysis.claims import claims_table, study_of
from rsalab_analysis.runs.planned import FEWEST_ROUNDS
from rsalab_analysis.statistics import Ratio
from rsalab_reports import digits
from rsalab_reports.page.findings import Findings
from rsalab_reports.page.libraries_answer import undecided_libraries
from rsalab_reports.page.ranking import rankings
from rsalab_reports.page.rows import ClaimRow, rows_of
from rsalab_reports.page.systems_answer import undecided_systems
from rsalab_reports.page.variants_answer import undecided_variants

_LEAST_GROWTH = 4  # which halves an interval
_ROUNDS_WITHOUT_FORECAST = 40  # a few rounds' interval is wide whatever the noise
_LEAST_MINUTES, _MOST_MINUTES = 5, 8 * 60
_MOST_BOOTS, _MOST_ROUNDS = 100, 10_000  # a config's limits


def next_step(found: Findings, source: str | None) -> str:
    """A sentence with its command in backticks, or nothing if no answer is open.

    `source` is what `rsalab run` takes to repeat the run, quoted for a shell, where it is known.
    """
    if not found.throughput:
        return ""
    ratios = undecided_libraries(rankings(found))
    ratios += undecided_systems(found) + undecided_variants(found) + _undecided_claims(found)
    if not ratios:
        return ""
    lead = "To settle what this run cannot tell,"
    if any(target.kind == "imported" for target in found.targets.values()):
        return f"{lead} repeat each benchmark 10 times or more, and import all the files together."
    config = "" if source else ", with the config that made it"
    command = f"rsalab run {source or 'CONFIG'} {_longer(found, ratios)}"
    return f"{lead} measure again for longer{config}: `{command}`"


def _undecided_claims(found: Findings) -> list[Ratio]:
    if not (study := study_of(found.manifest)):
        return []
    return [
        Ratio(row.measured, row.ci_low, row.ci_high, found.manifest.rounds)
        for row in rows_of(claims_table([found.run]), ClaimRow)
        if (row.study, row.verdict) == (study.id, "inconclusive")
    ]


def _longer(found: Findings, ratios: Sequence[Ratio]) -> str:
    manifest = found.manifest
    if manifest.config.boots > 1:  # which need a fixed number of rounds
        boots = min(_LEAST_GROWTH * manifest.config.boots, _MOST_BOOTS)
        rounds = min(max(_LEAST_GROWTH * manifest.rounds, boots), _MOST_ROUNDS)
        return f"--set boots={boots} --set rounds={rounds}"
    # An interval no wider than the band of `same` on one side has a verdict wherever it lies.
    needed = max(math.log1p(manifest.same_within), 1e-3)
    growths = (
        (math.log(it.high / it.low) / needed) ** 2
        if it.rounds >= FEWEST_ROUNDS and digits.known(it.low, it.high)
        else _ROUNDS_WITHOUT_FORECAST / max(it.rounds, 1)
        for it in ratios
    )
    growth = max(_LEAST_GROWTH, *growths)
    minutes = min(max(growth * manifest.measuring_seconds / 60, _LEAST_MINUTES), _MOST_MINUTES)
    budget = f"{math.ceil(minutes / 60)}h" if minutes > 55 else f"{5 * math.ceil(minutes / 5)}min"
    return f"--set rounds=auto --set time_budget={budget}"
