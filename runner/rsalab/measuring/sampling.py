"""The job that takes one sample, and the sample that its output gives."""

import time
from typing import Any

from rsalab.config.model import Config
from rsalab.errors import RsalabError
from rsalab.measuring.schedule import boot_of, work_seed
from rsalab.measuring.survey import failure_text
from rsalab.platforms import Platform
from rsalab.programs.base import Program, Work
from rsalab.targets.base import Job, JobResult, Target
from rsalab_analysis.runs.cell import Cell
from rsalab_analysis.runs.manifest import Calibration
from rsalab_analysis.runs.run import Sample

# A sample is hung once it is this far beyond its calibration. The margin is wide, because a
# timeout that cut off merely slow samples would flatter the figures.
_HUNG_AFTER_SECONDS = 60.0
_HUNG_AFTER_FACTOR = 30.0


def sample_job(
    config: Config, program: Program, platform: Platform, calibrated: Calibration, number: int
) -> Job:
    cell, timeout = calibrated.cell, config.timeout
    if cell.operation != "keygen":  # whose long tail one trial says little about
        timeout = min(timeout, _HUNG_AFTER_SECONDS + _HUNG_AFTER_FACTOR * calibrated.seconds)
    work = Work(cell, calibrated.count, work_seed(config.seed, cell, number))
    return program.sample_job(platform, work, timeout)


def read_sample(
    config: Config,
    program: Program,
    target: Target,
    cell: Cell,
    number: int,
    job: Job,
    result: JobResult,
) -> Sample:
    place: dict[str, Any] = {
        "target": target.name,
        **cell._asdict(),
        "round": number,
        "boot": boot_of(number, config.fixed_rounds, config.boots) if config.boots > 1 else 0,
        "time": round(time.time(), 3),
        "host_load": target.host_load(),
    }
    if result.exit_status is None:
        return Sample(**place, status="timeout", error=failure_text(result, job.timeout))
    if result.exit_status != 0:
        return Sample(**place, status="failed", error=failure_text(result, job.timeout))
    try:
        return Sample(**place, **program.read_sample(result, cell))
    except (ValueError, KeyError, RsalabError) as error:
        return Sample(**place, status="failed", error=f"unreadable output: {error}"[:400])
