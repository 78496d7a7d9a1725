"""A history in a sentence, and as Markdown for a job's page."""

import statistics
from collections.abc import Sequence
from datetime import timedelta

import pandas as pd

from rsalab_analysis.regressions.reference import REFERENCE_VERDICT
from rsalab_analysis.regressions.trends import NIGHTS_TO_JUDGE, Change, History, Track, Trend
from rsalab_analysis.statistics.warning import counted
from rsalab_reports import digits
from rsalab_reports.export import frame_text

RECENT = timedelta(days=14)  # long enough to outlast a holiday
ONE_NIGHT = timedelta(hours=12)  # runs that start this close together are of one night
_MOST_ROWS = 100  # GitHub drops a step's summary that is over 1 MiB


def recent_changes(history: History) -> list[Change]:
    since = history.nights[-1].started - RECENT
    return [change for change in history.changes if change.found.started >= since]


def latest_tracks(history: History) -> list[Track]:
    since = history.nights[-1].started - ONE_NIGHT
    return [track for track in history.tracks if track.nights[-1].started >= since]


def headline(history: History) -> str:
    slower = sum(change.verdict == "slower" for change in recent_changes(history))
    if slower:
        return f"{counted(slower, 'regression')} found in the last {RECENT.days} days."
    if not history.nights[-1].visits:
        return "The latest run has no figures."
    young = [track for track in latest_tracks(history) if len(track.nights) < NIGHTS_TO_JUDGE]
    wait = f"a machine needs {NIGHTS_TO_JUDGE} runs"
    if len(young) == len(latest_tracks(history)):
        return f"Too early to judge the latest run: {wait}."
    others = f" Too early for {counted(len(young), 'machine')}: {wait}." if young else ""
    return f"No regression found in the last {RECENT.days} days.{others}"


def reference_name(history: History) -> str:
    trends = (trend for track in history.tracks for trend in track.trends.values())
    titles = {trend.reference.title for trend in trends if trend.reference}
    return titles.pop() if len(titles) == 1 else "a reference"


def status(trend: Trend) -> str:
    if not trend.judged:
        return REFERENCE_VERDICT
    if trend.changes:
        return f"{trend.changes[-1].size} since {trend.changes[-1].after.started:%Y-%m-%d}"
    if len(trend.points) < NIGHTS_TO_JUDGE:
        return "too early"
    # With the noise beside it, a reader can tell how small a step could have been seen.
    noise = statistics.stdev(point.result.level for point in trend.points)
    return f"no step; nights vary by {noise:.1%}"


def summary_markdown(history: History) -> str:
    latest = history.nights[-1]
    parts = [
        f"## {headline(history)}\n",
        f"{counted(len(history.nights), 'run')}; the latest began at {latest.date} UTC.\n",
    ]
    changes = [
        (c.after.date, c.label, str(c.setting), str(c.cell), c.size, c.verdict, c.explanation)
        for c in recent_changes(history)
    ]
    columns = ["since", "target", "machine", "cell", "step", "verdict", "what changed"]
    parts += _section("Recent changes", changes, columns)
    problems = [*history.unread, *((latest.date, remark) for remark in latest.remarks)]
    parts += _section("Left out or incomplete", problems, ["run", "reason"])
    figures = [
        (
            track.label,
            str(track.setting),
            str(trend.cell),
            digits.with_interval(*last.result.speed_range),
            digits.with_interval(*last.result.level_range) if trend.reference else "",
            status(trend),
        )
        for track in latest_tracks(history)
        for trend in track.trends.values()
        if (last := trend.points[-1]).night is track.nights[-1]
    ]
    columns = [
        "target",
        "machine",
        "cell",
        "operations/s",
        f"ratio to {reference_name(history)}",
        "trend",
    ]
    parts += _section("Latest figures, with 95% intervals", figures, columns)
    return "\n".join(parts)


def _section(title: str, rows: Sequence[tuple[str, ...]], columns: list[str]) -> list[str]:
    if not rows:
        return []
    table = frame_text(pd.DataFrame(list(rows[:_MOST_ROWS]), columns=columns), "markdown")
    more = [f"The site has {len(rows) - _MOST_ROWS:,} more.\n"] if len(rows) > _MOST_ROWS else []
    return [f"### {title}\n", table, *more]
