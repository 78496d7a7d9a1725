"""Which variant to use: only ever one that is labelled sound, and only as surely as measured."""

from dataclasses import dataclass

from rsalab_analysis.runs.cell import Cell
from rsalab_reports import digits
from rsalab_reports.page.findings import Findings, grouped, plainest, preferred, usual_size
from rsalab_reports.page.phrases import (
    LANES_CAVEAT,
    VERDICT_LEVEL,
    listed,
    operation_name,
)

# Signing comes first: it is what a library ships, with the costs that bare decryption leaves out.
_DECIDING_OPERATIONS = ("sign", "decrypt", "keygen", "verify", "encrypt")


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
    sentence = f"At {bits} bits on {found.named(first.target)}, {_outcome(found, first)}."
    details, judged = [], held[:1]
    if [contest.reference.operation for contest in held[:2]] == ["sign", "decrypt"]:
        details.append(f"For the bare operation that papers time, {_outcome(found, held[1])}.")
        judged = held[:2]
    details += _faster_but_not_sound(found, judged)
    if first.reference.engine == "lanes":
        details.append(LANES_CAVEAT)
    return sentence, details


def _outcome(found: Findings, contest: Contest) -> str:
    target, operation = contest.target, operation_name(contest.reference.operation)
    sound = [cell for cell in contest.cells if found.safety(cell) == "sound"]
    if not sound:
        return f"no variant measured for {operation} is labelled sound, so none is recommended"
    best, *others = sound
    # The leader was picked from the data, so every pair of sound variants counts.
    pairs = len(sound) * (len(sound) - 1) // 2
    leads = {cell: found.judged_ratio([((target, best), (target, cell))], pairs) for cell in others}
    if any(not digits.known(lead.low) for lead in leads.values()):
        return f"there are too few rounds to rank the sound variants for {operation}"
    tied = [cell for cell, lead in leads.items() if found.verdict(lead) != "faster"]
    if tied:
        names = listed(cell.variant for cell in [best, *tied])
        return (
            f"this run cannot tell which of the sound variants {names} is fastest for {operation}"
        )
    if not others:
        return f"{best.variant} is the only variant measured for {operation} that is labelled sound"
    rival = contest.reference if contest.reference in leads else others[0]
    lead = leads[rival][:3]
    return (
        f"{best.variant} is the fastest sound variant for {operation}, at {digits.figure(*lead)}× "
        f"the speed of {rival.variant} ({VERDICT_LEVEL} interval {digits.interval(*lead)})"
    )


def _faster_but_not_sound(found: Findings, judged: list[Contest]) -> list[str]:
    ahead: dict[str, str] = {}
    for contest in judged:
        labels = [found.safety(cell) for cell in contest.cells]
        first_sound = labels.index("sound") if "sound" in labels else 0
        ahead |= {cell.variant: found.safety(cell) for cell in contest.cells[:first_sound]}
    names = listed((f"{variant} ({label})" for variant, label in ahead.items()), most=3)
    return [f"Not recommended, despite higher figures: {names}."] if ahead else []
