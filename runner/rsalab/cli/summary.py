"""The words at the end of a run: its answer, its warnings, and why it is not done."""

import re
import textwrap

from rsalab_analysis.runs.run import Run
from rsalab_analysis.statistics import RunWarning
from rsalab_reports.page.findings import Findings, grouped
from rsalab_reports.page.libraries_answer import libraries_answer
from rsalab_reports.page.phrases import listed
from rsalab_reports.page.ranking import rankings
from rsalab_reports.page.replication import claims_answer, claims_lead
from rsalab_reports.page.systems_answer import caveats, systems_answer
from rsalab_reports.page.throughput import throughput_answer
from rsalab_reports.page.trust import warning_name
from rsalab_reports.page.variants_answer import contests, variants_answer

MOST_WARNING_LINES = 3
_LONGEST_ERROR = 400


def answer_lines(found: Findings) -> list[str]:
    """The sentence that heads the report, and what it must never be quoted without."""
    if not found.throughput:
        return ["This run has no usable sample, so it shows nothing about speed."]
    machines = [found.machines[name] for name in found.cells]
    answers = [_answer(found), claims_answer(found.run)]
    answers = answers[::-1] if claims_lead([found.run]) else answers
    return [*filter(None, answers), *caveats([(machine, machines[0]) for machine in machines])]


def _answer(found: Findings) -> str:
    if ranked := rankings(found):
        return libraries_answer(found, ranked)[0]
    if sentence := systems_answer(found)[0]:
        return sentence
    held = contests(found)
    return variants_answer(found, held)[0] if held else throughput_answer(found)[0]


def warning_lines(found: Findings, width: int) -> list[str]:
    """A line for each kind of warning, and one for all the rest. `shortfalls` tells of holes."""
    warnings = (warning for warning in found.warnings if warning.kind != "holes")
    kinds = list(grouped(warnings, lambda warning: warning.kind).values())
    lines = [_warning_line(found, alike) for alike in kinds]
    if len(lines) > MOST_WARNING_LINES:
        rest = listed(warning_name(alike[0].kind) for alike in kinds[MOST_WARNING_LINES - 1 :])
        lines[MOST_WARNING_LINES - 1 :] = [f"More warnings are in the report: {rest}."]
    return [textwrap.shorten(line, max(width, 40), placeholder=" …") for line in lines]


def _warning_line(found: Findings, alike: list[RunWarning]) -> str:
    places = listed((found.on(it.target) for it in alike if it.target in found.targets), most=3)
    line = " ".join(filter(None, ["Warning:", warning_name(alike[0].kind), places]))
    # Its first sentence, without the list of cells. Figures of one target say nothing of another.
    text = alike[0].message if len(alike) == 1 else alike[0].advice
    first = re.split(r"(?<=\.) (?=[A-Z])", re.sub(r"(?<=cells) \(.*?(\)\)|more\))", "", text))[0]
    return f"{line}. " + re.sub(r"\bcell(?=s?\b)", "test", first)


def shortfalls(run: Run) -> list[str]:
    """Why the run does not count as done. Empty if it does."""
    manifest = run.manifest
    found = [
        f"{name} was set aside: {target.error}"
        for name, target in manifest.targets.items()
        if target.error
    ]
    if void := [each for each in manifest.exclusions if each.status == "void"]:
        found.append(f"{len(void)} cell(s) are void. {void[0].cell}: {void[0].reason}.")
    if not manifest.finished:
        errors = run.samples["error"].dropna()
        cause = f" The last error: {errors.iloc[-1][:_LONGEST_ERROR]}" if len(errors) else ""
        found.append(f"Some samples are missing.{cause}")
    return found
