"""Samples of whole processes: the job that takes one, and the sample that its output gives."""

import time
from collections.abc import Sequence

from rsalab.config.model import Config
from rsalab.errors import RsalabError
from rsalab.measuring.fleet import Fleet
from rsalab.measuring.pauses import Pauses
from rsalab.measuring.record import RunRecord
from rsalab.measuring.schedule import boot_of, work_seed
from rsalab.planning.cells import Plan
from rsalab.programs.base import Figures, ProgramError, Work, WrongResultError, failure_text
from rsalab.programs.workers import read_workers, workers_job
from rsalab.targets.base import Job, JobResult, Target
from rsalab_analysis.runs.cell import Cell
from rsalab_analysis.runs.manifest import Calibration
from rsalab_analysis.runs.run import Sample
from rsalab_analysis.runs.sample_log import Slot

# A job is hung once it is this far beyond its calibration. The margin is wide, because a
# timeout that cut off merely slow samples would flatter the figures.
_HUNG_AFTER_SECONDS = 60.0
_HUNG_AFTER_FACTOR = 30.0
_LONGEST_ERROR = 500


def hung_after(expected_seconds: float) -> float:
    return _HUNG_AFTER_SECONDS + _HUNG_AFTER_FACTOR * expected_seconds


def allowance_to_start(calibration: Calibration) -> float:
    return 10 * (calibration.startup_seconds + calibration.warm_up_seconds)


def was_paused(seconds: float, paused: float) -> bool:
    """Whether a time took in the controller's pause. A job may also have run on, undisturbed."""
    return seconds > paused / 2 > 0


def empty_sample(
    config: Config, record: RunRecord, target: Target, cell: Cell, number: int
) -> Sample:
    planned = boot_of(number, config.fixed_rounds, config.boots) if config.boots > 1 else 0
    return Sample(
        target=target.name,
        **cell._asdict(),
        round=number,
        boot=planned + record.restarts(target.name),
        time=round(time.time(), 3),
        host_load=target.host_load(),
    )


def calibrated_work(
    config: Config, record: RunRecord, target: Target, cell: Cell, number: int
) -> Work:
    found = record.calibrations[target.name, cell]
    return Work(
        cell,
        found.count,
        work_seed(config.seed, cell, number),
        number,
        found.seconds / (found.count or 1),
        found.warm_up_seconds,
        found.version,
    )


class Sampler:
    def __init__(
        self, config: Config, plan: Plan, record: RunRecord, fleet: Fleet, pauses: Pauses
    ) -> None:
        self._config, self._record, self._fleet, self._pauses = config, record, fleet, pauses
        self._programs, self._supported = plan.programs, plan.supported
        self._for_a_set_time = {cell for cell, how in plan.supported.items() if not how.check_count}

    def take(self, target: Target, cells: Sequence[Cell], number: int, due: Sequence[Cell]) -> None:
        """`due` are all the cells of the round, some of which may share a job with these."""
        # A failure may be a passing one, and its second try is still beside its partners.
        if failed := self._try(target, cells, number, due):
            self._try(target, failed, number, due)

    def _try(
        self, target: Target, cells: Sequence[Cell], number: int, due: Sequence[Cell]
    ) -> list[Cell]:
        """Returns the cells that failed. One that timed out is too slow to try again."""
        work = {job: [cell] for cell, job in self._jobs(target, cells, number).items()}
        if not self._for_a_set_time.isdisjoint(cells):
            sharing = [cell for cell in due if cell in self._for_a_set_time]
            for cell, job in self._jobs(target, sharing, number).items():
                if job in work and cell not in work[job]:
                    work[job].append(cell)
        failed, paused = [], self._pauses.total()
        results = self._fleet.results(target, list(work))
        for result, (job, served) in zip(results, work.items(), strict=False):
            before, paused = paused, self._pauses.total()
            for cell in served:
                sample = empty_sample(self._config, self._record, target, cell, number)
                asked = calibrated_work(self._config, self._record, target, cell, number)
                sample = self._filled(sample, asked, job, result, paused - before)
                self._record.add(sample)
                if sample.status == "failed":
                    failed.append(cell)
        return failed

    def _jobs(self, target: Target, cells: Sequence[Cell], number: int) -> dict[Cell, Job]:
        config, platform = self._config, self._fleet.platform_of(target)
        jobs = {}
        for cell in cells:
            if self._record.is_worth_trying(Slot(target.name, cell, number)):
                calibrated, timeout = self._record.calibrations[target.name, cell], config.timeout
                if cell.operation != "keygen":  # whose long tail one trial says little about
                    timeout = min(timeout, hung_after(calibrated.seconds * cell.workers))
                timeout += allowance_to_start(calibrated) * cell.workers
                work = calibrated_work(config, self._record, target, cell, number)
                program, step = self._programs.of(cell), self._supported[cell].step
                if cell.workers > 1:
                    jobs[cell] = workers_job(program, platform, work, step, config.pin, timeout)
                else:
                    jobs[cell] = program.sample_job(platform, work, timeout)
        return jobs

    def _figures(self, work: Work, result: JobResult) -> Figures:
        program = self._programs.of(work.cell)
        if work.cell.workers > 1:
            return read_workers(program, result, work)
        return program.read_sample(result, work)

    def _filled(
        self, sample: Sample, work: Work, job: Job, result: JobResult, paused: float
    ) -> Sample:
        def failed(error: str, status: str = "failed") -> Sample:
            return sample.model_copy(update={"status": status, "error": error[:_LONGEST_ERROR]})

        if result.exit_status != 0:
            status = "timeout" if result.exit_status is None else "failed"
            return failed(failure_text(result, job.timeout), status)
        try:
            figures = self._figures(work, result)
            filled = Sample.model_validate(vars(sample) | figures)
        except WrongResultError as error:
            self._record.void(sample.cell, f"on {sample.target}, {error}")
            return failed(str(error))
        except ProgramError as error:
            return failed(str(error))
        except (ValueError, RsalabError) as error:
            return failed(f"unreadable output: {error}")
        if was_paused(max(figures["total_seconds"], figures.get("startup_seconds") or 0), paused):
            return failed("it was frozen, or its machine slept, while it was timed")
        return filled
