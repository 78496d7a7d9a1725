"""The pages of a history's static site, in the report's own style."""

from collections.abc import Iterator

import pandas as pd

from rsalab_analysis.regressions.nights import Night
from rsalab_analysis.regressions.trends import History, Track
from rsalab_analysis.runs.cell import RELEASED_CELL_COLUMNS
from rsalab_analysis.statistics.warning import counted
from rsalab_reports import digits
from rsalab_reports.charts.trend import trend_svg
from rsalab_reports.export import frame_text
from rsalab_reports.site import summary
from rsalab_reports.templating import render

INDEX = "index.html"
SUMMARY = "summary.md"
TRENDS = "trends.csv"
MERGED_REPORT = "latest.html"
GENERATOR = "rsalab history"  # in every page, so that we overwrite only a site of our own

_MOST_CHARTS = 60  # of one machine; every trend is in its table and in the CSV file


def site_files(history: History, merged_report: bool) -> Iterator[tuple[str, str]]:
    """The name and text of each file, but for the nights' pages."""
    yield INDEX, _render("index", history=history, merged=merged_report and MERGED_REPORT)
    yield SUMMARY, summary.summary_markdown(history)
    yield TRENDS, frame_text(trends_table(history), "csv")
    for track in history.tracks:
        yield track.page, _track_page(track)


def night_page(night: Night) -> str:
    """The figures of a run whose folder has no report."""
    return _render("night", night=night)


def trends_table(history: History) -> pd.DataFrame:
    rows = [
        (
            night.started.isoformat(),
            night.commit,
            visit.label,
            str(visit.setting),
            *result.cell.released,
            *result.speed_range,
            *(result.level_range if result.reference else (None, None, None)),
            str(result.reference.cell) if result.reference else "",
        )
        for night in history.nights
        for visit in night.visits
        for result in visit.results
    ]
    figures = ["ops_per_s", "ci_low", "ci_high", "ratio", "ratio_low", "ratio_high"]
    columns = [
        "started",
        "commit",
        "target",
        "machine",
        *RELEASED_CELL_COLUMNS,
        *figures,
        "yardstick",  # the reference; the column keeps its released name
    ]
    return pd.DataFrame(rows, columns=columns)


def _track_page(track: Track) -> str:
    trends = sorted(track.trends.values(), key=lambda trend: (not trend.changes, not trend.judged))
    charts = [(trend, trend_svg(trend)) for trend in trends[:_MOST_CHARTS]]
    changes = sorted(track.changes, key=lambda change: change.after.started, reverse=True)
    return _render("machine", track=track, trends=trends, charts=charts, changes=changes)


def _render(page: str, **values: object) -> str:
    helpers = {"digits": digits, "summary": summary, "counted": counted}
    return render(f"site/{page}.html.j2", generator=GENERATOR, **helpers, **values)
