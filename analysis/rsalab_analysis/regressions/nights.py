"""What a history keeps of one run, so that a thousand runs need not be in memory at once."""

import hashlib
import math
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import NamedTuple

import numpy as np

from rsalab_analysis.regressions.environment import Setting, environment_of, setting_of, short_hash
from rsalab_analysis.regressions.reference import Reference, references, starved_targets
from rsalab_analysis.regressions.undisturbed import nightly_levels
from rsalab_analysis.runs.cell import Cell
from rsalab_analysis.runs.run import Run
from rsalab_analysis.statistics.combine import log_throughput
from rsalab_analysis.statistics.rounds import grid_of


class Result(NamedTuple):
    """One cell on one night."""

    cell: Cell
    is_reference: bool
    reference: Reference | None
    level: float  # log of the ratio to the reference, or of throughput where there is none
    error: float
    margin: float  # half of the 95% interval
    ops_per_s: float
    ops_margin: float

    @property
    def level_range(self) -> tuple[float, float, float]:
        return _with_margin(math.exp(self.level), self.margin)

    @property
    def speed_range(self) -> tuple[float, float, float]:
        return _with_margin(self.ops_per_s, self.ops_margin)


def _with_margin(value: float, margin: float) -> tuple[float, float, float]:
    factor = math.exp(margin) if margin < 100 else math.nan
    return value, value / factor, value * factor


@dataclass(frozen=True)
class Visit:
    """One target on one night."""

    target: str
    label: str
    setting: Setting
    environment: dict[str, str]
    results: list[Result]


@dataclass(frozen=True, eq=False)
class Night:
    name: str  # unique, and safe as the name of a file
    started: datetime
    commit: str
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
    found = references(run)
    against = [found.get(series) for series in grid.series]
    levels, speeds = nightly_levels(grid, against), log_throughput(grid)
    figures = np.column_stack(
        [levels.value, levels.coarsest()[0], levels.margin(), np.exp(speeds.value), speeds.margin()]
    )
    is_reference = [manifest.engine(cell.engine).reference for _, cell in grid.series]
    visits = [
        Visit(
            name,
            manifest.targets[name].label(name),
            setting_of(manifest, name),
            environment_of(manifest, name),
            [
                Result(grid.series[row][1], is_reference[row], against[row], *figures[row].tolist())
                for row in rows
                if levels.rounds[row]
            ],
        )
        for name, rows in grid.rows_by_target.items()
    ]
    started = manifest.started.astimezone(UTC)
    identity = hashlib.sha256(manifest.run_id.encode(errors="replace")).hexdigest()[:8]
    name = f"{started:%Y%m%d-%H%M%S}-{identity}"
    return Night(name, started, short_hash(manifest.commit or ""), _remarks(run), visits)


def _remarks(run: Run) -> list[str]:
    manifest, measured = run.manifest, grid_of(run).rows_by_target
    remarks = ["unfinished"] if manifest.finished is None else []
    remarks += [f"no figures from {name}" for name in manifest.targets if name not in measured]
    remarks += [f"{name} was short of CPU" for name in starved_targets(run)]
    if void := {exclusion.cell for exclusion in manifest.exclusions if exclusion.status == "void"}:
        remarks.append(f"void cells: {len(void)}")
    if failed := int((run.samples["status"] != "ok").sum()):
        remarks.append(f"failed samples: {failed}")
    return remarks + manifest.notices
