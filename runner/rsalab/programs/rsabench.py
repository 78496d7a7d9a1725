"""The command lines of `rsabench`, and the controller's own copy of it."""

import json
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from rsalab.errors import EXIT_BAD_INPUT, InputError, RsalabError
from rsalab.platforms import Platform, this_platform
from rsalab.tools.build import build_rsabench
from rsalab_analysis.runs.cell import Cell


def key_name(variant: str, bits: int) -> str:
    return f"{variant}-{bits}.key"


def program(platform: Platform) -> str:
    return f"./{platform.executable('rsabench')}"


@dataclass(frozen=True)
class Work:
    """One loop of one cell."""

    cell: Cell
    count: int
    seed: int

    def arguments(self, pin: bool, count: int | None = None) -> list[str]:
        """What follows the program's name, in a staged folder."""
        cell = self.cell
        options = {
            "--variant": cell.variant,
            "--bits": cell.bits,
            "--op": cell.operation,
            "--count": self.count if count is None else count,
            "--engine": cell.engine,
            "--threads": cell.threads,
            "--seed": self.seed,
        }
        if cell.operation != "keygen":
            options["--key"] = f"keys/{key_name(cell.variant, cell.bits)}"
        words = [str(word) for option in options.items() for word in option]
        return ["run", *words, *(["--pin"] if pin else [])]


class LocalRsabench:
    """Answers what exists, and makes the keys."""

    def __init__(self) -> None:
        self.path = build_rsabench(this_platform())

    def call(self, arguments: Sequence[object], timeout: float = 60) -> str:
        words = [str(word) for word in arguments]
        try:
            done = subprocess.run(
                [self.path, *words], capture_output=True, encoding="utf-8", timeout=timeout
            )
        except subprocess.TimeoutExpired as error:
            raise RsalabError(
                f"`rsabench {' '.join(words[:5])}` took over {timeout:g} s. "
                "Raise `timeout` in the config."
            ) from error
        if done.returncode != 0:
            cause = done.stderr.strip().removeprefix("rsabench: ") or f"status {done.returncode}"
            raise (InputError if done.returncode == EXIT_BAD_INPUT else RsalabError)(cause)
        return done.stdout

    def ask(self, *arguments: object) -> dict[str, Any]:
        answer: dict[str, Any] = json.loads(self.call(arguments))
        return answer
