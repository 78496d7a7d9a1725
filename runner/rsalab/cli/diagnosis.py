"""Whether this machine can run a config, and whether it is quiet enough to."""

from collections.abc import Iterator, Mapping
from typing import Any, Literal, NamedTuple

from rsalab.config.model import Config
from rsalab.config.target_specs import TargetSpec
from rsalab.errors import RsalabError
from rsalab.locations import cache_dir
from rsalab.planning.cells import make_plan
from rsalab.planning.selection import check_targets
from rsalab.programs.local_rsabench import LocalRsabench
from rsalab.targets.base import Target
from rsalab.targets.kinds import targets_of
from rsalab.tools.build import compiler_version
from rsalab.tools.cache import remove_damaged

# Above this share of a core, other work competes for caches and for the turbo budget.
_BUSY_PERCENT = 20
_STEADY_PLANS = ("high performance", "ultimate performance")


class Finding(NamedTuple):
    status: Literal["ok", "unknown", "warning", "missing"]
    subject: str
    detail: str


def _condition(subject: str, value: Any, is_good: bool, advice: str) -> Finding:
    if value is None:
        return Finding("unknown", subject, "this system does not report it")
    if is_good:
        return Finding("ok", subject, str(value))
    return Finding("warning", subject, f"{value}. {advice}")


def conditions(facts: Mapping[str, Any]) -> Iterator[Finding]:
    """What makes timings wander, from the output of `rsabench facts`."""
    governor, turbo, plan = facts.get("governor"), facts.get("turbo"), facts.get("power_plan")
    load = facts.get("load_percent")
    yield _condition(
        "governor",
        governor,
        governor == "performance",
        "The clock follows the load. Run `sudo cpupower frequency-set -g performance`.",
    )
    yield _condition(
        "turbo",
        None if turbo is None else "on" if turbo else "off",
        not turbo,
        "The clock follows the temperature. Turn it off in the firmware, or use more rounds.",
    )
    yield _condition(
        "power plan",
        plan,
        str(plan).lower() in (*_STEADY_PLANS, "performance"),
        "It slows idle cores. On Windows, run `powercfg /setactive SCHEME_MIN`.",
    )
    yield _condition(
        "load",
        None if load is None else f"{load}% per core",
        (load or 0) <= _BUSY_PERCENT,
        "Close other programs before you measure.",
    )
    if facts.get("energy_readable"):
        yield Finding("ok", "energy", "RAPL is readable")
    else:
        yield Finding("unknown", "energy", "RAPL is absent, or only root may read it")
    if facts.get("emulated"):
        yield Finding("warning", "CPU", "emulated. Its figures say little about any real CPU.")


def _target_finding(config: Config, name: str, spec: TargetSpec, subject: str) -> Finding:
    targets: list[Target] = []
    try:
        targets = targets_of(name, spec)
        check_targets(config, targets)
    except RsalabError as error:
        is_optional = any(target.is_optional for target in targets)
        if is_optional and not targets[0].is_for_this_system:
            return Finding("ok", subject, "optional, and not for this system")
        return Finding("warning" if is_optional else "missing", subject, str(error))
    hosts = "" if targets[0].platform else f", {len(targets)} host(s), not contacted"
    return Finding("ok", subject, f"{spec.kind}{hosts}")


def _cache_finding() -> Finding:
    if removed := remove_damaged():
        detail = f"removed what was damaged, to be made again when needed: {', '.join(removed)}"
        return Finding("warning", "cache", f"{cache_dir()}: {detail}")
    return Finding("ok", "cache", str(cache_dir()))


def examine(config: Config) -> Iterator[Finding]:
    cache = _cache_finding()  # first, so that the checks of tools do not count a damaged one
    rsabench = LocalRsabench()
    plan, facts = make_plan(config), rsabench.ask("facts")
    engines = ", ".join(f"{e['name']} ({e['path']})" for e in rsabench.ask("list")["engines"])
    cells = f"{len(plan.supported)} cells, and {len(plan.exclusions)} unsupported"
    yield Finding("ok", "config", f"{config.name}: {cells}")
    yield cache
    yield Finding("ok", "rsabench", f"built by {compiler_version()}; engines {engines}")
    yield Finding("ok", "machine", f"{facts.get('cpu_model', 'a CPU')}, {facts.get('cores')} cores")
    yield from conditions(facts)
    for name, spec in config.targets.items():
        yield _target_finding(config, name, spec, f"target {name}")
    for name, spec in (config.fallback or {}).items():
        yield _target_finding(config, name, spec, f"fallback {name}")
