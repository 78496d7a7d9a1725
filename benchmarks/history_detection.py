"""How soon a history finds a 5% step, how often it cries wolf, and how long 1,000 nights take.

    python -m benchmarks.history_detection history/

The noise is real. A simulated night is one of the given runs, drawn at random, with its rounds
drawn again in blocks. That keeps the differences between runs and the bursts within them, and
counts a run's sampling error twice, so it errs on the noisy side. It cannot show a kind of night
that the given runs lack: give it several, of one machine, made at different times.
"""

import shutil
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from pathlib import Path

import click
import numpy as np

from rsalab_analysis.regressions.nights import Night, night_of
from rsalab_analysis.regressions.trends import build_history
from rsalab_analysis.runs.cell import Cell
from rsalab_analysis.runs.folder import MANIFEST, REPORT, SAMPLES, manifest_bytes
from rsalab_analysis.runs.loading import load_runs
from rsalab_analysis.runs.manifest import Manifest
from rsalab_analysis.runs.run import Run
from rsalab_reports.site.publishing import build_site

NIGHTS = 60
STEP = 1.05  # on time
WITHIN = 3  # nights, the first slow one included
BLOCK = 4  # rounds that stay together
LONG_HISTORY = 1000
LONG_HISTORY_SECONDS = 60


@dataclass
class Tally:
    histories: int
    false_alarms: int = 0  # histories with no step that showed any change
    in_time: int = 0
    late: int = 0
    right_night: int = 0
    night_noise: float = 0.0  # standard deviation of the noisiest cell's log figure


def _dated(manifest: Manifest, first: Manifest, number: int) -> Manifest:
    started = first.started + timedelta(days=number)
    return manifest.model_copy(update={"run_id": f"night-{number}", "started": started})


def simulated_night(
    sources: Sequence[Run], number: int, rng: np.random.Generator, longer: int = 1
) -> Night:
    source = sources[int(rng.integers(len(sources)))]
    rounds = list(source.samples.groupby("round").indices.values())
    starts = rng.integers(len(rounds), size=longer * len(rounds))
    drawn = ((starts[:, None] + np.arange(BLOCK)).ravel() % len(rounds))[: longer * len(rounds)]
    numbers = np.repeat(np.arange(len(drawn)), [len(rounds[i]) for i in drawn])
    samples = source.samples.iloc[np.concatenate([rounds[i] for i in drawn])].assign(round=numbers)
    return night_of(Run(_dated(source.manifest, sources[0].manifest, number), samples))


def slowed(night: Night, cell: Cell) -> Night:
    """Every sample of the cell taking STEP times as long moves its level by just that."""
    visits = [
        replace(
            visit,
            results=[
                r._replace(level=r.level - float(np.log(STEP))) if r.cell == cell else r
                for r in visit.results
            ],
        )
        for visit in night.visits
    ]
    return replace(night, visits=visits)


def measure_detection(sources: Sequence[Run], histories: int, seed: int, longer: int = 1) -> Tally:
    rng, tally = np.random.default_rng(seed), Tally(histories)
    for _ in range(histories):
        nights = [simulated_night(sources, number, rng, longer) for number in range(NIGHTS)]
        steady = build_history(nights)
        tally.false_alarms += bool(steady.changes)
        trends = [trend for trend in steady.tracks[0].trends.values() if trend.judged]
        noise = max(np.std([point.result.level for point in trend.points]) for trend in trends)
        tally.night_noise += float(noise) / histories

        cell, first = trends[rng.integers(len(trends))].cell, int(rng.integers(15, NIGHTS - 10))
        nights[first:] = [slowed(night, cell) for night in nights[first:]]
        found = [
            (nights.index(change.found), nights.index(change.after))
            for change in build_history(nights).changes
            if change.cell == cell and change.verdict == "slower"
        ]
        if found := [(night, blamed) for night, blamed in found if night >= first]:
            night, blamed = min(found)
            tally.in_time += night < first + WITHIN
            tally.late += night >= first + WITHIN
            tally.right_night += blamed == first
    return tally


def time_long_history(sources: Sequence[tuple[Path, Run]], nights: int) -> float:
    with tempfile.TemporaryDirectory() as scratch:
        for number in range(nights):
            source, run = sources[number % len(sources)]
            folder = Path(scratch, "history", f"{number:05d}")
            folder.mkdir(parents=True)
            manifest = _dated(run.manifest, sources[0][1].manifest, number)
            (folder / MANIFEST).write_bytes(manifest_bytes(manifest))
            for name in (SAMPLES, REPORT):
                if (source / name).exists():
                    shutil.copyfile(source / name, folder / name)
        start = time.perf_counter()
        build_site([Path(scratch, "history")], Path(scratch, "site"))
        return time.perf_counter() - start


@click.command(help=__doc__)
@click.argument("folders", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--histories", default=100, show_default=True)
@click.option("--nights", default=LONG_HISTORY, show_default=True, help="Of the timed history.")
@click.option("--longer", default=1, help="Simulate nights of this many times the rounds.")
@click.option("--seed", default=1, show_default=True)
def main(folders: tuple[Path, ...], histories: int, nights: int, longer: int, seed: int) -> None:
    sources = load_runs(folders)
    tally = measure_detection([run for _, run in sources], histories, seed, longer)
    print(f"Noise from {len(sources)} runs; {histories} histories of {NIGHTS} nights.")
    print(f"Night-to-night deviation of the noisiest cell: {tally.night_noise:.2%}")
    print(f"With no step, histories with any alarm: {tally.false_alarms}")
    print(f"With a {STEP - 1:.0%} step, found within {WITHIN} nights: {tally.in_time}")
    print(f"  found later: {tally.late}; never: {histories - tally.in_time - tally.late}")
    print(f"  tied to the right night: {tally.right_night}")
    seconds = time_long_history(sources, nights)
    print(f"A site of {nights:,} nights took {seconds:.1f} s.")
    sys.exit(nights <= LONG_HISTORY and seconds > LONG_HISTORY_SECONDS)


if __name__ == "__main__":
    main()
