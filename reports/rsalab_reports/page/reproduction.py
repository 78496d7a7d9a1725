"""The account of a reproduction, for the terminal and for the top of its report."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from rsalab_analysis.reproduction.agreement import Checksums, compare_checksums, lab_differences
from rsalab_analysis.reproduction.conclusions import Answer, Conclusion, conclusions
from rsalab_analysis.reproduction.folder import load_both
from rsalab_analysis.runs.manifest import Manifest
from rsalab_analysis.runs.run import Run
from rsalab_reports import digits
from rsalab_reports.page import Panel, render_report

_RULE = (
    "A conclusion is a ratio that the original run called faster, slower or the same. It held if "
    "this lab reached the same verdict. It is contradicted if this lab reached another, and the "
    "two intervals do not overlap. Otherwise it is not confirmed or, without like targets, not "
    "tested."
)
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


def _answer_text(answer: Answer | None) -> str:
    return f"{digits.with_interval(*answer[:3])}, {answer.verdict}" if answer else ""


def conclusions_table(original: Manifest, found: list[Conclusion]) -> pd.DataFrame:
    labels = {name: target.label(name) for name, target in original.targets.items()}
    rows = []
    for conclusion in found:
        target, cell, column, baseline = conclusion.question
        against = "1 thread" if column == "threads" else str(baseline)
        against = labels[against] if column == "target" else against
        answers = _answer_text(conclusion.original), _answer_text(conclusion.ours)
        rows.append((str(cell), labels[target], against, *answers, conclusion.outcome))
    return pd.DataFrame(rows, columns=["Cell", "On", "Against", "Original", "This lab", "Outcome"])


def account_of(folder: Path) -> Account:
    """Of a folder that `rsalab reproduce` wrote. Measures nothing."""
    original, ours = load_both(folder)
    checksums = compare_checksums(original, ours)
    held = conclusions_table(original.manifest, conclusions(original, ours))
    columns = ["Of", "What", "Original", "This lab"]
    unlike = pd.DataFrame(lab_differences(original.manifest, ours.manifest), columns=columns)
    tally = ", ".join(f"{count} {name}" for name, count in held["Outcome"].value_counts().items())
    panels = [
        Panel("Did both labs compute the same results?", [_checksum_text(checksums)], None),
        Panel(
            "Which conclusions held?",
            [f"Of the original's {len(held)} conclusions: {tally}.", _RULE]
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
