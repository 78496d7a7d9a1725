"""The one rule that turns a published ratio and our interval into a verdict."""

import math
from typing import NamedTuple

from rsalab_analysis.claims.catalogue import TRIALS
from rsalab_analysis.statistics import CONFIDENCE

VERDICTS = ("reproduced", "same direction", "contradicted", "inconclusive", "not testable")

# Other code on other hardware never gives the very same ratio. The band is on the gain (the
# ratio less 1), because a band on the ratio would let no gain at all reproduce one of 7%.
LEAST_SHARE_OF_GAIN = 3 / 4
MOST_SHARE_OF_GAIN = 4 / 3

# Enough rounds can tell any ratio from 1, yet a gain of 3% gives no support to one of 75 times.
FLOOR_EXPONENT = 1 / 10
# The default band for `same`. It is fixed here, so that no config can change a verdict.
LEAST_FLOOR = 1.02

RULE = (
    "Each claim says that one thing is P times as fast as another. We measure the same ratio, "
    f"with intervals that hold together at {CONFIDENCE:.0%} over all {TRIALS} tests of the five "
    "studies, and judge the whole interval, never the estimate. "
    "Reproduced: it lies between 3/4 and 4/3 of the published gain, P − 1. "
    "Otherwise it is compared with a floor, the least ratio that would count as support: a "
    "tenth of the published gap on a logarithmic scale (the tenth root of P), and at least "
    f"{LEAST_FLOOR}. Same direction: it lies above the floor. Contradicted: it lies below the "
    "floor. Inconclusive: it includes the floor, or there are too few rounds for an interval. "
    "Not testable: the run lacks a cell that the claim needs (a mean needs every one of its "
    "sizes), the CPU was emulated, or it had fewer cores than the claim has threads; a claim "
    "about Windows also needs real Windows, not Wine, and Linux on the same hardware. "
    "A verdict says whether the ratio holds for our implementation on this machine. It does not "
    "say that a study’s authors measured theirs wrongly."
)


class Judgement(NamedTuple):
    verdict: str
    reason: str


def judge(published: float, low: float, high: float) -> Judgement:
    if math.isnan(low) or math.isnan(high):
        return Judgement("inconclusive", "There are too few rounds for an interval.")
    least, most = (1 + (published - 1) * s for s in (LEAST_SHARE_OF_GAIN, MOST_SHARE_OF_GAIN))
    floor = max(published**FLOOR_EXPONENT, LEAST_FLOOR)
    band = f"{least:.2f} to {most:.2f}"

    if high < floor:
        found = "The reverse holds" if high < 1 else "There is little or no gap"
        return Judgement("contradicted", f"{found}: the interval is below the floor, {floor:.2f}.")
    if low <= floor:
        short = ", though it is below the published ratio" if high < published else ""
        return Judgement(
            "inconclusive",
            f"The interval includes the floor, {floor:.2f}{short}. More rounds may settle it.",
        )
    if least <= low and high <= most:
        return Judgement("reproduced", f"The interval is within {band}.")
    if low > most:
        return Judgement("same direction", f"The gap is larger than published: above {band}.")
    if high < least:
        return Judgement("same direction", f"The gap is smaller than published: below {band}.")
    return Judgement("same direction", f"The interval overlaps {band}, but is not within it.")
