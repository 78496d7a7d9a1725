"""How `run`, `resume` and `reproduce` end: a table, the report, and the exit status."""

import sys
from pathlib import Path

import click

from rsalab.cli.summary import answer_lines, results_table, shortfalls
from rsalab.console import note, show
from rsalab.errors import EXIT_FAILED
from rsalab_analysis.files import write_atomically
from rsalab_analysis.runs.folder import REPORT, resume_command
from rsalab_analysis.runs.loading import load_run
from rsalab_reports.page import render_report
from rsalab_reports.page.findings import Findings


def report_on(folder: Path) -> bool:
    """Writes the report and prints the results. Returns whether the run counts as done."""
    run = load_run(folder)
    found = Findings(run)
    if table := results_table(found):
        show(table)
    for line in answer_lines(found):
        click.echo(f"\n{line}")
    for warning in found.warnings:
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
