"""One cell's figures night by night, with the levels between its change points."""

import math
from itertools import pairwise
from statistics import median

from rsalab_analysis.regressions.trends import Point, Trend
from rsalab_reports import digits
from rsalab_reports.charts.drawing import COLOURS, INK, Spec, chart, draw, layer, log_axis, quantity

_HEIGHT = 130
_MOST_MARKS = 90  # more would merge into a smear; older nights are a line
_LEAST_RANGE = 1.06  # so that a steady series looks steady


def trend_svg(trend: Trend) -> str:
    rows = [_row(point) for point in trend.points]
    edges = [0, *(change.index for change in trend.changes), len(rows)]
    levels = [
        {
            "time": rows[start]["time"],
            "until": rows[end - 1]["time"],
            "value": median(row["value"] for row in rows[start:end]),
        }
        for start, end in pairwise(edges)
    ]
    steps = [
        {"time": rows[change.index]["time"], "tip": f"{change.size}: {change.explanation}"}
        for change in trend.changes
    ]
    values, typical = [row["value"] for row in rows], median(row["value"] for row in rows)
    # Room for the usual interval; a wild night's is cut off at the edge.
    widths = [row["high"] / row["value"] for row in rows if math.isfinite(row["high"])]
    reach = max(_LEAST_RANGE, median(widths or [1]))
    low, high = min(*values, typical / reach), max(*values, typical * reach)
    y = quantity("value", **log_axis(low, high, "ratio" if trend.reference else "operations/s", 5))
    x, tip, marks = _time_axis(rows), {"field": "tip"}, rows[-_MOST_MARKS:]
    blue, red = COLOURS[0], COLOURS[5]
    layers = [
        layer({"type": "line", "color": blue, "strokeWidth": 0.7, "opacity": 0.6}, x=x, y=y),
        layer(
            {"type": "rule", "color": blue, "opacity": 0.3, "clip": True},
            marks,
            x=x,
            y=y | {"field": "low"},
            y2={"field": "high"},
        ),
        layer({"type": "rule", "color": INK}, levels, x=x, x2={"field": "until"}, y=y),
        layer({"type": "point", "color": blue, "size": 16}, marks, x=x, y=y, description=tip),
    ]
    if steps:
        step_mark = {"type": "rule", "color": red, "strokeWidth": 2, "strokeDash": [4, 2]}
        layers.append(layer(step_mark | {"aria": True}, steps, x=x, description=tip))
    return draw(chart(layers, rows, _HEIGHT))


def _row(point: Point) -> Spec:
    value, low, high = point.result.level_range
    commit = f", commit {point.night.commit}" if point.night.commit else ""
    return {
        "time": math.floor(point.night.started.timestamp() * 1000),
        "value": value,
        "low": low,
        "high": high,
        "tip": f"{point.night.date}{commit}: {digits.with_interval(value, low, high)}",
    }


def _time_axis(rows: list[Spec]) -> Spec:
    first, last = rows[0]["time"], rows[-1]["time"]
    days = (last - first) / 86_400_000
    pad = max((last - first) * 0.02, 60_000)
    return {
        "field": "time",
        "type": "temporal",
        "scale": {"type": "utc", "domain": [first - pad, last + pad]},
        "axis": {
            "title": None,
            "tickCount": 4,
            "grid": False,
            "labelOverlap": "greedy",
            "format": "%b %Y" if days > 150 else "%d %b" if days > 4 else "%d %b %H:%M",
        },
    }
