"""How often the gate within one run fails a program that is 3% slower, and passes an equal one.

    python -m benchmarks.validation.gate

Each run is a real `rsalab run` of the baseline and both programs. `rsalab compare` then judges each
program alone, at a limit of 1%.
"""

import json
import random
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path

import click

from rsalab.errors import EXIT_REGRESSION
from rsalab_analysis.runs.folder import default_folder

PROGRAM = Path(__file__).with_name("burdened_program.py")
PERCENT_MORE = {"old": 0, "equal": 0, "slower": 3}
RIGHT_STATUS = {"equal": 0, "slower": EXIT_REGRESSION}
FEWEST_RIGHT = 19 / 20
LONGEST_RUN_SECONDS = 20


def _config(judged: Sequence[str], rounds: int) -> dict[str, object]:
    work = {"variants": ["power"], "operations": ["encrypt"]}
    command = [sys.executable, "-S", str(PROGRAM)]
    programs = {
        name: {"command": [*command, str(PERCENT_MORE[name])], "warm_up": "5ms", **work}
        for name in ("old", *judged)
    }
    return {
        "targets": {"here": "local"},
        "programs": programs,
        "matrix": {"bits": [1024], "engines": list(programs), **work},
        "rounds": rounds,
        "seconds_per_sample": 0.005,
        "seconds_in_turns": 0.4 / len(programs),
    }


def _rsalab(*words: object) -> subprocess.CompletedProcess[str]:
    command = [sys.executable, "-m", "rsalab", *map(str, words)]
    return subprocess.run(command, capture_output=True, encoding="utf-8")


def _is_judged_right(run: Path, engine: str) -> bool:
    gate = ["--baseline", "old", "--engine", engine, "--fail-on-regression", 1]
    done = _rsalab("compare", run, *gate, "--format", "json")
    for row in json.loads(done.stdout or "[]"):
        figures = f"{row['ratio']:.3f} ({row['ratio_low']:.3f} to {row['ratio_high']:.3f})"
        click.echo(f"  {engine} {figures}, exit {done.returncode}", nl=False)
    return done.returncode == RIGHT_STATUS[engine]


@click.command(help=__doc__)
@click.option("--runs", default=20, show_default=True)
@click.option("--rounds", default=16, show_default=True, help="Of each run.")
@click.option("--only", type=click.Choice(list(RIGHT_STATUS)), help="Gives its pair all the time.")
def main(runs: int, rounds: int, only: str | None) -> None:
    judged = [only] if only else list(RIGHT_STATUS)
    folder, first = default_folder("gate"), random.randrange(1, 10**6)
    config = folder / "gate.yaml"
    config.write_text(json.dumps(_config(judged, rounds), indent=1), encoding="utf-8")
    right, longest = dict.fromkeys(judged, 0), 0.0
    for seed in range(first, first + runs):
        run, began = folder / str(seed), time.monotonic()
        done = _rsalab("run", config, "--set", f"seed={seed}", "--out", run)
        seconds = time.monotonic() - began
        if done.returncode:
            raise click.ClickException(done.stderr)
        longest = max(longest, seconds)
        click.echo(f"{run.name:>7} {seconds:3.0f} s", nl=False)
        for engine in right:
            right[engine] += _is_judged_right(run, engine)
        click.echo()
    for engine, count in right.items():
        did = "failed" if RIGHT_STATUS[engine] else "passed"
        click.echo(f"The gate {did} the {engine} program in {count} of {runs} runs.")
    click.echo(f"The longest run took {longest:.0f} s. They are in {folder}.")
    sys.exit(min(right.values()) < FEWEST_RIGHT * runs or longest > LONGEST_RUN_SECONDS)


if __name__ == "__main__":
    main()
