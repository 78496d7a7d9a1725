"""One verdict on each claim from several runs, with the machine as the unit."""

from collections import Counter
from collections.abc import Sequence

import pandas as pd

from rsalab_analysis.claims.rule import NOT_TESTABLE, VERDICTS, judge
from rsalab_analysis.claims.table import COLUMNS, Hearing, Outcome, Test, hearings
from rsalab_analysis.runs.run import Run
from rsalab_analysis.statistics.estimate import CONFIDENCE, each_of
from rsalab_analysis.statistics.machine_mean import (
    count_machines,
    independent,
    mean_finding,
    pooled_ratio,
)
from rsalab_analysis.statistics.warning import counted

POOLED_COLUMNS = [*(name for name in COLUMNS if name != "run"), "engine", "machines", "one_by_one"]


def pooled_claims(runs: Sequence[Run], every_engine: bool = False) -> pd.DataFrame:
    """A row for each claim, on the first of its engines that was tested, or on every one.

    `one_by_one` counts the verdicts that the runs reached alone.
    """
    rows = []
    for hearing in hearings(runs):
        groups = [
            tests
            for engine in hearing.claim.engines
            if (tests := [test for test in hearing.tests if test.trial.engine == engine])
        ] or [hearing.tests]
        rows += [_row(hearing, tests) for tests in (groups if every_engine else groups[:1])]
    return pd.DataFrame(rows, columns=POOLED_COLUMNS)


def _row(hearing: Hearing, tests: list[Test]) -> dict[str, object]:
    if tests[0].outcome.verdict == NOT_TESTABLE:
        return hearing.row(tests[0].outcome, None) | {"engine": "", "machines": 0, "one_by_one": ""}
    by_finding = {mean_finding(test.run, test.trial.pairs): test for test in _one_a_host(tests)}
    findings = independent(list(by_finding))
    tests, machines = [by_finding[finding] for finding in findings], count_machines(findings)
    outcome = tests[0].outcome
    if len(tests) > 1:
        confidence = each_of(max(test.comparisons for test in tests), CONFIDENCE)
        ratio = pooled_ratio(findings, confidence)
        units = "machines" if machines > 1 else "runs"
        verdict, reason = judge(hearing.claim.ratio, ratio.low, ratio.high, units)
        where = counted(machines, "machine") + (", under Wine" if _is_wine(tests[0]) else "")
        outcome = Outcome(where, reason, verdict, *ratio)
    alone = Counter(test.outcome.verdict for test in tests)
    return hearing.row(outcome, None) | {
        "engine": tests[0].trial.engine,
        "machines": machines,
        "one_by_one": ", ".join(f"{alone[it]} {it}" for it in VERDICTS if alone[it]),
    }


def _one_a_host(tests: list[Test]) -> list[Test]:
    """A run's first target on each host. Wine counts only where nothing else tested the claim."""
    first: dict[tuple[Run, str], Test] = {}
    for test in [test for test in tests if not _is_wine(test)] or tests:
        first.setdefault((test.run, test.run.manifest.targets[test.trial.targets[0]].host), test)
    return list(first.values())


def _is_wine(test: Test) -> bool:
    return any(test.run.manifest.targets[name].wine for name in test.trial.targets)
