"""Where the time went, for each target that differs from the baseline."""

from collections.abc import Iterator

from rsalab_analysis import statistics
from rsalab_analysis.statistics.gap import Gap, gap_of
from rsalab_reports import digits
from rsalab_reports.page.blocks import Block, Heading, Text
from rsalab_reports.page.findings import Findings, grouped
from rsalab_reports.page.phrases import LEVEL, count
from rsalab_reports.page.rows import StartupRow, rows_of

_MOST_ACCOUNTS = 6
_MOSTLY = 2 / 3  # of the gap, on a log scale


def time_blocks(found: Findings) -> list[Block]:
    told = list(accounts(found))[:_MOST_ACCOUNTS]
    if not told:
        return []
    method = (
        "A process is interrupted while it is off its CPU, and a turn by as much as it is late, "
        "if it takes over twice the usual time. What a guest cannot see, such as its host's other "
        "work, counts as the code's speed."
    )
    return [Heading("Where did the time go?"), *map(Text, told), Text(method, quiet=True)]


def accounts(found: Findings) -> Iterator[str]:
    """A paragraph for each target, and each direction in which it surely differs."""
    shared = (row for row in found.comparisons.values() if found.is_shared(row.cell))
    unequal = (row for row in shared if row.verdict in ("faster", "slower"))
    for (target, word), rows in grouped(unequal, lambda row: (row.target, row.verdict)).items():
        pairs = [((target, row.cell), found.counterparts[target, row.cell]) for row in rows]
        if gap := gap_of(found.run, pairs):
            cells = count(gap.pairs, "test") + (
                " with enough detail" if gap.pairs < len(rows) else ""
            )
            yield (
                f"Where {found.named(target)} is {word} than {found.named(found.baseline)} "
                f"({cells}), the gap is {_cause(gap)}. Uninterrupted, its code runs "
                f"{digits.figure(*gap.code[:3])}× as fast ({LEVEL} interval "
                f"{digits.interval(*gap.code[:3])}). It lost {gap.lost[0]:.1%} of its time to "
                f"interruptions, against {gap.lost[1]:.1%}.{_start_up(found, target)}"
            )


def _cause(gap: Gap) -> str:
    if gap.code_share >= _MOSTLY and not gap.code.low <= 1 <= gap.code.high:
        return "mostly the code’s speed"
    if gap.code_share <= 1 - _MOSTLY:
        return "mostly interruptions"
    return "not clearly down to one cause"


def _start_up(found: Findings, target: str) -> str:
    rows = rows_of(statistics.startup_table(found.run), StartupRow)
    seconds = {row.target: row.startup_seconds for row in rows}
    if not {target, found.baseline} <= seconds.keys():
        return ""
    own, theirs = (digits.duration(seconds[name], 2) for name in (target, found.baseline))
    return f" Start-up, which no ratio includes, takes {own} against {theirs}."
