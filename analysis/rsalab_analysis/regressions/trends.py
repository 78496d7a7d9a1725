"""Nights sorted into tracks, one per target and machine, with a trend for each cell."""

import hashlib
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from rsalab_analysis.regressions.change_points import MIN_BASELINE, WINDOWS, Step, find_steps
from rsalab_analysis.regressions.environment import BINARY, Cause, Setting, possible_causes
from rsalab_analysis.regressions.levels import Level
from rsalab_analysis.regressions.nights import Night, Result, Visit
from rsalab_analysis.regressions.rule import BESIDE_REFERENCE, IN_TURNS, THROUGHPUT, Rule, Shift
from rsalab_analysis.runs.cell import Cell
from rsalab_analysis.statistics.estimate import VERDICT_CONFIDENCE, Floats

NIGHTS_TO_JUDGE = MIN_BASELINE + WINDOWS[0]
USUAL_NIGHTS = WINDOWS[-1]  # that make a level
_WILD_MOVE = 0.05
_PUBLIC_OPERATIONS = ("encrypt", "verify")


class Point(NamedTuple):
    night: Night
    visit: Visit
    result: Result
    level: Level  # on the trend's basis


@dataclass(frozen=True)
class Change:
    label: str
    setting: Setting
    cell: Cell
    basis: str
    shift: Shift  # the new level over the old
    index: int  # of the first point at the new level
    before: Night
    after: Night
    found: Night
    causes: list[Cause]
    same_binary: bool
    has_reference: bool

    @property
    def verdict(self) -> str:
        return "slower" if self.shift.value < 0 else "faster"

    @property
    def explanation(self) -> str:
        causes = "; ".join(map(str, self.causes)) or "nothing that a run records"
        return causes + (" (rsabench itself is unchanged)" if self.same_binary else "")


@dataclass
class Trend:
    cell: Cell
    basis: str
    against: str  # what its levels are ratios to; empty for raw throughput
    points: list[Point] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)

    @property
    def values(self) -> Floats:
        return np.array([point.level.value for point in self.points])


@dataclass
class Track:
    label: str
    setting: Setting
    nights: list[Night] = field(default_factory=list)
    visits: list[Visit] = field(default_factory=list)  # one for each night
    trends: dict[tuple[Cell, str], Trend] = field(default_factory=dict)

    @property
    def page(self) -> str:
        identity = hashlib.sha256(repr((self.label, self.setting.fingerprint)).encode()).hexdigest()
        return f"machine-{identity[:12]}.html"

    @property
    def changes(self) -> list[Change]:
        return [change for trend in self.trends.values() for change in trend.changes]

    def add(self, night: Night, visit: Visit) -> None:
        self.nights.append(night)
        self.visits.append(visit)
        for result in visit.results:
            basis, against, level = plotted(visit, result)
            trend = self.trends.setdefault((result.cell, basis), Trend(result.cell, basis, against))
            trend.points.append(Point(night, visit, result, level))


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


def plotted(visit: Visit, result: Result) -> tuple[str, str, Level]:
    """The steadiest figure that a night has of a cell: its basis, what it is over, its level."""
    if "scalar" in result.in_turns:
        return IN_TURNS, "the reference", result.in_turns["scalar"]
    if kernel := visit.kernels.get("scalar"):
        return BESIDE_REFERENCE, "the reference", result.speed.typical.over(kernel.typical)
    others = [other for other in visit.results if other.stands_in != result.stands_in]
    if not others:
        return THROUGHPUT, "", result.speed.undisturbed
    other = min(others, key=lambda other: _distance(result.cell, other.cell))
    level = result.speed.undisturbed.over(other.speed.undisturbed)
    return f"ratio to {other.cell}", str(other.cell), level


def _distance(cell: Cell, other: Cell) -> tuple[bool, float, Cell]:
    kinds = {it.operation.startswith(_PUBLIC_OPERATIONS) for it in (cell, other)}
    return len(kinds) > 1, abs(math.log(cell.bits / other.bits)), other


def build_history(nights: Iterable[Night], unread: Iterable[Unread] = ()) -> History:
    ordered = sorted(nights, key=lambda night: night.name)
    tracks: dict[tuple[str, Setting], Track] = {}
    for night in ordered:
        for visit in _visits(night, list(tracks.values())):
            key = visit.label, visit.setting
            tracks.setdefault(key, Track(*key)).add(night, visit)
    for track in tracks.values():
        for trend in track.trends.values():
            if trend.basis == IN_TURNS:
                _follow_steadiest_kernel(trend)
            trend.changes = list(_changes(track, trend))
    latest_first = sorted(tracks.values(), key=lambda track: track.nights[-1].name, reverse=True)
    return History(ordered, latest_first, list(unread))


def _visits(night: Night, tracks: list[Track]) -> list[Visit]:
    """With an empty visit for each target that was there the last time, and is now gone."""
    visits = []
    for visit in night.visits:
        # A target that never answered has told nothing of its machine.
        alike = [track for track in tracks if track.visits[-1].target == visit.target]
        if alike and not visit.results and "cpu_model" not in visit.environment:
            latest = max(alike, key=lambda track: track.nights[-1].name)
            visit = replace(visit, label=latest.label, setting=latest.setting)
        visits.append(visit)
    here, names = {(v.label, v.setting) for v in visits}, {v.target for v in visits}
    earlier = {track.nights[-1] for track in tracks if (track.label, track.setting) in here}
    return visits + [
        replace(last, results=[], missing=[], kernels={})
        for track in tracks
        if track.nights[-1] in earlier and track.nights[-1].config == night.config
        if (last := track.visits[-1]).results and last.target not in names
    ]


def _follow_steadiest_kernel(trend: Trend) -> None:
    """Vector and scalar code have clocks of their own. A real step costs every kernel alike."""
    ratios = [point.result.in_turns for point in trend.points]

    def unsteadiness(kernel: str) -> float:
        moves = np.diff([each[kernel].value for each in ratios])
        return float(np.minimum(moves**2, _WILD_MOVE**2).sum())

    kernels = [kernel for kernel in ratios[0] if all(kernel in each for each in ratios)]
    best = min(sorted(kernels, key=lambda kernel: kernel != "scalar"), key=unsteadiness)
    trend.points = [point._replace(level=point.result.in_turns[best]) for point in trend.points]
    trend.against = f"the reference’s {best} kernel"


def _changes(track: Track, trend: Trend) -> Iterator[Change]:
    """A series only says where to look. The rule says whether this cell moved, and how far."""
    points, watched = trend.points, len(track.trends)
    steps = _steps([point.level for point in points], watched)
    # Raw throughput shows what a ratio hides: stalls, or both of its sides changing at once.
    raw = _steps([it.result.speed.undisturbed for it in points], watched) if trend.against else []
    raw = [it for it in raw if all(abs(it.first - own.first) >= WINDOWS[0] for own in steps)]
    ordered = sorted([*steps, *raw])
    edges = [0, *(step.first for step in ordered), len(points)]
    for start, step, end in zip(edges, ordered, edges[2:], strict=False):
        before, after = points[start : step.first], points[step.first : end]
        sides = before[-USUAL_NIGHTS:], after[:USUAL_NIGHTS]
        old, new = ([point.visit for point in side] for side in sides)
        rule = Rule(old, new, VERDICT_CONFIDENCE)
        shift, basis, obstacle = rule.judge(trend.cell)
        is_sure = step in steps or shift.high < 0 or shift.low > 0
        if obstacle or not is_sure or shift.value / step.size < 0.5:
            continue
        causes = possible_causes(before[-1].visit.environment, after[0].visit.environment)
        is_ours = after[0].result.program == "rsabench" and BINARY in after[0].visit.environment
        yield Change(
            label=track.label,
            setting=track.setting,
            cell=trend.cell,
            basis=basis,
            shift=shift,
            index=step.first,
            before=before[-1].night,
            after=after[0].night,
            found=points[step.found].night,
            causes=causes,
            same_binary=is_ours and BINARY not in {cause.name for cause in causes},
            has_reference=rule.has_reference,
        )


def _steps(levels: list[Level], watched: int) -> list[Step]:
    values, errors, _ = np.array(levels).T
    return find_steps(values, errors, watched)
