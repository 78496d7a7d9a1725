import sys
from pathlib import Path

import click

from rsalab.cli.gate import limit_option, quiet_option
from rsalab.console import note
from rsalab.errors import EXIT_BAD_INPUT, EXIT_FAILED, EXIT_REGRESSION


@click.command()
@click.argument("old", type=click.Path(path_type=Path))
@click.argument("new", type=click.Path(path_type=Path), required=False)
@click.option(
    "--baseline", metavar="ENGINE", help="Give one run, and set its other engines against this one."
)
@click.option(
    "--engine", "engines", metavar="ENGINE", multiple=True, help="With --baseline: only this one."
)
@limit_option
@click.option(
    "--format",
    type=click.Choice(["markdown", "csv", "json", "latex"], case_sensitive=False),
    default="markdown",
    show_default=True,
)
@quiet_option
def command(
    old: Path,
    new: Path | None,
    baseline: str | None,
    engines: tuple[str, ...],
    limit: float | None,
    format: str,
    quiet: bool,
) -> None:
    """Compare two runs of one machine, or two engines of one run. A ratio below 1 is slower.

    Two engines of one run took turns on one core, which is the sharpest comparison. Two runs are
    best measured with `reference: true`. Runs with no cell in common exit 2.

    \b
    Examples:
      rsalab compare runs/before runs/after --fail-on-regression 5
      rsalab compare runs/upgrade --baseline old --fail-on-regression 1
    """
    if (new is None) == (baseline is None):
        raise click.UsageError("Give two runs, or one run and --baseline ENGINE.")
    if engines and baseline is None:
        raise click.UsageError("--engine goes with --baseline.")

    from rsalab_analysis.regressions.compare import compare_engines, compare_runs
    from rsalab_analysis.regressions.thinned import load_run_or_night
    from rsalab_analysis.runs.loading import load_run
    from rsalab_reports.export import frame_text

    if new:
        comparison = compare_runs(load_run_or_night(old), load_run_or_night(new))
    else:
        comparison = compare_engines(load_run(old), baseline or "", engines)
    slower = comparison.regressions(limit or 0)
    has_failed = bool(comparison.lost) or comparison.judged.empty
    if len(shown := slower if quiet else comparison.table):
        click.echo(frame_text(shown, format).encode(), nl=False)
    if not quiet or has_failed or len(slower):
        for line in [*comparison.notes, comparison.conclusion(limit)]:
            note(line)
    if limit is not None and len(slower):
        sys.exit(EXIT_REGRESSION)
    if limit is not None and comparison.lost:
        sys.exit(EXIT_FAILED)
    if comparison.table.empty:
        sys.exit(EXIT_BAD_INPUT)
    if limit is not None and has_failed:
        sys.exit(EXIT_FAILED)
