"""Makes the readings of a group into targets and samples."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import TypeVar

from rsalab_analysis.errors import InputError
from rsalab_analysis.importing.reading import Reading, Timing
from rsalab_analysis.importing.request import Group
from rsalab_analysis.runs.cell import Cell
from rsalab_analysis.runs.manifest import EngineRecord, TargetRecord
from rsalab_analysis.runs.run import Sample

_Value = TypeVar("_Value")


@dataclass(frozen=True)
class Imported:
    name: str
    record: TargetRecord
    samples: list[Sample]
    notes: list[str]
    engines: dict[str, EngineRecord]


def targets_of(group: Group, files: Sequence[list[Reading]], runs: str | None) -> list[Imported]:
    """`files` has the readings of each of the group's files."""
    everything = [reading for file in files for reading in file]
    notes = [note for reading in everything if not reading.timings for note in reading.notes]
    readings = _distinct([reading for reading in everything if reading.timings], notes)
    if not readings:
        listed = ", ".join(map(str, group.files))
        raise InputError(f"No figure is left to import from {listed}. {' '.join(notes)}".strip())
    if runs == "separate" and len(readings) > 1:
        numbered = enumerate(readings, 1)
        return [_target(f"{group.name}-{n}", group, [one], notes) for n, one in numbered]
    if runs != "repeats":
        kept = set(map(id, readings))
        for file in files:
            _refuse_doubtful_repeats([reading for reading in file if id(reading) in kept])
    return [_target(group.name, group, readings, notes)]


def _distinct(readings: list[Reading], notes: list[str]) -> list[Reading]:
    """A run that is quoted twice would pass for a repeat, and narrow the interval."""
    holders: dict[object, set[int]] = defaultdict(set)
    kept = set()
    # The fullest first, since a reply may quote only some rows of a table.
    for number, reading in sorted(enumerate(readings), key=lambda pair: -len(pair[1].timings)):
        figures = [
            (cell, *(f"{timing.seconds / timing.count:.10g}" for timing in timings))
            for cell, timings in reading.timings.items()
        ]
        if set.intersection(*(holders[figure] for figure in figures)):
            notes.append("A run with the very same figures as another was counted once.")
            continue
        kept.add(number)
        for figure in figures:
            holders[figure].add(number)
    return [readings[number] for number in sorted(kept)]


def _refuse_doubtful_repeats(readings: list[Reading]) -> None:
    places: dict[Cell, str] = {}
    for reading in readings:
        for cell in reading.timings:
            if cell in places:
                raise InputError(
                    f"{cell} was measured at {places[cell]} and again at {reading.place}. Add "
                    "`--runs repeats` if nothing changed between them, or `--runs separate` to "
                    "make each run a target."
                )
            places[cell] = reading.place


def _agreed(parts: Sequence[tuple[str, Mapping[str, _Value]]]) -> dict[str, _Value]:
    """Runs that differ in a stated fact are not of one target, whatever they are called."""
    merged: dict[str, tuple[str, _Value]] = {}
    for place, values in parts:
        for key, value in values.items():
            first_place, first = merged.setdefault(key, (place, value))
            if first != value:
                raise InputError(
                    f"{key} is {first} at {first_place}, and {value} at {place}, so these are not "
                    "one target. Correct the option, name the files apart with NAME=FILE, or add "
                    "`--runs separate`."
                )
    return {key: value for key, (_, value) in merged.items()}


def _target(name: str, group: Group, readings: list[Reading], notes: list[str]) -> Imported:
    stated = [(reading.place, reading.system) for reading in readings]
    # Where rsabench ran through a launcher once, its absence says that there was none.
    launchers = {mark for r in readings for mark in r.system.keys() & {"wine", "emulated"}}
    stated = [(place, dict.fromkeys(launchers, "no") | system) for place, system in stated]
    under_wine = [("--wine", {"os": "windows"})] if "wine" in group.system else []
    system = _agreed([*stated, ("the command line", group.system), *under_wine])
    _agreed([(reading.place, reading.setup) for reading in readings])
    samples, sample_notes = _samples(name, readings)
    notes = [*notes, *(note for reading in readings for note in reading.notes), *sample_notes]
    if "os" not in system:
        notes.append("Its system is unknown (--os).")
    facts = _agreed([(reading.place, reading.facts) for reading in readings])
    if group.cpu:
        shown = facts.get("cpu_model", group.cpu)
        unlike = "" if shown == group.cpu else f", though the text says `{shown}`"
        notes.append(f"Its CPU is as stated with --cpu{unlike}.")
        facts["cpu_model"] = group.cpu
    record = TargetRecord(
        kind="imported",
        os=system.get("os", "unknown"),
        arch=system.get("arch", "unknown"),
        wine="wine" in system,
        emulated="emulated" in system,
        host=f"imported/{name}",
        tools=_agreed([(reading.place, reading.tools) for reading in readings]),
        facts=facts | {"imported_from": [path.name for path in group.files]},
    )
    engines = {engine: about for each in readings for engine, about in each.engines.items()}
    return Imported(name, record, samples, list(dict.fromkeys(notes)), engines)


def _samples(name: str, readings: list[Reading]) -> tuple[list[Sample], list[str]]:
    repeats: dict[Cell, list[list[Timing]]] = defaultdict(list)
    for reading in readings:
        for cell, timings in reading.timings.items():
            repeats[cell].append(timings)
    samples: list[Sample] = []
    notes = []
    for cell, blocks in repeats.items():
        # Runs taken back to back share their luck, so separate blocks are the better unit.
        timings = blocks[0] if len(blocks) == 1 else [_mean(block) for block in blocks]
        samples += _numbered(name, cell, timings)
        if len(timings) == 1:
            notes.append("A figure that was measured once has no interval and gives no verdict.")
        elif len(blocks) == 1:
            notes.append("Intervals from runs taken back to back leave out the drift over time.")
    return samples, notes


def _mean(block: list[Timing]) -> Timing:
    startups = [t.startup_seconds for t in block if t.startup_seconds is not None]
    count = block[0].count  # Go's differs from line to line
    seconds = fmean(t.seconds * (count / t.count) for t in block)
    return Timing(count, seconds, fmean(startups) if startups else None)


def _numbered(name: str, cell: Cell, timings: list[Timing]) -> Iterator[Sample]:
    for number, timing in enumerate(timings):
        yield Sample(
            target=name,
            **cell._asdict(),
            round=number,
            count=timing.count,
            total_seconds=timing.seconds,
            startup_seconds=timing.startup_seconds,
        )
