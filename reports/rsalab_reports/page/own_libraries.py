"""Each system with its own library, beside the same two systems with one shared program."""

from rsalab_analysis.runs.cell import Cell
from rsalab_analysis.statistics import Series
from rsalab_analysis.statistics.comparisons import judge_pairs
from rsalab_reports.page.blocks import (
    Block,
    Column,
    Heading,
    Rows,
    Table,
    Text,
    Value,
    badge,
    number,
)
from rsalab_reports.page.findings import (
    Findings,
    in_reading_order,
    least_parallel,
    preferred,
    program_specs,
)
from rsalab_reports.page.phrases import VERDICT_LEVEL
from rsalab_reports.page.verdict_values import ratio_and_verdict, ratio_value

_OWN_LIBRARY = {"windows": "cng", "linux": "libcrypto"}
_MOST_TABLES = 3
WINE_CNG = "Under Wine, CNG is Wine’s stand-in and not Microsoft’s code."


def own_library_blocks(found: Findings) -> list[Block]:
    others = [
        name for name, it in found.targets.items() if it.os != found.targets[found.baseline].os
    ]
    tables = list(filter(None, (_table(found, name) for name in others)))[:_MOST_TABLES]
    if not tables:
        return []
    text = (
        "With its own library, a system differs in the code as well: that ratio is what a service "
        "would see. Only the shared program, which is the same code on both, compares the systems."
    )
    return [Heading("Each system with its own library"), Text(text), *tables]


def is_wines_cng(found: Findings, target: str, engine: str) -> bool:
    library = found.manifest.engine(engine).library
    return found.targets[target].wine and library == _OWN_LIBRARY["windows"]


def _own_engine(found: Findings, target: str) -> str | None:
    """Of several copies of the library, the one that is installed on the system, if measured."""
    library = _OWN_LIBRARY.get(found.targets[target].os)
    measured = dict.fromkeys(cell.engine for cell in found.cells.get(target, []))
    engines = [it for it in measured if library and found.manifest.engine(it).library == library]
    installed = [it for it in engines if _is_installed_copy(found, it)]
    return preferred(engines, *installed, library or "") if engines else None


def _is_installed_copy(found: Findings, engine: str) -> bool:
    spec = program_specs(found.manifest).get(engine)
    return isinstance(spec, dict) and bool(spec.get("system"))


def _shared_ratio(found: Findings, target: str, cell: Cell) -> list[Value | str]:
    engines = [it for it in found.manifest.engines if found.manifest.engine(it).shared]
    for engine in sorted(engines, key=lambda it: it != "mont"):
        if row := found.comparisons.get((target, cell._replace(engine=engine))):
            return [*ratio_and_verdict(row)]
    return [Value("", detail="no figure"), ""]


def _table(found: Findings, target: str) -> Table | None:
    baseline = found.baseline
    own, theirs = _own_engine(found, target), _own_engine(found, baseline)
    if not (own and theirs):
        return None
    cells = [
        cell
        for cell in found.cells[target]
        if cell.engine == own and (baseline, cell._replace(engine=theirs)) in found.throughput
    ]
    if not cells:
        return None
    variant = preferred((cell.variant for cell in cells), "crt")
    order = in_reading_order(cell.operation for cell in cells)
    cells = sorted(
        least_parallel(cell for cell in cells if cell.variant == variant),
        key=lambda cell: (order.index(cell.operation), cell.bits),
    )
    pairs: list[tuple[Series, Series]] = [
        ((target, cell), (baseline, cell._replace(engine=theirs))) for cell in cells
    ]
    judged = judge_pairs(found.run, pairs)[0].columns()
    values = (judged[name].tolist() for name in ("ratio", "ratio_low", "ratio_high", "verdict"))
    rows: Rows = [
        [
            *(cell.operation, str(cell.bits)),
            *(ratio_value(ratio, low, high), badge(verdict)),
            *_shared_ratio(found, target, cell),
        ]
        for cell, ratio, low, high, verdict in zip(cells, *values, strict=True)
    ]
    columns = [
        *(Column("Operation"), number("Bits")),
        *(number("Own libraries", f"{VERDICT_LEVEL} interval"), Column("Verdict", "own libraries")),
        *(number("Shared program", f"{VERDICT_LEVEL} interval"), Column("Verdict", "shared")),
    ]
    title = f"Throughput of {own} {found.on(target)} over that of {theirs} {found.on(baseline)}"
    return Table(columns, rows, title, _note(found, {target: own, baseline: theirs}))


def _note(found: Findings, engines: dict[str, str]) -> str:
    notes = []
    for target, engine in engines.items():
        record = found.targets[target]
        if is_wines_cng(found, target, engine):
            notes.append(WINE_CNG)
        elif record.os == "linux" and not _is_installed_copy(found, engine):
            notes.append(f"This {engine} is not the copy that is installed {found.on(target)}.")
    return " ".join(notes)
