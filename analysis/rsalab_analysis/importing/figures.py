"""Rates as benchmarks print them: rounded, and often in more than one way."""

from collections.abc import Iterable
from dataclasses import dataclass

from rsalab_analysis.importing.reading import Timing

_ROUGH = 0.01  # a rounding error from which the reader is told of it


@dataclass(frozen=True)
class Figure:
    rate: float
    slack: float  # how far the rounding of what was printed may have moved the rate
    loop: Timing | None = None  # where the count and its seconds were printed

    def agrees_with(self, other: "Figure") -> bool:
        return abs(self.rate - other.rate) <= (self.slack + other.slack) * 1.001

    def inverted(self) -> "Figure":
        """The rate, where what was printed is the seconds of one operation."""
        return rate_of(1, self.rate, self.slack)


def rate_of(count: int, seconds: float, slack_seconds: float) -> Figure:
    return Figure(count / seconds, count / (seconds - slack_seconds) - count / seconds)


def loop_rate(count: str, time: str, unit_seconds: float) -> Figure | None:
    """From a printed count and its printed time. None if either is 0."""
    if not int(count) or not float(time):
        return None
    return rate_of(int(count), float(time) * unit_seconds, half_unit(time) * unit_seconds)


def half_unit(number: str) -> float:
    """Of the last digit."""
    return 0.5 / 10.0 ** len(number.partition(".")[2])


def printed(number: str) -> Figure | None:
    """None for the 0, inf and nan that stand for a loop that failed."""
    usable = number[0].isdigit() and float(number) > 0
    return Figure(float(number), half_unit(number)) if usable else None


def finest(figures: Iterable[Figure]) -> Figure:
    return min(figures, key=lambda figure: figure.slack)


def rounding_notes(figures: Iterable[Figure]) -> list[str]:
    worst = max((figure.slack / figure.rate for figure in figures), default=0)
    if worst < _ROUGH:
        return []
    return [f"A figure was printed with few digits, and may be off by {worst:.0%}."]
