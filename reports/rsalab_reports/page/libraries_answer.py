"""Which library is fastest, or how fast the user's program is, no more surely than measured."""

from collections.abc import Sequence

from rsalab_analysis.runs.cell import Cell
from rsalab_analysis.statistics import Ratio
from rsalab_analysis.statistics.comparisons import baseline_of
from rsalab_reports import digits
from rsalab_reports.page.findings import Findings, grouped, preferred
from rsalab_reports.page.phrases import (
    LANES_CAVEAT,
    VERDICT_LEVEL,
    band,
    capital,
    count,
    listed,
    rate_unit,
    work_name,
)
from rsalab_reports.page.ranking import Ranking, leading
from rsalab_reports.page.systems_answer import caveats

_MOST_DETAILS = 3


def libraries_answer(found: Findings, held: list[Ranking]) -> tuple[str, list[str]]:
    first = leading(held)
    if races := _races(first):
        sentence, details = _fastest_library(found, races, held)
    else:
        sentence, details = _against_rival(found, first)
    machines = [found.machines[it.target] for it in first]
    details += caveats([(machine, machine) for machine in machines])
    return f"For {work_name(first[0].bits, first[0].operation)}, {sentence}.", details


def undecided_libraries(held: list[Ranking]) -> list[Ratio]:
    """The ratios that keep that answer open."""
    if not held:
        return []
    first = leading(held)
    if races := _races(first):
        leads = [it.leads[best, other] for it in races for best, other in _challenges(it)]
    else:
        leads = [it.leads[pair] for it in first for pair in _duels(it)]
    return [lead.ratio for lead in leads if lead.verdict == "inconclusive"]


def _libraries(ranking: Ranking) -> list[Cell]:
    return [cell for cell in ranking.in_order if ranking.found.manifest.engine(cell.engine).library]


def _races(first: Sequence[Ranking]) -> list[Ranking]:
    """Those in which libraries meet each other. None where a user's program is the point."""
    if any(it.found.is_users(cell) for it in first for cell in it.contenders):
        return []
    return [it for it in first if len(_libraries(it)) > 1]


def _challenges(ranking: Ranking) -> list[tuple[Cell, Cell]]:
    best, *others = _libraries(ranking)
    return [(best, other) for other in others]


def _outcome(found: Findings, ranking: Ranking) -> str:
    best, *others = _libraries(ranking)
    verdicts = {other: ranking.leads[best, other].verdict for other in others}
    tied = [other for other in others if verdicts[other] != "faster"]
    names = listed(sorted(found.contender_name(cell) for cell in [best, *tied]))
    if not tied:
        return f"{names} is the fastest library"
    if all(verdicts[other] == "same" for other in tied):
        return f"{names} tie, to within {band(found.manifest.same_within)}, as the fastest library"
    return f"this run cannot tell which of {names} is the fastest library"


def _fastest_library(
    found: Findings, races: Sequence[Ranking], held: Sequence[Ranking]
) -> tuple[str, list[str]]:
    clauses = [
        f"{outcome} {listed((found.on(it.target) for it in alike), most=3)}"
        for outcome, alike in grouped(races, lambda it: _outcome(found, it)).items()
    ]
    if len(clauses) > _MOST_DETAILS:
        clauses[_MOST_DETAILS - 1 :] = ["the other systems are ranked below"]
    details = [
        f"{capital(found.on(it.target))}, {_duel_text(found, it, *_challenges(it)[0])}."
        for it in races[:_MOST_DETAILS]
        if it.leads[_challenges(it)[0]].verdict == "faster"
    ]
    leaders = {it.target: _libraries(it)[0].engine for it in races}
    others = [it for it in held if it.target in leaders and it not in races]
    if beaten := [it for it in others if _is_beaten(it, leaders[it.target])]:
        works = dict.fromkeys(work_name(it.bits, it.operation) for it in beaten)
        details.append(
            f"Another library is faster in {len(beaten)} of the "
            f"{count(len(others), 'other ranking')}: {listed(works, most=3)}."
        )
    return "; ".join(clauses), details


def _is_beaten(ranking: Ranking, engine: str) -> bool:
    cells = _libraries(ranking)
    return any(
        ranking.leads[own, other].verdict == "slower"
        for own in cells
        for other in cells
        if own.engine == engine != other.engine
    )


def _subjects(ranking: Ranking) -> list[Cell]:
    found, cells = ranking.found, ranking.in_order
    theirs = [cell for cell in cells if cell.engine in found.programs]
    return [cell for cell in theirs if found.is_users(cell)] or theirs


def _duels(ranking: Ranking) -> list[tuple[Cell, Cell]]:
    """Each subject against the baseline, or else against the fastest of the rest."""
    baseline, subjects = baseline_of(ranking.found.run), _subjects(ranking)
    rest = [cell for cell in ranking.in_order if cell not in subjects] or subjects[-1:]
    named = [cell for cell in ranking.in_order if cell[:2] == (baseline.variant, baseline.engine)]
    rival = named[0] if named and named != subjects else rest[0]
    return [(cell, rival) for cell in subjects if cell != rival]


def _against_rival(found: Findings, first: Sequence[Ranking]) -> tuple[str, list[str]]:
    main = preferred((it.target for it in first), found.main_target)
    ordered = sorted(first, key=lambda it: it.target != main)
    duels = [(it, *pair) for it in ordered for pair in _duels(it)][: 1 + _MOST_DETAILS]
    if not duels:
        cell = _subjects(ordered[0])[0]
        row = found.throughput[main, cell]
        speed = digits.with_interval(row.ops_per_s, row.ci_low, row.ci_high)
        does = f"does {speed} {rate_unit(cell.operation).removesuffix('/s')} a second"
        name = found.contender_name(cell)
        return f"{name} {does} {found.on(main)}{_unchecked(found, [cell])}", []
    (ranking, subject, rival), *others = duels
    sentence = _duel_text(found, ranking, subject, rival, f" {found.on(ranking.target)}")
    details = [
        f"{capital(found.on(it.target))}, {_duel_text(found, it, a, b)}." for it, a, b in others
    ]
    if found.manifest.engine(rival.engine).shared:
        details.append(f"{found.manifest.engine(rival.engine).program} is rsalab’s own RSA, in C.")
    return sentence, details + ([LANES_CAVEAT] if rival.engine == "lanes" else [])


def _duel_text(found: Findings, ranking: Ranking, cell: Cell, rival: Cell, where: str = "") -> str:
    lead = ranking.leads[cell, rival]
    figures = lead.ratio[:3]
    own, other = (found.contender_name(it, cell.variant != rival.variant) for it in (cell, rival))
    if lead.verdict == "same":
        text = f"{own} is as fast as {other}{where}, to within {band(found.manifest.same_within)}"
    elif not digits.known(lead.ratio.value):
        text = f"too few rounds are complete to compare {own} with {other}{where}"
    elif not digits.known(*figures):
        text = (
            f"{own} showed {digits.figure(*figures)}× the speed of {other}{where}, but without "
            "repeats there is no verdict"
        )
    elif lead.verdict == "inconclusive":
        text = f"this run cannot tell whether {own} or {other} is faster{where}"
    else:
        text = (
            f"{own} runs at {digits.figure(*figures)}× the speed of {other}{where} "
            f"({VERDICT_LEVEL} interval {digits.interval(*figures)})"
        )
    return text + _unchecked(found, [cell, rival])


def _unchecked(found: Findings, cells: Sequence[Cell]) -> str:
    names = dict.fromkeys(cell.variant for cell in cells if not found.is_checked(cell))
    return f"; rsalab could not check the results of {listed(names)}" if names else ""
