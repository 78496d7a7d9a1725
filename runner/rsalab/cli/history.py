from pathlib import Path

import click

from rsalab.console import note


@click.command()
@click.argument(
    "folders", metavar="DIR...", nargs=-1, required=True, type=click.Path(path_type=Path)
)
@click.option(
    "--out",
    metavar="SITE",
    required=True,
    type=click.Path(path_type=Path),
    help="The folder for the site, with its Markdown summary in summary.md.",
)
def command(folders: tuple[Path, ...], out: Path) -> None:
    """Build a static site of trends and change points, and print its first page's path.

    DIR is a run or a folder of runs. A run that cannot be read is named, here and on the site,
    and left out.

    \b
    Examples:
      rsalab history history --out site
      rsalab history runs/nightly-* --out public
    """
    from rsalab_reports.site.pages import INDEX
    from rsalab_reports.site.publishing import build_site
    from rsalab_reports.site.summary import headline

    history = build_site(folders, out)
    for folder in history.unread:
        note(f"Left out {folder.name}: {folder.reason}")
    note(headline(history))
    click.echo(out / INDEX)
