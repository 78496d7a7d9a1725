"""The experiments on this machine. Each is made alone, and again beside a bursting neighbour."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from pathlib import Path

from rsalab.config.load import load_config
from rsalab.results import Results
from rsalab.targets.base import Target
from rsalab.targets.local import LocalTarget

from .handicaps import Burdened, Burdening, Stalling
from .neighbour import bursty_load
from .runs import has_false_verdict, measure

MOST_FALSE = 1 / 20
FEWEST_FOUND = 18 / 20
STALLED_RATIO = (0.87, 0.93)
_STALLED_RUNS = 5

_ONE_CELL = {"variants": "crt", "bits": 2048, "operations": "verify"}
Outcome = tuple[str, bool]  # what was found, and whether that is good enough


def _series(
    folder: Path,
    name: str,
    seeds: range,
    config: dict[str, object],
    targets: Callable[[], Sequence[Target]] = tuple,
) -> Iterator[tuple[str, list[Results]]]:
    for setting in ("alone", "beside"):
        results = []
        for seed in seeds:
            keys = {"targets": {"a": "local", "b": "local"}, "rounds": "auto", "seed": seed}
            with bursty_load(seed) if setting == "beside" else nullcontext():
                results.append(
                    measure(folder / f"{name}-{setting}-{seed}", keys | config, targets())
                )
        yield "alone" if setting == "alone" else "beside a neighbour", results


def identical(folder: Path, seeds: range) -> Iterator[Outcome]:
    """The twelve cells of `quick`, on two equal targets."""
    matrix = [each.model_dump() for each in load_config("quick").matrix]
    config = {
        "matrix": matrix,
        "time_budget": 12,
        "seconds_per_sample": 0.01,
        "seconds_in_turns": 0.04,
    }
    for setting, runs in _series(folder, "identical", seeds, config):
        false = sum(map(has_false_verdict, runs))
        said = f"Identical targets, {setting}: a false verdict in {false} of {len(runs)} runs."
        yield said, false <= MOST_FALSE * len(runs)


def more_work(folder: Path, seeds: range) -> Iterator[Outcome]:
    """One cell with 2% more work. With its calibration, a run takes 15 s at most."""
    config: dict[str, object] = {
        "matrix": _ONE_CELL,
        "time_budget": 14,
        "seconds_per_sample": 0.02,
        "seconds_in_turns": 0.15,
    }
    for setting, runs in _series(
        folder, "more", seeds, config, lambda: [Burdening("a"), Burdened("b")]
    ):
        found = sum(list(run.comparisons["verdict"]) == ["slower"] for run in runs)
        said = f"2% more work, {setting}: `slower` in {found} of {len(runs)} runs."
        yield said, found >= FEWEST_FOUND * len(runs)


def stalls(folder: Path, seeds: range) -> Iterator[Outcome]:
    """A side that stalls for 10 ms after every 90 ms of work, with the config's default lengths."""
    config: dict[str, object] = {"matrix": _ONE_CELL, "time_budget": 14}

    def targets() -> list[Target]:
        return [LocalTarget("a"), Stalling("b", folder)]

    for setting, runs in _series(folder, "stall", seeds[:_STALLED_RUNS], config, targets):
        ratios = [float(run.comparisons["ratio"].iloc[0]) for run in runs]
        reach = f"{min(ratios):.3f} to {max(ratios):.3f}"
        said = f"Stalls of a tenth, {setting}: {reach} in {len(runs)} runs."
        yield said, STALLED_RATIO[0] <= min(ratios) and max(ratios) <= STALLED_RATIO[1]
