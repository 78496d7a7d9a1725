"""The short table at the end of a run. It fits 80 columns, and the report has the rest."""

import math
from collections import Counter
from collections.abc import Sequence

from rich.table import Table
from rich.text import Text

from rsalab.console import text_table
from rsalab_analysis.machines.systems import UNDER_WINE
from rsalab_analysis.runs.cell import Cell
from rsalab_analysis.statistics import speedups_table
from rsalab_analysis.statistics.comparisons import baseline_of
from rsalab_reports import digits
from rsalab_reports.page.findings import Findings, in_reading_order, usual_size
from rsalab_reports.page.libraries import contender_names
from rsalab_reports.page.own_libraries import WINE_CNG, is_wines_cng
from rsalab_reports.page.phrases import BUILDS, VERDICT_LEVEL, count, shorten, work_name
from rsalab_reports.page.ranking import Ranking, leading, rankings
from rsalab_reports.page.rows import VerdictRow, by_series

MOST_ROWS = 14
_MOST_OTHER_SYSTEMS = 2
_LONGEST_VERSION = 20
_WIDEST_PERCENT = 15  # beyond it an interval is too lopsided for ±
_MARGINS = f"Ratios have {VERDICT_LEVEL} intervals."


def results_table(found: Findings) -> Table | None:
    if ranked := rankings(found):
        return _ranking_table(found, leading(ranked))
    return _tests_table(found) if found.throughput else None


def _table(columns: dict[str, list[str]], notes: Sequence[str]) -> Table:
    """Without its empty columns."""
    columns = {heading: values for heading, values in columns.items() if any(values)}
    table = text_table(list(columns), zip(*columns.values(), strict=True))
    table.caption = Text(" ".join(filter(None, notes)))
    table.caption_justify = "left"
    table.collapse_padding = True
    return table


def _ratio_text(value: float, low: float, high: float) -> str:
    if digits.is_too_wide(low, high):
        return "too noisy"
    if not digits.known(low, high):
        return f"{digits.figure(value)}×" if digits.known(value) else ""
    percent = 100 * (high / value - 1)
    if percent > _WIDEST_PERCENT:
        return digits.with_interval(value, low, high, "×")
    margin = f"{math.ceil(percent)}" if percent > 2 else f"{math.ceil(10 * percent) / 10}"
    return f"{digits.figure(value, low, high)}× ±{margin}%"


def _has_interval(text: str) -> bool:
    return "±" in text or " to " in text


def _speed_text(found: Findings, target: str, cell: Cell) -> str:
    row = found.throughput.get((target, cell))
    return digits.figure(row.ops_per_s, row.ci_low, row.ci_high) if row else ""


def _left_out(number: int) -> str:
    return f"The report has {count(number, 'more row')}." if number > 0 else ""


def _ranking_table(found: Findings, held: Sequence[Ranking]) -> Table:
    each = max(3, MOST_ROWS // len(held))
    rows = [
        (it, cell, name)
        for it in held
        for cell, name in zip(it.in_order, contender_names(found, it.in_order), strict=True)
        if cell in it.in_order[:each] or found.is_users(cell)
    ][:MOST_ROWS]
    has_users = any(found.is_users(cell) for _, cell, _ in rows)
    several = len(found.targets) > 1
    columns = {
        "System": [
            _short_name(found, it.target) if several and cell == it.in_order[0] else ""
            for it, cell, _ in rows
        ],
        "Rank": [it.rank_text(cell) for it, cell, _ in rows],
        "Program" if has_users else "Library": [name for _, _, name in rows],
        "Ops/s": [_speed_text(found, it.target, cell) for it, cell, _ in rows],
        "Against first": [
            _ratio_text(*lead.ratio[:3]) if (lead := it.leads.get((cell, it.in_order[0]))) else ""
            for it, cell, _ in rows
        ],
    }
    if has_users:
        columns["Safety"] = [
            found.safety(cell) + ("" if found.is_checked(cell) else ", unchecked")
            for _, cell, _ in rows
        ]
    else:
        versions = (found.version(it.target, cell.engine) for it, cell, _ in rows)
        columns["Version"] = [shorten(version, _LONGEST_VERSION) for version in versions]
    has_ties = any("–" in rank for rank in columns["Rank"])
    notes = [
        f"{work_name(held[0].bits, held[0].operation)}.",
        _MARGINS * any(map(_has_interval, columns["Against first"])),
        "A rank such as 1–2 is a tie." * has_ties,
        WINE_CNG * any(is_wines_cng(found, it.target, cell.engine) for it, cell, _ in rows),
        _left_out(sum(len(it.contenders) for it in held) - len(rows)),
    ]
    return _table(columns, notes)


def _short_name(found: Findings, target: str) -> str:
    return found.name(target).replace(UNDER_WINE, "Wine")


def _chosen(found: Findings, target: str) -> list[Cell]:
    """All tests if they fit, or else the fastest at the usual size and its chief operations."""
    measured = {cell for _, cell in found.throughput}
    cells = [cell for cell in found.manifest.cells if cell in measured]
    if len(cells) <= MOST_ROWS:
        return cells
    bits, baseline = usual_size(cell.bits for cell in cells), baseline_of(found.run)
    order = in_reading_order(cell.operation for cell in cells)
    tests = Counter(cell.operation for cell in cells if cell.bits == bits)
    several_variants = len({cell.variant for cell in cells}) > 1

    def interest(cell: Cell) -> tuple[bool, bool, int, int, bool, float]:
        row = found.throughput.get((target, cell))
        return (
            cell.bits != bits,
            several_variants and (cell.engine, cell.threads) != (baseline.engine, 1),
            -tests[cell.operation],
            order.index(cell.operation),
            cell.variant != baseline.variant,
            -row.ops_per_s if row else 0.0,
        )

    return sorted(cells, key=interest)[:MOST_ROWS]


def _test_names(cells: Sequence[Cell]) -> list[str]:
    contested = {(cell.bits, cell.operation) for cell in cells if cell.variant != "crt"}

    def name(cell: Cell) -> str:
        words = {
            f"{cell.operation} {cell.bits}": True,
            cell.variant: (cell.bits, cell.operation) in contested,
            cell.engine: cell.engine != "mont",
            count(cell.threads, "thread"): cell.threads > 1,
            count(cell.workers, "worker"): cell.workers > 1,
        }
        return " ".join(word for word, applies in words.items() if applies)

    return list(map(name, cells))


def _verdict_text(found: Findings, row: VerdictRow | None) -> str:
    if row is None:
        return ""
    ratio = _ratio_text(row.ratio, row.ratio_low, row.ratio_high)
    verdict = "" if digits.is_too_wide(row.ratio_low, row.ratio_high) else row.verdict
    mark = "" if found.is_shared(row.cell) else "*"
    return f"{ratio} {verdict}".strip() + mark


def _tests_table(found: Findings) -> Table:
    target = found.baseline if found.comparisons else found.main_target
    cells, baseline = _chosen(found, target), baseline_of(found.run)
    speedups = by_series(speedups_table(found.run), VerdictRow)
    over = baseline.variant if {cell.engine for cell in cells} == {baseline.engine} else None
    over = over or f"{baseline.variant} on {baseline.engine}"
    name = _short_name(found, target)
    columns = {
        "Test": _test_names(cells),
        "Safety": [found.safety(cell) for cell in cells],
        f"Ops/s\n{found.on(target)}": [_speed_text(found, target, cell) for cell in cells],
        f"Speed-up\nover {over}": [
            _ratio_text(it.ratio, it.ratio_low, it.ratio_high)
            if (it := speedups.get((target, cell)))
            else ""
            for cell in cells
        ],
    }
    others = [other for other in found.cells if other != target]
    for other in others[:_MOST_OTHER_SYSTEMS]:
        rows = [found.comparisons.get((other, cell)) for cell in cells]
        if any(rows):
            heading = f"{_short_name(found, other)}\nagainst {name}"
            columns[heading] = [_verdict_text(found, row) for row in rows]
        else:
            speeds = [_speed_text(found, other, cell) for cell in cells]
            columns[f"Ops/s\n{found.on(other)}"] = speeds
    texts = [text for values in list(columns.values())[2:] for text in values]
    unshown = len(others) - _MOST_OTHER_SYSTEMS
    notes = [
        _MARGINS * any(map(_has_interval, texts)),
        f"* {BUILDS}" * any(text.endswith("*") for text in texts),
        _left_out(len({cell for _, cell in found.throughput}) - len(cells)),
        f"The report has {count(unshown, 'more system')}." if unshown > 0 else "",
    ]
    return _table(columns, notes)
