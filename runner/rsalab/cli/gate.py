"""The options that `compare` and `history` share."""

import math

import click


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


limit_option = click.option(
    "--fail-on-regression",
    "limit",
    metavar="PERCENT",
    callback=_fraction,
    help="Exit 3 if a cell is slower by more than this, and 1 if a cell has failed or vanished, "
    "or none can be judged. In a history, a change of under 5% must last several nights.",
)
quiet_option = click.option("--quiet", is_flag=True, help="Print only trouble.")
