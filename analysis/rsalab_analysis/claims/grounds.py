"""Where a run can put a claim to the test, or why it cannot."""

import itertools
from dataclasses import dataclass

from rsalab_analysis.machines.likeness import FAIR_PAIR, differences, hardware_differs
from rsalab_analysis.machines.systems import SYSTEMS
from rsalab_analysis.runs.cell import Cell
from rsalab_analysis.runs.manifest import TargetRecord
from rsalab_analysis.runs.run import Run
from rsalab_analysis.runs.stored_claim import StoredClaim
from rsalab_analysis.statistics.ratios import Pair


@dataclass(frozen=True)
class Trial:
    engine: str  # which of the claim's `engines`
    pairs: list[Pair]
    obstacle: str | None  # why these targets are no ground for the claim

    @property
    def targets(self) -> list[str]:
        """That of both sides, or the fast one's and the slow one's."""
        return list(dict.fromkeys(target for pair in self.pairs for target, _ in pair))


def trials(claim: StoredClaim, run: Run) -> list[Trial]:
    """Never empty: a run with no fit target gives a trial that says so."""
    targets = run.manifest.targets
    fast, slow = (
        [name for name in targets if side.os in (None, targets[name].os)]
        for side in (claim.fast, claim.slow)
    )
    places = itertools.product(fast, slow) if claim.is_across_systems else ((it, it) for it in fast)
    found = [_trial(claim, run, *place, engine) for place in places for engine in claim.engines]
    systems = dict.fromkeys(SYSTEMS.get(str(it.os), it.os) for it in (claim.fast, claim.slow))
    needed = " and ".join(f"a {system}" for system in systems)
    return found or [Trial("", [], f"It needs {needed} target in one run.")]


def _trial(claim: StoredClaim, run: Run, fast: str, slow: str, engine: str) -> Trial:
    targets = {name: run.manifest.targets[name] for name in (fast, slow)}
    obstacles = (_unfit(claim, target) for target in targets.values())
    obstacle = next(filter(None, obstacles), None)
    cells = claim.cells(engine)
    if fast == slow:
        cells = _with_stand_in(cells, run, targets[fast])
    else:
        obstacle = obstacle or _unfair(*targets.values())
    return Trial(engine, [((fast, a), (slow, b)) for a, b in cells], obstacle)


def _with_stand_in(
    pairs: list[tuple[Cell, Cell]], run: Run, target: TargetRecord
) -> list[tuple[Cell, Cell]]:
    """`mont` stands in for a `scalar` that was not measured, where it ran the same code."""
    cells, measured = set(itertools.chain(*pairs)), set(run.manifest.cells)
    if cells <= measured or any(cell.engine == "mont" for cell in cells):
        return pairs
    path = target.as_machine().paths.get("mont")
    same_code = path in ("adx", "portable") or run.manifest.engine("mont").scalar
    if not same_code or not any(cell.engine == "mont" for cell in measured):
        return pairs

    def on_mont(cell: Cell) -> Cell:
        return cell._replace(engine="mont") if cell.engine == "scalar" else cell

    return [(on_mont(faster), on_mont(slower)) for faster, slower in pairs]


def _unfit(claim: StoredClaim, target: TargetRecord) -> str | None:
    """Wine serves for a claim that names no system: the arithmetic runs on the real CPU."""
    machine, cannot = target.as_machine(), "so it can neither confirm nor refute this."
    if claim.fast.os and machine.wine:
        return f"Wine is not Windows, {cannot}"
    if claim.fast.os and machine.wsl == 1:
        return f"WSL 1 is not Linux, {cannot}"
    if machine.emulated:
        return f"An emulated CPU has costs of its own, {cannot}"
    threads = max((side.threads or 1) * (side.workers or 1) for side in (claim.fast, claim.slow))
    if threads > 1 and (machine.cores or 0) < threads:
        return (
            f"It needs {threads} cores, and the target has {machine.cores or 'an unknown number'}."
        )
    return None


def _unfair(*targets: TargetRecord) -> str | None:
    first, second = (target.as_machine() for target in targets)
    if "imported" in (first.kind, second.kind) or hardware_differs(first, second) is None:
        return "It is not known that the two systems ran on the same hardware."
    if titles := [it.title for it in differences(first, second, FAIR_PAIR)]:
        return f"The targets differ in {', '.join(titles)}, and not only in their system."
    return None
