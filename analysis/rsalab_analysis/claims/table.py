"""The table of verdicts."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import pandas as pd

from rsalab_analysis.claims.catalogue import CLAIMS, TRIALS, Claim
from rsalab_analysis.claims.grounds import Trial, trials
from rsalab_analysis.claims.rule import judge
from rsalab_analysis.runs.copies import distinct_runs
from rsalab_analysis.runs.run import Run
from rsalab_analysis.statistics import Series, paired_ratio
from rsalab_analysis.statistics.ratios import Pair
from rsalab_analysis.statistics.rounds import grid_of

_NOT_TESTABLE = "not testable"


class _Finding(NamedTuple):
    target: str
    reason: str
    verdict: str = _NOT_TESTABLE
    measured: float = math.nan
    ci_low: float = math.nan
    ci_high: float = math.nan
    rounds: int = 0


_COLUMNS = [
    *("study", "claim", "published", "measured", "ci_low", "ci_high", "verdict"),
    *("statement", "target", "reason", "rounds"),
]


def claims_table(runs: Sequence[Run]) -> pd.DataFrame:
    """Every claim of every study: a row for each place where it was tested, or one that says why
    it was not. Where some runs name a study in their config, they alone speak for that study.
    """
    distinct = distinct_runs(runs)
    rows = []
    for claim in CLAIMS:
        own = [run for run in distinct if run.manifest.config.study == claim.study]
        said = {"claim": claim.id, "published": claim.published, "statement": claim.statement}
        for finding in _findings(claim, own or distinct):
            rows.append({"study": claim.study, **said, **finding._asdict()})
    return pd.DataFrame(rows, columns=_COLUMNS)


def claim_questions(run: Run) -> Iterator[tuple[Pair, bool]]:
    """The pairs behind each testable claim of the run's study, and whether it has a verdict."""
    for claim in (claim for claim in CLAIMS if claim.study == run.manifest.config.study):
        for trial in trials(claim, run):
            if (verdict := _try(claim, run, trial).verdict) != _NOT_TESTABLE:
                yield from ((pair, verdict != "inconclusive") for pair in trial.pairs)


def _findings(claim: Claim, runs: Sequence[Run]) -> list[_Finding]:
    found = []
    for run in runs:
        which = f"{run.manifest.name} of {run.manifest.started:%Y-%m-%d %H:%M}, "
        prefix = which if len(runs) > 1 else ""
        for trial in trials(claim, run):
            finding = _try(claim, run, trial)
            found.append(finding._replace(target=finding.target and prefix + finding.target))
    if tested := [finding for finding in found if finding.verdict != _NOT_TESTABLE]:
        return tested
    # A target that measured the cells and is unfit says more than one that never did.
    return [max(found, key=lambda f: bool(f.target), default=_Finding("", "There is no run."))]


def _try(claim: Claim, run: Run, trial: Trial) -> _Finding:
    usable = grid_of(run).row_of
    absent = [series for pair in trial.pairs for series in pair if series not in usable]
    if absent:
        return _Finding("", _why_absent(run, absent))
    if trial.obstacle:
        return _Finding(trial.label, trial.obstacle)
    ratio = paired_ratio(run, trial.pairs, comparisons=TRIALS)
    if not ratio.rounds:
        return _Finding(trial.label, "No round has every cell that it needs.")
    verdict, reason = judge(claim.published, ratio.low, ratio.high)
    return _Finding(trial.label, reason, verdict, *ratio)


def _why_absent(run: Run, absent: list[Series]) -> str:
    for exclusion in run.manifest.exclusions:
        if any(exclusion.cell == cell and exclusion.target in (None, on) for on, cell in absent):
            return f"{exclusion.cell} is {exclusion.status}: {exclusion.reason}"
    first, *others = dict.fromkeys(cell for _, cell in absent)
    more = f" and {len(others)} more of its cells" if others else ""
    return f"The run has no figure for {first}{more}."
