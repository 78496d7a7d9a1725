"""A ratio and its verdict, as two values of a table's row."""

from dataclasses import replace

from rsalab_reports import digits
from rsalab_reports.page.blocks import Value, badge, estimate
from rsalab_reports.page.rows import VerdictRow


def ratio_and_verdict(row: VerdictRow) -> list[Value]:
    ratio = estimate(row.ratio, row.ratio_low, row.ratio_high, "×")
    if digits.is_too_wide(row.ratio_low, row.ratio_high):
        ratio = Value("", detail="too noisy to tell")
    return [ratio, replace(badge(row.verdict), detail=digits.settling(row.rounds_to_settle))]


def throughput_beside(figures: tuple[float, float, float], row: VerdictRow | None) -> Value:
    """So rounded that two of them still divide to the row's ratio."""
    plain = estimate(*figures)
    if row is None or not plain.text:
        return plain
    return replace(plain, text=digits.figure_in_ratio(*figures, row.relative_margin))
