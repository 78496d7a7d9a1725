"""A busy neighbour, who takes the measured core in bursts for about a third of the time."""

import multiprocessing
import os
import random
import time
from collections.abc import Iterator
from contextlib import contextmanager

_MEAN_BURST_SECONDS, _MEAN_REST_SECONDS = 0.3, 0.7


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
