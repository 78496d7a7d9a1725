"""How `run`, `resume` and `reproduce` end: a table, the report, and the exit status."""

import sys
from pathlib import Path

import click

from rsalab.cli.summary import results_table, shortfalls
from rsalab.console import note, show
from rsalab.errors import EXIT_FAILED
from rsalab_analysis.files import write_atomically
from rsalab_analysis.runs.folder import REPORT, resume_command
from rsalab_analysis.runs.loading import load_run
from rsalab_analysis.statistics import run_warnings
from rsalab_reports.page import render_report


def report_on(folder: Path) -> bool:
    """Writes the report and prints the results. Returns whether the run counts as done."""
    run = load_run(folder)
    if table := results_table(run):
        show(table)
    for warning in run_warnings(run):
        where = f" ({warning.target})" if warning.target else ""
        note(f"Warning{where}: {warning.message} {warning.advice}")
    problems = shortfalls(run)
    for problem in problems:
        note(problem)
    if not run.manifest.finished:
        note(f"To finish the run: {resume_command(folder)}")
    write_atomically(folder / REPORT, render_report([run]))
    return not problems


def conclude(folder: Path) -> None:
    is_done = report_on(folder)
    click.echo((folder / REPORT).absolute())
    if not is_done:
        sys.exit(EXIT_FAILED)
