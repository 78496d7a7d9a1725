"""Question 3: how cost grows with the key, and what engines and threads change."""

from collections.abc import Sequence
from dataclasses import replace

from rsalab_analysis import statistics
from rsalab_analysis.runs.cell import Cell
from rsalab_analysis.statistics import Series
from rsalab_reports import digits
from rsalab_reports.charts.curves import Curve, Point, curve_chart
from rsalab_reports.charts.drawing import COLOURS, draw
from rsalab_reports.page.blocks import (
    Block,
    Column,
    Figure,
    Fold,
    Gallery,
    Rows,
    Section,
    Table,
    Value,
    estimate,
    number,
)
from rsalab_reports.page.cell_tables import cell_values
from rsalab_reports.page.findings import Findings, in_reading_order, plainest, preferred
from rsalab_reports.page.phrases import LANES_CAVEAT, LEVEL, capital, count, operation_name
from rsalab_reports.page.rows import ScalingRow, rows_of

# Beyond this distance of a size from the fitted line, one exponent is only a rough summary.
_POOR_FIT = 0.15
_MOST_ROWS = 1000
_MOST_ROWS_BESIDE_CHART = 8


def scaling_section(found: Findings) -> Section | None:
    fits: dict[Series, ScalingRow] = {
        (row.target, row.family): row
        for row in rows_of(statistics.scaling_table(found.run), ScalingRow)
        if digits.known(row.exponent)
    }
    if not fits:
        return None
    target = preferred((name for name, _ in fits), found.main_target)
    families = plainest(family for name, family in fits if name == target)
    variant = preferred((family.variant for family in families), "crt")
    by_operation = {it.operation: it for it in families if it.variant == variant}
    chosen = [by_operation[name] for name in in_reading_order(by_operation)]
    lead = chosen[0]
    setting = f"{lead.engine}, {found.on(target)}"
    figures = [
        _figure(found, fits, target, chosen, "operation", "By operation", f"{variant}, {setting}")
    ]
    for operation in ("decrypt", lead.operation):
        rivals = [family for family in families if family.operation == operation]
        if len(rivals) > 1:
            rivals.sort(key=lambda it: (it.variant != variant, it.variant != "standard"))
            title = f"{capital(operation_name(operation))}, by variant"
            figures.append(_figure(found, fits, target, rivals, "variant", title, setting))
            break
    table = _table(found, fits)
    blocks: list[Block] = [
        Gallery(figures),
        Fold("Every fitted exponent", [table], count(len(fits), "row"), appendix=True),
    ]
    if len(figures) == 1 and len(fits) <= _MOST_ROWS_BESIDE_CHART:
        blocks = [replace(figures[0], table=table)]
    answer, details = _answer(found, fits[target, lead])
    return Section(
        "scaling", "How does cost grow with key size?", blocks, answer, details, "Scaling"
    )


def _answer(found: Findings, fit: ScalingRow) -> tuple[str, list[str]]:
    exponent = fit.exponent, fit.ci_low, fit.ci_high
    sure = f"{LEVEL} interval " if digits.known(*exponent) else ""
    variant = "" if fit.variant == "crt" else f" with {fit.variant}"
    sentence = (
        f"From {fit.min_bits} to {fit.max_bits} bits {found.on(fit.target)}, each doubling of the "
        f"key size makes {operation_name(fit.operation)}{variant} take "
        f"{'very roughly' if fit.misfit > _POOR_FIT else 'about'} "
        f"{digits.significant(2**fit.exponent, 2)}× as long."
    )
    details = [
        f"The time grows as the key size to the power {digits.figure(*exponent)} "
        f"({sure}{digits.interval(*exponent)})."
    ]
    if fit.misfit > _POOR_FIT:
        details.append(
            f"One size lies {fit.misfit:.0%} off the line, so do not extrapolate from it."
        )
    return sentence, details + ([LANES_CAVEAT] if fit.engine == "lanes" else [])


def _figure(
    found: Findings,
    fits: dict[Series, ScalingRow],
    target: str,
    families: Sequence[Cell],
    varied: str,
    title: str,
    setting: str,
) -> Figure:
    curves = []
    for family in families[: len(COLOURS)]:
        cells = sorted(cell for cell in found.cells[target] if cell._replace(bits=0) == family)
        rows = [found.throughput[target, cell] for cell in cells]
        points = [Point(it.bits, 1 / it.ops_per_s, 1 / it.ci_high, 1 / it.ci_low) for it in rows]
        fit = fits[target, family]
        exponent = digits.figure(fit.exponent, fit.ci_low, fit.ci_high)
        curves.append(Curve(getattr(family, varied), f"k = {exponent}", points))
    caption = f"{setting}. Log scales, with {LEVEL} intervals; k is the fitted exponent."
    if len(families) > len(curves):
        caption += f" {len(curves)} of {len(families)} are drawn; the table has them all."
    return Figure(title, caption, draw(curve_chart(curves, "time per operation")))


def _table(found: Findings, fits: dict[Series, ScalingRow]) -> Table:
    columns = [
        *(Column("System"), Column("Variant"), Column("Engine"), number("Threads")),
        *(Column("Operation"), Column("Bits"), number("Exponent", f"{LEVEL} interval")),
        number("Worst misfit", "%"),
    ]
    rows: Rows = [
        [
            *(found.name(fit.target), *cell_values(fit.family)[:3], fit.operation),
            f"{fit.min_bits} to {fit.max_bits}",
            estimate(fit.exponent, fit.ci_low, fit.ci_high),
            Value(f"{100 * fit.misfit:.0f}", fit.misfit)
            if fit.sizes > 2
            else Value("", detail="two sizes"),
        ]
        for fit in list(fits.values())[:_MOST_ROWS]
    ]
    note = "The misfit is how far the worst size lies from the fitted line."
    return Table(columns, rows, note=note + (len(fits) > len(rows)) * f" The first {len(rows):,}.")
