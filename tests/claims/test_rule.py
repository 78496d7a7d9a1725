import math

import numpy as np
import pytest

from rsalab_analysis.claims import CLAIMS, RULE, VERDICTS, judge


@pytest.mark.parametrize(
    ("published", "low", "high", "verdict"),
    [
        (2.21, 2.1, 2.4, "reproduced"),
        (1.07, 1.06, 1.08, "reproduced"),
        (2.21, 1.5, 3.5, "same direction"),  # includes the published ratio, but is wide
        (2.21, 1.3, 1.4, "same direction"),
        (1.08, 2.9, 3.1, "same direction"),
        (75, 2.9, 3.1, "same direction"),
        (75, 0.97, 1.03, "contradicted"),
        (75, 1.025, 1.035, "contradicted"),  # surely above 1, and still no support
        (51, 0.1, 0.4, "contradicted"),
        (1.07, 0.99, 1.01, "contradicted"),
        (1.07, 0.97, 1.03, "inconclusive"),
        (2.21, 0.5, 9.0, "inconclusive"),
        (2.21, 0.0, math.inf, "inconclusive"),
        (2.21, math.nan, math.nan, "inconclusive"),
    ],
)
def test_verdicts(published, low, high, verdict):
    assert judge(published, low, high).verdict == verdict


def test_a_wider_interval_never_gives_a_stronger_or_opposite_verdict():
    may_become = {
        "reproduced": {"reproduced", "same direction", "inconclusive"},
        "same direction": {"same direction", "inconclusive"},
        "contradicted": {"contradicted", "inconclusive"},
        "inconclusive": {"inconclusive"},
    }
    rng = np.random.default_rng(1)
    for claim in CLAIMS:
        for logs in rng.normal(0.5, 0.6, (100, 4)):
            lowest, low, high, highest = np.sort(claim.published**logs)
            narrow = judge(claim.published, low, high).verdict
            assert judge(claim.published, lowest, highest).verdict in may_become[narrow]


def test_every_claim_can_be_reproduced_and_contradicted():
    for claim in CLAIMS:
        assert judge(claim.published, claim.published, claim.published).verdict == "reproduced"
        assert judge(claim.published, 0.99, 1.01).verdict == "contradicted"


def test_the_rule_defines_every_verdict():
    assert all(f"{verdict.capitalize()}:" in RULE for verdict in VERDICTS)
