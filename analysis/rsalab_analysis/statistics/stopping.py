"""When a run with `precision` has had enough rounds."""

import numpy as np

from rsalab_analysis.runs.run import Run
from rsalab_analysis.statistics.combine import log_throughput
from rsalab_analysis.statistics.comparisons import baseline_pairs, log_ratios, verdict_confidence
from rsalab_analysis.statistics.estimate import Floats
from rsalab_analysis.statistics.rounds import grid_of

PILOT_ROUNDS = 10  # the default number of rounds, and the fewest at which coverage is tested

# To stop when an interval is tight favours the moments when it is too tight by luck: a 95%
# interval then covers as little as 89% on bursty or persistent noise. So we look seldom, and such
# a run's throughputs get this nominal level, which brings their real one back to about 95%.
# Comparisons are at a higher level already.
STOPPED_CONFIDENCE = 0.98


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


def asked_precision(run: Run) -> float | None:
    """The run's `precision` as a fraction, or None if its number of rounds was fixed."""
    return run.manifest.config.precision_fraction


def margins(run: Run) -> Floats:
    """Half the width, on a log scale, of each throughput's and each comparison's interval."""
    grid = grid_of(run)
    ratios = log_ratios(grid, baseline_pairs(run))
    speeds = log_throughput(grid).margin(STOPPED_CONFIDENCE)
    return np.append(speeds, ratios.margin(verdict_confidence(ratios)))


def _next_look(rounds: int) -> int:
    """10, 15, 20, 30, 45, 65, 95, ..."""
    return rounds + 5 * (rounds // 10)
