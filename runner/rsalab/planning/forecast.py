"""How long a plan should take, from sizes alone."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from rsalab.config.model import Config
from rsalab.console import duration_text
from rsalab.planning.cells import Plan
from rsalab.targets.base import BATCH_SECONDS, CONTROLLER, Target
from rsalab_analysis.runs.planned import FEWEST_ROUNDS

_PROCESSES_A_SAMPLE = 4  # hyperfine and its three children
_REPORT_SECONDS = 5.0


def _round_seconds(config: Config, plan: Plan, target: Target, is_alone: bool) -> float:
    overhead = target.overhead
    seconds = sum(
        plan.programs.of(cell).expected_seconds(cell, config.seconds_per_sample)
        + _PROCESSES_A_SAMPLE * overhead.process
        for cell in plan.supported
    )
    alike = Counter((c.bits, c.operation) for c, how in plan.supported.items() if how.takes_turns)
    sides = sum(count for count in alike.values() if count > 1 or not is_alone)
    seconds += sides * (config.turn_seconds + overhead.process) if config.turn_seconds else 0
    if config.reference:  # about one more side for each size and operation
        families = len({(cell.bits, cell.operation) for cell in plan.supported})
        seconds += (families + sum(alike.values()) - sides) * config.turn_seconds
    return seconds + overhead.call * (1 + seconds // BATCH_SECONDS)


def expected_seconds(config: Config, plan: Plan, targets: Sequence[Target], rounds: int) -> float:
    """Other hosts measure side by side, and this one after them."""
    hosts: dict[str, float] = defaultdict(float)
    several_here = sum(target.runs_here for target in targets) > 1
    for target in targets:
        one_round = _round_seconds(config, plan, target, not (target.runs_here and several_here))
        hosts[target.host] += config.boots * target.overhead.boot + rounds * one_round
    here = hosts.pop(CONTROLLER, 0.0)
    return _REPORT_SECONDS + here + max(hosts.values(), default=0.0)


def forecast_text(config: Config, plan: Plan, targets: Sequence[Target]) -> str:
    rounds = FEWEST_ROUNDS if config.rounds == "auto" else config.fixed_rounds
    text = f"{len(plan.supported)} cells, {rounds} rounds: about "
    text += duration_text(expected_seconds(config, plan, targets, rounds))
    if config.rounds == "auto" or config.precision:
        what = "rounds" if config.precision else "rounds of what is not settled,"
        text += f", then more {what} for up to {duration_text(config.time_budget)} in all"
    return f"{text}. New keys, first builds and an emulated CPU add to that."
