"""`rsalab plan`."""

import click

from rsalab.cli.options import config_argument, set_option
from rsalab.config.load import load_config
from rsalab.console import show, text_table


@click.command()
@config_argument
@set_option
def command(config: str, overrides: tuple[str, ...]) -> None:
    """Show the cells, the targets and the expected time. Measures nothing.

    \b
    Examples:
      rsalab plan assa-agyei2023
      rsalab plan lab.yaml --set rounds=30
    """
    loaded = load_config(config, overrides)

    from rsalab.planning.cells import make_plan
    from rsalab.planning.forecast import forecast_text
    from rsalab.targets.kinds import targets_of

    plan = make_plan(loaded)
    targets = [t for name, spec in loaded.targets.items() for t in targets_of(name, spec)]
    targets = [t for t in targets if t.is_for_this_system or not t.is_optional]
    reasons = {each.cell: f"unsupported: {each.reason}" for each in plan.exclusions}
    cells = ([*map(str, cell.released), reasons.get(cell, "")] for cell in plan.cells)
    show(text_table(["Variant", "Engine", "Threads", "Bits", "Operation", "Note"], cells))
    click.echo()
    rows = ([t.name, t.kind_label, t.host] for t in targets)
    show(text_table(["Target", "Kind", "Host"], rows))
    click.echo(f"\n{forecast_text(loaded, plan, targets)}")
