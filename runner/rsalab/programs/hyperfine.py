"""One call of hyperfine times a loop, and the same command with no loop."""

import json
import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from rsalab.errors import RsalabError
from rsalab.platforms import Platform
from rsalab.targets.base import Job

OLDEST_VERSION = (1, 16)  # the first that exports to standard output
_OPTIONS = ("--shell=none", "--runs", "1", "--style", "none", "--export-json", "-")
_SHOWN = ("--output", "inherit")


@dataclass(frozen=True)
class Timing:
    total_seconds: float
    startup_seconds: float
    loop: dict[str, Any]  # the line that `rsabench run` printed
    first: dict[str, Any]  # what the untimed command printed


@dataclass(frozen=True)
class Fed:
    total_seconds: float
    startup_seconds: float | None
    lines: list[str]  # that the program printed


def staged_hyperfine(platform: Platform) -> str:
    return f"./{platform.executable('hyperfine')}"


def read_version(answer: str) -> str:
    """From `hyperfine --version`. Raises RsalabError if it is too old."""
    version = answer.split()[-1]
    if tuple(int(number) for number in re.findall(r"\d+", version)[:2]) < OLDEST_VERSION:
        raise RsalabError(
            f"hyperfine {version} is too old. Name version "
            f"{'.'.join(map(str, OLDEST_VERSION))} or later under `tools`, or remove that key."
        )
    return version


def _call(platform: Platform, commands: Sequence[Sequence[str]], *options: str) -> list[str]:
    """hyperfine splits each command as a POSIX shell would, on Windows too."""
    return [staged_hyperfine(platform), *_OPTIONS, *options, *map(shlex.join, commands)]


def commands_job(platform: Platform, commands: Sequence[Sequence[str]], timeout: float) -> Job:
    return Job(tuple(_call(platform, commands, *_SHOWN)), timeout)


def timing_job(
    platform: Platform, first: list[str], empty: list[str], full: list[str], timeout: float
) -> Job:
    """`first` is not timed, because hyperfine's first child is slower than the rest."""
    return commands_job(platform, [first, empty, full], timeout)


def fed_job(
    platform: Platform, command: list[str], counts: str, with_startup: bool, timeout: float
) -> Job:
    """The command reads the file `counts`. Its start-up is the same command with no input.

    All commands of one call get the same input, so a call within the call times the start-up.
    It comes second, when the program's files are in memory.
    """
    startup = [_call(platform, [command])] if with_startup else []
    return Job(tuple(_call(platform, [command, *startup], *_SHOWN, "--input", counts)), timeout)


def _json_documents(text: str) -> list[Any]:
    decoder = json.JSONDecoder()
    documents = []
    while text := text.lstrip():
        document, end = decoder.raw_decode(text)
        documents.append(document)
        text = text[end:]
    return documents


def _times(export: Any) -> list[float]:
    try:
        return [float(result["times"][0]) for result in export["results"]]
    except (LookupError, TypeError) as error:
        raise ValueError(f"no {error} in it") from error


def read_commands(stdout: str) -> tuple[list[Any], list[float]]:
    """The JSON that each command printed, and its time. Like all here, raises ValueError."""
    *printed, export = _json_documents(stdout)
    return printed, _times(export)


def read_timing(stdout: str) -> Timing:
    (first, *_, loop), (*_, startup, total) = read_commands(stdout)
    return Timing(total, startup, loop, first)


def read_fed(stdout: str) -> Fed:
    answers, brace, exports = stdout.partition("\n{")
    *inner, outer = map(_times, _json_documents(brace + exports))
    lines = [line for line in answers.splitlines() if line.strip()]
    return Fed(outer[0], inner[0][0] if inner else None, lines)
