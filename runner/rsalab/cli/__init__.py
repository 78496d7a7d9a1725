"""The `rsalab` command: finds the subcommands and turns errors into messages."""

import importlib
import os
import sys
from typing import Any

import click

from rsalab.cli.streams import protect_streams
from rsalab.errors import EXIT_FAILED, RsalabError
from rsalab.locations import explained

COMMANDS = (
    "run", "plan", "resume", "report", "export", "compare", "history", "store", "bundle",
    "reproduce", "import", "build", "doctor", "vm", "schema",
)  # fmt: skip


class _Commands(click.Group):
    """Imports a command only when it is called, because pandas and SciPy are slow to load."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = "import_" if cmd_name == "import" else cmd_name
        command: click.Command = importlib.import_module(f"rsalab.cli.{module}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        protect_streams()
        # On loading, OpenBLAS reserves memory for each core, which `ulimit -v` may not allow.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        try:
            return super().invoke(ctx)
        except RsalabError as error:
            click.echo(f"Error: {error}", err=True)
            sys.exit(error.exit_status)
        except BrokenPipeError:
            raise  # click ends quietly on it
        except OSError as error:
            click.echo(f"Error: {explained(error)}", err=True)
            sys.exit(EXIT_FAILED)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="rsalab", prog_name="rsalab")
def main() -> None:
    """Repeatable benchmarks of RSA variants across operating systems.

    \b
    Examples:
      rsalab run quick
      rsalab plan assa-agyei2023
      rsalab export runs/quick-20270101-120000 --table comparisons

    Exit status: 0 done, 1 failed or incomplete, 2 bad input, 3 regression.
    """
