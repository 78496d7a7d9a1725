"""The short table of results at the end of a run."""

from collections import defaultdict

from rich.table import Table

from rsalab.console import text_table
from rsalab_analysis.runs.cell import CELL_COLUMNS, Cell
from rsalab_analysis.runs.run import Run
from rsalab_analysis.statistics import comparisons_table, throughput_table
from rsalab_reports import digits

MOST_ROWS = 32


def results_table(run: Run) -> Table | None:
    throughput = throughput_table(run).to_dict("records")
    if not throughput:
        return None
    compared = {
        (row["target"], Cell._make(row[name] for name in CELL_COLUMNS)): (
            f"{digits.figure(row['ratio'], row['ratio_low'], row['ratio_high'])} {row['verdict']}"
        )
        for row in comparisons_table(run).to_dict("records")
    }
    rows: dict[Cell, list[list[str]]] = defaultdict(list)
    for row in throughput:
        target, cell = row["target"], Cell._make(row[name] for name in CELL_COLUMNS)
        rows[cell].append(
            [
                "" if rows[cell] else str(cell),
                run.manifest.targets[target].label(target),
                digits.with_interval(row["ops_per_s"], row["ci_low"], row["ci_high"]),
                *([compared.get((target, cell), "")] if compared else []),
            ]
        )
    headings = ["Cell", "Target", "Operations/s (95% interval)"]
    name, baseline = next(iter(run.manifest.targets.items()))
    headings += [f"Ratio to {baseline.label(name)}"] if compared else []
    ordered = [row for cell in run.manifest.cells for row in rows.get(cell, [])]
    table = text_table(headings, ordered[:MOST_ROWS])
    if len(ordered) > MOST_ROWS:
        table.caption = f"{len(ordered) - MOST_ROWS} more rows are in the report."
    return table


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
