"""When a run with `rounds: auto` or `precision` has had enough rounds."""

from collections.abc import Iterator

import numpy as np

from rsalab_analysis.runs.run import Run
from rsalab_analysis.statistics.comparisons import asked_tables, baseline_pairs, judge_pairs
from rsalab_analysis.statistics.estimate import Estimates, Floats
from rsalab_analysis.statistics.interim_analyses import STOPPED_CONFIDENCE
from rsalab_analysis.statistics.ratios import Pair
from rsalab_analysis.statistics.throughput import consistent_log_throughput
from rsalab_analysis.statistics.verdicts import rounds_for

PILOT_ROUNDS = 10  # the default number of rounds, and the fewest at which coverage is tested

# A verdict alone does not settle a ratio whose size is still anyone's guess. Its margin must be
# within this, or within this share of its distance from 1 on a log scale. The share does not
# hold for systems that take turns, whose ratio is the one that is cited and whose rounds are cheap.
_SETTLED_MARGIN = 0.03
_SETTLED_SHARE_OF_GAP = 0.25


def questions(run: Run) -> Iterator[tuple[Pair, bool]]:
    """Each row of the tables that the run asks for, and whether it is settled."""
    for pairs in asked_tables(run):
        judged, work = judge_pairs(run, pairs)
        found = judged.found
        of_systems = np.array([first[0] != second[0] for first, second in pairs], dtype=bool)
        share = np.where(of_systems & work.by_turns, 0.0, _SETTLED_SHARE_OF_GAP)
        allowed = np.maximum(np.log1p(_SETTLED_MARGIN), share * np.abs(found.value))
        is_settled = (found.margin(judged.levels) <= allowed) & (judged.verdicts != "inconclusive")
        yield from zip(pairs, is_settled.tolist(), strict=True)


def rounds_needed(run: Run, precision: float) -> int:
    """The rounds to have done before the next look; stop if that many are done already.

    `precision` is a fraction: 0.02 asks for every throughput and comparison to be within ±2%.

    Between two looks nothing is computed.
    """
    done = int(run.samples["round"].max()) + 1 if len(run.samples) else 0
    look = PILOT_ROUNDS
    while look < done:
        look = _next_look(look)
    if done < look:
        return look
    return _next_look(look) if (margins(run) > np.log1p(precision)).any() else done


def _precise(run: Run) -> list[tuple[Estimates, float]]:
    """What `precision` holds for, each with its level."""
    ratios, _ = judge_pairs(run, baseline_pairs(run))
    return [(consistent_log_throughput(run), STOPPED_CONFIDENCE), (ratios.found, ratios.confidence)]


def margins(run: Run) -> Floats:
    """Half the width, on a log scale, of each throughput's and each comparison's interval."""
    return np.concatenate([found.margin(level) for found, level in _precise(run)])


def rounds_forecast(run: Run, precision: float) -> int | None:
    """The rounds in all that would reach the precision, if the noise stays as it is."""
    margin, needed = np.log1p(precision), []
    for found, level in _precise(run):
        wide = found.take(np.flatnonzero(found.margin(level) > margin))
        needed += rounds_for(wide, np.full(len(wide.value), margin), level).tolist()
    return int(max(needed)) if needed and np.isfinite(needed).all() else None


def _next_look(rounds: int) -> int:
    """10, 15, 20, 30, 45, 65, 95, ..."""
    return rounds + 5 * (rounds // 10)
