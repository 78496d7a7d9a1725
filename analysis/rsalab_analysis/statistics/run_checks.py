"""Signs that a run should not be trusted, each with what to do about it."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from rsalab_analysis.runs.cell import CELL_COLUMNS, Cell
from rsalab_analysis.runs.run import Run
from rsalab_analysis.statistics.combine import log_throughput
from rsalab_analysis.statistics.noise_checks import MIN_ROUNDS, noise_warnings
from rsalab_analysis.statistics.rounds import grid_of, hole_table
from rsalab_analysis.statistics.stopping import asked_precision, margins
from rsalab_analysis.statistics.warning import RunWarning, counted, some_cells

# Most differences between operating systems are smaller, so a wider interval settles little.
WIDE_INTERVAL = 0.10
WIDE_SHARE = 0.25  # of the throughputs; a few are wide by chance in any large run

_ERROR_CHARACTERS = 200


def run_warnings(run: Run) -> list[RunWarning]:
    """At most one warning of each kind for each target, and none for a clean run."""
    checks = (_code_paths, _failures, _holes, _lost_work, _few_rounds, noise_warnings, _imprecise)
    return [warning for check in checks for warning in check(run)]


def _cells(frame: pd.DataFrame) -> list[Cell]:
    return [Cell(*row) for row in frame[CELL_COLUMNS].itertuples(index=False)]


def _code_paths(run: Run) -> Iterator[RunWarning]:
    findings = []
    for engine in dict.fromkeys(cell.engine for cell in run.manifest.cells):
        users: dict[str, list[str]] = {}
        for name, target in run.manifest.targets.items():
            if path := target.facts.get(f"path_{engine}"):
                users.setdefault(str(path), []).append(name)
        if len(users) > 1:
            paths = "; ".join(f"{path} on {', '.join(names)}" for path, names in users.items())
            findings.append(f"Engine {engine} ran different code: {paths}.")
    if findings:
        yield RunWarning(
            "code_path",
            None,
            " ".join(findings),
            "These ratios compare instruction sets as well as systems. Give all targets the same "
            "CPU model and flags, and measure again.",
        )


def _failures(run: Run) -> Iterator[RunWarning]:
    for name, failed in run.samples[run.samples["status"] != "ok"].groupby("target", sort=False):
        counts = failed["status"].value_counts()
        outcomes = {"failed": "failed", "timeout": "timed out"}
        what = " and ".join(f"{counted(counts[s], 'sample')} {outcomes[s]}" for s in counts.index)
        errors = failed["error"].dropna()
        first = f" The first error: {errors.iloc[0][:_ERROR_CHARACTERS]}" if len(errors) else ""
        yield RunWarning(
            "failed",
            str(name),
            f"{what} in {some_cells(_cells(failed))}.{first}",
            "Read the run's logs/ folder for the cause. The figures rest on the samples that "
            "finished, so they are too good if the slow ones were lost.",
        )


def _holes(run: Run) -> Iterator[RunWarning]:
    for name, holes in hole_table(run).groupby("target", sort=False):
        missing = int((holes["planned"] - holes["samples"]).sum())
        empty = int((holes["samples"] == 0).sum())
        none = f" There is no figure for {counted(empty, 'cell')}." if empty else ""
        yield RunWarning(
            "holes",
            str(name),
            f"The run lacks {counted(missing, 'planned sample')} of {some_cells(_cells(holes))}."
            + none,
            "Finish the run with `rsalab resume`. A ratio uses the rounds that both sides have.",
        )


def _lost_work(run: Run) -> Iterator[RunWarning]:
    grid = grid_of(run)
    marked = run.samples.assign(replaced=grid.own_clock)[grid.own_clock | grid.unusable]
    for name, samples in marked.groupby("target", sort=False):
        replaced = int(samples["replaced"].sum())
        outcomes = {
            f"The binary's own clock stands in for {replaced:,}.": replaced,
            f"With no other clock, {len(samples) - replaced:,} had to be left out.": (
                len(samples) - replaced
            ),
        }
        yield RunWarning(
            "no_work",
            str(name),
            f"No time was left after subtracting start-up in {counted(len(samples), 'sample')} "
            f"of {some_cells(_cells(samples))}. "
            + " ".join(text for text, number in outcomes.items() if number),
            "Raise `seconds_per_sample` until the work is much longer than start-up varies.",
        )


def _few_rounds(run: Run) -> Iterator[RunWarning]:
    grid = grid_of(run)
    rounds = (grid.counts > 0).sum(axis=1)
    for name, rows in grid.rows_by_target.items():
        short = rows[rounds[rows] < MIN_ROUNDS]
        if not len(short):
            continue
        single = " A single figure has no interval and no verdict." * (1 in rounds[short])
        yield RunWarning(
            "few_rounds",
            name,
            f"There are fewer than {MIN_ROUNDS} rounds of "
            f"{some_cells([grid.series[row][1] for row in short])}, so nothing guards against "
            f"an outlier.{single}",
            "Repeat the measurement at least 10 times, and import all the files together."
            if grid.imported[rows[0]]
            else "Set `rounds` to 10 or more, or set `precision`.",
        )


def _imprecise(run: Run) -> Iterator[RunWarning]:
    grid, precision = grid_of(run), asked_precision(run)
    advice = "Add rounds: four times as many halve an interval."
    if precision:
        widths, limit, share = margins(run), precision, 0.0
        advice = "Raise `time_budget`, or ask for less `precision`."
    else:
        found = log_throughput(grid)
        widths = found.margin()[~grid.keygen & (found.rounds >= MIN_ROUNDS)]
        limit, share = WIDE_INTERVAL, WIDE_SHARE
    if len(np.unique(grid.boots)) > 1:
        advice += " Where boots differ, only more `boots` help."
    wide = int((widths > np.log1p(limit)).sum())
    if wide > share * len(widths):
        message = f"Wider than ±{100 * limit:g}%: {wide:,} of {counted(len(widths), 'interval')}."
        yield RunWarning("imprecise", None, message, advice)
