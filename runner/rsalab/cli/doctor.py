"""`rsalab doctor`."""

import sys

import click

from rsalab.cli.options import config_argument
from rsalab.config.load import load_config
from rsalab.errors import EXIT_FAILED


@click.command()
@config_argument
def command(config: str) -> None:
    """Check the tools that CONFIG needs, and how steady this machine is.

    Exits with 1 if a target lacks a tool or a box. Starts no VM and contacts no host.

    \b
    Examples:
      rsalab doctor
      rsalab doctor assa-agyei2023
    """
    loaded = load_config(config)

    from rsalab.cli.diagnosis import examine

    findings = list(examine(loaded))
    width = max(len(finding.subject) for finding in findings)
    for status, subject, detail in findings:
        click.echo(f"{status:8} {subject:{width}}  {detail}")
    if any(finding.status == "missing" for finding in findings):
        sys.exit(EXIT_FAILED)
