"""Reads what hyperfine's --export-json writes."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from itertools import cycle
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from rsalab_analysis.errors import InputError
from rsalab_analysis.importing.commands import Meaning, meaning_of
from rsalab_analysis.importing.reading import Reading, Timing

MAX_RESULTS = 10_000
MAX_COMMAND_LENGTH = 32_767  # Windows' own limit

_Seconds = Annotated[float, Field(ge=0, le=1e9)]
_SHORTEST_SECONDS = 1e-9
_EXPORT_START = re.compile(r'\{\s{0,200}"results"\s{0,200}:')


class Result(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False, coerce_numbers_to_str=True)

    command: str = Field(max_length=MAX_COMMAND_LENGTH)
    mean: _Seconds
    times: list[_Seconds] | None = None
    exit_codes: list[int | None] = []
    parameters: dict[str, str] = {}
    parameter: str | None = None  # older versions have one, with no name


class _Export(BaseModel):
    results: list[Result] = Field(min_length=1)


def exported_results(text: str, file: str) -> list[Result]:
    """From every export in the text, which may be a log or a message around them."""
    is_document = text.lstrip().startswith("{") and '"results"' in text
    found = re.search(r"\{", text) if is_document else _EXPORT_START.search(text)
    results: list[Result] = []
    while found:
        more, end = _export_at(text, found.start(), file)
        results += more
        if len(results) > MAX_RESULTS:
            raise InputError(f"{file} has over {MAX_RESULTS} commands. Import it in parts.")
        found = _EXPORT_START.search(text, end)
    return results


def _export_at(text: str, start: int, file: str) -> tuple[list[Result], int]:
    try:
        document, end = json.JSONDecoder(object_pairs_hook=_without_twins).raw_decode(text, start)
        return _Export.model_validate(document).results, end
    except ValidationError as error:
        first = error.errors()[0]
        cause = f"{'.'.join(map(str, first['loc']))}: {first['msg']}"
    except RecursionError:
        cause = "it is nested too deeply"
    except ValueError as error:
        cause = str(error)
    raise InputError(
        f"{file} is not an export of hyperfine 1.x ({cause}). Make one with --export-json FILE."
    )


def _without_twins(pairs: list[tuple[str, object]]) -> dict[str, object]:
    if len(merged := dict(pairs)) < len(pairs):
        [(twin, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"the key `{twin[:40]}` appears twice")
    return merged


def hyperfine_readings(
    results: Sequence[Result], file: str, told: Sequence[tuple[str, str]]
) -> list[Reading]:
    """Usually one. A command that times a cell again goes into a further one."""
    notes: list[str] = []
    usable: list[tuple[int, Meaning, list[float]]] = []
    for number, result in enumerate(results, 1):
        unnamed = {} if result.parameter is None else {"parameter": result.parameter}
        parameters = unnamed | result.parameters
        meaning = meaning_of(result.command, parameters, told, f"{file}, result {number}")
        times = result.times or [result.mean]
        if meaning is None:
            continue
        if any(code != 0 for code in result.exit_codes):
            notes.append(f"Left out {meaning.cell}, because its command failed.")
        elif meaning.count and min(times) < _SHORTEST_SECONDS:
            notes.append(f"Left out {meaning.cell}: too short for hyperfine to time in a shell.")
        else:
            usable.append((number, meaning, times))

    # The nth start-up of a cell goes with its nth timing.
    seen: Counter[object] = Counter()
    startups, work = {}, []
    for number, meaning, times in usable:
        setup = tuple(sorted(meaning.system.items()))
        turn = seen[setup, meaning.cell, meaning.count > 0]
        seen[setup, meaning.cell, meaning.count > 0] += 1
        if meaning.count:
            work.append((number, meaning, times, setup, turn))
        else:
            startups[setup, meaning.cell, turn] = times

    readings: dict[object, Reading] = {}
    for number, meaning, times, setup, turn in work:
        fresh = Reading(f"{file}, result {number}", {}, system=dict(setup), notes=list(notes))
        only_one = seen[setup, meaning.cell, False] == 1
        startup = startups.get((setup, meaning.cell, 0 if only_one else turn))
        _add(readings.setdefault((setup, turn), fresh), meaning, times, startup)
    return list(readings.values()) or [Reading(file, {}, notes=notes)]


def _add(
    reading: Reading, meaning: Meaning, times: list[float], startup: list[float] | None
) -> None:
    # Each run gets a start-up of its own, so that the spread of both reaches the interval.
    startups: Sequence[float | None] = startup or [None]
    timings = [Timing(meaning.count, t, s) for t, s in zip(times, cycle(startups))]
    if any(timing.seconds <= (timing.startup_seconds or 0) for timing in timings):
        reading.notes.append(f"Left out {meaning.cell}: a run took no longer than its start-up.")
        return
    reading.timings[meaning.cell] = timings
    reading.engines[meaning.cell.engine] = meaning.engine
    if startup is None:
        reading.notes.append(
            "Where no command with a count of 0 was timed, times include the program's start-up."
        )
    if meaning.fixed_seed and meaning.cell.operation == "keygen":
        reading.notes.append("Every run made the same keys, so the spread between keys is unknown.")
