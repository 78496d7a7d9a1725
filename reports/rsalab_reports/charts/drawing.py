"""The look that all charts share, and the SVG that they are drawn on. Lengths are in pixels."""

import re
import unicodedata
from collections.abc import Iterable
from typing import Literal
from xml.etree import ElementTree

WIDTH = 360  # fits a phone unscaled, and a grid of them fills a desktop
FONT_SIZE = 11
LINE_HEIGHT = 14

# Okabe and Ito's palette for colour-blind readers. Shapes and labels repeat what colour says.
# The style sheet finds these values in the SVG and swaps them in the dark theme.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00")
INK, MUTED, GRID, BAND = "#1d2430", "#5a6472", "#e3e6eb", "#edf0f4"

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_MIDDLE_TO_BASELINE = 0.35 * FONT_SIZE

Position = tuple[float, float]


def text_width(text: str) -> float:
    """An estimate that errs on the wide side for Arial and the fonts that stand in for it."""

    def ems(character: str) -> float:
        if character in " !'(),./:;[]fijlrt|-I":
            return 0.33
        if character in "mwMW%@…→" or unicodedata.east_asian_width(character) in "WF":
            return 1.0
        return 0.75 if character.isupper() else 0.58

    return FONT_SIZE * sum(map(ems, text))


def widest(texts: Iterable[str]) -> float:
    return max(map(text_width, texts), default=0.0)


class Canvas:
    """A chart, painted back to front. A `tip` becomes a tooltip."""

    def __init__(self, width: float = WIDTH) -> None:
        self.width, self.height = width, 0.0
        self.root = ElementTree.Element("svg")

    def add(self, tag: str, tip: str = "", text: str = "", **attributes: str | float) -> None:
        written = {name.replace("_", "-"): _written(value) for name, value in attributes.items()}
        element = ElementTree.SubElement(self.root, tag, written)
        element.text = _NOT_XML.sub("\ufffd", text)
        if tip:
            ElementTree.SubElement(element, "title").text = _NOT_XML.sub("\ufffd", tip)

    def text(
        self,
        at: Position,
        text: str,
        anchor: Literal["start", "middle", "end"] = "start",
        colour: str = INK,
    ) -> None:
        """`at` is halfway up the letters."""
        x, y = at
        self.add("text", text=text, x=x, y=y + _MIDDLE_TO_BASELINE, fill=colour, text_anchor=anchor)

    def line(
        self, points: Iterable[Position], colour: str, tip: str = "", **style: str | float
    ) -> None:
        path = " ".join(f"{_written(x)},{_written(y)}" for x, y in points)
        self.add("polyline", tip, "", points=path, fill="none", stroke=colour, **style)

    def box(self, corner: Position, opposite: Position, colour: str, tip: str = "") -> None:
        (left, right), (top, bottom) = map(sorted, zip(corner, opposite, strict=True))
        self.add("rect", tip, x=left, y=top, width=right - left, height=bottom - top, fill=colour)

    def mark(self, at: Position, outline: str, colour: str, tip: str = "", size: float = 4) -> None:
        """`outline` is a path about the origin, of radius 1."""
        place = f"translate({_written(at[0])},{_written(at[1])}) scale({_written(size)})"
        self.add("path", tip, d=outline, transform=place, fill=colour)


def draw(canvas: Canvas) -> str:
    """Inline SVG, which scales to the width that the page gives it."""
    canvas.root.attrib = {
        "viewBox": f"0 0 {_written(canvas.width)} {_written(canvas.height)}",
        "font-family": "Arial, Helvetica, sans-serif",
        "font-size": str(FONT_SIZE),
    }
    return ElementTree.tostring(canvas.root, encoding="unicode")


def _written(value: str | float) -> str:
    return value if isinstance(value, str) else f"{round(value, 1):g}"
