"""A sample of several copies of a program at once, through `rsabench workers`."""

from rsalab.platforms import Platform
from rsalab.programs.base import Figures, Program, Work
from rsalab.programs.hyperfine import commands_job, read_commands
from rsalab.programs.rsabench import staged_rsabench
from rsalab.programs.turns import Side, TurnTotals, side_words
from rsalab.targets.base import Command, Job, JobResult

_TURN_SECONDS = 0.02  # so that handing out a turn costs next to nothing
_MOST_SINGLE_TURNS = 500


def workers_job(
    program: Program, platform: Platform, work: Work, step: int, pin: bool, timeout: float
) -> Job:
    """Twice: in turns of one step for the percentiles, and in long ones for the throughput."""
    cell = work.cell
    command = Command(".", tuple(program.serving_command(platform, work, pin=False)))

    def call(count: int, turns: int) -> list[str]:
        options = ["--count", str(turns), "--seed", str(work.seed), "--copies", str(cell.workers)]
        options += ["--pin"] * (pin and cell.threads == 1)
        side = Side(count, command, work.warm_up_seconds)
        return [staged_rsabench(platform), "workers", *options, *side_words(side)]

    steps = max(1, work.count // step)
    in_a_turn = min(steps, max(1, round(_TURN_SECONDS / (step * work.seconds_each))))
    singles = call(step, min(steps, _MOST_SINGLE_TURNS))
    return commands_job(platform, [singles, call(in_a_turn * step, steps // in_a_turn)], timeout)


def read_workers(program: Program, result: JobResult, work: Work) -> Figures:
    """`loop_seconds` is how long all the copies' operations take at the sum of their speeds."""
    printed, times = read_commands(result.stdout)
    singles, long = (TurnTotals.model_validate(document) for document in printed)
    for side in long.sides:
        program.check_answer(work, side.version, side.result)
    count = sum(side.count for side in long.sides)
    # The middle copy's, since percentiles cannot be added up.
    middle = len(singles.sides) // 2
    return Figures(
        count=count,
        total_seconds=times[-1],
        loop_seconds=count / sum(side.count / side.wall_seconds for side in long.sides),
        warm_up_seconds=max(side.warm_up_seconds for side in long.sides),
        p50_seconds=sorted(side.p50_seconds for side in singles.sides)[middle] or None,
        p99_seconds=sorted(side.p99_seconds for side in singles.sides)[middle] or None,
        percentile_count=singles.turns,
    )
