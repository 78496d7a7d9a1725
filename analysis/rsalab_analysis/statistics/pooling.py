"""The tables of several runs together, with the machine as the unit."""

from collections.abc import Hashable, Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple, TypeVar

import numpy as np
import pandas as pd

from rsalab_analysis.machines.likeness import hardware_differs
from rsalab_analysis.machines.systems import system_title
from rsalab_analysis.runs.cell import CELL_COLUMNS, Cell
from rsalab_analysis.runs.copies import distinct_runs
from rsalab_analysis.runs.run import Run
from rsalab_analysis.statistics.comparisons import Ratio, judge_pairs, paired_ratio
from rsalab_analysis.statistics.estimate import CONFIDENCE, VERDICT_CONFIDENCE, Floats
from rsalab_analysis.statistics.machine_mean import (
    Finding,
    count_machines,
    findings_of,
    independent,
    mean_finding,
    pooled_estimates,
    pooled_ratio,
)
from rsalab_analysis.statistics.ratios import log_ratios_of, paired_work, rows_of
from rsalab_analysis.statistics.rounds import Series, grid_of
from rsalab_analysis.statistics.system_pairs import Member, SystemPair, system_pairs
from rsalab_analysis.statistics.throughput import consistent_log_throughput
from rsalab_analysis.statistics.verdicts import Judged, ratio_bounds

_Key = TypeVar("_Key", bound=Hashable)

_SPEED = ("ops_per_s", "ci_low", "ci_high")
_COLUMNS = [
    *("baseline", "target", "os", *CELL_COLUMNS, "ratio", "ratio_low", "ratio_high", "verdict"),
    *("single_low", "single_high", "rounds_to_settle", "rounds", "runs", "machines", "method"),
    *("hardware_differs", "baseline_label", "target_label"),
    *_SPEED,
    *(f"baseline_{name}" for name in _SPEED),
]
# So many comparisons at CONFIDENCE are as strict as one at VERDICT_CONFIDENCE.
_AS_STRICT_AS_A_VERDICT = round((1 - CONFIDENCE) / (1 - VERDICT_CONFIDENCE))


class _Measured(NamedTuple):
    """One member's figures in one cell."""

    member: Member
    method: str
    target: Finding  # of the throughput
    baseline: Finding


class PooledAverage(NamedTuple):
    """The geometric mean of a pair's ratios over `cells`, with VERDICT_CONFIDENCE."""

    cells: list[Cell]
    ratio: Ratio
    machines: int
    each: dict[Member, Ratio]  # of the members that measured all those cells


def pooled_table(runs: Sequence[Run]) -> pd.DataFrame:
    """A row for each pair of systems and cell, with real Windows first and Wine last."""
    tables = [table for pair in system_pairs(runs) if len(table := pair_table(pair))]
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=_COLUMNS)


def pair_table(pair: SystemPair) -> pd.DataFrame:
    """Its verdicts hold together. Both throughputs are over the very machines of the ratio."""
    ratios, measured = _by_cell(pair)
    rows = [[measured[finding] for finding in found] for found in ratios.values()]
    if len(pair.members) == 1 and ratios:  # nothing to pool, so it is judged as its run is
        own = pair.members[0].pairs()
        judged, _ = judge_pairs(pair.members[0].run, [own[cell] for cell in ratios])
    else:
        same_within = min(member.run.manifest.same_within for member in pair.members)
        judged = Judged(pooled_estimates(list(ratios.values())), same_within)
    differs = {hardware_differs(*member.machines) for member in pair.members}
    baseline = _speeds([[it.baseline for it in row] for row in rows])
    return pd.DataFrame(list(ratios), columns=CELL_COLUMNS).assign(
        baseline=pair.baseline,
        target=pair.target,
        os=pair.members[0].machines[1].os,
        **judged.columns() | {"rounds_to_settle": np.full(len(rows), np.nan)},
        rounds=judged.found.rounds,
        runs=[len({it.member.run for it in row}) for row in rows],
        machines=list(map(count_machines, ratios.values())),
        method=[" and ".join(sorted({it.method for it in row})) for row in rows],
        hardware_differs=pd.Series(
            [True in differs or (None if None in differs else False)] * len(rows), dtype=object
        ),
        baseline_label=pair.baseline_label,
        target_label=pair.target_label,
        **_speeds([[it.target for it in row] for row in rows]),
        **{f"baseline_{name}": values for name, values in baseline.items()},
    )[_COLUMNS]


def pooled_average(pair: SystemPair) -> PooledAverage | None:
    """Over the cells that most members measured, so that one short run does not narrow them.

    Key generation is too coarse, and some engines are built differently for each system. Those
    count only where nothing else ran.
    """
    ratios, measured = _by_cell(pair)
    having = {cell: {measured[it].member for it in found} for cell, found in ratios.items()}
    cells = [cell for cell in having if 2 * len(having[cell]) > len(pair.members)]
    manifest = pair.members[0].run.manifest
    cells = [cell for cell in cells if manifest.engine(cell.engine).shared] or cells
    cells = [cell for cell in cells if cell.operation != "keygen"] or cells
    pairs = {
        member: list(map(member.pairs().__getitem__, cells))
        for member in pair.members
        if cells and all(member in having[cell] for cell in cells)
    }
    if not pairs:
        return None
    each = {it: paired_ratio(it.run, own, _AS_STRICT_AS_A_VERDICT) for it, own in pairs.items()}
    findings = [mean_finding(member.run, own) for member, own in pairs.items()]
    alone = next(iter(each.values()))
    ratio = pooled_ratio(findings, VERDICT_CONFIDENCE) if len(each) > 1 else alone
    return PooledAverage(cells, ratio, count_machines(findings), each)


def pooled_throughput(runs: Sequence[Run]) -> pd.DataFrame:
    """A row for each system and cell. Two systems' rows may rest on different machines."""
    found: list[tuple[tuple[str, Cell], Finding]] = []
    for run in distinct_runs(runs):
        systems = {name: system_title(it.as_machine()) for name, it in run.manifest.targets.items()}
        found += [((systems[name], cell), it) for (name, cell), it in _throughputs(run).items()]
    rows = _independent_by_key(found)
    table = pd.DataFrame([(it, *cell) for it, cell in rows], columns=["system", *CELL_COLUMNS])
    return table.assign(
        **_speeds(list(rows.values())), machines=list(map(count_machines, rows.values()))
    )


@lru_cache(maxsize=1)  # a page asks for a pair's table and its average in turn
def _by_cell(pair: SystemPair) -> tuple[dict[Cell, list[Finding]], dict[Finding, _Measured]]:
    """The log ratios, and what lies behind each. Of several members, at least two have each."""
    found: list[tuple[Cell, Finding]] = []
    measured: dict[Finding, _Measured] = {}
    for member in pair.members:
        grid, pairs = grid_of(member.run), list(member.pairs().values())
        work, speeds = paired_work(grid, rows_of(grid, pairs)), _throughputs(member.run)
        ratios = findings_of(member.run, log_ratios_of(grid, work), pairs)
        for (target, baseline), ratio, by_turns in zip(pairs, ratios, work.by_turns, strict=True):
            if ratio.rounds:
                found.append((target[1], ratio))
                method = "turns" if by_turns else "process"
                measured[ratio] = _Measured(member, method, speeds[target], speeds[baseline])
    fewest = min(len(pair.members), 2)
    return {k: v for k, v in _independent_by_key(found).items() if len(v) >= fewest}, measured


def _independent_by_key(found: Iterable[tuple[_Key, Finding]]) -> dict[_Key, list[Finding]]:
    groups: dict[_Key, list[Finding]] = {}
    for key, finding in found:
        groups.setdefault(key, []).append(finding)
    return {key: independent(findings) for key, findings in groups.items()}


def _throughputs(run: Run) -> dict[Series, Finding]:
    series = grid_of(run).series
    found = findings_of(run, consistent_log_throughput(run), [[it] for it in series])
    return dict(zip(series, found, strict=True))


def _speeds(rows: Sequence[Sequence[Finding]]) -> dict[str, Floats]:
    found = pooled_estimates(rows)
    return dict(zip(_SPEED, (np.exp(found.value), *ratio_bounds(found, CONFIDENCE)), strict=True))
