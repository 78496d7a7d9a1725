"""How soon a history finds a 3% step, and how often it raises a false alarm.

    python -m benchmarks.history_detection history/

Give it real nights of one machine and one config, with unchanged code. Each simulated night is one
of them, drawn at random, with its rounds drawn again in blocks. That keeps all the difference
between the real nights, and counts a night's sampling error twice. It cannot show a kind of night
that they lack, or a drift over weeks. The step is added to one random cell's figures, which is
exactly what 3% more time in each of its samples would do.

A history is judged anew on every night. An alarm is anything that `--quiet` would print, or a
step in either direction. The step is found once that cell has a confirmed regression.
"""

import math
import os
import sys
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import partial
from pathlib import Path

import click
import numpy as np

from rsalab_analysis.regressions.last_night import standing_of
from rsalab_analysis.regressions.levels import Level, Speed
from rsalab_analysis.regressions.nights import Night, Result, night_of
from rsalab_analysis.regressions.trends import build_history
from rsalab_analysis.runs.cell import Cell
from rsalab_analysis.runs.loading import load_runs
from rsalab_analysis.runs.run import Run
from rsalab_reports.site.summary import trouble

NIGHTS = 30
EARLIEST_STEP = 10
WITHIN = 3  # nights, the first slow one included
BLOCK = 4  # rounds that stay together
DRAWS = 8  # of each real night's rounds
FEWEST_FOUND, MOST_FALSE = 0.95, 0.01


@dataclass
class Tally:
    false_alarms: list[str]  # the first of each history with any
    in_time: int
    missed: Counter[Cell]


def redrawn(run: Run, rng: np.random.Generator) -> Night:
    rounds = list(run.samples.groupby("round").indices.values())
    starts = rng.integers(len(rounds), size=len(rounds))
    drawn = ((starts[:, None] + np.arange(BLOCK)).ravel() % len(rounds))[: len(rounds)]
    numbers = np.repeat(np.arange(len(drawn)), [len(rounds[i]) for i in drawn])
    samples = run.samples.iloc[np.concatenate([rounds[i] for i in drawn])].assign(round=numbers)
    return night_of(Run(run.manifest, samples))


def drawn_history(pool: Sequence[Night], rng: np.random.Generator) -> list[Night]:
    return [
        replace(
            pool[at],
            name=f"{number:04d}",
            started=pool[0].started + timedelta(days=number),
            visits=[replace(visit) for visit in pool[at].visits],
        )
        for number, at in enumerate(rng.integers(len(pool), size=NIGHTS))
    ]


def slowed(night: Night, cell: Cell, factor: float) -> Night:
    def lower(level: Level) -> Level:
        return level._replace(value=level.value - math.log(factor))

    def slower(result: Result) -> Result:
        in_turns = {kernel: lower(level) for kernel, level in result.in_turns.items()}
        return replace(result, speed=Speed(*map(lower, result.speed)), in_turns=in_turns)

    visits = [
        replace(visit, results=[slower(it) if it.cell == cell else it for it in visit.results])
        for visit in night.visits
    ]
    return replace(night, visits=visits)


def first_alarm(nights: Sequence[Night]) -> str | None:
    for count in range(2, len(nights) + 1):
        standing = standing_of(build_history(nights[:count]))
        steps = [f"A step in {change.cell}." for change in standing.recent]
        if said := [*trouble(standing), *steps]:
            return said[0]
    return None


def is_found(nights: Sequence[Night], cell: Cell, first: int, factor: float) -> bool:
    later = [slowed(night, cell, factor) for night in nights[first : first + WITHIN]]
    return any(
        change.cell == cell
        for count in range(WITHIN, 0, -1)
        for change in standing_of(build_history([*nights[:first], *later[:count]])).regressions
    )


def two_histories(
    pool: Sequence[Night], factor: float, seed: int
) -> tuple[str | None, Cell | None]:
    """The false alarm of one with no step, and the cell of a step that the other missed."""
    rng, results = np.random.default_rng(seed), pool[0].visits[0].results
    cell, first = (
        results[rng.integers(len(results))].cell,
        rng.integers(EARLIEST_STEP, NIGHTS - WITHIN),
    )
    found = is_found(drawn_history(pool, rng), cell, int(first), factor)
    return first_alarm(drawn_history(pool, rng)), None if found else cell


def measure_detection(sources: Sequence[Run], histories: int, seed: int, factor: float) -> Tally:
    rng = np.random.default_rng(seed)
    pool = [redrawn(run, rng) for run in sources for _ in range(DRAWS)]
    seeds = rng.integers(2**62, size=histories).tolist()
    with ProcessPoolExecutor(min(histories, os.cpu_count() or 1)) as workers:
        outcomes = list(workers.map(partial(two_histories, pool, factor), seeds))
    missed = Counter(cell for _, cell in outcomes if cell)
    return Tally([alarm for alarm, _ in outcomes if alarm], histories - missed.total(), missed)


@click.command(help=__doc__)
@click.argument("folders", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option(
    "--histories", default=100, show_default=True, help="With a step, and as many without."
)
@click.option("--step", default=3.0, show_default=True, help="In percent of a cell's time.")
@click.option("--seed", default=1, show_default=True)
def main(folders: tuple[Path, ...], histories: int, step: float, seed: int) -> None:
    runs = [run for _, run in load_runs(folders) if run.manifest.finished]
    real = build_history(map(night_of, runs))
    if len(runs) < 2 or len(real.tracks) != 1:
        raise click.UsageError("Give at least two finished runs, all of one target and machine.")
    span = real.nights[-1].started - real.nights[0].started
    print(f"{len(runs)} real nights over {span.total_seconds() / 60:.0f} minutes.")
    print(f"{real.tracks[0].setting}. From night to night, standard deviation and range:")
    for trend in real.tracks[0].trends.values():
        print(f"  {trend.values.std(ddof=1):6.2%} {np.ptp(trend.values):6.2%}  {trend.cell}")
    print(f"The real nights as they are: {first_alarm(real.nights) or 'no alarm.'}")

    tally = measure_detection(runs, histories, seed, 1 + step / 100)
    print(f"Of {histories} histories of {NIGHTS} nights with no step, any alarm: ", end="")
    print(len(tally.false_alarms), *tally.false_alarms[:3], sep="\n  ")
    print(f"Of {histories} with a {step:g}% step, found within {WITHIN} nights: {tally.in_time}")
    for cell, count in tally.missed.most_common():
        print(f"  missed in {cell}: {count}")
    is_met = tally.in_time >= FEWEST_FOUND * histories
    sys.exit(not is_met or len(tally.false_alarms) > MOST_FALSE * histories)


if __name__ == "__main__":
    main()
