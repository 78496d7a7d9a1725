"""How often rsalab's verdicts are wrong on this machine, in real runs whose truth is known.

By default it makes the EXPERIMENTS identical, more-work and stalls. `vms` needs `make box`.
"""

import random
import sys

import click

from rsalab.console import progress_console
from rsalab_analysis.runs.folder import default_folder

from .here import identical, more_work, stalls
from .vms import two_vms

EXPERIMENTS = {"identical": identical, "more-work": more_work, "stalls": stalls, "vms": two_vms}


@click.command(help=__doc__)
@click.argument("experiments", nargs=-1, type=click.Choice(list(EXPERIMENTS)))
@click.option("--runs", default=20, show_default=True, help="Of each experiment and setting.")
@click.option("--seed", type=int, help="Of the first run. By default a new one each time.")
def main(experiments: tuple[str, ...], runs: int, seed: int | None) -> None:
    progress_console.quiet = True
    folder, first = default_folder("validate"), seed or random.randrange(1, 10**6)
    outcomes = [
        outcome
        for name in experiments or ("identical", "more-work", "stalls")
        for outcome in EXPERIMENTS[name](folder, range(first, first + runs))
    ]
    click.echo()
    for said, is_met in outcomes:
        click.echo(said if is_met else f"{said} That falls short.")
    click.echo(f"The runs are in {folder}.")
    sys.exit(0 if all(is_met for _, is_met in outcomes) else 1)


if __name__ == "__main__":
    main()
