"""Telling copies of a run from new evidence, by what they hold and never by their names."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rsalab_analysis.runs.cell import CELL_COLUMNS
from rsalab_analysis.runs.run import Run

# Not the target, round or run, which a bundle or a second import names anew.
_MEASURED = [*CELL_COLUMNS, "time", "count", "total_seconds", "startup_seconds", "loop_seconds"]


class Identity(NamedTuple):
    """Small, so that a history can keep one for each of its runs."""

    started: datetime
    run_id: str
    samples: int  # that succeeded
    is_finished: bool
    digests: NDArray[np.uint64]  # of those samples, sorted


def sample_digests(samples: pd.DataFrame) -> NDArray[np.uint64]:
    """One for each row, and equal wherever the same measurement turns up."""
    return np.asarray(pd.util.hash_pandas_object(samples[_MEASURED], index=False), np.uint64)


def identity_of(run: Run) -> Identity:
    manifest, digests = run.manifest, sample_digests(run.samples[run.samples["status"] == "ok"])
    is_finished = manifest.finished is not None
    return Identity(
        manifest.started, manifest.run_id, len(digests), is_finished, np.unique(digests)
    )


def fullest_copies(runs: Sequence[Identity]) -> list[int]:
    """For each run, the index of the copy that counts in its place, which may be itself.

    A run is a copy of a fuller one that has its id, or that holds all of its samples.
    """

    def rank(index: int) -> tuple[object, ...]:
        run = runs[index]
        return -run.samples, not run.is_finished, run.started, run.run_id, run.digests.tobytes()

    # Whoever holds all of a run's samples holds its first, so only those are looked up.
    firsts = {int(run.digests[0]) for run in runs if run.samples}
    holders: dict[int, list[int]] = defaultdict(list)
    by_id: dict[tuple[datetime, str], int] = {}
    counted = list(range(len(runs)))
    for index in sorted(counted, key=rank):
        run = runs[index]
        fuller = holders[int(run.digests[0])] if run.samples else []
        whole = (other for other in fuller if np.isin(run.digests, runs[other].digests).all())
        counted[index] = by_id.setdefault((run.started, run.run_id), next(whole, index))
        if counted[index] == index:
            for digest in firsts.intersection(run.digests.tolist()):
                holders[digest].append(index)
    return counted


def distinct_runs(runs: Sequence[Run]) -> list[Run]:
    """The fullest copy of each, oldest first, whatever order they came in."""
    identities = [identity_of(run) for run in runs]
    counted = sorted(set(fullest_copies(identities)), key=lambda index: identities[index][:2])
    return [runs[index] for index in counted]
