"""Question 4: whether to trust the run."""

from rsalab_analysis.claims import study_of
from rsalab_analysis.machines.likeness import CONFOUNDERS, differences
from rsalab_reports.page.blocks import Block, Callout, Fold, Heading, Section
from rsalab_reports.page.cell_tables import cell_folds
from rsalab_reports.page.findings import Findings, grouped
from rsalab_reports.page.phrases import capital, cell_in_words, count, listed, shorten
from rsalab_reports.page.provenance import machine_blocks, record_fold

_MOST_SHOWN_UNFOLDED = 6
_LONGEST_ERROR = 400
_WARNING_NAMES = {
    "busy": "other work",
    "clock": "clocks that disagree",
    "code_path": "different code paths",
    "failed": "failed samples",
    "few_rounds": "too few rounds",
    "holes": "missing samples",
    "imprecise": "wide intervals",
    "no_work": "samples that were too short",
    "methods": "two timings that disagree",
    "steal": "stolen CPU time",
}


def notices(found: Findings) -> list[Callout]:
    """What a reader must know before reading any figure."""
    manifest = found.manifest
    shown = [Callout("Note.", text) for text in manifest.notices]
    if (study := manifest.config.study) and not study_of(manifest):
        text = f"rsalab knows no study “{study}”, so any claims below are those of others."
        shown.append(Callout("Unknown study.", text))
    if void := list(dict.fromkeys(it.cell for it in manifest.exclusions if it.status == "void")):
        text = (
            "Results were wrong, or differed where they should be equal, for "
            f"{listed(map(cell_in_words, void), most=3)}. No figure uses a void test."
        )
        shown.append(Callout(f"{count(len(void), 'void test')}.", text, grave=True))
    dead = grouped(
        (name for name, it in found.targets.items() if it.error),
        lambda name: str(found.targets[name].error),
    )
    for error, names in dead.items():
        title = f"Set aside: {listed(map(found.named, names))}."
        shown.append(Callout(title, shorten(error, _LONGEST_ERROR), grave=True))
    if found.holes:
        missing = sum(hole.planned - hole.samples for hole in found.holes.values())
        text = (
            f"{count(missing, 'planned sample')} in {count(len(found.holes), 'test')} "
            f"{'is' if missing == 1 else 'are'} missing, and the figures rest on the others."
        )
        shown.append(Callout("Partial run.", text, "To fill the holes, use `rsalab resume`."))
    elif manifest.finished is None:
        text = "More rounds may have been due."
        shown.append(Callout("Unfinished run.", text, "To finish it, use `rsalab resume`."))
    return shown


def trust_section(found: Findings) -> Section:
    confounders, warnings = _confounders(found), _warnings(found)
    callouts = confounders + warnings
    blocks: list[Block] = [*callouts[:_MOST_SHOWN_UNFOLDED]]
    if rest := callouts[_MOST_SHOWN_UNFOLDED:]:
        blocks.append(Fold(count(len(rest), "more warning"), rest))
    blocks += [Heading("The machines"), *machine_blocks(found), *cell_folds(found)]
    blocks.append(record_fold(found))
    return Section("trust", "Can this run be trusted?", blocks, _answer(found), short="Trust")


def doubts(found: Findings) -> list[str]:
    targets = [found.targets[name] for name in found.cells]
    possible = {
        "some tests are void": any(it.status == "void" for it in found.manifest.exclusions),
        "it is incomplete": bool(found.holes) or found.manifest.finished is None,
        "the machines differ in more than their OS": bool(_confounders(found)),
        "a program’s results are unchecked": not all(
            found.is_checked(cell) for _, cell in found.throughput
        ),
        "a CPU was emulated": any(target.emulated for target in targets),
        "rsalab did not measure the imported figures": any(t.kind == "imported" for t in targets),
    }
    return [doubt for doubt, applies in possible.items() if applies]


def warning_names(found: Findings) -> list[str]:
    return list(dict.fromkeys(warning_name(warning.kind) for warning in found.warnings))


def _answer(found: Findings) -> str:
    if not found.throughput:
        return "There is nothing to trust yet: it has no usable sample."
    reasons = doubts(found)
    if names := listed(warning_names(found), most=4):
        reasons.append(f"its checks raised {count(len(found.warnings), 'warning')} ({names})")
    if reasons:
        return f"Read it with care: {listed(reasons, most=len(reasons))}."
    rounds = count(found.manifest.rounds, "round")
    return (
        f"Nothing speaks against it: it is complete, with {rounds}, and no check raised a warning."
    )


def warning_name(kind: str) -> str:
    return _WARNING_NAMES.get(kind, kind.replace("_", " "))


def _warnings(found: Findings) -> list[Callout]:
    callouts = []
    for warning in found.warnings:
        where = f" {found.on(warning.target)}" if warning.target in found.targets else ""
        title = f"{capital(warning_name(warning.kind))}{where}."
        callouts.append(Callout(title, warning.message, warning.advice))
    return callouts


def _confounders(found: Findings) -> list[Callout]:
    callouts = []
    for name in found.cells:
        unlike = differences(found.machines[name], found.machines[found.baseline], CONFOUNDERS)
        # A library's version is in its ranking, and its ratio is never given as the systems'.
        if found_apart := [it for it in unlike if it.title not in found.programs]:
            facts = "; ".join(f"{it.title}: {it.first} against {it.second}" for it in found_apart)
            grave = any(it.trait.kind != "setting" for it in found_apart)
            callouts.append(
                Callout(
                    f"{capital(found.named(name))} and {found.named(found.baseline)} differ in "
                    "more than their OS.",
                    f"{capital(facts)}.",
                    "A difference in speed cannot be credited to the operating system."
                    if grave
                    else "This may account for a small difference in speed.",
                    grave,
                )
            )
    return callouts
