"""Results as tables with a column for each key size, or for each operation if there is one size."""

import math
from collections.abc import Sequence

from rsalab_reports import digits
from rsalab_reports.page.findings import grouped
from rsalab_reports.page.phrases import LEVEL, band, capital
from rsalab_reports.paper.results import (
    JOINT_LEVEL,
    Figures,
    Result,
    Topic,
    field_text,
    reading_notes,
    row_names,
    shared_setting,
    varied_fields,
)
from rsalab_reports.paper.tables import Entry, Table

_MOST_ROWS_TOGETHER = 15  # beyond which each operation has a table of its own
_WIDEST_AS_PERCENTAGE = 0.2  # a wider interval is too lopsided for one number
_LONGEST_RANGE = 24  # characters; only an interval that spans many powers of ten has more
_TOO_NOISY = "too noisy"
SAFETY_MARKS = {"unreviewed": "u", "weak": "w", "broken": "b"}
_VERDICT_SIGNS = {"faster": "↑", "slower": "↓", "same": "≈"}


def pivot_tables(topic: Topic) -> list[Table]:
    results = topic.results
    varied = varied_fields(results)
    across = "operation" if "operation" in varied and "bits" not in varied else "bits"
    if across == "operation" or len(set(row_names(results, across))) <= _MOST_ROWS_TOGETHER:
        return [_table(topic, topic.name, results, across)]
    by_operation = grouped(results, lambda it: it.cell.operation)
    return [_table(topic, topic.part(name), own, across) for name, own in by_operation.items()]


def _table(topic: Topic, name: str, results: Sequence[Result], across: str) -> Table:
    ordered = sorted(results, key=lambda it: it.cell.bits)
    columns = list(dict.fromkeys(field_text(it, across) for it in ordered))
    rows: dict[str, dict[str, Entry]] = {}
    for row, result in zip(row_names(results, across), results, strict=True):
        entry = verdict_entry(result.figures, result.verdict) if result.verdict else _rate(result)
        mark = SAFETY_MARKS.get(result.safety, "")
        rows.setdefault(row, {})[field_text(result, across)] = entry._replace(superscript=mark)
    fields = [it for it in varied_fields(results) if it != across] or ["variant"]
    notes = [
        f"{verdict_key(topic.same_within)} {JOINT_LEVEL}"
        if results[0].verdict
        else f"Beneath each figure is its {LEVEL} interval.",
        safety_key({it.safety for it in results}),
        *(["A dash: no figure."] if len(results) < len(rows) * len(columns) else []),
        *reading_notes(results),
        *topic.notes,
    ]
    setting = shared_setting(results)
    return Table(
        name,
        f"{topic.title}{f' ({setting})' if setting else ''}.",
        {capital(", ".join(fields)): 1},
        columns,
        [([row], [entries.get(it) for it in columns]) for row, entries in rows.items()],
        " ".join(notes),
        "Bits" if across == "bits" else "",
    )


def _rate(result: Result) -> Entry:
    value, low, high = result.figures
    reach = max(high / value - 1, 1 - low / value)
    if not 0 < reach <= _WIDEST_AS_PERCENTAGE:
        return Entry(digits.figure(value, low, high), _range(result.figures))
    step = 10.0 ** (math.floor(math.log10(100 * reach)) - 1)
    percent = digits.significant(math.ceil(100 * reach / step) * step, 2)
    return Entry(digits.figure(value, low, high), f"±{percent}%")


def _range(figures: Figures) -> str:
    if not digits.known(*figures):
        return "no interval"
    text = "–".join(digits.bounds(*figures))
    return text if len(text) <= _LONGEST_RANGE else _TOO_NOISY


def interval_text(ratio: Figures) -> str:
    return _TOO_NOISY if digits.is_too_wide(*ratio[1:]) else _range(ratio)


def verdict_entry(figures: Figures, verdict: str) -> Entry:
    """An inconclusive ratio has no estimate to quote, unless that is all that there is."""
    if verdict in _VERDICT_SIGNS:
        return Entry(_VERDICT_SIGNS[verdict] + digits.figure(*figures), interval_text(figures))
    is_bare = digits.known(figures[0]) and not digits.known(*figures)
    return Entry(f"{digits.figure(*figures)}?" if is_bare else "?", interval_text(figures))


def verdict_key(same_within: float) -> str:
    return (
        f"↑ faster; ↓ slower; ≈ the same, within {band(same_within)}; ? inconclusive, which does "
        "not mean equal."
    )


def safety_key(found: set[str]) -> str:
    marks = [f"{mark} = {safety}" for safety, mark in SAFETY_MARKS.items() if safety in found]
    if not marks:
        return "Safety: all are sound."
    return f"Safety: {'; '.join(marks)}{'; unmarked = sound' if 'sound' in found else ''}."
