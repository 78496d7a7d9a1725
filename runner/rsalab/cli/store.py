"""`rsalab store`."""

from pathlib import Path

import click

from rsalab.console import note
from rsalab.store.branch import HistoryBranch

_folder_argument = click.argument(
    "folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path)
)
_remote_option = click.option(
    "--remote", metavar="NAME", default="origin", show_default=True, help="A remote, or its URL."
)
_branch_option = click.option(
    "--branch", metavar="NAME", default="nightly-history", show_default=True, help="Its branch."
)


@click.group("store")
def command() -> None:
    """Keep a history of runs on a git branch.

    Run it in a git checkout, whose own branch and index are left alone.

    \b
    Examples:
      rsalab store fetch history
      rsalab store keep history --remote lab --branch results
    """


@command.command()
@_folder_argument
@_remote_option
@_branch_option
def fetch(folder: Path, remote: str, branch: str) -> None:
    """Add the branch's runs to DIR, overwriting nothing."""
    note(f"Fetched {HistoryBranch(remote, branch).fetch(folder)} file(s) from {branch}.")


@command.command()
@_folder_argument
@_remote_option
@_branch_option
def keep(folder: Path, remote: str, branch: str) -> None:
    """Fetch, then push DIR's new runs, without their keys and logs."""
    note(f"Pushed {HistoryBranch(remote, branch).keep(folder)} file(s) to {branch}.")
