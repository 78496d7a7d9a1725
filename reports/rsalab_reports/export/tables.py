"""The exported tables. Their columns are a promise: add at the end, never rename or remove."""

from collections.abc import Callable, Sequence

import pandas as pd

from rsalab_analysis import statistics
from rsalab_analysis.claims import claims_table, pooled_claims
from rsalab_analysis.machines.likeness import hardware_differs
from rsalab_analysis.runs.cell import CELL_COLUMNS, RELEASED_CELL_COLUMNS
from rsalab_analysis.runs.run import Method, Run

_CELL = " ".join(RELEASED_CELL_COLUMNS)
COLUMNS = {
    table: tuple(names.split())
    for table, names in {
        "throughput": f"target os {_CELL} ops_per_s ci_low ci_high samples overall_ops_per_s "
        "safety target_label run workers",
        "comparisons": f"baseline target {_CELL} ratio ratio_low ratio_high verdict single_low "
        "single_high rounds hardware_differs baseline_label target_label run method "
        "rounds_to_settle workers",
        "speedups": "target variant engine threads bits operation baseline_variant "
        "baseline_engine ratio ratio_low ratio_high verdict safety single_low single_high rounds "
        "method rounds_to_settle target_label run workers",
        "cells": f"target os {_CELL} samples mean_seconds sd_seconds min_seconds max_seconds cv "
        "peak_rss_bytes joules_per_op target_label run workers p50_seconds p99_seconds "
        "startup_seconds warm_up_seconds",
        "samples": f"target os {_CELL} round boot time status error count total_seconds "
        "startup_seconds loop_seconds cpu_seconds other_cpu_seconds steal_seconds host_load "
        "joules peak_rss_bytes checksum void target_label run warm_up_seconds p50_seconds "
        "p99_seconds workers",
        "turns": f"target os {_CELL} round repeat group boot time turns count total_seconds "
        "lost_seconds waited_seconds void target_label run workers",
        "claims": "study claim published measured ci_low ci_high verdict statement target reason "
        "rounds run",
        "pooled": f"baseline target {_CELL} ratio ratio_low ratio_high verdict single_low "
        "single_high rounds hardware_differs baseline_label target_label run method "
        "rounds_to_settle workers machines runs ops_per_s ci_low ci_high baseline_ops_per_s "
        "baseline_ci_low baseline_ci_high",
        "pooled-claims": "study claim published measured ci_low ci_high verdict statement target "
        "reason rounds engine machines one_by_one",
    }.items()
}
_WITH_UNITS = {name: f"{name}_seconds" for name in ("mean", "sd", "min", "max")} | {
    "peak_rss": "peak_rss_bytes"
}


def export_frame(runs: Sequence[Run], table: str) -> pd.DataFrame:
    if table not in COLUMNS:
        raise ValueError(f"There is no table {table!r}. Choose from {', '.join(COLUMNS)}.")
    columns = list(COLUMNS[table])
    if table in _OF_ALL_RUNS:
        return _OF_ALL_RUNS[table](runs)[columns]
    frames = [_labelled(run, _TABLES[table](run))[columns] for run in runs]
    filled = [frame for frame in frames if len(frame)]
    return pd.concat(filled, ignore_index=True) if filled else pd.DataFrame(columns=columns)


def _labelled(run: Run, frame: pd.DataFrame) -> pd.DataFrame:
    labels = {name: target.label(name) for name, target in run.manifest.targets.items()}
    named = [column for column in ("baseline", "target") if column in frame]
    return frame.rename(columns=_WITH_UNITS).assign(
        **{f"{column}_label": frame[column].map(labels) for column in named},
        run=run.manifest.run_id,
    )


def _throughput(run: Run) -> pd.DataFrame:
    return _with_safety(run, statistics.throughput_table(run))


def _speedups(run: Run) -> pd.DataFrame:
    return _with_safety(run, statistics.speedups_table(run).astype({"rounds_to_settle": "Int64"}))


def _with_safety(run: Run, frame: pd.DataFrame) -> pd.DataFrame:
    safety = {(record.variant, record.bits): record.safety for record in run.manifest.variants}
    keys = zip(frame["variant"], frame["bits"], strict=True)
    return frame.assign(safety=pd.Series([safety.get(key) for key in keys], dtype=object))


def _comparisons(run: Run) -> pd.DataFrame:
    frame = statistics.comparisons_table(run).astype({"rounds_to_settle": "Int64"})
    pairs = list(zip(frame["baseline"], frame["target"], strict=True))
    machines = {name: target.as_machine() for name, target in run.manifest.targets.items()}
    differs = {(a, b): hardware_differs(machines[a], machines[b]) for a, b in set(pairs)}
    return frame.assign(hardware_differs=pd.Series([differs[it] for it in pairs], dtype=object))


def _samples(run: Run, method: Method = "process") -> pd.DataFrame:
    frame = run.samples[run.samples["method"] == method]
    void = {(e.target, *e.cell) for e in run.manifest.exclusions if e.status == "void"}
    series = zip(*(frame[name].tolist() for name in ["target", *CELL_COLUMNS]), strict=True)
    return frame.assign(
        os=frame["target"].map({name: it.os for name, it in run.manifest.targets.items()}),
        void=[key in void or (None, *key[1:]) in void for key in series],
        peak_rss=frame["peak_rss"].astype("Int64"),
        turns=frame["turns"].astype("Int64"),
    )


def _cells(run: Run) -> pd.DataFrame:
    return statistics.cell_summary(run).astype({"peak_rss": "Int64"})


_OF_ALL_RUNS: dict[str, Callable[[Sequence[Run]], pd.DataFrame]] = {
    "claims": claims_table,
    "pooled": lambda runs: statistics.pooled_table(runs).assign(run="pooled"),
    "pooled-claims": pooled_claims,
}
_TABLES: dict[str, Callable[[Run], pd.DataFrame]] = {
    "throughput": _throughput,
    "comparisons": _comparisons,
    "cells": _cells,
    "samples": _samples,
    "speedups": _speedups,
    "turns": lambda run: _samples(run, "turns"),
}
