"""What the rule needs of one run, so that a thousand runs need not be in memory at once."""

import hashlib
import json
import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC
from typing import Annotated, NamedTuple

from pydantic import AwareDatetime, Field

from rsalab_analysis.regressions.environment import Setting, environment_of, setting_of, short_hash
from rsalab_analysis.regressions.levels import Level, Speed, cell_speeds
from rsalab_analysis.regressions.reference import kernel_speeds, ratios_in_turns
from rsalab_analysis.runs.cell import CELL_COLUMNS, Cell
from rsalab_analysis.runs.run import Run
from rsalab_analysis.statistics import run_warnings
from rsalab_analysis.statistics.rounds import grid_of

# Where processes queue for a processor, a short one gets a larger share than a long one does.
# This is the share of its time that ours may have waited.
_STARVED = 0.25
_LONGEST_CAUSE = 200


@dataclass(frozen=True)
class Result:
    """One cell on one night."""

    cell: Cell
    program: str  # cells of one program can change together
    speed: Speed
    in_turns: dict[str, Level]  # over each kernel of the reference, in quiet turns
    stands_in: bool = False  # for the fixed reference, in a run that has none


class Missing(NamedTuple):
    """A cell with no figure."""

    cell: Cell
    cause: str
    failed: bool = True  # or else it is unsupported, which is a failure only if it once ran


@dataclass(frozen=True)
class Visit:
    """One target on one night."""

    target: str
    label: str
    setting: Setting
    environment: dict[str, str]
    results: list[Result]
    kernels: dict[str, Speed] = field(default_factory=dict)  # of the fixed reference
    missing: list[Missing] = field(default_factory=list)
    programs: str | None = None  # a digest of all that was timed, where the run records it
    disturbance: str | None = None  # why its whole processes cannot be trusted
    imported: bool = False

    def result(self, cell: Cell) -> Result | None:
        return next((result for result in self.results if result.cell == cell), None)


@dataclass(frozen=True, eq=False)
class Night:
    name: Annotated[str, Field(pattern=r"^[0-9a-f-]{1,40}$")]  # unique, and names a file
    started: AwareDatetime
    commit: str
    config: str  # its name
    work: str  # a digest of the cells and targets that its config asks for
    finished: bool
    remarks: list[str]  # what is missing from it, or doubtful
    visits: list[Visit]

    @property
    def date(self) -> str:
        return f"{self.started:%Y-%m-%d %H:%M}"

    @property
    def page(self) -> str:
        return f"nights/{self.name}.html"


def night_of(run: Run) -> Night:
    manifest, grid = run.manifest, grid_of(run)
    speeds, in_turns, kernels = cell_speeds(grid), ratios_in_turns(run), kernel_speeds(run)
    results: dict[str, list[Result]] = {name: [] for name in manifest.targets}
    for (name, cell), speed in zip(grid.series, speeds, strict=True):
        engine = manifest.engine(cell.engine)
        program = engine.program if engine.shared else cell.engine
        stands_in = engine.reference and name not in kernels
        results[name].append(
            Result(cell, program, speed, in_turns.get((name, cell), {}), stands_in)
        )
    visits = [
        Visit(
            target=name,
            label=target.label(name),
            setting=setting_of(manifest, name),
            environment=environment_of(manifest, name),
            results=results[name],
            kernels=kernels.get(name, {}),
            missing=list(missing_cells(run, name)),
            programs=_digest([target.hashes, target.tools]) if target.hashes else None,
            disturbance=_disturbance(run, name, results[name], name in kernels),
            imported=target.kind == "imported",
        )
        for name, target in manifest.targets.items()
    ]
    started, config = manifest.started.astimezone(UTC), manifest.config.as_written()
    identity = hashlib.sha256(manifest.run_id.encode(errors="replace")).hexdigest()[:8]
    return Night(
        name=f"{started:%Y%m%d-%H%M%S}-{identity}",
        started=started,
        commit=short_hash(manifest.commit or ""),
        config=manifest.name,
        work=_digest([config.get("matrix"), list(manifest.config.targets)]),
        finished=manifest.finished is not None,
        remarks=_remarks(run, visits),
        visits=visits,
    )


def missing_cells(run: Run, name: str) -> Iterator[Missing]:
    """A cell that hangs or crashes is the worst regression, and it leaves no figure to judge."""
    target, measured = run.manifest.targets[name], grid_of(run).row_of
    absent = [cell for cell in run.manifest.cells if (name, cell) not in measured]
    if target.kind == "imported" or not absent:  # an import planned nothing
        return
    failed = run.samples[(run.samples["status"] != "ok") & (run.samples["target"] == name)]
    causes = {
        Cell._make(cell): f"{status}: {error}" if isinstance(error, str) else status
        for status, error, *cell in failed[["status", "error", *CELL_COLUMNS]].to_numpy().tolist()
    }
    excluded = {e.cell: e for e in run.manifest.exclusions if e.target in (None, name)}
    causes |= {cell: f"{each.status}: {each.reason}" for cell, each in excluded.items()}
    for cell in absent:
        cause = causes.get(cell) or target.error or "not measured"
        is_unsupported = cell in excluded and excluded[cell].status == "unsupported"
        yield Missing(cell, cause[:_LONGEST_CAUSE].rstrip("."), not is_unsupported)


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def _disturbance(run: Run, name: str, results: list[Result], has_reference: bool) -> str | None:
    own = run.samples[(run.samples["target"] == name) & (run.samples["threads"] == 1)]
    cpu, loop = own["cpu_seconds"].to_numpy(), own["loop_seconds"].to_numpy()
    known = (cpu > 0) & (loop > 0)
    if math.fsum(cpu[known]) < (1 - _STARVED) * math.fsum(loop[known]):
        return "short of CPU"
    if has_reference or len({result.program for result in results}) != 1:
        return None  # something else tells how much a busy machine cost
    is_busy = any(w.target == name and w.kind in ("steal", "busy") for w in run_warnings(run))
    return "on a busy machine, with no reference" if is_busy else None


def _remarks(run: Run, visits: list[Visit]) -> list[str]:
    manifest = run.manifest
    remarks = ["unfinished"] if manifest.finished is None else []
    remarks += [f"no figures from {visit.target}" for visit in visits if not visit.results]
    remarks += [f"{visit.target} was {visit.disturbance}" for visit in visits if visit.disturbance]
    if void := {exclusion.cell for exclusion in manifest.exclusions if exclusion.status == "void"}:
        remarks.append(f"void cells: {len(void)}")
    if failed := int((run.samples["status"] != "ok").sum()):
        remarks.append(f"failed samples: {failed}")
    return remarks + manifest.notices
