"""The job that takes one sample, and the sample that its output gives."""

import os
import time
from typing import Any

from rsalab.config.model import Config
from rsalab.errors import RsalabError
from rsalab.measuring.schedule import boot_of, work_seed
from rsalab.measuring.survey import failure_text
from rsalab.planning.cells import PEER_ENGINE
from rsalab.platforms import Platform
from rsalab.programs import openssl_speed
from rsalab.programs.hyperfine import read_timing, timing_job
from rsalab.programs.rsabench import Work
from rsalab.targets.base import Job, JobResult, Target
from rsalab_analysis.runs.cell import Cell
from rsalab_analysis.runs.manifest import Calibration
from rsalab_analysis.runs.run import Sample

# A sample is hung once it is this far beyond its calibration. The margin is wide, because a
# timeout that cut off merely slow samples would flatter the figures.
_HUNG_AFTER_SECONDS = 60.0
_HUNG_AFTER_FACTOR = 30.0
_COUNTERS = ("cpu_seconds", "other_cpu_seconds", "steal_seconds", "joules", "peak_rss", "checksum")


def sample_job(config: Config, platform: Platform, calibrated: Calibration, number: int) -> Job:
    cell = calibrated.cell
    if cell.engine == PEER_ENGINE:
        return openssl_speed.speed_job(platform, cell, config.seconds_per_sample)
    timeout = config.timeout
    if cell.operation != "keygen":  # whose long tail one trial says little about
        timeout = min(timeout, _HUNG_AFTER_SECONDS + _HUNG_AFTER_FACTOR * calibrated.seconds)
    work = Work(cell, calibrated.count, work_seed(config.seed, cell, number))
    return timing_job(platform, work, config.pin, timeout)


def _figures(cell: Cell, result: JobResult) -> dict[str, Any]:
    if cell.engine == PEER_ENGINE:
        count, seconds = openssl_speed.read_speed(result, cell)
        return {"count": count, "total_seconds": seconds}
    timing = read_timing(result.stdout)
    return {
        "count": timing.loop["count"],
        "total_seconds": timing.total_seconds,
        "startup_seconds": timing.startup_seconds,
        "loop_seconds": timing.loop["seconds"],
        **{name: timing.loop.get(name) for name in _COUNTERS},
    }


def _host_load(target: Target) -> float | None:
    if target.kind != "vagrant" or not hasattr(os, "getloadavg"):
        return None
    return os.getloadavg()[0] / (os.cpu_count() or 1)


def read_sample(
    config: Config, target: Target, cell: Cell, number: int, job: Job, result: JobResult
) -> Sample:
    place: dict[str, Any] = {
        "target": target.name,
        **cell._asdict(),
        "round": number,
        "boot": boot_of(number, config.fixed_rounds, config.boots) if config.boots > 1 else 0,
        "time": round(time.time(), 3),
        "host_load": _host_load(target),
    }
    if result.exit_status is None:
        return Sample(**place, status="timeout", error=failure_text(result, job.timeout))
    if result.exit_status != 0:
        return Sample(**place, status="failed", error=failure_text(result, job.timeout))
    try:
        return Sample(**place, **_figures(cell, result))
    except (ValueError, KeyError, RsalabError) as error:
        return Sample(**place, status="failed", error=f"unreadable output: {error}"[:400])
