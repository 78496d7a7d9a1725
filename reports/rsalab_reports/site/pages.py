"""The pages of a history's static site, in the report's own style."""

import hashlib
import re
from collections.abc import Iterator, Sequence

import pandas as pd

from rsalab_analysis.regressions.last_night import FAR, Standing
from rsalab_analysis.regressions.nights import Night
from rsalab_analysis.regressions.trends import USUAL_NIGHTS, History, Track, Trend, plotted
from rsalab_analysis.runs.cell import RELEASED_CELL_COLUMNS
from rsalab_analysis.statistics.warning import counted
from rsalab_reports import digits
from rsalab_reports.export import frame_text
from rsalab_reports.site import summary
from rsalab_reports.site.trend_chart import trend_svg
from rsalab_reports.templating import render

INDEX = "index.html"
SUMMARY = "summary.md"
SUMMARY_JSON = "summary.json"
TRENDS = "trends.csv"
MERGED_REPORT = "latest.html"
GENERATOR = "rsalab history"  # in every page, so that we overwrite only a site of our own

_MOST_CHARTS = 60  # of one machine; every trend is in its table and in the CSV file
_MOST_CALLOUTS = 3
_BODY = re.compile(rb"<body[^>]*>")


def site_files(standing: Standing, merged_report: bool) -> Iterator[tuple[str, str]]:
    """The name and text of each file, but for the nights' pages."""
    history, merged = standing.history, merged_report and MERGED_REPORT
    limits = {"far": FAR, "usual_nights": USUAL_NIGHTS, "most_callouts": _MOST_CALLOUTS}
    yield INDEX, _render("index", standing=standing, history=history, merged=merged, **limits)
    yield SUMMARY, summary.summary_markdown(standing)
    yield SUMMARY_JSON, summary.summary_json(standing)
    yield TRENDS, frame_text(trends_table(history), "csv")
    for track in history.tracks:
        yield track.page, _track_page(track)


def night_page(night: Night) -> str:
    """The figures of a run whose folder has no report."""
    return _render("night", night=night)


def with_way_back(
    page: bytes, tracks: Sequence[Track], earlier: Night | None, later: Night | None
) -> bytes:
    """A night's page, with links to the history at its top."""
    links = _render("way_back", tracks=tracks, earlier=earlier, later=later)
    at = body.end() if (body := _BODY.search(page)) else 0
    return page[:at] + links.encode("ascii", errors="xmlcharrefreplace") + page[at:]


def trends_table(history: History) -> pd.DataFrame:
    rows = [
        (
            night.started.isoformat(),
            night.commit,
            visit.label,
            str(visit.setting),
            *result.cell.released,
            *result.speed.typical.as_range(),
            *(level.as_range() if against else (None, None, None)),
            against,
            result.cell.workers,
        )
        for night in history.nights
        for visit in night.visits
        for result in visit.results
        for _, against, level in [plotted(visit, result)]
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
        "workers",
    ]
    return pd.DataFrame(rows, columns=columns)


def _track_page(track: Track) -> str:
    trends = sorted(
        track.trends.values(),
        key=lambda trend: (trend.points[-1].night is not track.nights[-1], not trend.changes),
    )
    charts = [(trend, trend_svg(trend)) for trend in trends[:_MOST_CHARTS]]
    changes = sorted(track.changes, key=lambda change: change.after.started, reverse=True)
    return _render("machine", track=track, trends=trends, charts=charts, changes=changes)


def _anchor(trend: Trend) -> str:
    return f"trend-{hashlib.sha256(repr((trend.cell, trend.basis)).encode()).hexdigest()[:8]}"


def _render(page: str, **values: object) -> str:
    helpers = {"digits": digits, "summary": summary, "counted": counted, "anchor": _anchor}
    return render(f"site/{page}.html.j2", generator=GENERATOR, **helpers, **values)
