"""How often the gate within one run fails a program that is 3% slower, and passes an equal one.

    python -m benchmarks.validation.gate

Each run is a real `rsalab run` of the baseline and one program, of at most 20 s. `rsalab compare`
then judges it at a limit of 1%.
"""

import json
import random
import subprocess
import sys
import time
from pathlib import Path

import click

from rsalab.errors import EXIT_REGRESSION
from rsalab_analysis.runs.folder import default_folder

PROGRAM = Path(__file__).with_name("burdened_program.py")
PERCENT_MORE = {"old": 0, "equal": 0, "slower": 3}
RIGHT_STATUS = {"slower": EXIT_REGRESSION, "equal": 0}
FEWEST_RIGHT = 19 / 20
LONGEST_RUN_SECONDS = 20


def _config(judged: str, rounds: int) -> dict[str, object]:
    work = {"variants": ["power"], "operations": ["encrypt"]}
    command = [sys.executable, "-S", str(PROGRAM)]
    programs = {
        name: {"command": [*command, str(PERCENT_MORE[name])], "warm_up": "5ms", **work}
        for name in ("old", judged)
    }
    return {
        "targets": {"here": "local"},
        "programs": programs,
        "matrix": {"bits": [1024], "engines": list(programs), **work},
        "rounds": rounds,
        "seconds_per_sample": 0.005,
        "seconds_in_turns": 0.2,
    }


def _rsalab(*words: object) -> subprocess.CompletedProcess[str]:
    command = [sys.executable, "-m", "rsalab", *map(str, words)]
    return subprocess.run(command, capture_output=True, encoding="utf-8")


def _is_judged_right(run: Path, engine: str) -> bool:
    gate = ["--baseline", "old", "--fail-on-regression", 1]
    done = _rsalab("compare", run, *gate, "--format", "json")
    for row in json.loads(done.stdout or "[]"):
        figures = f"{row['ratio']:.3f} ({row['ratio_low']:.3f} to {row['ratio_high']:.3f})"
        click.echo(f"  {engine} {figures}, exit {done.returncode}", nl=False)
    return done.returncode == RIGHT_STATUS[engine]


def _series(folder: Path, engine: str, runs: int, rounds: int) -> tuple[int, float]:
    """How many runs were judged rightly, and the seconds of the longest."""
    config = folder / f"{engine}.yaml"
    config.write_text(json.dumps(_config(engine, rounds), indent=1), encoding="utf-8")
    right, longest = 0, 0.0
    for seed in random.sample(range(1, 10**6), runs):
        run, began = folder / f"{engine}-{seed}", time.monotonic()
        done = _rsalab("run", config, "--set", f"seed={seed}", "--out", run)
        seconds = time.monotonic() - began
        if done.returncode:
            raise click.ClickException(done.stderr)
        longest = max(longest, seconds)
        click.echo(f"{seed:>7} {seconds:3.0f} s", nl=False)
        right += _is_judged_right(run, engine)
        click.echo()
    return right, longest


@click.command(help=__doc__)
@click.option("--runs", default=20, show_default=True, help="Of each program.")
@click.option("--rounds", default=22, show_default=True, help="Of each run.")
def main(runs: int, rounds: int) -> None:
    folder, is_met = default_folder("gate"), True
    for engine, status in RIGHT_STATUS.items():
        right, longest = _series(folder, engine, runs, rounds)
        did = "failed" if status else "passed"
        click.echo(f"The gate {did} the {engine} program in {right} of {runs} runs.")
        click.echo(f"The longest took {longest:.1f} s. They are in {folder}.")
        is_met &= right >= FEWEST_RIGHT * runs and longest <= LONGEST_RUN_SECONDS
    sys.exit(not is_met)


if __name__ == "__main__":
    main()
