"""One call of hyperfine times a loop, and the same command with no loop."""

import json
import re
from dataclasses import dataclass
from typing import Any

from rsalab.errors import RsalabError
from rsalab.platforms import Platform
from rsalab.targets.base import Job

OLDEST_VERSION = (1, 16)  # the first that exports to standard output
_OPTIONS = ("--shell=none", "--runs", "1", "--style", "none", "--output", "inherit")


@dataclass(frozen=True)
class Timing:
    total_seconds: float
    startup_seconds: float
    loop: dict[str, Any]  # the line that `rsabench run` printed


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


def timing_job(
    platform: Platform, warm_up: list[str], empty: list[str], full: list[str], timeout: float
) -> Job:
    """No word may have a space or a backslash, which hyperfine would split at or drop.

    `warm_up` runs first, because hyperfine's first child is slower than the rest.
    """
    commands = (" ".join(words) for words in (warm_up, empty, full))
    return Job((staged_hyperfine(platform), *_OPTIONS, "--export-json", "-", *commands), timeout)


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
