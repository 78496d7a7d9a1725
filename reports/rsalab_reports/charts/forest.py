"""Ratios with their intervals, one a row, about a line at 1."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from rsalab_reports import digits
from rsalab_reports.charts.drawing import (
    BAND,
    INK,
    MUTED,
    Spec,
    category,
    chart,
    layer,
    log_axis,
    quantity,
)
from rsalab_reports.charts.labels import verdict_style

_ROW_HEIGHT = 19
# An interval that reaches further than this from every estimate is cut, and ends in an arrow.
_FURTHEST = 3.0


class ForestRow(NamedTuple):
    label: str
    value: float
    low: float
    high: float
    kind: str  # a verdict or a safety label
    expected: float = math.nan  # drawn as a tick


def extent(rows: Sequence[ForestRow], same_within: float = 0.0) -> tuple[float, float]:
    """The range that a plot of these needs. Plots that are read together share one."""
    points = [1 - same_within, 1 + same_within, *(row.value for row in rows)]
    points += [row.expected for row in rows if row.expected > 0]
    ends = points + [end for row in rows for end in (row.low, row.high) if digits.known(end)]
    return max(min(ends), min(points) / _FURTHEST), min(max(ends), max(points) * _FURTHEST)


def forest_chart(
    rows: Sequence[ForestRow],
    title: str | list[str],
    same_within: float = 0.0,
    span: tuple[float, float] | None = None,
    tick_means: str = "in theory",
) -> Spec:
    low, high = span or extent(rows, same_within)
    data = [
        {
            "row": index,
            "label": row.label,
            "series": row.kind,
            "value": row.value,
            "low": max(row.low, low),
            "high": min(row.high, high),
            "expected": row.expected,
            "text": f"{digits.figure(*row[1:4])}×" if row.value != 1 else "1×",
            "tip": f"{row.label}: {digits.with_interval(*row[1:4], '×')}, {row.kind}",
        }
        for index, row in enumerate(rows)
    ]
    cuts = [
        {"row": index, "series": row.kind, "value": edge, "angle": angle}
        for index, row in enumerate(rows)
        for edge, angle, cut in ((low, -90, row.low < low), (high, 90, row.high > high))
        if cut
    ]
    ticks = [
        point | {"tip": f"{row.label}: {digits.significant(row.expected)}× {tick_means}"}
        for point, row in zip(data, rows, strict=True)
        if row.expected > 0
    ]
    y = category("row", scale={"domain": list(range(len(rows)))}, axis=None)
    x = quantity("value", **log_axis(low, high, title, most_ticks=4))
    style = verdict_style([row.kind for row in rows])
    band = [{"low": 1 - same_within, "high": 1 + same_within, "value": 1}]
    tip, text = category("tip"), category("text")
    layers = [
        layer(
            {"type": "rect", "color": BAND, "aria": False},
            band,
            x=x | {"field": "low"},
            x2={"field": "high"},
        ),
        layer({"type": "rule", "color": MUTED}, band, x=x),
        layer(
            {"type": "rule", "strokeWidth": 2},
            x=x | {"field": "low"},
            x2={"field": "high"},
            y=y,
            color=style["color"],
        ),
        layer({"type": "point"}, x=x, y=y, description=tip, **style),
        layer({"type": "text", "align": "right", "x": -8}, y=y, text=category("label")),
        layer({"type": "text", "align": "left", "x": "width", "dx": 8}, y=y, text=text),
    ]
    if cuts:
        head = {"type": "point", "shape": "triangle-up", "size": 45, "aria": False}
        turn = quantity("angle", scale=None)
        layers.append(layer(head, cuts, x=x, y=y, angle=turn, color=style["color"]))
    if ticks:
        tick = {"type": "tick", "color": INK, "size": 13, "thickness": 1.5, "opacity": 1}
        layers.append(layer(tick, ticks, x=x | {"field": "expected"}, y=y, description=tip))
    return chart(layers, data, len(rows) * _ROW_HEIGHT + 6)
