"""Which targets of several runs make the same comparison, whatever their owners called them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from rsalab_analysis.machines.facts import Machine
from rsalab_analysis.machines.likeness import hardware_differs
from rsalab_analysis.machines.systems import SYSTEMS, system_title
from rsalab_analysis.runs.cell import Cell
from rsalab_analysis.runs.copies import distinct_runs
from rsalab_analysis.runs.run import Run
from rsalab_analysis.statistics.ratios import Pair
from rsalab_analysis.statistics.rounds import grid_of


class Member(NamedTuple):
    """Two targets of one run."""

    run: Run
    baseline: str
    target: str

    @property
    def machines(self) -> tuple[Machine, Machine]:
        targets = self.run.manifest.targets
        return targets[self.baseline].as_machine(), targets[self.target].as_machine()

    def pairs(self) -> dict[Cell, Pair]:
        """In the cells that both measured."""
        grid = grid_of(self.run)
        return {
            cell: ((name, cell), (self.baseline, cell))
            for name, cell in grid.series
            if name == self.target and (self.baseline, cell) in grid.row_of
        }


class _Side(NamedTuple):
    name: str
    system: str
    is_named: bool  # whether only targets of this name belong to it


@dataclass(frozen=True, eq=False)
class SystemPair:
    baseline: str
    target: str
    baseline_label: str
    target_label: str
    members: list[Member]


def system_pairs(runs: Sequence[Run]) -> list[SystemPair]:
    """Real Windows first, and Wine and emulated CPUs last. Empty unless two runs share a pair."""
    groups: dict[tuple[_Side, _Side], list[Member]] = {}
    for run in distinct_runs(runs):
        for (baseline, target), member in _members(run):
            if (target, baseline) in groups:
                groups[target, baseline].append(Member(run, member.target, member.baseline))
            else:
                groups.setdefault((baseline, target), []).append(member)
    shared = {key for key, members in groups.items() if len({it.run for it in members}) > 1}

    def rank(key: tuple[_Side, _Side]) -> tuple[bool, bool, bool, int]:
        machines = groups[key][0].machines
        is_unreal = any(it.wine or it.emulated for it in machines)
        return is_unreal, key[0].is_named, machines[1].os != "windows", -len(groups[key])

    # One student with real Windows still comes before nine with Wine.
    kept = [key for key in groups if key in shared or (shared and not key[0].is_named)]
    return [_pair(*key, groups[key]) for key in sorted(kept, key=rank)]


def _system(machine: Machine) -> _Side:
    """WSL 2 is real Linux in a virtual machine, and is pooled with any other."""
    plain = machine.model_copy(update={"wsl": None}) if machine.wsl == 2 else machine
    return _Side("wine" if machine.wine else machine.os, system_title(plain), False)


def _members(run: Run) -> Iterator[tuple[tuple[_Side, _Side], Member]]:
    """Two systems on one machine are known by their systems, and any other two by their names."""
    measured = {name for name, _ in grid_of(run).series}
    machines = {name: it.as_machine() for name, it in run.manifest.targets.items()}
    systems = {name: _system(machine) for name, machine in machines.items()}
    order = {os: place for place, os in enumerate(SYSTEMS)}
    on_host: dict[str | None, dict[_Side, str]] = {}
    for name, it in sorted(machines.items(), key=lambda it: (it[1].wine, order.get(it[1].os, 0))):
        if name in measured and it.os in SYSTEMS and it.kind != "imported":
            on_host.setdefault(it.host, {}).setdefault(systems[name], name)
    covered = set()
    for first, *others in (on_one.values() for on_one in on_host.values()):
        for name in others:
            member = Member(run, first, name)
            if hardware_differs(machines[first], machines[name]) is False and member.pairs():
                covered.add(frozenset((first, name)))
                yield (systems[first], systems[name]), member
    first, *others = machines
    for name in others:
        member = Member(run, first, name)
        if frozenset((first, name)) not in covered and member.pairs():
            baseline, target = (_Side(it, systems[it].system, True) for it in (first, name))
            yield (baseline, target), member


def _pair(baseline: _Side, target: _Side, members: list[Member]) -> SystemPair:
    machines = zip(*(member.machines for member in members), strict=True)
    labels = map(_label, (baseline, target), machines)
    return SystemPair(baseline.name, target.name, next(labels), next(labels), members)


def _label(side: _Side, machines: Sequence[Machine]) -> str:
    name = side.name if side.is_named else None
    titles = {system_title(machine, name) for machine in machines}
    if len(titles) == 1:
        return titles.pop()
    return f"{f'“{name}”' if name else side.system} (some in WSL 2)"
