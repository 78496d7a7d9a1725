"""Running the examinations of libraries and users' programs on one target, a step at a time."""

from collections.abc import Sequence

from rsalab.measuring.fleet import Fleet
from rsalab.measuring.record import RunRecord
from rsalab.planning.cells import Plan
from rsalab.programs.base import Examined, ProgramError, UnsupportedError, WrongResultError
from rsalab.targets.base import Target
from rsalab_analysis.runs.cell import Cell
from rsalab_analysis.runs.manifest import Exclusion


def examine(
    target: Target, cells: Sequence[Cell], plan: Plan, record: RunRecord, fleet: Fleet
) -> dict[Cell, Examined]:
    """Gives the cells that passed, and records why the others did not."""
    alike: dict[Cell, list[Cell]] = {}  # a worker is the same program, however many there are
    for cell in cells:
        alike.setdefault(cell._replace(workers=1), []).append(cell)
    platform = fleet.platform_of(target)
    steps = {cell: plan.programs.of(cell).examine(platform, cell) for cell in alike}
    jobs = {cell: next(step) for cell, step in steps.items()}
    passed: dict[Cell, Examined] = {}
    while due := jobs:
        jobs = {}
        for result, cell in zip(fleet.results(target, list(due.values())), due, strict=False):
            try:
                jobs[cell] = steps[cell].send(result)
            except StopIteration as end:
                passed |= dict.fromkeys(alike[cell], end.value)
                _note(target.name, cell, end.value, record)
            except (ProgramError, UnsupportedError, WrongResultError, ValueError) as error:
                for each in alike[cell]:
                    _turn_down(target.name, each, error, record)
    return passed


def _note(target: str, cell: Cell, found: Examined, record: RunRecord) -> None:
    if found.version:
        record.manifest.targets[target].tools.setdefault(cell.engine, found.version)
    if not found.is_settled:
        record.notice(
            f"On {target}, {cell} was still gaining speed after {found.warm_up_seconds:g} s of "
            "warm-up, so its figures may be too low."
        )


def _turn_down(target: str, cell: Cell, error: Exception, record: RunRecord) -> None:
    if isinstance(error, WrongResultError):
        record.void(cell, f"on {target}, {error}")
    elif isinstance(error, UnsupportedError):
        record.exclude(Exclusion(cell=cell, status="unsupported", reason=str(error), target=target))
        if error.is_surprise:
            record.notice(f"{cell.engine} is left out on {target}: {error}.")
    elif isinstance(error, ProgramError):
        record.fail_trial(target, cell, str(error), error.has_hung)
    else:
        record.fail_trial(target, cell, f"unreadable output: {error}", has_hung=False)
