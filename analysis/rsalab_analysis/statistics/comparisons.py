"""Which pairs make a table of ratios, and how the rows of one table are judged together."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any

from rsalab_analysis.grouping import grouped
from rsalab_analysis.runs.pairs import scheme_pairs
from rsalab_analysis.runs.run import Run
from rsalab_analysis.runs.stored_config import Subject
from rsalab_analysis.statistics.moderated_variance import with_moderated_variance
from rsalab_analysis.statistics.ratios import (
    Pair,
    Paired,
    has_odd_round,
    log_ratios_of,
    paired_work,
    rows_of,
)
from rsalab_analysis.statistics.rounds import Series, grid_of
from rsalab_analysis.statistics.separate_boots import are_apart, log_ratios_over_boots
from rsalab_analysis.statistics.verdicts import Judged


def baseline_pairs(run: Run, baseline: str = "") -> list[Pair]:
    """Each series of another target, and its like on the baseline: by default, the first target."""
    grid, baseline = grid_of(run), baseline or next(iter(run.manifest.targets))
    libraries = _imported_libraries(run)
    pairs = []
    for target, cell in grid.series:
        is_library = libraries.get(target) == cell.engine and baseline in libraries
        counterpart = cell._replace(engine=libraries[baseline]) if is_library else cell
        if target != baseline and (baseline, counterpart) in grid.row_of:
            pairs.append(((target, cell), (baseline, counterpart)))
    return pairs


def _imported_libraries(run: Run) -> dict[str, str]:
    """The engine of each import that holds one library's own benchmark, and so stands for it."""
    imported = {name for name, target in run.manifest.targets.items() if target.kind == "imported"}
    engines = defaultdict(set)
    for target, cell in grid_of(run).series if imported else ():
        engines[target].add(cell.engine)
    only = {name: min(engines[name]) for name in imported if len(engines[name]) == 1}
    return {name: it for name, it in only.items() if run.manifest.engine(it).timer == "own clock"}


def baseline_of(run: Run) -> Subject:
    return run.manifest.baseline.or_usual(run.manifest.cells)


def speedup_pairs(run: Run) -> list[Pair]:
    baseline = baseline_of(run)
    return contrast_pairs(grid_of(run).series, variant=baseline.variant, engine=baseline.engine)


def scheme_table(series: Collection[Series], variant: str, engine: str) -> list[Pair]:
    """Each scheme over RSA at each size, on its target."""
    return [
        ((target, scheme), (target, rsa))
        for target, own in grouped(series, lambda it: it[0]).items()
        for scheme, rsa in scheme_pairs([cell for _, cell in own], variant, engine)
    ]


def asked_tables(run: Run) -> list[list[Pair]]:
    """What a run asks: of its targets, its speed-ups, its schemes and its callers."""
    series, usual = grid_of(run).series, baseline_of(run)
    schemes = scheme_table(series, str(usual.variant), str(usual.engine))
    return [baseline_pairs(run), speedup_pairs(run), schemes, contrast_pairs(series, callers=1)]


def references(run: Run) -> dict[str, Any]:
    """For each field of a cell, the value that its other values are compared with."""
    baseline = baseline_of(run)
    threads = min((cell.threads for cell in run.manifest.cells), default=1)
    return {
        "variant": baseline.variant,
        "engine": baseline.engine,
        "threads": threads,
        "workers": 1,
        "callers": 1,
    }


def contrast_pairs(series: Collection[Series], **change: Any) -> list[Pair]:
    """Each series, and the one that differs from it only by this change of its cell."""
    known = set(series)
    candidates = (((t, cell), (t, cell._replace(**change))) for t, cell in series)
    return [(a, b) for a, b in candidates if a != b and b in known]


def judge_pairs(run: Run, pairs: Sequence[Pair]) -> tuple[Judged, Paired]:
    """The pairs as the rows of one table."""
    grid = grid_of(run)
    work = paired_work(grid, rows_of(grid, pairs))
    kinds = [
        (a[0], b[0], by_turns, a[1].traits.is_random, _cores(a, b), _programs(run, a, b))
        for (a, b), by_turns in zip(pairs, work.by_turns.tolist(), strict=True)
    ]
    found = log_ratios_of(grid, work)
    moderated = with_moderated_variance(found, kinds, has_odd_round(grid, work))
    # Imports were not measured alike, as far as we know.
    shared = found.where(work.has_import(grid), moderated)
    if (apart := are_apart(run, pairs)).any():
        over_boots = log_ratios_over_boots(run, pairs)
        shared, found = over_boots.where(apart, shared), over_boots.where(apart, found)
    return Judged.in_run(run, shared, found), work


def _cores(first: tuple[str, Any], second: tuple[str, Any]) -> tuple[int, int, int]:
    return first[1].threads, first[1].cores, second[1].cores


def _programs(run: Run, *pair: tuple[str, Any]) -> tuple[str, ...]:
    return tuple(run.manifest.engine(cell.engine).program for _, cell in pair)
