"""The room that a chart's text takes, and labels made to fit it. Lengths are in pixels."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence

FONT_SIZE = 11
LINE_HEIGHT = 14

_UP_TO_A_BREAK = re.compile(r"[^ -]*[ -]|[^ -]+")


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


def wrapped(text: str, width: float) -> list[str]:
    """Broken after a space or a hyphen, or anywhere in a word that is wider than a line."""
    lines = [""]
    for word in _UP_TO_A_BREAK.findall(text):
        for piece in [word] if text_width(word.rstrip()) <= width else word:
            if lines[-1] and text_width((lines[-1] + piece).rstrip()) > width:
                lines.append("")
            lines[-1] += piece
    return [line.strip() for line in lines]


def told_apart(labels: Sequence[str]) -> list[str]:
    """Labels that are equal, as two long names may be once cut, get the number of their place."""
    counts = Counter(labels)
    numbered = [it if counts[it] == 1 else f"{it} #{n}" for n, it in enumerate(labels, 1)]
    return numbered if len(set(numbered)) == len(numbered) else told_apart(numbered)
