"""The log of one series' throughput over another's, from the rounds that both have."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from rsalab_analysis.runs.planned import FEWEST_ROUNDS
from rsalab_analysis.statistics.combine import is_constant, log_throughput
from rsalab_analysis.statistics.estimate import (
    SHORT_SERIES,
    TRIM,
    Estimates,
    Flags,
    Floats,
    Integers,
    divide,
    each_of,
    estimate,
    independent_sum,
)
from rsalab_analysis.statistics.rounds import Grid, Series
from rsalab_analysis.statistics.totals import jackknifed

Pair = tuple[Series, Series]

# A ratio is spoilt by a burst on either side, so it is trimmed harder once there are rounds to
# spare. In simulation, with a neighbour busy half the time, that finds a 5% difference in 93% of
# runs of 60 rounds, where TRIM finds it in 59%. With fewer rounds it loses more than it gains.
RATIO_TRIM = 0.3
MANY_ROUNDS = 30
# An unlucky copy of a program spoils about one round of turns in fifty.
_TURNS_TRIM = 0.1

_ONE_SIDED_CONFIDENCE = 0.99
_HARMLESS_SHARE = 0.01  # of its time, by which one side may wait more than the other
_NO_STALL_SHARE = 0.003  # of a side's time
# One round is odd if the others alone have less than this share of the variance.
_SHARE_WITHOUT_ODD_ROUND = 0.1

# Start-up and caches may part the two ways of timing by a little, and harmlessly.
METHODS_MAY_DIFFER = 0.03
# For a whole run. Whole processes that are overruled by chance would give a false verdict.
_OVERRULING_CONFIDENCE = 0.999


class Paired(NamedTuple):
    """The work behind each pair's ratio. The axes are pair, side and round."""

    rows: Integers
    counts: Floats  # 0 in a round that is not used
    seconds: Floats
    by_turns: Flags
    turns_overruled: Flags | bool = False  # by whole processes, which surely give another ratio
    doubt: Floats | float = 0.0  # a further standard error, for waiting that was left out

    def has_import(self, grid: Grid) -> Flags:
        return np.asarray(grid.imported[self.rows].any(axis=1))

    def left_out(self, grid: Grid) -> Floats:
        """Of the turns that are used: the seconds that were put down to a neighbour."""
        return np.asarray(grid.turns.seconds[self.rows] - self.seconds)


def rows_of(grid: Grid, pairs: Sequence[Pair]) -> Integers:
    rows = [(grid.row_of[first], grid.row_of[second]) for first, second in pairs]
    return np.array(rows, dtype=np.int64).reshape(-1, 2)


def paired_work(grid: Grid, rows: Integers) -> Paired:
    """Turns, where the two took them together in at least half of their rounds.

    Whole processes have the last word, since they run as the programs would in use.
    """
    groups = grid.turns.group[rows]
    together = (groups[:, 0] == groups[:, 1]) & (groups[:, 0] >= 0)
    common, whole = (grid.counts[rows] > 0).all(axis=1), np.asarray(grid.is_whole[rows].all(axis=1))
    by_turns = 2 * together.sum(axis=1) >= np.maximum(common.sum(axis=1), 1)

    def work(by_turns: Flags, used: Flags, overruled: Flags | bool = False) -> Paired:
        source, chosen = by_turns[:, None, None], used[:, None, :]
        counts = np.where(source, grid.turns.counts[rows], grid.counts[rows]) * chosen
        seconds = np.where(source, grid.turns.seconds[rows], grid.seconds[rows]) * chosen
        if not by_turns.any():
            return Paired(rows, counts, seconds, by_turns, overruled)
        waited, doubt = _neighbours_share(grid, rows, seconds, chosen & source)
        return Paired(rows, counts, seconds - waited, by_turns, overruled, doubt)

    used = np.where(by_turns[:, None], together, common)
    usual = work(by_turns, used)
    if not (by_turns & (whole.sum(axis=1) >= FEWEST_ROUNDS)).any():
        return usual
    overruled = by_turns & _surely_differ(grid, usual, work(np.zeros_like(by_turns), whole))
    return work(by_turns & ~overruled, np.where(overruled[:, None], whole, used), overruled)


def _surely_differ(grid: Grid, first: Paired, second: Paired) -> Flags:
    one, other = log_ratios_of(grid, first), log_ratios_of(grid, second)
    level = each_of(len(grid.series), _OVERRULING_CONFIDENCE)
    allowed = np.maximum(np.hypot(one.margin(level), other.margin(level)), METHODS_MAY_DIFFER)
    return np.asarray((other.rounds >= FEWEST_ROUNDS) & (np.abs(one.value - other.value) > allowed))


def _neighbours_share(
    grid: Grid, rows: Integers, seconds: Floats, in_turns: Flags
) -> tuple[Floats, Floats]:
    """The time for which each side waited for its core, where that may be left out, and the doubt.

    A neighbour comes and goes, and meets equal turns in a random order alike, so its slices only
    add noise. A process that works for one side, such as a scanner, meets that side more, and then
    all the waiting counts. What a side waits even in its calmest round may be its own.
    """
    waited = np.where(in_turns, grid.turns.waited_seconds[rows], 0.0)
    shares = divide(waited, seconds)
    is_known = (waited < np.where(in_turns, seconds, np.inf)).all(axis=(1, 2))
    doubt = np.fmin.reduce(shares, axis=2).max(axis=1) / 2
    excess = estimate(shares[:, 0] - shares[:, 1], np.zeros_like(grid.boots), 0.0, exposed=False)
    # A few rounds cannot prove an excess, so a large one is believed without proof.
    larger = divide(waited.sum(axis=2), seconds.sum(axis=2)).max(axis=1)
    allowed = np.minimum(
        excess.margin(_ONE_SIDED_CONFIDENCE), np.maximum(larger / 2, _HARMLESS_SHARE)
    )
    helps = is_known & (np.abs(excess.value) <= allowed) & (doubt < excess.standard_error)
    return np.where(helps[:, None, None], waited, 0.0), np.where(helps, doubt, 0.0)


def _differ_by_luck_alone(grid: Grid, work: Paired) -> Flags:
    """Pairs whose odd rounds come from where their code lay in memory, and from no stall."""
    turns, rows = grid.turns, work.rows
    stalls = np.fmax(turns.lost_seconds[rows], turns.waited_seconds[rows]) - work.left_out(grid)
    stalled = np.where(work.counts > 0, np.maximum(stalls, 0), 0).sum(axis=2)
    is_calm = (stalled <= _NO_STALL_SHARE * work.seconds.sum(axis=2)) & grid.is_rsabench[rows]
    same_keys = np.array([grid.series[a][1] == grid.series[b][1] for a, b in rows], dtype=bool)
    is_even = ~grid.is_random[rows].any(axis=1) | same_keys
    return np.asarray(work.by_turns & is_calm.all(axis=1) & is_even)


def _round_values(grid: Grid, work: Paired) -> tuple[Floats, Floats]:
    """Each pair's log ratio round by round, and the share of its rounds to trim.

    Total times count a stall that belongs to one side. What belongs to neither is trimmed: the luck
    of turns without stalls, and whatever stalled whole processes on one target.
    """
    first, second = work.rows.T
    by_totals = work.by_turns | grid.is_random[first] | grid.is_random[second]
    by_totals |= grid.targets[first] != grid.targets[second]
    rounds = (work.counts[:, 0] > 0).sum(axis=1)
    by_totals &= ~(_differ_by_luck_alone(grid, work) & (rounds >= SHORT_SERIES))
    sides = np.log(divide(np.where(work.counts > 0, work.counts, np.nan), work.seconds))
    sides[by_totals] = jackknifed(work.counts[by_totals], work.seconds[by_totals])
    is_whole = by_totals | (rounds < SHORT_SERIES)
    cases = [is_whole, work.by_turns, rounds < MANY_ROUNDS]
    trim = np.select(cases, [0.0, _TURNS_TRIM, TRIM], RATIO_TRIM)
    return sides[:, 0] - sides[:, 1], trim


def has_odd_round(grid: Grid, work: Paired) -> Flags:
    """Pairs that owe nearly all their spread to one round, which trimming did not remove."""
    values, trim = _round_values(grid, work)
    rounds = np.isfinite(values).sum(axis=1)
    squares = np.nan_to_num(values - divide(np.nansum(values, axis=1), rounds)[:, None]) ** 2
    total = squares.sum(axis=1)
    without = divide(total - divide(rounds * squares.max(axis=1), rounds - 1), rounds - 2)
    is_odd = without < _SHARE_WITHOUT_ODD_ROUND * divide(total, rounds - 1)
    return np.asarray(is_odd & (rounds >= FEWEST_ROUNDS) & (trim == 0))


def _apart(grid: Grid, rows: Integers) -> Flags:
    return np.asarray(grid.hosts[rows[:, 0]] != grid.hosts[rows[:, 1]])


def _with_doubt(found: Estimates, doubt: Floats | float) -> Estimates:
    return replace(found, standard_error=np.hypot(found.standard_error, doubt))


def _unless_constant(grid: Grid, work: Paired, found: Estimates) -> Estimates:
    """`found` has a row for each pair, or one for them all."""
    constant = is_constant(grid)[work.rows].all(axis=1) & ~work.by_turns
    unknown = constant if len(constant) == len(found.standard_error) else constant.any()
    return replace(found, standard_error=np.where(unknown, np.nan, found.standard_error))


def log_ratios_of(grid: Grid, work: Paired) -> Estimates:
    values, trim = _round_values(grid, work)
    paired = estimate(values, grid.boots, trim, exposed=_apart(grid, work.rows))
    paired = _unless_constant(grid, work, _with_doubt(paired, work.doubt))
    unpaired = work.has_import(grid)
    if not unpaired.any():
        return paired
    weights = np.tile([1.0, -1.0], (len(unpaired), 1))
    return independent_sum(log_throughput(grid), work.rows, weights).where(unpaired, paired)


def mean_log_ratio(grid: Grid, work: Paired) -> Estimates:
    """One row: the mean over the pairs, each on all of its own rounds."""
    if work.has_import(grid).any():
        net = Counter(work.rows[:, 0].tolist())
        net.subtract(work.rows[:, 1].tolist())
        weights = np.array([list(net.values())]) / len(work.rows)
        return independent_sum(log_throughput(grid), np.array([list(net)]), weights)
    values, trim = _round_values(grid, work)
    exposed = bool(_apart(grid, work.rows).any())
    present = ~np.isnan(values)
    if (present == present[0]).all() or present.sum(axis=1).min() < 2:
        found = estimate(values.mean(axis=0, keepdims=True), grid.boots, trim.min(), exposed)
    else:
        found = _mean_of_unequal_series(values, grid.boots, exposed)
    return _unless_constant(grid, work, _with_doubt(found, float(np.mean(work.doubt))))


def _mean_of_unequal_series(values: Floats, boots: Integers, exposed: bool) -> Estimates:
    """The round stays the unit, so what the pairs shared in a round is allowed for."""
    present = ~np.isnan(values)
    own, measured = present.sum(axis=1, keepdims=True), present.any(axis=0)
    centres, rounds = np.nanmean(values, axis=1, keepdims=True), measured.sum()
    shares = np.nan_to_num(values - centres) * np.sqrt(rounds * (rounds - 1) / (own * (own - 1)))
    joined = np.where(measured, centres.mean() + shares.mean(axis=0), np.nan)
    found = estimate(joined[None], boots, 0.0, exposed)
    parts = (shares**2).sum(axis=1)
    # Satterthwaite's, so that a short series costs freedom only as far as it adds to the error.
    freedom = divide(parts.sum(keepdims=True) ** 2, (parts**2 / (own[:, 0] - 1)).sum(keepdims=True))
    return replace(
        found, degrees_of_freedom=np.fmin(freedom, found.degrees_of_freedom), rounds=own.max(axis=0)
    )
