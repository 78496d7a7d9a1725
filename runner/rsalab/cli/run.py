"""`rsalab run`."""

from pathlib import Path

import click

from rsalab.cli.options import config_argument, set_option, target_option
from rsalab.config.load import load_config
from rsalab.config.target_specs import targets_here


@click.command()
@config_argument
@click.option(
    "--out",
    metavar="DIR",
    type=click.Path(path_type=Path),
    help="A new folder for the run.  [default: runs/NAME-TIME]",
)
@target_option
@set_option
@click.option(
    "--here", is_flag=True, help="Measure this machine, with WSL and Wine, whatever the targets."
)
@click.option(
    "--fallback",
    is_flag=True,
    help="Where a tool, hypervisor or box is missing, measure the config's `fallback` targets.",
)
def command(
    config: str,
    out: Path | None,
    targets: tuple[str, ...],
    overrides: tuple[str, ...],
    here: bool,
    fallback: bool,
) -> None:
    """Measure CONFIG, a file or a preset's name, and write a report.

    \b
    Examples:
      rsalab run quick
      rsalab run lab.yaml --target linux --target windows --out runs/monday
      rsalab run all-variants --set bits=3072 --set precision=2%
    """
    loaded = load_config(config, overrides)
    if here:
        loaded = loaded.model_copy(update={"targets": targets_here()})

    from rsalab.cli.conclusion import conclude
    from rsalab.measuring.experiment import start_run
    from rsalab.planning.selection import select_targets

    conclude(start_run(select_targets(loaded, targets, fallback), out))
