"""How `run`, `resume` and `reproduce` end: the report, the answer, and the exit status."""

import sys
from pathlib import Path

import click

from rsalab.cli.outputs import open_in_browser
from rsalab.cli.repeating import source_for_page, source_for_terminal
from rsalab.cli.results_table import results_table
from rsalab.cli.summary import answer_lines, shortfalls, warning_lines
from rsalab.console import note, progress_console, show
from rsalab.errors import EXIT_FAILED
from rsalab_analysis.files import write_atomically
from rsalab_analysis.runs.folder import REPORT, resume_command
from rsalab_analysis.runs.loading import load_run
from rsalab_reports.page import render_report
from rsalab_reports.page.findings import Findings
from rsalab_reports.page.settling import next_step

_LINE_IN_A_FILE = 200


def report_on(folder: Path, quiet: bool = False) -> bool:
    """Writes the report and prints the results. Returns whether the run counts as done."""
    run = load_run(folder)
    write_atomically(folder / REPORT, render_report([run], source=source_for_page(folder)))
    if not quiet:
        _print_results(Findings(run), folder)
    problems = shortfalls(run)
    for problem in problems:
        note(problem)
    if not run.manifest.finished:
        note(f"To finish the run: {resume_command(folder)}")
    return not problems


def _print_results(found: Findings, folder: Path) -> None:
    click.echo()
    for line in answer_lines(found):
        show(line)
    if table := results_table(found):
        click.echo()
        show(table)
    if found.manifest.finished and (step := next_step(found, source_for_terminal(folder))):
        advice, _, command = step.removesuffix("`").partition(" `")
        show(f"\n{advice}")
        if command:
            click.echo(f"  {command}")  # on one line, to be copied
    click.echo()
    width = progress_console.width if progress_console.is_terminal else _LINE_IN_A_FILE
    for line in warning_lines(found, width):
        note(line)


def conclude(folder: Path, quiet: bool = False, opens: bool = False) -> None:
    is_done = report_on(folder, quiet)
    click.echo((folder / REPORT).absolute())
    if opens:
        open_in_browser(folder / REPORT)
    if not is_done:
        sys.exit(EXIT_FAILED)
