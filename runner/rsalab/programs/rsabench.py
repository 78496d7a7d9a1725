"""`rsabench`, the binary that every system shares, as a program."""

import json
from collections.abc import Mapping, Sequence
from functools import cache, cached_property
from pathlib import Path

from rsalab.config.model import Config
from rsalab.platforms import Platform
from rsalab.programs.base import Figures, Program, Support, Survey, Trial, Work
from rsalab.programs.hyperfine import read_timing, timing_job
from rsalab.programs.keys import key_name
from rsalab.programs.local_rsabench import LocalRsabench
from rsalab.targets.base import Job, JobResult
from rsalab.tools.build import build_rsabench, compiler_version
from rsalab.tools.stage import link
from rsalab_analysis.runs.cell import Cell
from rsalab_analysis.runs.manifest import EngineRecord, TargetRecord, VariantRecord
from rsalab_analysis.runs.record import Record

_KEY_SECONDS_AT_2048 = 0.1  # for a forecast; it grows with about the fourth power of the size
# Reading the clock after each operation would slow a quicker one, so a shorter run of its own gives
# its percentiles.
_QUICK_SECONDS = 0.0002
_MOST_TIMED_SINGLY = 2000


class Shape(Record):
    """What `rsabench describe` says of a variant at one size."""

    variant: str  # its full name
    unsupported: dict[str, str]  # by operation, why
    group: int
    most_group: int
    check_count: int
    pkcs8: bool


class _Loop(Record):
    """What `rsabench run` prints."""

    count: int
    seconds: float
    checksum: str | None = None
    pinned: bool | None = None
    cpu_seconds: float | None = None
    other_cpu_seconds: float | None = None
    steal_seconds: float | None = None
    joules: float | None = None
    peak_rss: int | None = None
    p50_seconds: float | None = None
    p99_seconds: float | None = None
    steps: int | None = None


def staged_rsabench(platform: Platform) -> str:
    return f"./{platform.executable('rsabench')}"


def _cap(max_path: str | None) -> list[str]:
    return ["--max-path", max_path] if max_path else []


def work_options(work: Work, pin: bool, max_path: str | None = None) -> list[str]:
    """The options of a loop, but for its count, in a staged folder."""
    cell = work.cell
    options = {
        "--variant": cell.variant,
        "--bits": cell.bits,
        "--op": cell.operation,
        "--engine": cell.engine,
        "--threads": cell.threads,
        "--seed": work.seed,
    }
    if cell.operation != "keygen":
        options["--key"] = f"keys/{key_name(cell.variant, cell.bits)}"
    words = [str(word) for option in options.items() for word in option]
    return [*words, *["--pin"] * pin, *_cap(max_path)]


def run_command(
    platform: Platform, work: Work, pin: bool, count: int | None = None, max_path: str | None = None
) -> list[str]:
    counted = ["--count", str(work.count if count is None else count)]
    return [staged_rsabench(platform), "run", *work_options(work, pin, max_path), *counted]


def rsabench_timing_job(
    platform: Platform,
    work: Work,
    pin: bool,
    timeout: float,
    max_path: str | None = None,
    step: int = 1,
) -> Job:
    def run(count: int, *options: str) -> list[str]:
        return [*run_command(platform, work, pin, count, max_path), *options]

    if work.seconds_each >= _QUICK_SECONDS:
        empty, full = (run(count, "--percentiles") for count in (0, work.count))
        return timing_job(platform, [staged_rsabench(platform), "list"], empty, full, timeout)
    steps = max(1, min(work.count // 4, _MOST_TIMED_SINGLY) // step)
    singly = run(steps * step, "--percentiles")
    return timing_job(platform, singly, run(0), run(work.count), timeout)


class Rsabench(Program):
    record = EngineRecord(program="rsabench", shared=True)

    def __init__(self, config: Config) -> None:
        self._config = config
        self._describe = cache(self._ask_to_describe)

    @cached_property
    def local(self) -> LocalRsabench:
        return LocalRsabench()

    @cached_property
    def _one_at_a_time(self) -> set[str]:
        """The engines that take one message at a time, as they then do on every CPU."""
        return {it["name"] for it in self.local.ask("list")["engines"] if it["lanes"] == 1}

    def shape(self, variant: str, bits: int) -> Shape:
        """Raises InputError if there is no such variant."""
        return Shape.model_validate_json(self._describe(variant, bits))

    def variant_record(self, variant: str, bits: int) -> VariantRecord:
        return VariantRecord.model_validate_json(self._describe(variant, bits))

    def _ask_to_describe(self, variant: str, bits: int) -> str:
        return self.local.call(["describe", "--variant", variant, "--bits", bits])

    def support(self, cell: Cell) -> Support | str:
        if cell.operation == "keygen":
            return Support(check_count=1, takes_turns=True)
        check_count = self.shape(cell.variant, cell.bits).check_count
        return Support(self._step(cell), check_count, needs_key=True, takes_turns=True)

    def _step(self, cell: Cell) -> int:
        if cell.operation in ("keygen", "load"):
            return 1
        shape = self.shape(cell.variant, cell.bits)
        # A target may have more lanes than this machine.
        return shape.group if cell.engine in self._one_at_a_time else shape.most_group

    def why_not_on(self, target: TargetRecord, cell: Cell) -> str | None:
        has_engine = f"path_{cell.engine}" in target.facts
        capped = f" with `max_path: {self._config.max_path}`" if self._config.max_path else ""
        return None if has_engine else f"this CPU cannot run the {cell.engine} engine{capped}"

    def expected_seconds(self, cell: Cell, wanted: float) -> float:
        if cell.operation == "keygen":
            return max(wanted, _KEY_SECONDS_AT_2048 * (cell.bits / 2048) ** 4)
        return wanted

    def stage(self, platform: Platform, folder: Path) -> Mapping[str, Path]:
        staged = folder / staged_rsabench(platform)
        link(build_rsabench(platform), staged)
        return {"rsabench": staged}

    def survey_commands(self, platform: Platform) -> list[tuple[str, ...]]:
        program = staged_rsabench(platform)
        return [(program, "facts"), (program, "list", *_cap(self._config.max_path))]

    def read_survey(self, answers: Sequence[str]) -> Survey:
        facts, listing = map(json.loads, answers)
        paths = {f"path_{engine['name']}": engine["path"] for engine in listing["engines"]}
        wine = {"wine": facts["wine_version"]} if "wine_version" in facts else {}
        return Survey(facts | paths, {"compiler": compiler_version(), **wine})

    def trial_job(self, platform: Platform, work: Work) -> Job:
        config = self._config
        command = run_command(platform, work, config.pin, max_path=config.max_path)
        return Job(tuple(command), config.timeout)

    def read_trial(self, result: JobResult) -> Trial:
        loop = _Loop.model_validate_json(result.stdout)
        return Trial(loop.seconds, loop.checksum or "", loop.pinned)

    def serving_command(self, platform: Platform, work: Work, pin: bool = True) -> list[str]:
        options = work_options(work, pin and self._config.pin, self._config.max_path)
        return [staged_rsabench(platform), "serve", *options]

    def sample_job(self, platform: Platform, work: Work, timeout: float) -> Job:
        config, step = self._config, self._step(work.cell)
        return rsabench_timing_job(platform, work, config.pin, timeout, config.max_path, step)

    def read_sample(self, result: JobResult, work: Work) -> Figures:
        timing = read_timing(result.stdout)
        loop = _Loop.model_validate(timing.loop)
        singly = loop if work.seconds_each >= _QUICK_SECONDS else _Loop.model_validate(timing.first)
        return Figures(
            count=loop.count,
            total_seconds=timing.total_seconds,
            startup_seconds=timing.startup_seconds,
            loop_seconds=loop.seconds,
            cpu_seconds=loop.cpu_seconds,
            other_cpu_seconds=loop.other_cpu_seconds,
            steal_seconds=loop.steal_seconds,
            joules=loop.joules,
            peak_rss=loop.peak_rss,
            checksum=loop.checksum,
            p50_seconds=singly.p50_seconds,
            p99_seconds=singly.p99_seconds,
            percentile_count=singly.steps,
        )
