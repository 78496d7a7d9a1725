"""What each operation is given, and whether a result is right."""

import hashlib
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from rsalab.programs.base import WrongResultError
from rsalab.programs.keys import key_name, key_numbers
from rsalab.programs.local_rsabench import LocalRsabench
from rsalab_analysis.runs.cell import Cell

# As in rsabench's own loops.
_SIGNED_BYTES = 64
_OAEP_BYTES = 32
_HEX = re.compile(r"(0x)?[0-9a-f]+", re.IGNORECASE)
_DIGITS_SHOWN = 8  # at each end


@dataclass(frozen=True)
class Problem:
    input: str  # in hex
    answer: int | None = None  # where there is only one


def plain_input(cell: Cell, seed: int) -> str:
    """What needs no key: a message, or a number below any modulus of the cell's size."""
    size = cell.bits // 8
    drawn = hashlib.shake_256(f"input {seed}".encode()).digest(max(size, _SIGNED_BYTES))
    if cell.operation.startswith("sign"):
        return drawn[:_SIGNED_BYTES].hex()
    if cell.operation == "encrypt-oaep":
        return drawn[:_OAEP_BYTES].hex()
    if cell.operation.startswith("verify"):
        return (drawn[:_SIGNED_BYTES] + b"\1" + drawn[1:size]).hex()
    return "00" if cell.operation in ("keygen", "load") else (b"\1" + drawn[1:size]).hex()


def with_spoilt_signature(signed: str) -> str:
    return f"{signed[:-1]}{int(signed[-1], 16) ^ 1:x}"


def as_number(result: str) -> int:
    if not _HEX.fullmatch(result.strip()):
        raise WrongResultError(f"its result {result[:40]!r} is not hexadecimal")
    return int(result, 16)


class Problems:
    """Of the known variants. rsabench is the judge, with the run's own keys."""

    def __init__(self, keys: Path, rsabench: LocalRsabench, seed: int) -> None:
        self._keys, self._rsabench, self._seed = keys, rsabench, seed
        self.of = cache(self._make)

    def check(self, cell: Cell, result: str) -> None:
        """Raises WrongResultError."""
        problem, number = self.of(cell), as_number(result)
        padded = f"{number:0{cell.bits // 4}x}"
        if cell.operation == "keygen":
            is_right = number.bit_length() == cell.bits and number % 2 == 1
            wanted = f"a modulus of {cell.bits} bits"
        elif cell.operation == "sign-pss":
            is_right = self._apply(cell, "verify-pss", f"{problem.input} {padded}") == "ok"
            wanted = "a signature that the key accepts"
        elif cell.operation == "encrypt-oaep":
            is_right = self._apply(cell, "decrypt-oaep", padded) == problem.input
            wanted = "a ciphertext of its input"
        else:
            is_right, wanted = number == problem.answer, _shown(problem.answer or 0)
        if not is_right:
            raise WrongResultError(f"its result is {_shown(number)}, not {wanted}")

    def _make(self, cell: Cell) -> Problem:
        operation = cell.operation
        given = plain_input(cell, self._seed)
        if operation in ("keygen", "sign-pss", "encrypt-oaep"):
            return Problem(given)
        if operation == "load":
            return Problem(given, key_numbers(self._key(cell))[0])
        if operation in ("encrypt", "sign"):
            return Problem(given, int(self._apply(cell, operation, given), 16))
        inverse = operation.replace("decrypt", "encrypt").replace("verify", "sign")
        message = plain_input(cell._replace(operation=inverse), self._seed)
        made = self._apply(cell, inverse, message).zfill(cell.bits // 4)
        if operation.startswith("verify"):
            return Problem(message + made, 1)
        return Problem(made, int(message, 16))

    def _key(self, cell: Cell) -> Path:
        return self._keys / key_name(cell.variant, cell.bits)

    def _apply(self, cell: Cell, operation: str, line: str) -> str:
        options = ["--key", self._key(cell), "--op", operation, "--seed", self._seed]
        return self._rsabench.call(["apply", *options], given=f"{line}\n").strip()


def _shown(number: int) -> str:
    digits = f"{number:02x}"
    is_short = len(digits) <= 2 * _DIGITS_SHOWN
    return digits if is_short else f"{digits[:_DIGITS_SHOWN]}...{digits[-_DIGITS_SHOWN:]}"
