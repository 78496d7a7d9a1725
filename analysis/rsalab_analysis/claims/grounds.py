"""Where a run can put a claim to the test, or why it cannot."""

import itertools
from dataclasses import dataclass

from rsalab_analysis.claims.catalogue import Claim
from rsalab_analysis.machines.likeness import FAIR_PAIR, differences, hardware_differs
from rsalab_analysis.runs.cell import Cell
from rsalab_analysis.runs.manifest import TargetRecord
from rsalab_analysis.runs.run import Run
from rsalab_analysis.statistics import Series


@dataclass(frozen=True)
class Trial:
    label: str  # of the target or targets
    pairs: list[tuple[Series, Series]]
    obstacle: str | None  # why these targets are no ground for the claim


def trials(claim: Claim, run: Run) -> list[Trial]:
    """Never empty: a run with no fit target gives a trial that says so."""
    if claim.across_systems:
        return _across_systems(claim, run) or [
            Trial("", [], "It needs a Linux and a Windows target in one run.")
        ]
    return _on_each_target(claim, run) or [Trial("", [], "The run has no target.")]


def _cells(claim: Claim) -> list[tuple[Cell, Cell]]:
    return [
        (claim.faster.cell(bits, claim.operation), claim.slower.cell(bits, claim.operation))
        for bits in claim.bits
    ]


def _cells_on(claim: Claim, run: Run, target: TargetRecord) -> list[tuple[Cell, Cell]]:
    """`mont` stands in for a `scalar` that was not measured, where it ran the same code."""
    pairs = _cells(claim)
    path = target.as_machine().paths.get("mont")
    same_code = path in ("adx", "portable") or run.manifest.engine("mont").scalar
    if not same_code or set(itertools.chain(*pairs)) <= set(run.manifest.cells):
        return pairs

    def on_mont(cell: Cell) -> Cell:
        return cell._replace(engine="mont") if cell.engine == "scalar" else cell

    standing_in = [(on_mont(faster), on_mont(slower)) for faster, slower in pairs]
    has_mont = any(cell.engine == "mont" for cell in run.manifest.cells)
    return standing_in if has_mont else pairs


def _on_each_target(claim: Claim, run: Run) -> list[Trial]:
    """Wine serves here: the arithmetic runs on the real CPU, and the claim is not about an OS."""
    return [
        Trial(
            target.label(name),
            [((name, faster), (name, slower)) for faster, slower in _cells_on(claim, run, target)],
            _emulation(target) or _too_few_cores(target, claim.faster.threads),
        )
        for name, target in run.manifest.targets.items()
    ]


def _across_systems(claim: Claim, run: Run) -> list[Trial]:
    targets = run.manifest.targets
    systems = ([name for name in targets if targets[name].os == os] for os in ("linux", "windows"))
    found = []
    for linux, windows, engine in itertools.product(*systems, claim.across_systems):
        label = f"{targets[linux].label(linux)} ÷ {targets[windows].label(windows)}"
        cells = [cell._replace(engine=engine) for cell, _ in _cells(claim)]
        pairs = [((linux, cell), (windows, cell)) for cell in cells]
        obstacle = _unfair(targets[linux], targets[windows])
        found.append(Trial(label if obstacle else f"{label}, engine {engine}", pairs, obstacle))
    return found


def _emulation(target: TargetRecord) -> str | None:
    if target.emulated:
        return "An emulated CPU has costs of its own, so it can neither confirm nor refute this."
    return None


def _too_few_cores(target: TargetRecord, threads: int) -> str | None:
    cores = target.as_machine().cores
    if threads > 1 and (cores or 0) < threads:
        return f"It needs {threads} cores, and the target has {cores or 'an unknown number'}."
    return None


def _unfair(linux: TargetRecord, windows: TargetRecord) -> str | None:
    if windows.wine:
        return "Wine is not Windows, so it can neither confirm nor refute this."
    if emulation := _emulation(linux) or _emulation(windows):
        return emulation
    first, second = linux.as_machine(), windows.as_machine()
    if "imported" in (linux.kind, windows.kind) or hardware_differs(first, second) is None:
        return "It is not known that the two systems ran on the same hardware."
    if titles := [it.title for it in differences(first, second, FAIR_PAIR)]:
        return f"The targets differ in {', '.join(titles)}, and not only in their system."
    return None
