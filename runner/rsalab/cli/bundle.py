"""`rsalab bundle`."""

from pathlib import Path

import click


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option(
    "--out", required=True, metavar="FILE", type=click.Path(path_type=Path), help="A new file."
)
def command(folder: Path, out: Path) -> None:
    """Pack a run into one file, which another lab can reproduce.

    It holds the config, seeds, keys, raw samples, versions, hashes and the files of your own
    programs, and no logs, inventory, user name or home path.

    \b
    Example:
      rsalab bundle runs/monday --out monday.zip
    """
    from rsalab_analysis.runs.bundle.writing import write_bundle

    write_bundle(folder, out)
    click.echo(out.absolute())
