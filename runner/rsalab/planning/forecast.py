"""How long a plan should take, from sizes alone."""

from rsalab.config.model import Config
from rsalab.config.target_specs import TargetSpec
from rsalab.console import duration_text
from rsalab.measuring.schedule import BATCH_SECONDS
from rsalab.planning.cells import PEER_ENGINE, Plan
from rsalab_analysis.runs.cell import Cell

# Round figures for a recent x86-64 core. They only feed a forecast, never a result.
_KEY_SECONDS_AT_2048 = 0.1  # grows with about the fourth power of the size
_PROCESS_SECONDS = {"linux": 0.01, "windows": 0.2}  # hyperfine and its three children
_PLAYBOOK_SECONDS = 3.0
_BOOT_SECONDS = {"linux": 60.0, "windows": 300.0}
_REPORT_SECONDS = 5.0


def _sample_seconds(cell: Cell, wanted: float) -> float:
    if cell.engine == PEER_ENGINE:
        return max(1.0, round(wanted))
    if cell.operation == "keygen":
        return max(wanted, _KEY_SECONDS_AT_2048 * (cell.bits / 2048) ** 4)
    return wanted


def _target_seconds(config: Config, plan: Plan, spec: TargetSpec) -> float:
    system = spec.os if spec.kind == "vagrant" else "windows" if spec.kind == "wine" else "linux"
    one_round = sum(
        _sample_seconds(cell, config.seconds_per_sample) + _PROCESS_SECONDS[system]
        for cell in plan.supported
    )
    if spec.kind in ("vagrant", "inventory"):
        one_round += _PLAYBOOK_SECONDS * (1 + one_round // BATCH_SECONDS)
    boots = config.boots * _BOOT_SECONDS[system] if spec.kind == "vagrant" else 0.0
    return boots + one_round * config.fixed_rounds


def expected_seconds(config: Config, plan: Plan) -> float:
    """An inventory counts once, since its hosts measure side by side."""
    specs = config.targets.values()
    return _REPORT_SECONDS + sum(_target_seconds(config, plan, spec) for spec in specs)


def forecast_text(config: Config, plan: Plan) -> str:
    rounds = f"{config.fixed_rounds} rounds"
    text = f"{len(plan.supported)} cells, {rounds}: about "
    text += duration_text(expected_seconds(config, plan))
    if config.precision:
        text += f", then more rounds for up to {duration_text(config.time_budget)} in all"
    return f"{text}. New keys, first builds and an emulated CPU add to that."
