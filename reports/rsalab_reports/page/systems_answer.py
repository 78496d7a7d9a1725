"""Which system is faster, in words that claim no more than the intervals do."""

from collections.abc import Sequence
from typing import NamedTuple

from rsalab_analysis import statistics
from rsalab_analysis.machines.facts import Machine
from rsalab_analysis.machines.likeness import (
    CONFOUNDERS,
    are_two_sides,
    differences,
    hardware_differs,
)
from rsalab_analysis.runs.cell import Cell
from rsalab_analysis.statistics import Ratio
from rsalab_reports import digits
from rsalab_reports.page.findings import Findings, grouped
from rsalab_reports.page.phrases import (
    VERDICT_LEVEL,
    band,
    capital,
    cell_in_words,
    count,
    listed,
    tally,
)

_MOST_COUNTED_APART = 2


class Average(NamedTuple):
    """A target against the baseline, over many cells."""

    target: str
    cells: list[Cell]
    ratio: Ratio
    verdict: str


def averages(found: Findings, groups: Sequence[tuple[str, list[Cell]]]) -> list[Average]:
    """One for each target and its cells. Their intervals hold together."""
    results = []
    for target, cells in groups:
        pairs = [((target, cell), found.counterparts[target, cell]) for cell in cells]
        if len(cells) == 1:  # the table's own interval, so that the two cannot disagree
            row = found.comparisons[target, cells[0]]
            ratio = Ratio(row.ratio, row.ratio_low, row.ratio_high, row.rounds)
        else:
            ratio = found.judged_ratio(pairs, among=len(groups))
        results.append(Average(target, cells, ratio, found.verdict(ratio)))
    return results


def overall_averages(found: Findings) -> list[Average]:
    """An engine that is built differently for each OS counts only where nothing else ran."""
    groups = []
    for target, series in grouped(found.comparisons, lambda series: series[0]).items():
        cells = [cell for _, cell in series if found.comparisons[target, cell].rounds]
        if cells:
            shared = [cell for cell in cells if found.is_shared(cell)]
            groups.append((target, _without_coarse_keygen(found, target, shared or cells)))
    return averages(found, groups)


def _without_coarse_keygen(found: Findings, target: str, cells: list[Cell]) -> list[Cell]:
    """Slow keys get no turns or few rounds, and their noise would drown that of all the rest."""
    rows = {cell: found.comparisons[target, cell] for cell in cells}
    others = [row for cell, row in rows.items() if cell.operation != "keygen"]
    if not others:
        return cells
    rounds, all_took_turns = (
        min(row.rounds for row in others),
        all(row.method == "turns" for row in others),
    )
    return [
        cell
        for cell, row in rows.items()
        if cell.operation != "keygen"
        or (2 * row.rounds > rounds and (row.method == "turns" or not all_took_turns))
    ]


def _why_apart(found: Findings, average: Average, cell: Cell) -> tuple[str, str]:
    """A name for the cells that are left out of the average as this one is, and the reason."""
    if cell.operation == "keygen" and cell.engine in {it.engine for it in average.cells}:
        return "slow key generation", "which was measured less finely"
    return _title(found, cell.engine), "which is built differently for each system"


def _title(found: Findings, engine: str) -> str:
    own = engine if engine in found.programs else None
    return own or found.manifest.engine(engine).title or f"the {engine} engine"


def systems_answer(found: Findings) -> tuple[str, list[str]]:
    """One sentence, and those that qualify it. Empty where nothing can be compared."""
    overall = overall_averages(found)
    if not overall:
        return "", []
    if len(overall) == 1:
        sentence, details = _two_targets(found, overall[0])
    else:
        sentence, details = _many_targets(found, overall)
    pairs = [(found.machines[found.baseline], found.machines[it.target]) for it in overall]
    sentence += _not_counting(found, overall)
    ending = hardware_clause(pairs)
    if built := _builds_clause(found, overall):
        if any(hardware_differs(*pair) is not False for pair in pairs):
            details.append(capital(built))
        else:
            ending = f"; {built}"
    return capital(sentence) + ending, details + caveats(pairs)


def undecided_systems(found: Findings) -> list[Ratio]:
    """The ratios that keep that answer open."""
    return [
        it.ratio
        for it in overall_averages(found)
        if it.verdict == "inconclusive" and not _goes_both_ways(found, it)
    ]


def _builds_clause(found: Findings, overall: Sequence[Average]) -> str:
    cells = (cell for it in overall for cell in it.cells if not found.is_shared(cell))
    names = listed(dict.fromkeys(_title(found, cell.engine) for cell in cells), most=3)
    return names and f"each ran its own build of {names}, so this compares more than the systems."


def _verdicts(found: Findings, average: Average) -> list[str]:
    return [found.comparisons[average.target, cell].verdict for cell in average.cells]


def _goes_both_ways(found: Findings, average: Average) -> bool:
    return {"faster", "slower"} <= set(_verdicts(found, average))


def _exceptions(found: Findings, average: Average) -> list[str]:
    """The verdicts of the cells that surely differ, where the average does not say so."""
    return [
        it for it in _verdicts(found, average) if it in {"faster", "slower"} - {average.verdict}
    ]


def _not_counting(found: Findings, overall: Sequence[Average]) -> str:
    """Names what is counted apart, if its cells tell another story."""
    counted = {(it.target, cell) for it in overall for cell in it.cells}
    said = {it.target: it for it in overall}
    engines = dict.fromkeys(
        _why_apart(found, said[target], cell)[0]
        for (target, cell), row in found.comparisons.items()
        if (target, cell) not in counted
        and row.verdict in {"faster", "slower"}
        and row.verdict != said[target].verdict
    )
    return f", not counting {listed(engines)}" if engines else ""


def hardware_clause(pairs: Sequence[tuple[Machine, Machine]]) -> str:
    """The end of the first sentence, which is often quoted alone."""
    differs = [hardware_differs(*pair) for pair in pairs]
    if any(differs):
        return "; the hardware differs, so this compares machines, not operating systems."
    if None in differs:
        return "; the hardware is not known, so this says nothing of the operating systems."
    if any(first.host != second.host for first, second in pairs):
        return "; they are separate machines, so the operating system need not be the cause."
    if any(are_two_sides(*pair) for pair in pairs):
        return "; they share one CPU, with Linux under Hyper-V."
    return "."


def caveats(pairs: Sequence[tuple[Machine, Machine]]) -> list[str]:
    targets = [target for pair in pairs for target in pair]
    sentences = []
    if any(target.wine for target in targets):
        sentences.append("Figures from Wine say nothing of Windows itself.")
    if any(target.wsl == 2 for target in targets):
        sentences.append(
            "In WSL 2, Linux runs in a Hyper-V virtual machine and Windows decides which cores it "
            "gets, so Linux on the bare machine may differ."
        )
    if any(target.emulated for target in targets):
        sentences.append("An emulated CPU’s speed is that of the emulator.")
    if any(it.trait.kind == "path" for pair in pairs for it in differences(*pair, CONFOUNDERS)):
        sentences.append("The machines ran different instructions, which may explain a difference.")
    return sentences


def _two_targets(found: Findings, average: Average) -> tuple[str, list[str]]:
    target, baseline = found.named(average.target), found.named(found.baseline)
    value, low, high, _ = average.ratio
    verdicts = _verdicts(found, average)
    many = len(verdicts) > 1
    scope = " on average" if many else f" at {cell_in_words(average.cells[0])}"
    if _goes_both_ways(found, average):
        sentence = (
            f"Neither is faster throughout: {target} is faster than {baseline} in "
            f"{verdicts.count('faster')} of {len(verdicts)} tests, and slower in "
            f"{verdicts.count('slower')}"
        )
    elif not digits.known(value):
        sentence = f"Too few rounds are complete to compare {target} with {baseline} overall"
    elif not digits.known(low, high):
        sentence = (
            f"{target} showed {digits.significant(value)}× the speed of {baseline}{scope}, "
            f"but without repeats there is no interval and no verdict{' overall' if many else ''}"
        )
    else:
        sentence = _verdict_sentence(found, average, scope)
    if (unlike := _exceptions(found, average)) and not _goes_both_ways(found, average):
        sentence += f", though {target} is {unlike[0]} in {len(unlike)} of {len(verdicts)} tests"
    details = []
    if digits.known(low, high) and (many or average.verdict in ("same", "inconclusive")):
        over = f"averaged over {len(verdicts):,} tests, each one operation at one key size, "
        details.append(
            capital(
                f"{over if many else ''}{target} ran at {digits.figure(value, low, high)}× the "
                f"speed of {baseline} ({VERDICT_LEVEL} interval "
                f"{digits.interval(value, low, high)})."
            )
        )
    if many:
        details.append(_test_by_test("it" if details else target, verdicts))
    return sentence, details + _counted_apart(found, average)


def _test_by_test(subject: str, verdicts: Sequence[str]) -> str:
    words = {"faster": "faster", "slower": "slower", "same": "as fast"}
    decided = listed(f"{words[it]} in {verdicts.count(it)}" for it in words if it in verdicts)
    if not decided:
        return "No single test is precise enough for a verdict of its own."
    rest = verdicts.count("inconclusive")
    undecided = f"; {rest} {'has' if rest == 1 else 'have'} no verdict" if rest else ""
    return f"Test by test, {subject} is {decided}{undecided}."


def _verdict_sentence(found: Findings, average: Average, scope: str) -> str:
    target, baseline = found.named(average.target), found.named(found.baseline)
    if average.verdict == "inconclusive":
        return f"This run cannot tell whether {target} or {baseline} is faster{scope}"
    return ratio_sentence(target, baseline, average.ratio, found.manifest.same_within, scope)


def ratio_sentence(target: str, baseline: str, ratio: Ratio, same_within: float, scope: str) -> str:
    """Of a ratio that has a verdict."""
    value, low, high, _ = ratio
    if statistics.verdict(low, high, same_within) == "same":
        return f"{target} and {baseline} are equally fast{scope}, to within {band(same_within)}"
    # Said of the winner, so that a percentage always means more throughput.
    if value < 1:
        target, baseline, value, low, high = baseline, target, 1 / value, 1 / high, 1 / low
    if value >= 2:
        gain = f"{digits.figure(value, low, high)}× as fast as"
        reach = "{}× to {}×".format(*digits.bounds(value, low, high))
    else:
        percent = [100 * (ratio - 1) for ratio in (value, low, high)]
        gain = f"{digits.figure(*percent)}% faster than"
        reach = "{}% to {}%".format(*digits.bounds(*percent))
    return f"{target} is {gain} {baseline}{scope} ({VERDICT_LEVEL} interval {reach})"


def _counted_apart(found: Findings, average: Average) -> list[str]:
    counted = set(average.cells)
    others = (
        cell
        for (target, cell), row in found.comparisons.items()
        if target == average.target and row.rounds and cell not in counted
    )
    apart = grouped(others, lambda cell: _why_apart(found, average, cell))
    if len(apart) > _MOST_COUNTED_APART:
        return [f"The average leaves out {listed(name for name, _ in apart)}."]
    means = averages(found, [(average.target, cells) for cells in apart.values()])
    return [
        f"Counted apart is {name}, {reason}: "
        + (
            "too noisy to tell."
            if digits.is_too_wide(*mean.ratio[1:3])
            else f"{digits.with_interval(*mean.ratio[:3], '×')}, {mean.verdict}."
        )
        for (name, reason), mean in zip(apart, means, strict=True)
    ]


def _many_targets(found: Findings, overall: Sequence[Average]) -> tuple[str, list[str]]:
    mixed = [it for it in overall if _goes_both_ways(found, it)]
    others = [it for it in overall if it not in mixed]
    subject, clauses = f"the other {count(len(overall), 'system')} are", []
    if mixed:
        verdicts = [verdict for it in mixed for verdict in _verdicts(found, it)]
        clauses.append(
            f"{listed((found.named(it.target) for it in mixed), most=4)} "
            f"{'differs' if len(mixed) == 1 else 'differ'} both ways: faster in "
            f"{verdicts.count('faster')} of {len(verdicts)} tests, and slower in "
            f"{verdicts.count('slower')}"
        )
        subject = "the rest are"
    if others:
        clauses.append(f"{subject}, on average, {tally(it.verdict for it in others)}")
    sentence = f"Against {found.named(found.baseline)}, {'; '.join(clauses)}"
    if unlike := [verdict for it in others for verdict in _exceptions(found, it)]:
        sentence += f", though tests that differ from their system’s average are {tally(unlike)}"
    ratios = (
        f"{found.named(it.target)} {digits.with_interval(*it.ratio[:3], '×')}" for it in overall
    )
    return sentence, [
        f"Their speeds over that of {found.named(found.baseline)}: {listed(ratios, most=4)}."
    ]
