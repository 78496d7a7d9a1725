"""`rsalab resume`."""

from pathlib import Path

import click


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
def command(folder: Path) -> None:
    """Finish a run that was cut short. No finished sample is taken again.

    \b
    Example:
      rsalab resume runs/monday
    """
    from rsalab.cli.conclusion import conclude
    from rsalab.measuring.experiment import resume_run

    resume_run(folder)
    conclude(folder)
