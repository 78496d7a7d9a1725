"""Nights sorted into tracks, one per target and machine, with a trend for each cell."""

import hashlib
import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from rsalab_analysis.regressions.change_points import MIN_BASELINE, WINDOWS, find_steps
from rsalab_analysis.regressions.environment import (
    BINARY,
    Cause,
    Setting,
    possible_causes,
)
from rsalab_analysis.regressions.nights import Night, Result, Visit
from rsalab_analysis.regressions.reference import Reference, basis_text
from rsalab_analysis.runs.cell import Cell

NIGHTS_TO_JUDGE = MIN_BASELINE + WINDOWS[0]


class Point(NamedTuple):
    night: Night
    visit: Visit
    result: Result


@dataclass(frozen=True)
class Change:
    label: str
    setting: Setting
    cell: Cell
    basis: str
    ratio: float  # the new level over the old
    index: int  # of the first point at the new level
    before: Night
    after: Night
    found: Night
    causes: list[Cause]
    same_binary: bool
    new_reference: str | None  # its title, where its version changed too

    @property
    def verdict(self) -> str:
        if self.new_reference:
            return f"new {self.new_reference}"
        return "slower" if self.ratio < 1 else "faster"

    @property
    def size(self) -> str:
        return f"{self.ratio - 1:+.0%}".replace("-", "−")

    @property
    def explanation(self) -> str:
        causes = "; ".join(map(str, self.causes)) or "nothing that a run records"
        return causes + (" (rsabench itself is unchanged)" if self.same_binary else "")


@dataclass
class Trend:
    cell: Cell
    reference: Reference | None
    points: list[Point] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    judged: bool = True

    @property
    def basis(self) -> str:
        return basis_text(self.reference)


@dataclass
class Track:
    label: str
    setting: Setting
    nights: list[Night] = field(default_factory=list)
    trends: dict[tuple[Cell, Reference | None], Trend] = field(default_factory=dict)

    @property
    def page(self) -> str:
        identity = hashlib.sha256(repr((self.label, self.setting.fingerprint)).encode()).hexdigest()
        return f"machine-{identity[:12]}.html"

    @property
    def changes(self) -> list[Change]:
        return [change for trend in self.trends.values() for change in trend.changes]


class Unread(NamedTuple):
    """A folder that is not in the history."""

    name: str
    reason: str


@dataclass(frozen=True)
class History:
    nights: list[Night]  # oldest first
    tracks: list[Track]  # the one last measured first
    unread: list[Unread]

    @property
    def changes(self) -> list[Change]:
        """Newest first."""
        changes = [change for track in self.tracks for change in track.changes]
        return sorted(changes, key=lambda change: change.after.started, reverse=True)


def build_history(nights: Iterable[Night], unread: Iterable[Unread] = ()) -> History:
    ordered = sorted(nights, key=lambda night: night.name)
    tracks: dict[tuple[str, Setting], Track] = {}
    for night in ordered:
        for visit in night.visits:
            key = visit.label, visit.setting
            track = tracks.setdefault(key, Track(*key))
            track.nights.append(night)
            for result in visit.results:
                what = result.cell, result.reference
                track.trends.setdefault(what, Trend(*what)).points.append(
                    Point(night, visit, result)
                )
    for track in tracks.values():
        _judge(track)
    latest_first = sorted(tracks.values(), key=lambda track: track.nights[-1].name, reverse=True)
    return History(ordered, latest_first, list(unread))


def _judge(track: Track) -> None:
    # A reference's own throughput follows the machine's speed, which is no regression of ours.
    if any(trend.reference for trend in track.trends.values()):
        for trend in track.trends.values():
            trend.judged = not trend.points[-1].result.is_reference
    judged = [trend for trend in track.trends.values() if trend.judged]
    for trend in judged:
        values = np.array([point.result.level for point in trend.points])
        errors = np.array([point.result.error for point in trend.points])
        for step in find_steps(values, errors, len(judged)):
            before, after = trend.points[step.first - 1], trend.points[step.first]
            causes = possible_causes(before.visit.environment, after.visit.environment)
            changed, to = {cause.name for cause in causes}, trend.reference
            trend.changes.append(
                Change(
                    label=track.label,
                    setting=track.setting,
                    cell=trend.cell,
                    basis=trend.basis,
                    ratio=math.exp(step.size),
                    index=step.first,
                    before=before.night,
                    after=after.night,
                    found=trend.points[step.found].night,
                    causes=causes,
                    same_binary=BINARY in after.visit.environment and BINARY not in changed,
                    new_reference=to.title if to and to.cell.engine in changed else None,
                )
            )
