"""How long a plan should take, from sizes alone."""

from collections import defaultdict
from collections.abc import Sequence

from rsalab.config.model import Config
from rsalab.console import duration_text
from rsalab.planning.cells import Plan
from rsalab.targets.base import BATCH_SECONDS, CONTROLLER, Target

_PROCESSES_A_SAMPLE = 4  # hyperfine and its three children
_REPORT_SECONDS = 5.0


def _target_seconds(config: Config, plan: Plan, target: Target) -> float:
    overhead = target.overhead
    one_round = sum(
        plan.programs.of(cell).expected_seconds(cell, config.seconds_per_sample)
        + _PROCESSES_A_SAMPLE * overhead.process
        for cell in plan.supported
    )
    one_round += overhead.call * (1 + one_round // BATCH_SECONDS)
    return config.boots * overhead.boot + one_round * config.fixed_rounds


def expected_seconds(config: Config, plan: Plan, targets: Sequence[Target]) -> float:
    """Other hosts measure side by side, and this one after them."""
    hosts: dict[str, float] = defaultdict(float)
    for target in targets:
        hosts[target.host] += _target_seconds(config, plan, target)
    here = hosts.pop(CONTROLLER, 0.0)
    return _REPORT_SECONDS + here + max(hosts.values(), default=0.0)


def forecast_text(config: Config, plan: Plan, targets: Sequence[Target]) -> str:
    rounds = f"{config.fixed_rounds} rounds"
    text = f"{len(plan.supported)} cells, {rounds}: about "
    text += duration_text(expected_seconds(config, plan, targets))
    if config.precision:
        text += f", then more rounds for up to {duration_text(config.time_budget)} in all"
    return f"{text}. New keys, first builds and an emulated CPU add to that."
