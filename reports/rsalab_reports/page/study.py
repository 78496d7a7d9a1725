"""The Windows and Linux study (assa-agyei2023), whose published figures stand beside ours."""

from rsalab_analysis.claims import published_figures
from rsalab_reports.page.blocks import Block, Column, Text, Value, number
from rsalab_reports.page.findings import Findings
from rsalab_reports.page.rows import PublishedRow, rows_of

STUDY = "assa-agyei2023"
_SIZES = {512, 1024, 2048, 4096}


def is_its_kind(found: Findings) -> bool:
    """Whether `crt` signed and verified at the study's sizes, to replicate it or on two systems."""
    cells = {cell for _, cell in found.throughput if cell.variant == "crt" and cell.bits in _SIZES}
    sizes = [{c.bits for c in cells if c.operation == name} for name in ("sign", "verify")]
    if found.manifest.config.study == STUDY:
        return any(sizes)
    systems = {found.targets[name].os for name in found.cells}
    return len(sizes[0] & sizes[1]) > 1 and {"windows", "linux"} <= systems


def preface(found: Findings) -> list[Block]:
    real_windows = any(
        target.os == "windows" and not (target.wine or target.emulated)
        for target in map(found.targets.__getitem__, found.cells)
    )
    limit = (
        "Its laptops were not these machines, so compare ratios, not speeds."
        if real_windows
        else "No real Windows on a real CPU was measured here, so these figures can neither "
        "confirm nor refute the study’s."
    )
    return [
        Text(
            "Assa-Agyei and Olajide (2023) compared Windows 10 with Fedora 34 in four tables. Two "
            "are titled private and public “key generation” in MB/s, but their figures equal "
            "signatures or verifications a second times the key size. They appear here under "
            f"their true name, Mbit/s, with real key generation after them. {limit}",
            quiet=True,
        )
    ]


class PaperColumns:
    """One published table, with its ratio the same way up as ours."""

    def __init__(self, found: Findings, table: int) -> None:
        self._figures = {
            (row.os, row.bits): row.value
            for row in rows_of(published_figures(), PublishedRow)
            if row.study == STUDY and row.table == str(table)
        }
        windows_first = found.targets[found.baseline].os == "windows"
        self._first, self._second = ("windows", "linux") if windows_first else ("linux", "windows")

    def columns(self) -> list[Column]:
        return [number("Published", f"{self._second.title()} ÷ {self._first.title()}")]

    def values(self, bits: int) -> list[Value | str]:
        if (self._first, bits) not in self._figures:
            return [""]
        first, second = self._figures[self._first, bits], self._figures[self._second, bits]
        return [Value(f"{second / first:.2f}×", detail=f"{second:,.7g} ÷ {first:,.7g}")]
