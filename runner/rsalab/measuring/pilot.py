"""Longer turns, or none, for a user's program that may lose its caches while it waits."""

from collections.abc import Sequence
from dataclasses import replace

from rsalab.measuring.harness import (
    LONGEST_TURN,
    SHORTEST_TURN,
    TURN_OVER_SWITCH,
    Side,
    count_for,
    read_turns,
    turn_for,
    turns_job,
    with_lead_in,
)
from rsalab.measuring.launchers import Launcher
from rsalab.measuring.record import log
from rsalab.measuring.sides import Series, Sides
from rsalab.programs.base import failure_text

# A turn is cut into parts, and what its first takes longer than its last is the cost of a restart.
_PARTS, _TURNS = 4, 9
_SHORT_TURN = 2 * SHORTEST_TURN


def lengthen_turns(sides: Sides, launcher: Launcher, group: Sequence[Series]) -> None:
    """Where a lead-in does not refill the caches. If no turn is long enough, a side takes none."""
    short = _restarts(sides, launcher, group, _SHORT_TURN)
    # A short turn ends before a large working set is back in the caches, and so hides that cost.
    long = _restarts(sides, launcher, group, LONGEST_TURN) if short else {}
    for series in (it for it in group if not sides.plan.serving(it.cell).is_ours):
        found = sides.calibration(series)
        if series in long and TURN_OVER_SWITCH * long[series] <= LONGEST_TURN:
            found.turn_seconds = max(found.turn_seconds, turn_for(short[series]))
        else:
            found.turn_seconds = 0.0


def _restarts(
    sides: Sides, launcher: Launcher, group: Sequence[Series], turn: float
) -> dict[Series, float]:
    def side_of(series: Series) -> Side:
        step = sides.plan.supported[series.cell].step
        count = count_for(turn / _PARTS, sides.seconds_each(series), step)
        side = replace(sides.side(launcher, series, 0, count, _PARTS * _TURNS, 1), singles=0)
        return with_lead_in(side, sides.seconds_each(series))

    seconds = _TURNS * sum(max(turn, _PARTS * sides.step_seconds(series)) for series in group)
    job = turns_job(
        sides.fleet.platform_of(launcher.runs_on),
        [side_of(series) for series in group],
        sides.timeout(group, seconds),
        pin=sides.may_pin(group),
        burst=_PARTS,
    )
    for result in sides.fleet.results(launcher.runs_on, [job]):
        try:
            totals = read_turns(result.stdout, len(group)).sides
            return {series: it.restart_seconds for series, it in zip(group, totals, strict=True)}
        except ValueError:
            log.info("The pilot of the turns failed: %s", failure_text(result, job.timeout))
    return {}
