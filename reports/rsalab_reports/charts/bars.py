"""Grouped bars from zero, each with its interval and its value."""

from collections.abc import Sequence
from typing import NamedTuple

from rsalab_reports import digits
from rsalab_reports.charts.axes import GAP, Frame, axis_from_zero
from rsalab_reports.charts.drawing import INK, LINE_HEIGHT, Canvas
from rsalab_reports.charts.labels import SQUARE, Style, legend, series_style

_BETWEEN_BARS, _BETWEEN_GROUPS = 2, 9


class Bar(NamedTuple):
    group: str
    series: str
    value: float
    low: float
    high: float


def bar_chart(bars: Sequence[Bar], series: Sequence[str], unit: str) -> Canvas:
    """`series` lists every name in the order of its colour, drawn or not."""
    groups = list(dict.fromkeys(bar.group for bar in bars))
    drawn = [name for name in series if any(bar.series == name for bar in bars)]
    colours = {name: series_style(series.index(name)).colour for name in drawn}
    # A wild interval is cut at the edge, or it would shrink every bar to nothing.
    longest = max(bar.value for bar in bars)
    ends = [min(bar.high, 2 * longest) if digits.known(bar.high) else bar.value for bar in bars]
    texts = [
        digits.figure(*bar[2:]) + (" →" if bar.high > end else "")
        for bar, end in zip(bars, ends, strict=True)
    ]
    frame = Frame(axis_from_zero(max(ends), unit), groups, texts)
    canvas, thickness = frame.canvas, LINE_HEIGHT + _BETWEEN_BARS
    step = len(drawn) * thickness + _BETWEEN_GROUPS
    legend(canvas, {name: Style(SQUARE, colour) for name, colour in colours.items()})
    frame.begin(len(groups) * step)
    middles = {group: frame.top + (place + 0.5) * step for place, group in enumerate(groups)}
    for group, y in middles.items():
        canvas.text((frame.left - GAP, y), group, "end")
    for bar, end, text in zip(bars, ends, texts, strict=True):
        y = middles[bar.group] + (drawn.index(bar.series) - (len(drawn) - 1) / 2) * thickness
        tip = f"{bar.series}, {bar.group}: {digits.with_interval(*bar[2:], f' {unit}')}"
        corners = (frame.left, y - LINE_HEIGHT / 2), (frame.x(bar.value), y + LINE_HEIGHT / 2)
        canvas.box(*corners, colours[bar.series], tip)
        if digits.known(bar.low, bar.high):
            canvas.line([(frame.x(bar.low), y), (frame.x(end), y)], INK)
        canvas.text((frame.x(end) + GAP / 2, y), text)
    return canvas
