"""How two labs differ, and whether they computed the same results."""

from collections import defaultdict
from typing import NamedTuple

import pandas as pd

from rsalab_analysis.runs.cell import CELL_COLUMNS, Cell
from rsalab_analysis.runs.manifest import Manifest, TargetRecord
from rsalab_analysis.runs.run import Run

_FACTS = {
    "cpu_model": "CPU",
    "cores": "cores",
    "os_name": "system",
    "os_version": "system version",
    "hypervisor": "hypervisor",
    "governor": "governor",
    "power_plan": "power plan",
    "path_mont": "instructions of mont",
}
_HASH_DIGITS = 12


def _kind_of(target: TargetRecord) -> tuple[str, bool, bool]:
    return target.os, target.wine, target.emulated


def counterparts(original: Manifest, ours: Manifest) -> dict[str, str]:
    """For each original target, ours with the same system, Wine and emulation, if there is one."""
    free = dict(ours.targets)
    found: dict[str, str] = {}
    for by_name in (True, False):
        for name, target in original.targets.items():
            alike = [
                own
                for own, candidate in free.items()
                if _kind_of(candidate) == _kind_of(target) and (own == name or not by_name)
            ]
            if alike and name not in found:
                found[name] = alike[0]
                del free[alike[0]]
    return found


def _traits(target: TargetRecord) -> dict[str, object]:
    return {
        "kind": target.kind,
        "architecture": target.arch,
        **{title: target.facts.get(name) for name, title in _FACTS.items()},
        **target.tools,
        "rsabench binary": target.hashes.get("rsabench", "")[:_HASH_DIGITS] or None,
    }


def differences(original: Manifest, ours: Manifest) -> pd.DataFrame:
    rows = []

    def compare(subject: str, theirs: dict[str, object], own: dict[str, object]) -> None:
        for trait in theirs | own:
            if (both := (theirs.get(trait), own.get(trait)))[0] != both[1]:
                rows.append((subject, trait, *("unknown" if v is None else str(v) for v in both)))

    def software(manifest: Manifest) -> dict[str, object]:
        source = (manifest.source_sha256 or "")[:_HASH_DIGITS] or None
        return {"version": manifest.rsalab_version, "source of rsabench": source}

    compare("rsalab", software(original), software(ours))
    matched = counterparts(original, ours)
    for name, target in original.targets.items():
        if name in matched:
            compare(target.label(name), _traits(target), _traits(ours.targets[matched[name]]))
        else:
            rows.append((target.label(name), "target", target.os, "none like it"))
    for name, target in ours.targets.items():
        if name not in matched.values():
            rows.append((target.label(name), "target", "none like it", target.os))
    return pd.DataFrame(rows, columns=["Of", "What", "Original", "This lab"])


class Checksums(NamedTuple):
    identical: list[Cell]
    different: list[Cell]
    not_compared: list[Cell]  # one lab has no result


def _checksums(run: Run) -> dict[tuple[Cell, int, int | None], set[str]]:
    """By cell, count, and for keygen the round, which picks the keys."""
    found: dict[tuple[Cell, int, int | None], set[str]] = defaultdict(set)
    for each in run.manifest.calibrations:
        if each.checksum:
            found[each.cell, each.check_count, None].add(each.checksum)
    for row in run.samples.dropna(subset="checksum").to_dict("records"):
        cell = Cell._make(row[name] for name in CELL_COLUMNS)
        keys_of = row["round"] if cell.operation == "keygen" else None
        found[cell, row["count"], keys_of].add(row["checksum"])
    return found


def compare_checksums(original: Run, ours: Run) -> Checksums:
    theirs, own = _checksums(original), _checksums(ours)
    agrees: dict[Cell, bool] = {}
    for work in (work for work in theirs if work in own):
        agrees[work[0]] = agrees.get(work[0], True) and len(theirs[work] | own[work]) == 1
    cells = dict.fromkeys(cell for cell, _, _ in theirs)
    return Checksums(
        identical=[cell for cell in cells if agrees.get(cell)],
        different=[cell for cell in cells if agrees.get(cell) is False],
        not_compared=[cell for cell in cells if cell not in agrees],
    )
