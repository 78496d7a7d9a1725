"""A run's figures as frames, with a row for each, which suit assertions on many at once."""

import numpy as np

from rsalab_analysis.statistics.comparisons import baseline_of, baseline_pairs, speedup_pairs
from rsalab_analysis.statistics.rounds import grid_of, series_frame
from rsalab_analysis.statistics.run_ratios import RunRatios
from rsalab_analysis.statistics.scaling import fits
from rsalab_analysis.statistics.summaries import startups


def comparisons_table(run):
    return _ratios(run, baseline_pairs(run)).assign(baseline=next(iter(run.manifest.targets)))


def speedups_table(run):
    baseline, table = baseline_of(run), _ratios(run, speedup_pairs(run))
    return table.assign(baseline_variant=baseline.variant, baseline_engine=baseline.engine)


def scaling_table(run):
    found = fits(run)
    table = _estimates(run, {key: it.exponent for key, it in found.items()}, "exponent")
    return table.assign(misfit=[it.misfit for it in found.values()])


def startup_table(run):
    return _estimates(run, {it.series[0]: it for it in startups(run).values()}, "startup_seconds")


def round_table(run):
    """Each usable whole process, with its `work_seconds`, `seconds_per_op` and `clock`."""
    grid = grid_of(run)
    used = np.flatnonzero((grid.sample_row >= 0) & (run.samples["method"] == "process"))
    used = used[np.lexsort((grid.sample_column[used], grid.sample_row[used]))]
    table = run.samples.iloc[used].reset_index(drop=True)
    return table.assign(
        work_seconds=grid.sample_seconds[used],
        seconds_per_op=grid.sample_seconds[used] / table["count"].to_numpy(),
        clock=np.where(grid.sample_seconds[used] == table["loop_seconds"], "binary", "command"),
    )


def _estimates(run, estimates, name):
    triples = np.array([it.triple for it in estimates.values()]).reshape(-1, 3).T
    columns = dict(zip((name, "ci_low", "ci_high"), triples, strict=True))
    return series_frame(run, list(estimates)).assign(**columns)


def _ratios(run, pairs):
    of = RunRatios(run).of
    ratios = [of(*pair) for pair in pairs]
    others = ("verdict", "single_low", "single_high", "rounds_to_settle", "rounds", "method")
    fields = {"ratio": "value", "ratio_low": "low", "ratio_high": "high"} | {i: i for i in others}
    return series_frame(run, [first for first, _ in pairs]).assign(
        **{column: [getattr(it, name) for it in ratios] for column, name in fields.items()}
    )
