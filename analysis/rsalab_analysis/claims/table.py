"""The table of verdicts, run by run."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

import pandas as pd

from rsalab_analysis.claims.grounds import Trial, trials
from rsalab_analysis.claims.rule import NOT_TESTABLE, is_settled, judge, shares
from rsalab_analysis.claims.studies import Study, built_in_studies, study_of
from rsalab_analysis.runs.copies import distinct_runs
from rsalab_analysis.runs.manifest import Manifest
from rsalab_analysis.runs.run import Run
from rsalab_analysis.runs.stored_claim import StoredClaim
from rsalab_analysis.statistics import Series, paired_ratio
from rsalab_analysis.statistics.ratios import Pair
from rsalab_analysis.statistics.rounds import grid_of

COLUMNS = [
    *("study", "claim", "published", "measured", "ci_low", "ci_high", "verdict"),
    *("statement", "target", "reason", "rounds", "run"),
]

_Namer = Callable[[Manifest, str], str]  # of a target


class Outcome(NamedTuple):
    target: str
    reason: str
    verdict: str = NOT_TESTABLE
    measured: float = math.nan
    ci_low: float = math.nan
    ci_high: float = math.nan
    rounds: int = 0


class Test(NamedTuple):
    run: Run
    trial: Trial
    comparisons: int  # that its interval is corrected for
    outcome: Outcome


class Hearing(NamedTuple):
    """One claim, and what the runs that speak for its study found."""

    study: str
    claim: StoredClaim
    tests: list[Test]  # those with a figure, or else the one that best says why there is none

    def row(self, outcome: Outcome, run: Run | None) -> dict[str, object]:
        claim, run_id = self.claim, run.manifest.run_id if run else None
        said = {"claim": claim.id, "published": claim.ratio, "statement": claim.says}
        return {"study": self.study, **said, **outcome._asdict(), "run": run_id}


def _label(manifest: Manifest, target: str) -> str:
    return manifest.targets[target].label(target)


def claims_table(
    runs: Sequence[Run], names: Mapping[Run, str] | None = None, name_of: _Namer = _label
) -> pd.DataFrame:
    """A row for each place where a claim was tested, or one that says why it was not.

    Where several runs speak for a claim, `target` begins with the run's name.
    """
    rows = []
    for hearing in hearings(runs):
        several = len({test.run for test in hearing.tests}) > 1
        for run, trial, _, outcome in hearing.tests:
            if outcome.target:
                outcome = outcome._replace(target=_place(hearing.claim, run, trial, name_of))
            if several:
                usual = f"{run.manifest.name} of {run.manifest.started:%Y-%m-%d %H:%M}"
                name = names[run] if names else usual
                outcome = outcome._replace(target=f"{name}, {outcome.target}")
            rows.append(hearing.row(outcome, run))
    return pd.DataFrame(rows, columns=COLUMNS)


def hearings(runs: Sequence[Run]) -> list[Hearing]:
    """The claims that a run names, and then the built-in ones that a run happens to test.

    Where some runs name a study, they alone speak for it.
    """
    runs = distinct_runs(runs)
    own = [(study, run) for run in runs if (study := study_of(run.manifest))]
    named = {study.id for study, _ in own}
    others = [(it, run) for it in built_in_studies().values() if it.id not in named for run in runs]
    heard: dict[tuple[str, str], Hearing] = {}
    for study, run in own + others:
        for claim, test in _tests(study, run):
            if study.id in named or test.outcome.verdict != NOT_TESTABLE:
                hearing = heard.setdefault((study.id, claim.meaning), Hearing(study.id, claim, []))
                hearing.tests.append(test)
    return [hearing._replace(tests=_telling(hearing.tests)) for hearing in heard.values()]


def claim_questions(run: Run) -> Iterator[tuple[Pair, bool]]:
    """The pairs behind each testable claim of the run's study, and whether it is settled."""
    study = study_of(run.manifest)
    for claim, test in _tests(study, run) if study else ():
        if test.outcome.verdict != NOT_TESTABLE:
            settled = is_settled(claim.ratio, test.outcome.ci_low, test.outcome.ci_high)
            yield from ((pair, settled) for pair in test.trial.pairs)


def _tests(study: Study, run: Run) -> Iterator[tuple[StoredClaim, Test]]:
    for place, claim in enumerate(study.claims):
        comparisons = shares(place) * len(claim.engines)
        for trial in trials(claim, run):
            yield claim, Test(run, trial, comparisons, _try(claim, run, trial, comparisons))


def _telling(tests: list[Test]) -> list[Test]:
    tested = [test for test in tests if test.outcome.verdict != NOT_TESTABLE]
    # A target that measured the cells and is unfit says more than one that never did.
    return tested or [max(tests, key=lambda test: bool(test.outcome.target))]


def _try(claim: StoredClaim, run: Run, trial: Trial, comparisons: int) -> Outcome:
    usable = grid_of(run).row_of
    absent = [series for pair in trial.pairs for series in pair if series not in usable]
    if absent:
        return Outcome("", _why_absent(run, absent))
    place = _place(claim, run, trial, _label)
    if trial.obstacle:
        return Outcome(place, trial.obstacle)
    ratio = paired_ratio(run, trial.pairs, comparisons)
    if not ratio.rounds:
        return Outcome(place, "No round has every cell that it needs.")
    verdict, reason = judge(claim.ratio, ratio.low, ratio.high)
    return Outcome(place, reason, verdict, *ratio)


def _place(claim: StoredClaim, run: Run, trial: Trial, name_of: _Namer) -> str:
    place = " ÷ ".join(name_of(run.manifest, target) for target in trial.targets)
    is_one_of_several = len(claim.engines) > 1 and not trial.obstacle
    return f"{place}, engine {trial.engine}" if is_one_of_several else place


def _why_absent(run: Run, absent: list[Series]) -> str:
    for exclusion in run.manifest.exclusions:
        if any(exclusion.cell == cell and exclusion.target in (None, on) for on, cell in absent):
            return f"{exclusion.cell} is {exclusion.status}: {exclusion.reason}"
    first, *others = dict.fromkeys(cell for _, cell in absent)
    more = f" and {len(others)} more of its cells" if others else ""
    return f"The run has no figure for {first}{more}."
