"""One call of hyperfine times a loop, and the same command with no loop."""

import json
from dataclasses import dataclass
from typing import Any

from rsalab.platforms import Platform
from rsalab.programs.rsabench import Work, program
from rsalab.targets.base import Job

OLDEST_VERSION = (1, 16)  # the first that exports to standard output
_OPTIONS = ("--shell=none", "--runs", "1", "--style", "none", "--output", "inherit")


@dataclass(frozen=True)
class Timing:
    total_seconds: float
    startup_seconds: float
    loop: dict[str, Any]  # the line that `rsabench run` printed


def timing_job(platform: Platform, work: Work, pin: bool, timeout: float) -> Job:
    # No word has a space or a backslash, which hyperfine would split at or drop.
    commands = [
        # hyperfine's first child is dearer than the rest, which would inflate the start-up.
        ["list"],
        work.arguments(pin, count=0),
        work.arguments(pin),
    ]
    return Job(
        (
            f"./{platform.executable('hyperfine')}",
            *_OPTIONS,
            *("--export-json", "-"),
            *(" ".join([program(platform), *words]) for words in commands),
        ),
        timeout,
    )


def _json_documents(text: str) -> list[Any]:
    decoder = json.JSONDecoder()
    documents = []
    while text := text.lstrip():
        document, end = decoder.raw_decode(text)
        documents.append(document)
        text = text[end:]
    return documents


def read_timing(stdout: str) -> Timing:
    """Raises ValueError if the output is not what `timing_job` gives."""
    try:
        *_, loop, export = _json_documents(stdout)
        *_, startup, total = (result["times"][0] for result in export["results"])
        return Timing(float(total), float(startup), dict(loop))
    except (LookupError, TypeError) as error:
        raise ValueError(f"no {error} in it") from error
