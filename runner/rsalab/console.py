"""Progress and notes go to standard error, so that standard output holds results alone."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

_WIDTH_IN_A_FILE = 200

# Messages carry users' text, which must never be read as markup.
progress_console = Console(stderr=True, markup=False, highlight=False, emoji=False)


def note(message: str) -> None:
    progress_console.print(message, soft_wrap=True)


@contextmanager
def silenced(quiet: bool) -> Iterator[None]:
    """Hides progress and notes, if asked."""
    progress_console.quiet = quiet
    try:
        yield
    finally:
        progress_console.quiet = False


def duration_text(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"


def text_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for heading in headings:
        table.add_column(Text(heading), overflow="fold")
    for row in rows:
        table.add_row(*map(Text, row))
    return table


def show(result: Table | str) -> None:
    """Prints a result on standard output. Text is broken into lines only for a terminal."""
    console = Console()
    if not console.is_terminal:
        console.width = _WIDTH_IN_A_FILE
    if isinstance(result, Table):
        console.print(result)
    else:
        console.print(Text(result), soft_wrap=not console.is_terminal)
