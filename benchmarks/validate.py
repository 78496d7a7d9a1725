"""How often rsalab's verdicts are wrong on this machine: `make validate`.

Two experiments of real runs, every other one beside a bursty load. In the first the two targets
are identical, so any `faster` or `slower` is false. In the second one target does 5% more work
than it reports, so anything but `slower` is a miss.
"""

import json
import multiprocessing
import os
import random
import re
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path

import click

from rsalab import load_run
from rsalab.config.document import Origin
from rsalab.config.load import check_config
from rsalab.console import progress_console
from rsalab.measuring.experiment import start_run
from rsalab.planning.selection import select_targets
from rsalab.targets.base import Job, JobResult
from rsalab.targets.local import LocalTarget
from rsalab_analysis.runs.folder import default_folder

EXTRA_WORK = 0.05
MOST_FALSE = 1 / 20
FEWEST_FOUND = 18 / 20
# The noise of a busy neighbour: it takes a whole core for about a third of the time.
_MEAN_BURST_SECONDS, _MEAN_REST_SECONDS = 0.3, 0.7


class BurdenedTarget(LocalTarget):
    """Runs more operations than its samples are booked with."""

    def measure(self, jobs: Sequence[Job]) -> Iterator[JobResult]:
        for job in jobs:
            asked = re.search(r"--count (\d+)", job.argv[-1])
            if asked is None:
                yield from super().measure([job])
                continue
            count = int(asked[1])
            more = round(count * (1 + EXTRA_WORK))
            longer = job.argv[-1].replace(asked[0], f"--count {more}")
            for result in super().measure([replace(job, argv=(*job.argv[:-1], longer))]):
                yield replace(result, stdout=_booked_as(result.stdout, more, count))


def _booked_as(stdout: str, done: int, booked: int) -> str:
    """The checksum goes too, since it is that of the longer loop."""
    lines = stdout.splitlines()
    for number, line in enumerate(lines):
        if '"checksum"' in line and (loop := json.loads(line))["count"] == done:
            lines[number] = json.dumps(loop | {"count": booked, "checksum": None})
    return "\n".join(lines)


def _burn_in_bursts(seed: int, core: int, parent: int) -> None:
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {core})  # or the scheduler would keep it off the measured core
    chance = random.Random(seed)
    while os.getppid() == parent:
        time.sleep(chance.expovariate(1 / _MEAN_REST_SECONDS))
        until = time.monotonic() + chance.expovariate(1 / _MEAN_BURST_SECONDS)
        while time.monotonic() < until:
            pass


@contextmanager
def bursty_load(seed: int) -> Iterator[None]:
    """On the core that rsabench pins itself to."""
    core = max(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else 0
    context = multiprocessing.get_context("spawn")
    burner = context.Process(target=_burn_in_bursts, args=(seed, core, os.getpid()))
    burner.start()
    try:
        yield
    finally:
        burner.kill()
        burner.join()


def _verdicts(out: Path, config: dict[str, object], burdened: bool, loaded: bool) -> list[str]:
    selection = select_targets(check_config(config, Origin("the validation")))
    if burdened:
        selection.targets[1] = BurdenedTarget("b")
    with bursty_load(selection.config.seed) if loaded else nullcontext():
        table = load_run(start_run(selection, out)).comparisons
    shown = (
        f"{row['ratio']:.3f} ({row['ratio_low']:.3f} to {row['ratio_high']:.3f}) {row['verdict']}"
        for row in table.to_dict("records")
    )
    click.echo(f"{out.name:14} {'loaded' if loaded else 'quiet':7} {'; '.join(shown)}")
    return list(table["verdict"])


@click.command(help=__doc__)
@click.option("--runs", default=20, show_default=True, help="Of each experiment.")
@click.option("--identical-rounds", default=10, show_default=True)
@click.option("--slower-rounds", default=100, show_default=True)
@click.option("--seconds", default=0.05, show_default=True, help="Of one sample.")
def main(runs: int, identical_rounds: int, slower_rounds: int, seconds: float) -> None:
    progress_console.quiet = True
    folder = default_folder("validate")

    def experiment(name: str, rounds: int, bits: list[int], ops: list[str]) -> list[list[str]]:
        config: dict[str, object] = {
            "name": name,
            "targets": {"a": "local", "b": "local"},
            "matrix": {"variants": "crt", "bits": bits, "operations": ops},
            "rounds": rounds,
            "seconds_per_sample": seconds,
        }
        return [
            _verdicts(folder / f"{name}-{n:02}", config | {"seed": n}, name == "slower", n % 2 == 0)
            for n in range(1, runs + 1)
        ]

    identical = experiment("identical", identical_rounds, [1024, 2048], ["sign", "verify"])
    slower = experiment("slower", slower_rounds, [1024], ["sign"])
    false = sum(bool({"faster", "slower"} & set(verdicts)) for verdicts in identical)
    found = sum(verdicts == ["slower"] for verdicts in slower)
    click.echo(f"\nIdentical targets, {identical_rounds} rounds: {false} of {runs} runs erred.")
    click.echo(f"5% more work, {slower_rounds} rounds: `slower` in {found} of {runs} runs.")
    click.echo(f"The runs are in {folder}.")
    sys.exit(0 if false <= MOST_FALSE * runs and found >= FEWEST_FOUND * runs else 1)


if __name__ == "__main__":
    main()
