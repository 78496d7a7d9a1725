import math
import sys
from pathlib import Path

import click

from rsalab.console import note
from rsalab.errors import EXIT_BAD_INPUT, EXIT_FAILED, EXIT_REGRESSION


def _fraction(ctx: click.Context, param: click.Parameter, typed: str | None) -> float | None:
    if typed is None:
        return None
    try:
        percent = float(typed.strip().removesuffix("%"))
    except ValueError:
        percent = math.nan
    if not 0 <= percent < 100:
        raise click.BadParameter(f"`{typed}` is not a percentage below 100. Write it like 5.")
    return percent / 100


@click.command()
@click.argument("old", type=click.Path(path_type=Path))
@click.argument("new", type=click.Path(path_type=Path))
@click.option(
    "--fail-on-regression",
    "limit",
    metavar="PERCENT",
    callback=_fraction,
    help="Exit 3 if a cell is surely slower by more than this, and 1 if a cell has failed in NEW "
    "or none can be judged.",
)
@click.option(
    "--format",
    type=click.Choice(["markdown", "csv", "json", "latex"], case_sensitive=False),
    default="markdown",
    show_default=True,
)
def command(old: Path, new: Path, limit: float | None, format: str) -> None:
    """Compare two runs of one machine, cell by cell. A ratio below 1 means that NEW is slower.

    Where both runs measured OpenSSL, each cell is taken relative to it, which cancels a change
    in the machine's own speed. Runs with no cell in common exit 2.

    \b
    Examples:
      rsalab compare runs/before runs/after
      rsalab compare runs/before runs/after --fail-on-regression 5
    """
    from rsalab_analysis.regressions.compare import compare_runs
    from rsalab_analysis.runs.loading import load_run
    from rsalab_reports.export import frame_text

    comparison = compare_runs(load_run(old), load_run(new))
    if len(comparison.table):
        click.echo(frame_text(comparison.table, format).encode(), nl=False)
    for line in [*comparison.notes, comparison.conclusion(limit)]:
        note(line)
    if limit is not None and len(comparison.regressions(limit)):
        sys.exit(EXIT_REGRESSION)
    if limit is not None and comparison.lost:
        sys.exit(EXIT_FAILED)
    if comparison.table.empty:
        sys.exit(EXIT_BAD_INPUT)
    if limit is not None and comparison.judged.empty:
        sys.exit(EXIT_FAILED)
