"""The account of a reproduction, for the terminal and for the top of its report."""

from dataclasses import dataclass
from pathlib import Path

from rsalab.measuring.repeat import ORIGINAL, REPRODUCTION
from rsalab_analysis.reproduction.agreement import Checksums, compare_checksums, differences
from rsalab_analysis.runs.folder import MANIFEST
from rsalab_analysis.runs.loading import load_run
from rsalab_analysis.runs.run import Run
from rsalab_reports.page import Panel, render_report
from rsalab_reports.page.held_conclusions import RULE, conclusions

_CELLS_NAMED = 5


@dataclass(frozen=True)
class Account:
    runs: tuple[Run, Run]
    checksums_agree: bool
    panels: list[Panel]

    def page(self) -> str:
        return render_report(self.runs, ["original", "this lab"], self.panels)


def _checksum_text(found: Checksums) -> str:
    compared = len(found.identical) + len(found.different)
    if found.different:
        named = "; ".join(map(str, found.different[:_CELLS_NAMED]))
        text = (
            f"Checksums DIFFER in {len(found.different)} of {compared} cells, such as: {named}. "
            "The two labs did not compute the same results, so do not compare those figures."
        )
    elif compared:
        text = f"Checksums are identical in all {compared} cells that both labs computed."
    else:
        text = "No checksum could be compared."
    if found.not_compared:
        text += f" {len(found.not_compared)} cell(s) have no checksum from this lab."
    return text


def is_reproduction(folder: Path) -> bool:
    return all((folder / part / MANIFEST).is_file() for part in (ORIGINAL, REPRODUCTION))


def account_of(folder: Path) -> Account:
    """Of a folder that `rsalab reproduce` wrote. Measures nothing."""
    original, ours = load_run(folder / ORIGINAL), load_run(folder / REPRODUCTION)
    checksums = compare_checksums(original, ours)
    unlike, held = differences(original.manifest, ours.manifest), conclusions(original, ours)
    tally = ", ".join(f"{count} {name}" for name, count in held["Outcome"].value_counts().items())
    panels = [
        Panel("Did both labs compute the same results?", [_checksum_text(checksums)], None),
        Panel(
            "Which conclusions held?",
            [f"Of the original's {len(held)} conclusions: {tally}.", RULE]
            if len(held)
            else ["The original run has no conclusive comparison to test."],
            held if len(held) else None,
        ),
        Panel(
            "How does this lab differ?",
            [] if len(unlike) else ["In nothing that was recorded."],
            unlike if len(unlike) else None,
        ),
    ]
    return Account((original, ours), not checksums.different, panels)
