"""Libraries and users' programs in order of speed, as far as the intervals tell them apart."""

import itertools
from dataclasses import dataclass
from functools import cached_property

from rsalab_analysis.runs.cell import Cell
from rsalab_analysis.statistics import Ratio
from rsalab_analysis.statistics.comparisons import baseline_of, judge_pairs
from rsalab_reports.page.findings import Findings, grouped, in_reading_order, usual_size

_OPPOSITE = {"faster": "slower", "slower": "faster"}


@dataclass(frozen=True)
class Lead:
    """One contender's throughput over another's."""

    ratio: Ratio
    verdict: str

    def reversed(self) -> "Lead":
        value, low, high, rounds = self.ratio
        verdict = _OPPOSITE.get(self.verdict, self.verdict)
        return Lead(Ratio(1 / value, 1 / high, 1 / low, rounds), verdict)


@dataclass(frozen=True)
class Ranking:
    """Of one operation and key size on one target. It is judged only when it is read."""

    found: Findings
    target: str
    bits: int
    operation: str
    contenders: list[Cell]

    @cached_property
    def leads(self) -> dict[tuple[Cell, Cell], Lead]:
        """For every pair, both ways round. Their intervals hold together."""
        pairs = list(itertools.combinations(self.contenders, 2))
        if not pairs:
            return {}
        series = [((self.target, a), (self.target, b)) for a, b in pairs]
        judged, _ = judge_pairs(self.found.run, series)
        columns = judged.columns()
        figures = (columns[name].tolist() for name in ("ratio", "ratio_low", "ratio_high"))
        ratios = map(Ratio, *figures, judged.found.rounds.tolist())
        leads = dict(zip(pairs, map(Lead, ratios, judged.verdicts.tolist()), strict=True))
        return leads | {(b, a): lead.reversed() for (a, b), lead in leads.items()}

    def ranks(self, cell: Cell) -> tuple[int, int]:
        """The best and the worst place that the intervals allow it."""
        verdicts = [self.leads[cell, other].verdict for other in self.contenders if other != cell]
        return 1 + verdicts.count("slower"), len(self.contenders) - verdicts.count("faster")

    def rank_text(self, cell: Cell) -> str:
        best, worst = self.ranks(cell)
        return str(best) if best == worst else f"{best}–{worst}"

    @cached_property
    def in_order(self) -> list[Cell]:
        speeds = self.found.throughput
        return sorted(
            self.contenders,
            key=lambda cell: (self.ranks(cell), -speeds[self.target, cell].ops_per_s),
        )


def rankings(found: Findings) -> list[Ranking]:
    """None for a run that measured no library and no program of the user's."""
    settings = grouped(
        _contenders(found), lambda series: (series[0], series[1].bits, series[1].operation)
    )
    operations = in_reading_order(operation for _, _, operation in settings)
    targets = list(found.targets)
    keys = sorted(settings, key=lambda it: (targets.index(it[0]), operations.index(it[2]), it[1]))
    return [
        Ranking(found, *key, [cell for _, cell in settings[key]])
        for key in keys
        if any(cell.engine in found.programs for _, cell in settings[key])
    ]


def _contenders(found: Findings) -> list[tuple[str, Cell]]:
    """Libraries meet on one variant, and a user's program brings along whichever it computes."""
    theirs = [cell for _, cell in found.throughput if cell.engine in found.programs]
    if not theirs:
        return []
    baseline = baseline_of(found.run).variant
    variants = {baseline, *(cell.variant for cell in theirs if found.is_users(cell))}
    for cells in grouped(theirs, lambda cell: cell.engine).values():
        if variants.isdisjoint(cell.variant for cell in cells):
            variants.add(cells[0].variant)
    fewest = min((cell.threads, cell.workers) for cell in theirs)
    return [
        (target, cell)
        for target, cell in found.throughput
        if cell.variant in variants and (cell.threads, cell.workers) == fewest
    ]


def leading(held: list[Ranking]) -> list[Ranking]:
    """Each target's ranking for the first operation at the usual size, of a user's if any."""
    held = [it for it in held if any(map(it.found.is_users, it.contenders))] or held
    held = [it for it in held if len(it.contenders) > 1] or held
    operation = in_reading_order(it.operation for it in held)[0]
    bits = usual_size(it.bits for it in held if it.operation == operation)
    return [it for it in held if (it.bits, it.operation) == (bits, operation)]
