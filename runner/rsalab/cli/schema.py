"""`rsalab schema`."""

import json

import click

from rsalab.config.schema import config_schema


@click.command()
def command() -> None:
    """Print the config's JSON Schema, for an editor to check and complete configs with.

    \b
    Example:
      rsalab schema > rsalab.schema.json
    """
    click.echo(json.dumps(config_schema(), indent=2))
