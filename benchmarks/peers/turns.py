"""Times several sides in short turns, so that the machine's changing speed falls on all alike."""

import random
import subprocess
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from rsalab.errors import RsalabError
from rsalab_analysis.statistics.estimate import Floats

TURN_SECONDS = 0.001
_FEWEST_TURNS = 4

Turn = Callable[[int], float]  # does the operation so many times, and gives the seconds
_Name = TypeVar("_Name")


@dataclass(frozen=True)
class Side:
    start: Callable[[], AbstractContextManager[Turn]]
    unit: int = 1  # every count is a multiple of it


@contextmanager
def serving(*command: object) -> Iterator[Turn]:
    """A program that says `ready`, and then answers each count with a line that starts with its
    seconds."""
    words = [*map(str, command)]
    with subprocess.Popen(
        words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1
    ) as process:

        def first_word() -> str:
            assert process.stdout
            if not (answer := process.stdout.readline().split()):
                raise RsalabError(f"`{' '.join(words)}` ended without an answer.")
            return str(answer[0])

        def turn(count: int) -> float:
            print(count, file=process.stdin)
            return float(first_word())

        first_word()
        yield turn


def take_turns(
    sides: Mapping[_Name, Side], rounds: int, seconds: float, turn_seconds: float = TURN_SECONDS
) -> dict[_Name, Floats]:
    """Each side's seconds for one operation, by round: its total over its count.

    A round has new processes, and gives each side about `seconds`. A turn is longer than asked
    where some side cannot do less.
    """
    order, names = random.Random(1), list(sides)
    found = {name: np.zeros(rounds) for name in names}
    counts: dict[_Name, int] = {}
    for number in range(rounds):
        with ExitStack() as stack:
            turns = {name: stack.enter_context(side.start()) for name, side in sides.items()}
            # This also warms each side up.
            least = {name: min(turns[name](sides[name].unit) for _ in range(2)) for name in names}
            if not counts:
                turn_seconds = max(turn_seconds, *least.values())
                counts = {n: sides[n].unit * round(turn_seconds / least[n]) for n in names}
            repeats = max(_FEWEST_TURNS, round(seconds / turn_seconds))
            for _ in range(repeats):
                for name in order.sample(names, len(names)):
                    found[name][number] += turns[name](counts[name]) / (repeats * counts[name])
    return found
