"""Programs unlike rsabench, whose true speed over a plain one's is that of a long run alone.

Each kind of program has its own runs, with `rounds: auto` and a short budget. The default is an
hour, so if too few are decided, a program gets its undecided runs again, by itself and for longer,
until enough are. A size stands for a kind of work, so that each has turns of its own. Each program
has two settings, which the runs take by turns. All else is the default, except that programs with
no runtime and no pauses are not watched, which can only tell less.
"""

import shlex
import statistics
import subprocess
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import click

from rsalab.platforms import this_platform
from rsalab.results import RunTables
from rsalab.tools.go import GO_VERSION, run_go
from rsalab.tools.java import JAVA_VERSION, java_runtime, run_jdk
from rsalab.tools.zig import zig_program

from .runs import Experiment, Outcome

FEWEST_DECIDED = 16 / 20
SAME_WITHIN = 0.02
_SHORT_BUDGET, _LONG_BUDGET = 25, 90
_SOURCES = Path(__file__).with_name("programs")
_USUAL, _THREADS, _MEMORY = 512, 576, 704
# Waking a thread takes tens of microseconds in a VM, so an operation that two share is longer.
_PLAIN = f"./known_cost {_THREADS}:work=1000000 {_MEMORY}:work=0 {_MEMORY}:hops=4000"
_JAVA = "JAVA -Xms128m -Xmx128m -XX:+AlwaysPreTouch -cp . Garbage {}"
_PLAIN_SECONDS = 0.5
# By kind, the seconds of each of the runs alone whose median is the truth.
KINDS = {"steady": [0.5] * 7, "threads": [0.5] * 7, "pauses": [12.0], "runtimes": [5.0]}
_WATCHED = ("pauses", "runtimes")


class Subject(NamedTuple):
    kind: str
    command: str  # with a place for the setting
    settings: tuple[str, str]
    bits: int = _USUAL
    may_be_slower: bool = False  # than it is alone, since it needs the neighbour's core too


class Measured(NamedTuple):
    seed: int
    ratio: float
    verdict: str


SUBJECTS = {
    "more-work": Subject("steady", "./known_cost {}", ("work=104000", "work=95000")),
    "false-clock": Subject("steady", "./known_cost {}", ("clock=0.93", "clock=1.1")),
    "large-memory": Subject(
        "steady", "./known_cost work=0 hops=4000 {}", ("megabytes=6", "megabytes=3"), _MEMORY
    ),
    "pauses": Subject(
        "pauses",
        "./known_cost {}",
        ("work=86957 every=1.2 pause=0.5", "work=50000 every=0.25 pause=0.1"),
    ),
    "spinning": Subject(
        "threads", "./known_cost background=1 {}", ("work=1000000", "work=1300000"), _THREADS, True
    ),
    "two-threads": Subject(
        "threads", "./known_cost split=2 {}", ("work=1000000", "work=3000000"), _THREADS
    ),
    "go-garbage": Subject("runtimes", "./garbage {}", ("1500", "6000")),
    "java-garbage": Subject("runtimes", _JAVA, ("300", "600")),
}


def _build(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    source = _SOURCES / "known_cost.c"
    subprocess.run([zig_program(), "cc", "-O2", source, "-o", folder / "known_cost"], check=True)
    run_go(
        this_platform(), GO_VERSION, _SOURCES, "build", "-o", str(folder / "garbage"), "garbage.go"
    )
    run_jdk(JAVA_VERSION, "javac", folder, "-d", ".", str(_SOURCES / "Garbage.java"))


def _words(subject: Subject, setting: int) -> list[str]:
    java = str(java_runtime(this_platform(), JAVA_VERSION) / "bin" / "java")
    words = shlex.split(subject.command.format(subject.settings[setting]))
    return [java if word == "JAVA" else word for word in words]


def _speed_alone(words: Sequence[str], bits: int, folder: Path, seconds: float) -> float:
    """By this process's clock, without the harness: it is what the harness is tested against."""
    command = [*words, "sign", "own", str(bits), "-", "00"]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, cwd=folder, stdin=pipe, stdout=pipe, text=True) as program:

        def speed_for(wanted: float, count: int) -> float:
            assert program.stdout
            began, done = time.perf_counter(), 0
            while (taken := time.perf_counter() - began) < wanted:
                print(count, file=program.stdin, flush=True)
                done += count * bool(program.stdout.readline())
            return done / taken

        assert program.stdout and program.stdout.readline()
        return speed_for(seconds, round(speed_for(seconds / 4, 10) / 20))


def _true_ratio(subject: Subject, setting: int, folder: Path) -> float:
    """The plain program runs before and after, since the machine's speed drifts."""
    words, ratios = _words(subject, setting), []
    before = _speed_alone(_PLAIN.split(), subject.bits, folder, _PLAIN_SECONDS)
    for seconds in KINDS[subject.kind]:
        own = _speed_alone(words, subject.bits, folder, seconds)
        after = _speed_alone(_PLAIN.split(), subject.bits, folder, _PLAIN_SECONDS)
        ratios.append(2 * own / (before + after))
        before = after
    return statistics.median(ratios)


def _config(
    subjects: Mapping[str, Subject], folder: Path, budget: float, seed: int
) -> dict[str, object]:
    own: dict[str, object] = {
        "folder": str(folder),
        "files": ".",
        "variants": "own",
        "operations": "sign",
    }
    programs = {"plain": own | {"command": _PLAIN.split(), "watch": 0}}
    for name, subject in subjects.items():
        watch = {} if subject.kind in _WATCHED else {"watch": 0}
        programs[name] = own | {"command": _words(subject, seed % 2)} | watch
    sizes = {subject.bits for subject in subjects.values()}
    return {
        "targets": {"here": "local"},
        "programs": programs,
        "matrix": [
            {
                "variants": "own",
                "bits": bits,
                "operations": "sign",
                "engines": ["plain", *(name for name, it in subjects.items() if it.bits == bits)],
            }
            for bits in sorted(sizes)
        ],
        "time_budget": budget,
    }


def _is_right(verdict: str, truth: float, subject: Subject) -> bool:
    right = "same" if abs(truth - 1) <= SAME_WITHIN else "faster" if truth > 1 else "slower"
    return verdict in (right, "inconclusive") or (subject.may_be_slower and verdict == "slower")


def known_costs(experiment: Experiment) -> Iterator[Outcome]:
    folder = experiment.folder.absolute() / "programs"
    _build(folder)
    for kind in experiment.only or KINDS:
        subjects = {name: it for name, it in SUBJECTS.items() if it.kind == kind}
        yield from _judged(experiment, kind, subjects, folder)


def _judged(
    experiment: Experiment, kind: str, subjects: Mapping[str, Subject], folder: Path
) -> Iterator[Outcome]:
    truths = {name: [_true_ratio(it, n, folder) for n in (0, 1)] for name, it in subjects.items()}
    for name, both in truths.items():
        click.echo(f"{name} alone: {both[0]:.3f} and {both[1]:.3f}")
    for setting, runs in experiment.runs(kind, partial(_config, subjects, folder, _SHORT_BUDGET)):
        for name, subject in subjects.items():
            found, truth = _measured(runs, name), truths[name]
            seeds = [it.seed for it in found if it.verdict == "inconclusive"]
            longer = partial(_config, {name: subject}, folder, _LONG_BUDGET)
            for seed in seeds:
                if _decided(found) < FEWEST_DECIDED * len(runs):
                    ((_, again),) = replace(experiment, seeds=[seed], settings=[setting]).runs(
                        name, longer
                    )
                    found += _measured(again, name)
            wrong = sum(not _is_right(it.verdict, truth[it.seed % 2], subject) for it in found)
            decided = _decided(found)
            ranges = [
                f"{min(ratios):.3f} to {max(ratios):.3f} for a true {true:.3f}"
                for number, true in enumerate(truth)
                if (ratios := [it.ratio for it in found if it.seed % 2 == number])
            ]
            yield (
                f"{name}, {setting}: {wrong} wrong and {decided} decided in {len(runs)} runs "
                f"({len(runs) - len(seeds)} within {_SHORT_BUDGET} s, and "
                f"{len(found) - len(runs)} run again); {', and '.join(ranges)}.",
                not wrong and decided >= FEWEST_DECIDED * len(runs),
            )


def _decided(found: Sequence[Measured]) -> int:
    return sum(it.verdict != "inconclusive" for it in found)


def _measured(runs: Mapping[int, RunTables], engine: str) -> list[Measured]:
    return [
        Measured(seed, row["ratio"], row["verdict"])
        for seed, run in runs.items()
        for row in run.speedups[run.speedups["engine"] == engine].to_dict("records")
    ]
