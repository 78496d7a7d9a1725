"""Results as the charts of the report, each with the labels that it needs to stand alone."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from rsalab_reports import digits
from rsalab_reports.charts.bars import Bar, bar_chart
from rsalab_reports.charts.curves import Curve, Point, curve_chart
from rsalab_reports.charts.drawing import COLOURS, Canvas
from rsalab_reports.charts.forest import ForestRow, extent, forest_chart
from rsalab_reports.charts.labels import footnote
from rsalab_reports.page.findings import grouped
from rsalab_reports.page.phrases import (
    LEVEL,
    band,
    capital,
    operation_name,
    rate_unit,
)
from rsalab_reports.paper.results import (
    JOINT_LEVEL,
    Result,
    Topic,
    reading_notes,
    row_names,
    safety_sentence,
    shared_setting,
    varied_fields,
)

_MOST_ROWS = 26
_TALLEST = 640  # pixels, which leaves a page room for the caption


class Figure(NamedTuple):
    name: str  # of its files and its label
    caption: str
    canvas: Canvas


def topic_figures(topic: Topic) -> list[Figure]:
    by_operation = grouped(topic.results, lambda it: it.cell.operation)
    if not topic.results[0].verdict:
        return [_throughput(topic, name, results) for name, results in by_operation.items()]
    if len(topic.results) <= _MOST_ROWS:
        return _ratios(topic, topic.name, topic.results)
    return [
        it for name, own in by_operation.items() for it in _ratios(topic, topic.part(name), own)
    ]


def _throughput(
    topic: Topic, operation: str, results: Sequence[Result], most: int = _MOST_ROWS // 2
) -> Figure:
    series = list(grouped(results, lambda it: (it.system, it.cell._replace(bits=0))).values())
    lines = [it for it in series if len(it) > 1]
    drawn = (lines[: len(COLOURS)] or series)[:most]
    shown = [result for own in drawn for result in own]
    if lines:
        names = dict(zip(shown, row_names(shown, "bits"), strict=True))
        curves = [Curve(names[own[0]], "", list(map(_point, own))) for own in drawn]
        canvas = curve_chart(curves, "time per operation")
        caption = "time against key size, on logarithmic axes. Lower is faster."
    else:
        bars = [
            Bar(name, "", *it.figures) for name, it in zip(row_names(shown), shown, strict=True)
        ]
        canvas = bar_chart(bars, [""], rate_unit(operation))
        caption = "throughput. Right is faster."
    safety = safety_sentence((it.cell.variant, it.cell.bits, it.safety) for it in shown)
    footnote(canvas, f"{_setting(shown)}{safety}")
    if canvas.height > _TALLEST and len(drawn) > 1:
        return _throughput(topic, operation, results, len(drawn) - 1)
    sentences = [
        f"{capital(operation_name(operation))}: {caption}",
        f"Lines through the estimates are {LEVEL} intervals, where they are wide enough to see.",
    ]
    if len(drawn) < len(series):
        sentences.append(f"{len(drawn)} of {len(series)} series are drawn; the table has them all.")
    sentences += [*reading_notes(shown), *topic.notes]
    return Figure(topic.part(operation), " ".join(sentences), canvas)


def _point(result: Result) -> Point:
    rate, low, high = result.figures
    return Point(result.cell.bits, 1 / rate, 1 / high, 1 / low if low else math.inf)


def _setting(results: Sequence[Result]) -> str:
    setting = shared_setting(results)
    return f"{capital(setting)}. " if setting else ""


def _ratios(topic: Topic, name: str, results: Sequence[Result]) -> list[Figure]:
    shown = [it for it in results if can_be_drawn(it.figures)]
    if not shown:
        return []
    marked = {it.safety for it in shown} != {shown[0].safety}
    rows = [
        ForestRow(
            label + (f" ({it.safety})" if marked and it.safety != "sound" else ""),
            *it.figures,
            it.verdict,
        )
        for label, it in zip(row_names(shown), shown, strict=True)
    ]
    safety = "rows with no label are sound" if marked else f"all are {shown[0].safety}"
    sentences = [
        f"{topic.title}{', by key size in bits' if 'bits' in varied_fields(shown) else ''}.",
        _setting(shown).strip(),
        JOINT_LEVEL,
        ratio_key(topic.same_within),
        *reading_notes(shown),
        *topic.notes,
    ]
    if len(shown) < len(results):
        sentences.append(f"Too noisy to draw: {len(results) - len(shown)} of {len(results)} rows.")
    note = f"{topic.title}. {_setting(shown)}Safety: {safety}."
    return forests(name, " ".join(filter(None, sentences)), rows, note, topic.same_within)


def can_be_drawn(ratio: tuple[float, float, float]) -> bool:
    return digits.known(ratio[0]) and not digits.is_too_wide(*ratio[1:])


def ratio_key(same_within: float) -> str:
    return (
        f"The band is {band(same_within)}. A ring and a question mark mean inconclusive, not equal."
    )


def forests(
    name: str, caption: str, rows: Sequence[ForestRow], note: str, same_within: float = 0.0
) -> list[Figure]:
    """On one scale, in as many parts as it takes for each to fit a page."""
    span = extent(rows, same_within)

    def drawn(part: Sequence[ForestRow]) -> list[Canvas]:
        canvas = forest_chart(part, "ratio; right is faster", same_within, span)
        footnote(canvas, note)
        if len(part) == 1 or canvas.height <= _TALLEST:
            return [canvas]
        size = math.ceil(len(part) / math.ceil(canvas.height / _TALLEST))
        return [it for at in range(0, len(part), size) for it in drawn(part[at : at + size])]

    parts = drawn(rows)
    if len(parts) == 1:
        return [Figure(name, caption, parts[0])]
    return [
        Figure(f"{name}-part{number}", f"{caption} Part {number} of {len(parts)}.", canvas)
        for number, canvas in enumerate(parts, 1)
    ]
