"""Asking a prepared target what it is, and telling whether it has changed since."""

import hashlib
import itertools
from collections.abc import Sequence

from rsalab.errors import RsalabError
from rsalab.platforms import Platform
from rsalab.programs.base import Program, Survey, failure_text
from rsalab.programs.hyperfine import read_version, staged_hyperfine
from rsalab.programs.registry import Programs
from rsalab.targets.base import Job, Target
from rsalab.tools.stage import Stage
from rsalab_analysis.machines.likeness import RESUME, differences
from rsalab_analysis.runs.manifest import TargetRecord

_SURVEY_SECONDS = 120


def _ask(target: Target, commands: Sequence[tuple[str, ...]]) -> list[str]:
    results = list(target.measure([Job(argv, _SURVEY_SECONDS) for argv in commands]))
    for argv, result in zip(commands, results, strict=True):
        if result.exit_status != 0:
            raise RsalabError(f"`{' '.join(argv)}` failed: {failure_text(result, _SURVEY_SECONDS)}")
    return [result.stdout for result in results]


def _ask_programs(target: Target, platform: Platform, programs: Sequence[Program]) -> Survey:
    asked = [program.survey_commands(platform) for program in programs]
    timer = (staged_hyperfine(platform), "--version")
    answers = iter(_ask(target, [timer, *itertools.chain(*asked)]))
    try:
        found = Survey(tools={"hyperfine": read_version(next(answers))})
        for program, commands in zip(programs, asked, strict=True):
            own = program.read_survey([next(answers) for _ in commands])
            found.facts.update(own.facts)
            found.tools.update(own.tools)
    except (ValueError, LookupError) as error:
        raise RsalabError(f"its programs gave an unreadable answer ({error}).") from error
    return found


def salted(run_id: str, name: str | None) -> str | None:
    """Tells names apart within one run, and gives none of them away."""
    return hashlib.sha256(f"{run_id}{name}".encode()).hexdigest()[:16] if name else None


def survey(target: Target, programs: Programs, stage: Stage, run_id: str) -> TargetRecord:
    description = target.describe()
    found = _ask_programs(target, description.platform, programs.on(description.platform))
    return TargetRecord(
        kind=target.kind,
        os=description.platform.os,
        arch=description.platform.arch,
        # The programs' own word counts too: a host of an inventory may be either.
        wine=description.wine or "wine" in found.tools,
        emulated=description.emulated or bool(found.facts.get("emulated")),
        host=target.host,
        facts=found.facts | description.facts,
        tools=found.tools | description.tools,
        hashes=stage.hashes,
        machine=salted(run_id, description.machine),
        boot=salted(run_id, description.boot),
    )


def changes(before: TargetRecord, now: TargetRecord) -> list[str]:
    """What forbids mixing new samples with the old."""
    return [
        # A digest tells the reader nothing.
        title if trait.field in ("hashes", "identity") else f"{trait.field} ({old}, now {new})"
        for trait, title, old, new in differences(before.as_machine(), now.as_machine(), RESUME)
    ]
