"""The short table of results at the end of a run."""

import itertools
import math
from collections import defaultdict
from collections.abc import Mapping

from rich.table import Table

from rsalab.console import text_table
from rsalab_analysis.runs.cell import Cell
from rsalab_analysis.runs.run import Run
from rsalab_analysis.statistics import Series, speedups_table
from rsalab_analysis.statistics.comparisons import baseline_of
from rsalab_reports import digits
from rsalab_reports.page.findings import Findings
from rsalab_reports.page.rows import VerdictRow, by_series
from rsalab_reports.page.systems_answer import systems_answer
from rsalab_reports.page.time_spent import accounts

MOST_ROWS = 32
_MOST_ACCOUNTS = 2


def _verdict_text(row: VerdictRow | None) -> str:
    if row is None:
        return ""
    ratio = digits.with_interval(row.ratio, row.ratio_low, row.ratio_high)
    is_too_wide = digits.is_too_wide(row.ratio_low, row.ratio_high)
    said = "too noisy to tell" if is_too_wide else f"{ratio} {row.verdict}"
    return "; ".join(filter(None, [said, digits.settling(row.rounds_to_settle)]))


def results_table(found: Findings) -> Table | None:
    if not found.throughput:
        return None
    baseline = baseline_of(found.run)
    ratios: dict[str, Mapping[Series, VerdictRow]] = {
        f"Ratio to {found.label(found.baseline)}": found.comparisons,
        f"Speed-up over {baseline.variant} ({baseline.engine})": by_series(
            speedups_table(found.run), VerdictRow
        ),
    }
    ratios = {heading: rows for heading, rows in ratios.items() if rows}
    rows: dict[Cell, list[list[str]]] = defaultdict(list)
    shares: dict[Cell, float] = defaultdict(lambda: math.inf)
    for (_, cell), row in found.comparisons.items():
        shares[cell] = min(shares[cell], row.relative_margin)
    for (target, cell), speed in found.throughput.items():
        figures = speed.ops_per_s, speed.ci_low, speed.ci_high
        rows[cell].append(
            [
                "" if rows[cell] else str(cell),
                found.label(target),
                f"{digits.figure_in_ratio(*figures, shares[cell])} ({digits.interval(*figures)})",
                *(_verdict_text(column.get((target, cell))) for column in ratios.values()),
            ]
        )
    ordered = [row for cell in found.manifest.cells for row in rows.get(cell, [])]
    headings = ["Cell", "Target", "Operations/s (95% interval)", *ratios]
    table = text_table(headings, ordered[:MOST_ROWS])
    if len(ordered) > MOST_ROWS:
        table.caption = f"{len(ordered) - MOST_ROWS} more rows are in the report."
    return table


def answer_lines(found: Findings) -> list[str]:
    """Which system is faster, and why. Empty where none were compared."""
    sentence, details = systems_answer(found)
    told = [" ".join([sentence, *details]), *itertools.islice(accounts(found), _MOST_ACCOUNTS)]
    return told if sentence else []


def shortfalls(run: Run) -> list[str]:
    """Why the run does not count as done. Empty if it does."""
    manifest = run.manifest
    found = [
        f"{name} was set aside: {target.error}"
        for name, target in manifest.targets.items()
        if target.error
    ]
    if void := [each for each in manifest.exclusions if each.status == "void"]:
        found.append(f"{len(void)} cell(s) are void. {void[0].cell}: {void[0].reason}.")
    if not manifest.finished:
        found.append("Some samples are missing.")
    return found
