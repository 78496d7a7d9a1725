import sys
from pathlib import Path

import click

from rsalab.cli.gate import limit_option, quiet_option
from rsalab.console import note
from rsalab.errors import EXIT_FAILED, EXIT_REGRESSION


@click.command()
@click.argument(
    "folders", metavar="DIR...", nargs=-1, required=True, type=click.Path(path_type=Path)
)
@click.option(
    "--out",
    metavar="SITE",
    required=True,
    type=click.Path(path_type=Path),
    help="The folder for the site, with its summary in summary.md and summary.json.",
)
@limit_option
@quiet_option
def command(folders: tuple[Path, ...], out: Path, limit: float | None, quiet: bool) -> None:
    """Judge the latest run, build a static site of trends, and print its first page's path.

    DIR is a run or a folder of runs. A run that cannot be read is named, here and on the site,
    and left out.

    \b
    Examples:
      rsalab history history --out site
      rsalab history runs/nightly-* --out public --fail-on-regression 2 --quiet
    """
    from rsalab_reports.site.pages import INDEX
    from rsalab_reports.site.publishing import build_site
    from rsalab_reports.site.summary import headline, trouble

    standing = build_site(folders, out)
    for folder in standing.history.unread:
        note(f"Left out {folder.name}: {folder.reason}")
    for line in (troubles := list(trouble(standing))):
        note(line)
    if troubles or not quiet:
        note(headline(standing))
        click.echo(out / INDEX)
    if limit is not None and standing.is_slower_by(limit):
        sys.exit(EXIT_REGRESSION)
    if limit is not None and standing.has_failed:
        sys.exit(EXIT_FAILED)
