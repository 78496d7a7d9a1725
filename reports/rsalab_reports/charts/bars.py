"""Grouped figures with their intervals: bars from zero, or marks where no bar could show them."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from rsalab_reports import digits
from rsalab_reports.charts.axes import Axis, Frame, axis_from_zero, log_axis, plot_area
from rsalab_reports.charts.drawing import INK, Canvas
from rsalab_reports.charts.labels import RIGHT, SQUARE, RowLabels, Style, legend, series_style
from rsalab_reports.charts.lettering import LINE_HEIGHT, text_width

_THICKNESS = 8
_ROW_HEIGHT = LINE_HEIGHT + _THICKNESS + 2  # a value, and its bar beneath it
_RAISED = 6  # so that a group's name is level with its bars, not with their values
_LABEL_WIDTH = 130
_WIDEST_SPREAD = 12  # of the values on one axis from zero; a shorter bar is a sliver
_FURTHEST = 2  # a wild interval is cut, or it would shrink every bar to nothing


class Bar(NamedTuple):
    group: str
    series: str
    value: float
    low: float
    high: float
    panel: str = ""  # bars of one panel must share an axis; by default, those of a group


def bar_chart(bars: Sequence[Bar], series: Sequence[str], unit: str) -> Canvas:
    """`series` lists every name in the order of its colour, drawn or not."""
    panels = _panels(bars)
    from_zero = all(map(_fits_one_axis, panels))
    drawn = {bar.series for bar in bars}
    styles = {name: series_style(place) for place, name in enumerate(series) if name in drawn}
    if from_zero:
        styles = {name: style._replace(outline=SQUARE) for name, style in styles.items()}
    labels = [RowLabels(_groups(it), _LABEL_WIDTH, len(styles) * _ROW_HEIGHT) for it in panels]
    canvas, left, right = plot_area([text for it in labels for text in it.texts])
    legend(canvas, styles if any(styles) else {})
    title = f"{unit}, each on its own scale" if len(panels) > 1 else unit
    for panel, rows in zip(panels, labels, strict=True):
        axis = _axis(panel, title if panel is panels[-1] else "", from_zero)
        frame = Frame(axis, canvas, left, right)
        frame.begin(rows.height)
        middles = dict(zip(_groups(panel), rows.write(frame), strict=True))
        for bar in panel:
            place = list(styles).index(bar.series) - len(styles) / 2
            top = middles[bar.group] + place * _ROW_HEIGHT - _RAISED
            _draw(frame, axis, top, bar, styles, unit)
    return canvas


def _groups(bars: Sequence[Bar]) -> list[str]:
    return list(dict.fromkeys(bar.group for bar in bars))


def _fits_one_axis(bars: Sequence[Bar]) -> bool:
    return max(bar.value for bar in bars) <= _WIDEST_SPREAD * min(bar.value for bar in bars)


def _panels(bars: Sequence[Bar]) -> list[Sequence[Bar]]:
    """Several, if one axis would hide some bars, and each panel has bars to compare."""
    panels: dict[str, list[Bar]] = {}
    for bar in bars:
        panels.setdefault(bar.panel or bar.group, []).append(bar)
    apart = all(map(_fits_one_axis, panels.values())) and len(panels) < len(bars)
    return list(panels.values()) if apart and not _fits_one_axis(bars) else [bars]


def _axis(bars: Sequence[Bar], title: str, from_zero: bool) -> Axis:
    values = [bar.value for bar in bars]
    ends = values + [end for bar in bars for end in (bar.low, bar.high) if digits.known(end)]
    low, high = max(min(ends), min(values) / _FURTHEST), min(max(ends), max(values) * _FURTHEST)
    if from_zero:
        return axis_from_zero(high, title)
    return log_axis(low, high, f"{title}, logarithmic", most_ticks=5)


def _draw(
    frame: Frame, axis: Axis, top: float, bar: Bar, styles: Mapping[str, Style], unit: str
) -> None:
    canvas, style, figures = frame.canvas, styles[bar.series], (bar.value, bar.low, bar.high)
    x, y = frame.x(bar.value), top + LINE_HEIGHT + _THICKNESS / 2
    tip = f"{bar.series}, {bar.group}: {digits.with_interval(*figures, f' {unit}')}"
    if not axis.logarithmic:
        canvas.box((frame.left, y - _THICKNESS / 2), (x, y + _THICKNESS / 2), style.colour, tip)
    if bar.low <= bar.high:  # which holds for a boundless interval, and not for a missing one
        canvas.line([(frame.x(bar.low), y), (frame.x(bar.high), y)], INK)
    if axis.logarithmic:
        canvas.mark((x, y), *style, tip)
    if bar.high > axis.high:
        canvas.mark((frame.right, y), RIGHT, INK, size=3)
    text = digits.figure(*figures)
    half = text_width(text) / 2
    middle = min(max(x, frame.left + half), canvas.width - half)
    canvas.text((middle, top + LINE_HEIGHT / 2 + 1), text, "middle")
