"""Marks for series, verdicts and safety labels; their legend; and labels beside their points."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from rsalab_reports.charts.axes import GAP, Frame
from rsalab_reports.charts.drawing import (
    COLOURS,
    LINE_HEIGHT,
    MUTED,
    Canvas,
    Position,
    text_width,
)

CIRCLE = "M0-1A1 1 0 1 0 0 1A1 1 0 1 0 0-1"
SQUARE = "M-.9-.9H.9V.9H-.9Z"
LEFT, RIGHT = "M-1 0L.8-1V1Z", "M1 0L-.8-1V1Z"
_UP, _DOWN = "M0-1.1L1.2 1H-1.2Z", "M0 1.1L1.2-1H-1.2Z"
_DIAMOND = "M0-1.2L1.2 0L0 1.2L-1.2 0Z"
_CROSS = "M-1.1-.4H-.4V-1.1H.4V-.4H1.1V.4H.4V1.1H-.4V.4H-1.1Z"
_RING = f"{CIRCLE}M0-.55A.55 .55 0 1 1 0 .55A.55 .55 0 1 1 0-.55"
_SHAPES = (CIRCLE, SQUARE, _UP, _DIAMOND, _DOWN, _CROSS)
_MARK_ROOM = 16


class Style(NamedTuple):
    outline: str
    colour: str


_BLUE, _ORANGE, _GREEN, _, _, _RED = COLOURS
_KINDS = {
    "faster": Style(_UP, _BLUE),
    "slower": Style(_DOWN, _RED),
    "same": Style(SQUARE, _GREEN),
    "reproduced": Style(CIRCLE, _BLUE),
    "same direction": Style(_DIAMOND, _GREEN),
    "contradicted": Style(_CROSS, _RED),
    "inconclusive": Style(_RING, MUTED),
    "sound": Style(CIRCLE, _BLUE),
    "unreviewed": Style(SQUARE, MUTED),
    "weak": Style(_UP, _ORANGE),
    "broken": Style(_CROSS, _RED),
}


def series_style(place: int) -> Style:
    return Style(_SHAPES[place % len(_SHAPES)], COLOURS[place % len(COLOURS)])


def verdict_styles(kinds: Iterable[str]) -> dict[str, Style]:
    """For the verdicts or safety labels that occur, in their usual order."""
    found = dict.fromkeys(kinds, Style(_DIAMOND, MUTED))
    return {name: _KINDS.get(name) or found[name] for name in _KINDS | found if name in found}


def legend(canvas: Canvas, styles: Mapping[str, Style]) -> None:
    """In as many lines as it needs, beneath what the canvas holds so far."""
    x = canvas.width
    for name, style in styles.items():
        room = _MARK_ROOM + text_width(name)
        if x + room > canvas.width:
            x, canvas.height = 0.0, canvas.height + LINE_HEIGHT + 2
        canvas.width = max(canvas.width, room)
        y = canvas.height - LINE_HEIGHT / 2
        canvas.mark((x + _MARK_ROOM / 2, y), *style)
        canvas.text((x + _MARK_ROOM, y), name)
        x += room + GAP


def label_column(frame: Frame, points: Sequence[tuple[Position, str]]) -> None:
    """Names each point in the right margin, near its own height, with a line to it."""
    heights = _spread([y for (_, y), _ in points], frame.top, frame.bottom)
    for (point, text), y in zip(points, heights, strict=True):
        frame.canvas.line([point, (frame.right + GAP - 3, y)], MUTED, stroke_width=0.6, opacity=0.5)
        frame.canvas.text((frame.right + GAP, y), text)


def _spread(places: Sequence[float], start: float, end: float) -> list[float]:
    """Moves `places` until they are a line apart and before `end`, keeping their order."""
    order = sorted(range(len(places)), key=places.__getitem__)
    moved = list(places)
    for index in order:
        moved[index] = max(moved[index], start)
        start = moved[index] + LINE_HEIGHT
    for index in reversed(order):
        moved[index] = min(moved[index], end)
        end = moved[index] - LINE_HEIGHT
    return moved
