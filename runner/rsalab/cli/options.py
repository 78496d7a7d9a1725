"""Arguments that several commands share."""

import click
from click.shell_completion import CompletionItem

from rsalab.config.load import DEFAULT_PRESET, presets


def _complete_config(
    ctx: click.Context, param: click.Parameter, typed: str
) -> list[CompletionItem]:
    names = [CompletionItem(name) for name in presets() if name.startswith(typed)]
    return names or [CompletionItem(typed, type="file")]


config_argument = click.argument("config", default=DEFAULT_PRESET, shell_complete=_complete_config)
open_option = click.option("--open", "opens", is_flag=True, help="Open the report in your browser.")
target_option = click.option(
    "--target", "targets", metavar="NAME", multiple=True, help="Only this target. Repeatable."
)
set_option = click.option(
    "--set",
    "overrides",
    metavar="KEY=VALUE",
    multiple=True,
    help="Change a key of the config, such as rounds=20 or matrix.bits=1024,2048. Repeatable.",
)
