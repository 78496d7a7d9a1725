"""The Windows and Linux study (assa-agyei2023), whose published figures stand beside ours."""

from collections.abc import Iterable
from typing import NamedTuple

from rsalab_analysis.claims import built_in_studies
from rsalab_analysis.machines.facts import Machine
from rsalab_analysis.runs.cell import Cell
from rsalab_reports.page.blocks import Block, Column, Text, Value, number
from rsalab_reports.page.findings import Findings

STUDY = "assa-agyei2023"
_SIZES = {512, 1024, 2048, 4096}


class Measure(NamedTuple):
    title: str
    operation: str
    in_megabits: bool = False
    study_table: int | None = None

    def scale(self, bits: int) -> float:
        """From operations a second to its own unit."""
        return bits / 1e6 if self.in_megabits else 1


STUDY_MEASURES = (
    Measure("Private operations, in Mbit/s", "sign", True, 2),
    Measure("Public operations, in Mbit/s", "verify", True, 3),
    Measure("Signing", "sign", study_table=4),
    Measure("Verification", "verify", study_table=5),
)


def is_its_kind(found: Findings) -> bool:
    systems = {found.targets[name].os for name in found.cells}
    cells = (cell for _, cell in found.throughput)
    return has_its_tables(cells, systems, found.manifest.config.study == STUDY)


def has_its_tables(cells: Iterable[Cell], systems: set[str], is_named: bool) -> bool:
    """Whether `crt` signed and verified at the study's sizes, to replicate it or on two systems."""
    cells = {cell for cell in cells if cell.variant == "crt" and cell.bits in _SIZES}
    sizes = [{c.bits for c in cells if c.operation == name} for name in ("sign", "verify")]
    if is_named:
        return any(sizes)
    return len(sizes[0] & sizes[1]) > 1 and {"windows", "linux"} <= systems


def preface(found: Findings) -> list[Block]:
    return [preface_for(found.machines[name] for name in found.cells)]


def preface_for(machines: Iterable[Machine]) -> Text:
    limit = (
        "Its laptops were not these machines, so compare ratios, not speeds."
        if any(it.os == "windows" and not (it.wine or it.emulated) for it in machines)
        else "No real Windows on a real CPU was measured here, so these figures can neither "
        "confirm nor refute the study’s."
    )
    return Text(
        "Assa-Agyei and Olajide (2023) compared Windows 10 with Fedora 34 in four tables. Two "
        "are titled private and public “key generation” in MB/s, but their figures equal "
        "signatures or verifications a second times the key size. They appear here under "
        f"their true name, Mbit/s. {limit}",
        quiet=True,
    )


def published(table: int, bits: int) -> tuple[float, float] | None:
    """The figures that it prints for Linux and for Windows."""
    for claim in built_in_studies()[STUDY].claims:
        if claim.id.startswith(f"table{table}-") and claim.bits == [bits]:
            return claim.figures[0], claim.figures[1]
    return None


class PaperColumns:
    """One published table, with its ratio the same way up as ours."""

    def __init__(self, baseline_os: str, table: int) -> None:
        self._table, self._windows_first = table, baseline_os == "windows"

    def columns(self) -> list[Column]:
        return [
            number("Published", "Linux ÷ Windows" if self._windows_first else "Windows ÷ Linux")
        ]

    def values(self, bits: int) -> list[Value | str]:
        if not (figures := published(self._table, bits)):
            return [""]
        top, bottom = figures if self._windows_first else reversed(figures)
        return [Value(f"{top / bottom:.2f}×", top / bottom, f"{top:,.7g} ÷ {bottom:,.7g}")]
