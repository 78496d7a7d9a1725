"""Where a history stands: its last night against the usual level, and what is still wrong."""

import math
from dataclasses import dataclass
from datetime import timedelta
from functools import cache
from typing import NamedTuple

import numpy as np

from rsalab_analysis.regressions.change_points import SMALLEST_STEP, spread_of
from rsalab_analysis.regressions.compare import SAME_WITHIN
from rsalab_analysis.regressions.nights import Missing
from rsalab_analysis.regressions.rule import Judgement, Rule, failures
from rsalab_analysis.regressions.trends import USUAL_NIGHTS, Change, History, Track, Trend
from rsalab_analysis.statistics.estimate import VERDICT_CONFIDENCE, each_of

RECENT = timedelta(days=14)  # long enough to outlast a holiday
ONE_NIGHT = timedelta(hours=12)  # runs that start this close together are of one night
FAR = 0.05  # one night is flagged if its whole interval is this far from the usual level
_SPREADS = 4  # of the trend's own nights, by which one night may be off


class Reading(NamedTuple):
    """One cell on the last night."""

    trend: Trend
    usual: Judgement | None  # against its usual level, if it has one yet
    regressed: bool  # that level is itself a regression, recent and not repaired

    def is_slower_by(self, limit: float) -> bool:
        usual = self.usual
        return (
            usual is not None and not usual.obstacle and usual.shift.is_slower_by(max(limit, FAR))
        )

    @property
    def verdict(self) -> str:
        if self.usual is None:
            return "new"
        if self.usual.obstacle:
            return self.usual.verdict(SAME_WITHIN)
        if self.is_slower_by(FAR):
            return "slower, unconfirmed"
        _, low, high = self.usual.shift
        if low > math.log1p(FAR):
            return "faster, unconfirmed"
        if self.regressed:
            return "still slower"
        return "no clear change" if low <= 0 <= high else "needs more nights"


class LastNight(NamedTuple):
    """Of one track."""

    track: Track
    readings: list[Reading]
    failures: list[Missing]
    notes: list[str]

    @property
    def obstacle(self) -> str | None:
        """Why no cell could be judged, though there were earlier nights."""
        reasons = [reading.usual.obstacle for reading in self.readings if reading.usual]
        return reasons[0] if reasons and all(reasons) else None


@dataclass(frozen=True)
class Standing:
    history: History
    latest: list[LastNight]  # of the tracks that were measured last night
    recent: list[Change]
    regressions: list[Change]  # recent, confirmed and not yet repaired

    @property
    def unconfirmed(self) -> list[tuple[Track, Reading]]:
        return [(it.track, r) for it in self.latest for r in it.readings if r.is_slower_by(FAR)]

    @property
    def failures(self) -> list[tuple[Track, Missing]]:
        return [(it.track, missing) for it in self.latest for missing in it.failures]

    @property
    def has_failed(self) -> bool:
        return any(it.failures or it.obstacle or not it.readings for it in self.latest)

    def is_slower_by(self, limit: float) -> bool:
        return any(reading.is_slower_by(limit) for _, reading in self.unconfirmed) or any(
            change.shift.value < math.log1p(-limit) for change in self.regressions
        )


def standing_of(history: History) -> Standing:
    now = history.nights[-1].started
    latest = [track for track in history.tracks if track.nights[-1].started >= now - ONE_NIGHT]
    recent = [change for change in history.changes if change.found.started >= now - RECENT]
    regressions = [
        change
        for track in history.tracks
        for trend in track.trends.values()
        for at, change in enumerate(trend.changes)
        if change in recent and change.verdict == "slower"
        if sum(later.shift.value for later in trend.changes[at:]) < -SMALLEST_STEP / 2
    ]
    readings = [_last_night(track, regressions) for track in latest]
    return Standing(history, readings, recent, regressions)


def _last_night(track: Track, regressions: list[Change]) -> LastNight:
    *earlier, last = track.visits
    config = track.nights[-1].config
    trends = [it for it in track.trends.values() if it.points[-1].visit is last]
    confidence = each_of(len(trends), VERDICT_CONFIDENCE)

    @cache
    def rule_since(start: int) -> Rule | None:
        usual = [visit for visit in earlier[start:] if visit.results][-USUAL_NIGHTS:]
        return Rule(usual, [last], confidence) if usual else None

    readings = []
    for trend in trends:
        step = trend.changes[-1] if trend.changes else None
        rule = rule_since(track.nights.index(step.after) if step else 0)
        usual = rule.judge(trend.cell) if rule and trend.cell in rule.cells else None
        if usual:
            own = trend.values[step.index if step else 0 : -1][-USUAL_NIGHTS:]
            margin = (usual.shift.high - usual.shift.low) / 2
            noise = _SPREADS * spread_of(own)
            usual = usual._replace(shift=usual.shift.widened(np.hypot(margin, noise) - margin))
        readings.append(Reading(trend, usual, any(it in regressions for it in trend.changes)))
    whole = rule_since(0) if trends else None
    # Another config's cells have not vanished.
    alike = [v for n, v in zip(track.nights, earlier, strict=False) if n.config == config]
    previous = next((visit for visit in reversed(alike) if visit.results), None)
    return LastNight(
        track, readings, failures(previous, last), list(whole.notes() if whole else ())
    )
