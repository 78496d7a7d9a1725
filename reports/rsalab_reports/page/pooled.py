"""Which system is faster over several runs, in words that claim no more than the intervals do."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from rsalab_analysis import statistics
from rsalab_analysis.machines.systems import UNDER_WINE
from rsalab_analysis.runs.run import Run
from rsalab_analysis.statistics import Ratio
from rsalab_analysis.statistics.system_pairs import Member, SystemPair
from rsalab_reports import digits
from rsalab_reports.page.phrases import VERDICT_LEVEL, cell_in_words, count, listed, tally
from rsalab_reports.page.rows import VerdictRow, rows_of
from rsalab_reports.page.systems_answer import caveats, hardware_clause, ratio_sentence

_DECIDED = ("faster", "slower")
_ALONE = {"faster": "faster", "slower": "slower", "same": "as fast", "inconclusive": "undecided"}


@dataclass(frozen=True, slots=True)
class PooledRow(VerdictRow):
    machines: int
    ops_per_s: float
    ci_low: float
    ci_high: float
    baseline_ops_per_s: float
    baseline_ci_low: float
    baseline_ci_high: float


class Pooled:
    """One pair of systems over all runs, computed once."""

    def __init__(self, pair: SystemPair) -> None:
        self.pair = pair
        self.rows = rows_of(statistics.pair_table(pair), PooledRow)
        self.average = statistics.pooled_average(pair)
        cells = set(self.average.cells if self.average else (row.cell for row in self.rows))
        self.counted = [row for row in self.rows if row.cell in cells]  # in the average
        self.apart = [row for row in self.rows if row.cell not in cells]
        self.same_within = min(member.run.manifest.same_within for member in pair.members)
        self.target, self.baseline = (
            f"the {label}" if label.startswith(UNDER_WINE) else label
            for label in (pair.target_label, pair.baseline_label)
        )

    @cached_property
    def each(self) -> Mapping[Member, Ratio]:
        own = self.average.each.items() if self.average else ()
        return {member: ratio for member, ratio in own if digits.known(ratio.value)}

    def verdict(self, ratio: Ratio) -> str:
        return statistics.verdict(ratio.low, ratio.high, self.same_within)

    def is_shared(self, engine: str) -> bool:
        return all(it.run.manifest.engine(engine).shared for it in self.pair.members)


def pooled_pairs(runs: Sequence[Run]) -> list[Pooled]:
    return [it for it in map(Pooled, statistics.system_pairs(runs)) if it.rows]


def pair_answer(pair: SystemPair) -> tuple[str, list[str]]:
    return pooled_answer(Pooled(pair))


def pooled_answer(it: Pooled) -> tuple[str, list[str]]:
    """One sentence, and those that qualify it."""
    members = list(it.each) or it.pair.members
    machines = it.average.machines if it.average else max(row.machines for row in it.rows)
    runs = len({member.run for member in members})
    scope = f"On {count(machines, 'machine')}" if machines > 1 else "On one machine"
    scope += f" ({runs} runs)" if runs > machines else ""
    pairs = [member.machines for member in members]
    ending = hardware_clause(pairs)
    if machines > 1 and all(a.host == b.host for a, b in pairs) and "hardware" not in ending:
        ending = "."  # the label names WSL 2, which only some of the machines may have
    if ending == "." and not all(it.is_shared(row.engine) for row in it.counted):
        ending = "; each ran a build of its own, so this compares more than the systems."
    details = _details(it, machines)
    if runs > 1 and (unknown := sum(not member.run.manifest.controller for member in members)):
        details.append(
            f"{unknown} of the runs did not record which computer made them, and each of those "
            "counts as a machine."
        )
    return f"{scope}, {_finding(it)}{ending}", details + caveats(pairs)


def _finding(it: Pooled) -> str:
    rows = it.counted
    verdicts = [row.verdict for row in rows]
    if set(_DECIDED) <= set(verdicts):
        return (
            f"neither is faster throughout: {it.target} is faster than {it.baseline} in "
            f"{verdicts.count('faster')} of {len(rows)} tests, and slower in "
            f"{verdicts.count('slower')}"
        )
    if not it.average:
        return f"{it.target} against {it.baseline} is, test by test, {tally(verdicts)}"
    ratio, scope = it.average.ratio, " on average"
    if len(rows) == 1:
        ratio = Ratio(rows[0].ratio, rows[0].ratio_low, rows[0].ratio_high, rows[0].rounds)
        scope = f" at {cell_in_words(rows[0].cell)}"
    if (verdict := it.verdict(ratio)) == "inconclusive":
        sentence = f"the runs cannot tell whether {it.target} or {it.baseline} is faster{scope}"
        own = {it.verdict(ratio) for ratio in it.each.values()}
        if len(it.each) > 1 and len(own) == 1 and (agreed := own.pop()) in _DECIDED:
            sentence = (
                f"{it.target} was {agreed} than {it.baseline} in every run, but they are too few "
                "or too unlike to speak for other machines"
            )
    else:
        sentence = ratio_sentence(it.target, it.baseline, ratio, it.same_within, scope)
    if unlike := [said for said in verdicts if said in _DECIDED and said != verdict]:
        tests = f"{len(unlike)} of {len(rows)} tests"
        sentence += f"; even so, {it.target} is {unlike[0]} in {tests}"
    apart = {row.verdict for row in it.apart} & set(_DECIDED) - {verdict}
    return sentence + (f", not counting {_left_out(it)}" if apart else "")


def _left_out(it: Pooled) -> str:
    engines, manifest = {row.engine for row in it.counted}, it.pair.members[0].run.manifest

    def name(row: PooledRow) -> str:
        if row.engine not in engines and not it.is_shared(row.engine):
            return manifest.engine(row.engine).title or row.engine
        return "key generation" if row.operation == "keygen" else "tests that few runs made"

    return listed(dict.fromkeys(map(name, it.apart)))


def _details(it: Pooled, machines: int) -> list[str]:
    details, rows = [], it.counted
    if it.average and len(rows) > 1 and digits.known(*it.average.ratio[:3]):
        figures, left_out = it.average.ratio[:3], _left_out(it)
        details.append(
            f"Averaged over {len(rows):,} tests{left_out and f' (leaving out {left_out})'}, "
            f"{it.target} ran at {digits.figure(*figures)}× the speed of {it.baseline} "
            f"({VERDICT_LEVEL} interval {digits.interval(*figures)})."
        )
    if len(it.each) > 1:
        own = Counter(map(it.verdict, it.each.values()))
        said = (f"{words} in {own[verdict]}" for verdict, words in _ALONE.items() if own[verdict])
        details.append(f"Of the {len(it.each)} runs taken alone, {it.target} is {listed(said)}.")
    details.append(
        "Each machine counts once, so a few machines give wide intervals however many rounds ran."
        if machines > 1
        else "The result speaks of that machine alone."
    )
    return details
