"""How each variant's gain changes when the arithmetic moves to the vector unit."""

from rsalab_analysis.runs.cell import Cell
from rsalab_analysis.statistics import Ratio
from rsalab_reports import digits
from rsalab_reports.page.blocks import Block, Column, Rows, Table, Value, estimate, number
from rsalab_reports.page.findings import Findings, least_parallel, preferred, usual_size
from rsalab_reports.page.phrases import LANES_CAVEAT, VERDICT_LEVEL, operation_name

_VECTOR_PATHS = {"ifma": "AVX-512 IFMA", "avx2": "AVX2"}
_MOST_ROWS = 100


def vector_gains(found: Findings, reference: str) -> list[Block]:
    """A table, where variants were measured both on `scalar` and on an engine's vector path."""
    target = found.main_target
    paths = found.machines[target].paths
    units = {name: _VECTOR_PATHS[path] for name, path in paths.items() if path in _VECTOR_PATHS}

    def has_gain(cell: Cell, engine: str) -> bool:
        sides = (cell._replace(engine=engine, variant=it) for it in (cell.variant, reference))
        return all((target, side) in found.throughput for side in sides)

    cells = [
        cell
        for cell in found.cells[target]
        if cell.engine == "scalar" and cell.variant != reference and has_gain(cell, "scalar")
        if any(has_gain(cell, engine) for engine in units)
    ]
    if not cells:
        return []
    cells = _one_setting(cells)[:_MOST_ROWS]
    engines = [engine for engine in units if any(has_gain(cell, engine) for cell in cells)]
    columns = [Column("Variant"), number("scalar", "speed-up")]
    for engine in engines:
        columns += [number(engine, f"speed-up, {units[engine]}"), number("Change", "over scalar")]
    among = len(cells) * len(engines)
    rows: Rows = []
    for cell in cells:
        row: list[str | Value] = [cell.variant, _gain(found, cell, reference, among)]
        for engine in engines:
            vector = cell._replace(engine=engine)
            row += [
                _gain(found, vector, reference, among),
                _change(found, vector, reference, among),
            ]
        rows.append(row)
    title = (
        f"How the vector unit changes each gain over {reference}: "
        f"{operation_name(cells[0].operation)} at {cells[0].bits} bits {found.on(target)}"
    )
    note = (
        "A change below 1 means that the vector unit helps the reference more than the variant. "
        f"The intervals of each kind of column hold together with {VERDICT_LEVEL} confidence."
    )
    return [Table(columns, rows, title, f"{note} {LANES_CAVEAT}" if "lanes" in engines else note)]


def _one_setting(cells: list[Cell]) -> list[Cell]:
    operation = preferred((cell.operation for cell in cells), "decrypt", "sign")
    cells = [cell for cell in cells if cell.operation == operation]
    bits = usual_size(cell.bits for cell in cells)
    return least_parallel(cell for cell in cells if cell.bits == bits)


def _shown(ratio: Ratio) -> Value:
    if not digits.known(ratio.value):
        return Value("", detail="no figure")
    return estimate(ratio.value, ratio.low, ratio.high, "×")


def _gain(found: Findings, cell: Cell, reference: str, among: int) -> Value:
    target = found.main_target
    pair = (target, cell), (target, cell._replace(variant=reference))
    return _shown(found.judged_ratio([pair], among))


def _change(found: Findings, cell: Cell, reference: str, among: int) -> Value:
    """The gain on the cell's engine over the gain on `scalar`, with the rounds of both paired."""
    target, scalar = found.main_target, cell._replace(engine="scalar")
    gain = (target, cell), (target, cell._replace(variant=reference))
    loss = (target, scalar._replace(variant=reference)), (target, scalar)
    # The geometric mean of the two is the square root of their product.
    root = found.judged_ratio([gain, loss], among)
    return _shown(Ratio(root.value**2, root.low**2, root.high**2, root.rounds))
