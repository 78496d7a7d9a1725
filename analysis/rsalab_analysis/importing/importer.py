"""From the files that a user names to a run folder."""

import shlex
import uuid
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

from rsalab_analysis.errors import InputError
from rsalab_analysis.files import read_text
from rsalab_analysis.importing.commands import matches, pattern_for
from rsalab_analysis.importing.hyperfine_json import (
    Result,
    exported_results,
    hyperfine_readings,
)
from rsalab_analysis.importing.line_reader import line_readings
from rsalab_analysis.importing.pasted import PastedText
from rsalab_analysis.importing.readers import LINE_READERS
from rsalab_analysis.importing.reading import MAX_RUNS, Reading
from rsalab_analysis.importing.request import Group, Request, groups_of
from rsalab_analysis.importing.speed_readings import is_progress_of, speed_readings
from rsalab_analysis.importing.speed_runs import SpeedRun, scan_speed
from rsalab_analysis.importing.targets import Imported, targets_of
from rsalab_analysis.runs.folder import refuse_used_folder, write_run
from rsalab_analysis.runs.manifest import Manifest

MAX_FILE_BYTES = 16 * 2**20
MAX_TARGETS = 200
MAX_TIMES = 500_000

_ORIGIN = (
    "These figures were imported. rsalab did not measure them, and cannot check the machines, "
    "their load or the work done. The date is that of the import."
)


@dataclass
class _File:
    path: Path
    runs: list[SpeedRun]  # of openssl speed
    results: list[Result]  # of hyperfine
    readings: list[Reading]  # of all other benchmarks
    notes: list[str]


def import_files(request: Request, out: Path) -> Manifest:
    """Writes nothing unless every file can be read."""
    refuse_used_folder(out)
    targets = read_targets(request)
    run_id = uuid.uuid4().hex
    samples = [
        sample.model_copy(update={"run_id": run_id})
        for target in targets
        for sample in target.samples
    ]
    now = datetime.now(UTC)
    manifest = Manifest(
        run_id=run_id,
        name=out.resolve().name,
        started=now,
        finished=now,
        rsalab_version=version("rsalab"),
        rounds=max(sample.round for sample in samples) + 1,
        notices=[_ORIGIN, *_notices(targets), *_library_notices(targets)],
        targets={target.name: target.record for target in targets},
        cells=list(dict.fromkeys(sample.cell for sample in samples)),
        engines={name: about for target in targets for name, about in target.engines.items()},
    )
    write_run(out, manifest, samples)
    return manifest


def read_targets(request: Request) -> list[Imported]:
    groups = groups_of(request)
    files = _read_files(groups)
    _refuse_split_streams(groups, files)
    _refuse_unused_patterns(request, [file for own in files.values() for file in own])
    targets: dict[str, Imported] = {}
    for group in groups:
        for target in targets_of(group, _readings(group, files[group.name], request), request.runs):
            if targets.setdefault(target.name, target) is not target:
                raise InputError(f"Two targets are called `{target.name}`. Rename with NAME=FILE.")
    if len(targets) > MAX_TARGETS:
        raise InputError(
            f"That makes {len(targets)} targets, and the limit is {MAX_TARGETS}. "
            "Give repeats from one machine one name, with --name or NAME=FILE."
        )
    return list(targets.values())


def _readings(group: Group, files: Sequence[_File], request: Request) -> list[list[Reading]]:
    """Those of each file, in the order of its text."""
    # Both streams of one run may be in separate files, so these are read together.
    speeds = dict(speed_readings([run for file in files for run in file.runs], group))
    return [
        sorted(
            [
                *(speeds[run] for run in file.runs if run in speeds),
                *file.readings,
                *hyperfine_readings(file.results, str(file.path), request.commands),
                Reading(str(file.path), {}, notes=file.notes),
            ],
            key=lambda reading: reading.line,
        )
        for file in files
    ]


def _read_files(groups: Sequence[Group]) -> dict[str, list[_File]]:
    files: dict[str, list[_File]] = defaultdict(list)
    runs = times = 0
    for group in groups:
        for path in group.files:
            file = _read_file(path)
            runs += len(file.runs) + len(file.readings)
            times += sum(len(each) for one in file.readings for each in one.timings.values())
            times += sum(len(result.times or [0]) for result in file.results)
            if runs > MAX_RUNS or times > MAX_TIMES:
                raise InputError(
                    f"With {path}, the files pass the limit of {MAX_RUNS} runs or "
                    f"{MAX_TIMES} times. Import them in parts."
                )
            files[group.name].append(file)
    return files


def _read_file(path: Path) -> _File:
    text = read_text(path, MAX_FILE_BYTES)
    pasted = PastedText(text, str(path))
    results, runs = exported_results(text, str(path)), scan_speed(pasted)
    readings = [reading for reader in LINE_READERS for reading in line_readings(reader, pasted)]
    notes = pasted.unread_notes()
    if results or runs or readings:
        return _File(path, runs, results, readings, notes)
    programs = ", ".join(reader.program for reader in LINE_READERS)
    raise InputError(
        f"{path} has no RSA figure that rsalab can read. Give it the output of `openssl speed "
        f"rsa`, with rows such as `rsa 2048 bits ...` or `+F2:...`, that of {programs}, or the "
        f"file that hyperfine's --export-json wrote. {' '.join(notes)}".strip()
    )


def _refuse_split_streams(groups: Sequence[Group], files: dict[str, list[_File]]) -> None:
    """As two targets, the two streams of one run would be compared with each other."""
    unnamed = [run for group in groups if not group.named for run in files[group.name][0].runs]
    tables = [run for run in unnamed if not run.loops]
    for progress in (run for run in unnamed if not run.summary):
        for run in tables:
            if run.file != progress.file and is_progress_of(progress, run):
                both = " ".join(shlex.quote(f"NAME={each.file}") for each in (run, progress))
                raise InputError(
                    f"{run.file} and {progress.file} look like the two streams of one run. Give "
                    f"them one name, as in `{both}`, or two names if they are not."
                )


def _refuse_unused_patterns(request: Request, files: Sequence[_File]) -> None:
    commands = {result.command for file in files for result in file.results}
    for pattern, _ in request.commands:
        if not any(matches(command, pattern) for command in commands):
            listed = "; ".join(pattern_for(command) for command in sorted(commands)[:5]) or "none"
            raise InputError(
                f"--command {shlex.quote(pattern)} matches no whole command. Use * for the parts "
                f"that vary. The files have: {listed}."
            )


def _library_notices(targets: Sequence[Imported]) -> list[str]:
    alone = [target.engines for target in targets if len(target.engines) == 1]
    names = [name for engines in alone for name, it in engines.items() if it.timer == "own clock"]
    if len(libraries := dict.fromkeys(names)) < 2:
        return []
    return [
        f"The targets ran different benchmarks ({', '.join(libraries)}), each with its own keys, "
        "padding and clock. A ratio between them includes all that."
    ]


def _notices(targets: Sequence[Imported]) -> list[str]:
    """Each note once, after the names of the targets that it holds for."""
    names = defaultdict(list)
    for target in targets:
        for note in target.notes:
            names[note].append(target.name)
    return [f"{', '.join(own)}: {note}" for note, own in names.items()]
