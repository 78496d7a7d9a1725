"""Which variant to use: only ever one that is labelled sound, and only as surely as measured."""

from dataclasses import dataclass

from rsalab_analysis.runs.cell import Cell
from rsalab_analysis.statistics import Ratio
from rsalab_reports import digits
from rsalab_reports.page.findings import Findings, grouped, plainest, preferred, usual_size
from rsalab_reports.page.phrases import (
    LANES_CAVEAT,
    VERDICT_LEVEL,
    band,
    listed,
    operation_name,
    variant_in_words,
)

# Signing comes first: it is what a library ships, with the costs that bare decryption leaves out.
_DECIDING_OPERATIONS = (
    "sign", "decrypt", "sign-pss", "decrypt-oaep", "keygen", "verify", "encrypt", "verify-pss",
    "encrypt-oaep", "load",
)  # fmt: skip


@dataclass(frozen=True)
class Contest:
    """The variants measured with everything else alike, highest throughput first."""

    target: str
    cells: list[Cell]
    reference: Cell


def contests(found: Findings) -> list[Contest]:
    """One for each operation, at the usual key size, the deciding operation first."""
    target = found.main_target
    alike = grouped(found.cells[target], lambda cell: cell._replace(variant=""))
    settings = plainest(key for key, cells in alike.items() if len(cells) > 1)
    if not settings:
        return []
    bits = usual_size(setting.bits for setting in settings)
    by_operation = {it.operation: alike[it] for it in settings if it.bits == bits}
    results = []
    for cells in (by_operation[name] for name in _DECIDING_OPERATIONS if name in by_operation):
        reference = cells[0]._replace(variant=preferred((c.variant for c in cells), "crt"))
        ranked = sorted(cells, key=lambda cell: -found.throughput[target, cell].ops_per_s)
        results.append(Contest(target, ranked, reference))
    return results


def variants_answer(found: Findings, held: list[Contest]) -> tuple[str, list[str]]:
    first = held[0]
    bits = first.reference.bits
    sentence = f"At {bits} bits {found.on(first.target)}, {_outcome(found, first)}."
    details, judged = [], held[:1]
    if [contest.reference.operation for contest in held[:2]] == ["sign", "decrypt"]:
        details.append(f"For the bare operation that papers time, {_outcome(found, held[1])}.")
        judged = held[:2]
    details += _faster_but_not_sound(found, judged)
    details.append("“Sound” means a standard form of key, within the advised limits for its size.")
    if first.reference.engine == "lanes":
        details.append(LANES_CAVEAT)
    return sentence, details


def undecided_variants(found: Findings) -> list[Ratio]:
    """The ratios that keep that answer open."""
    leads = [lead for contest in contests(found)[:1] for lead in _leads(found, contest).values()]
    return [lead for lead in leads if found.verdict(lead) == "inconclusive"]


def _sound(found: Findings, contest: Contest) -> list[Cell]:
    return [cell for cell in contest.cells if found.safety(cell) == "sound"]


def _leads(found: Findings, contest: Contest) -> dict[Cell, Ratio]:
    """Of the fastest sound variant over each other one."""
    target, sound = contest.target, _sound(found, contest)
    # The leader was picked from the data, so every pair of sound variants counts.
    pairs = len(sound) * (len(sound) - 1) // 2
    return {it: found.judged_ratio([((target, sound[0]), (target, it))], pairs) for it in sound[1:]}


def _outcome(found: Findings, contest: Contest) -> str:
    operation, sound = operation_name(contest.reference.operation), _sound(found, contest)
    if not sound:
        return f"no variant measured for {operation} is labelled sound, so none is recommended"
    best, *others = sound
    leads = _leads(found, contest)
    if any(not digits.known(lead.low) for lead in leads.values()):
        return f"there are too few rounds to rank the sound variants for {operation}"
    tied = [cell for cell, lead in leads.items() if found.verdict(lead) != "faster"]
    if tied:
        names = listed(cell.variant for cell in [best, *tied])
        if all(found.verdict(leads[cell]) == "same" for cell in tied):
            within = band(found.manifest.same_within)
            return f"the sound variants {names} tie, to within {within}, as fastest for {operation}"
        return (
            f"this run cannot tell which of the sound variants {names} is fastest for {operation}"
        )
    if not others:
        return f"{best.variant} is the only variant measured for {operation} that is labelled sound"
    rival = contest.reference if contest.reference in leads else others[0]
    lead = leads[rival][:3]
    return (
        f"{best.variant} is the fastest sound variant for {operation}, at {digits.figure(*lead)}× "
        f"the speed of {variant_in_words(rival.variant)} ({VERDICT_LEVEL} interval "
        f"{digits.interval(*lead)})"
    )


def _faster_but_not_sound(found: Findings, judged: list[Contest]) -> list[str]:
    ahead: dict[str, str] = {}
    for contest in judged:
        labels = [found.safety(cell) for cell in contest.cells]
        first_sound = labels.index("sound") if "sound" in labels else 0
        ahead |= {cell.variant: found.safety(cell) for cell in contest.cells[:first_sound]}
    names = listed((f"{variant} ({label})" for variant, label in ahead.items()), most=3)
    return [f"Not recommended, despite higher figures: {names}."] if ahead else []
