"""A ratio and its verdict, as two values of a table's row."""

from collections.abc import Iterable
from dataclasses import replace

from rsalab_reports import digits
from rsalab_reports.page.blocks import Value, badge, estimate
from rsalab_reports.page.phrases import BUILDS, capital
from rsalab_reports.page.rows import VerdictRow

_UNLIKE = "unlike builds"


def ratio_value(value: float, low: float, high: float) -> Value:
    if digits.is_too_wide(low, high):
        return Value("", detail="too noisy to tell")
    return estimate(value, low, high, "×")


def ratio_and_verdict(row: VerdictRow, is_shared: bool = True) -> list[Value]:
    ratio = ratio_value(row.ratio, row.ratio_low, row.ratio_high)
    details = "" if is_shared else _UNLIKE, digits.settling(row.rounds_to_settle)
    return [ratio, replace(badge(row.verdict), detail="; ".join(filter(None, details)))]


def builds_note(are_shared: Iterable[bool]) -> str:
    """To end the note of a table of such rows."""
    return "" if all(are_shared) else f" “{capital(_UNLIKE)}”: {BUILDS[0].lower()}{BUILDS[1:]}"


def throughput_beside(figures: tuple[float, float, float], row: VerdictRow | None) -> Value:
    """So rounded that two of them still divide to the row's ratio."""
    plain = estimate(*figures)
    if row is None or not plain.text:
        return plain
    return replace(plain, text=digits.figure_in_ratio(*figures, row.relative_margin))
