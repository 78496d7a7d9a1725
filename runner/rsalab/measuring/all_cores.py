"""`all` becomes a number, once each target has told the cores that we may use."""

from rsalab.config.model import Config
from rsalab.measuring.record import RunRecord
from rsalab.planning.cells import Plan, cells_of, make_plan
from rsalab_analysis.runs.manifest import Exclusion


def for_all_cores(config: Config, plan: Plan, record: RunRecord) -> Plan:
    """Targets with different cores get different cells, so that no ratio joins 2 workers with 8."""
    manifest = record.manifest
    cores = {name: it.usable_cores for name, it in manifest.targets.items() if it.usable_cores}
    if not any(matrix.uses_all_cores for matrix in config.matrix) or not cores:
        return plan
    plan = make_plan(config, sorted(set(cores.values())))
    record.replan(plan.cells, plan.exclusions)
    for name, count in cores.items():
        own = set(cells_of(config, plan.programs, [count]))
        for cell in (cell for cell in plan.supported if cell not in own):
            reason = f"`all` means {count} there"
            record.exclude(Exclusion(cell=cell, status="unsupported", reason=reason, target=name))
    return plan
