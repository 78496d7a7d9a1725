"""The `openssl` engine: what `openssl speed` can measure, its command, and its answer."""

import math
import re

from rsalab.errors import RsalabError
from rsalab.platforms import Platform
from rsalab.targets.base import Job, JobResult
from rsalab_analysis.runs.cell import Cell

SIZES = (512, 1024, 2048, 3072, 4096, 7680, 15360)

# With -mr, each loop ends with a line `+R1:count:bits:seconds` on stderr. These two mean the same
# from 1.1 to 4; the later ones do not.
_RESULT_TAGS = {"sign": "+R1:", "verify": "+R2:"}
_MULTIPRIME = re.compile(r"multiprime-(\d{1,3})")
_SPARE_SECONDS = 120
_KEY_SECONDS_AT_4096_BITS = 120  # `-primes` makes a key first, perhaps on an emulated CPU


def most_primes(bits: int) -> int:
    """OpenSSL refuses to make a key with more."""
    return 2 + sum(bits >= step for step in (1024, 4096, 8192))


def unsupported_reason(cell: Cell) -> str | None:
    """None only where OpenSSL does the work that rsabench does for the same cell."""
    primes = _primes(cell.variant)
    if primes is None:
        return "openssl speed has only the variants crt and multiprime"
    if cell.operation not in _RESULT_TAGS:
        return "openssl speed is comparable only for sign and verify"
    if cell.threads != 1:
        return "openssl speed uses one thread"
    if cell.bits not in SIZES:
        return f"openssl speed has only the sizes {', '.join(map(str, SIZES))}"
    if primes > most_primes(cell.bits):
        return f"OpenSSL allows at most {most_primes(cell.bits)} primes at {cell.bits} bits"
    return None


def speed_job(platform: Platform, cell: Cell, seconds: float) -> Job:
    """One job signs and then verifies, each for a whole number of seconds."""
    whole_seconds = max(1, round(seconds))
    primes = _primes(cell.variant)
    argv = [f"./openssl/bin/{platform.executable('openssl')}", "speed", "-elapsed", "-mr"]
    argv += ["-seconds", str(whole_seconds)]
    timeout: float = _SPARE_SECONDS + 4 * whole_seconds
    if primes != 2:
        argv += ["-primes", str(primes)]
        timeout += _KEY_SECONDS_AT_4096_BITS * (cell.bits / 4096) ** 4
    return Job((*argv, f"rsa{cell.bits}"), timeout, stop_at=_RESULT_TAGS["verify"])


def read_speed(result: JobResult, cell: Cell) -> tuple[int, float]:
    """The count of operations and their seconds. Raises RsalabError if the job gave none."""
    pattern = rf"{re.escape(_RESULT_TAGS[cell.operation])}(\d+):{cell.bits}:(\d+\.\d\d)\r?$"
    found = re.search(pattern, f"{result.stderr}\n{result.stdout}", re.MULTILINE)
    if found:
        count, seconds = int(found[1]), float(found[2])
        if count > 0 and 0 < seconds < math.inf:
            return count, seconds
    said = " ".join(result.stderr.split())[:300] or "nothing"
    ending = "timed out" if result.exit_status is None else f"exited with {result.exit_status}"
    raise RsalabError(f"openssl speed gave no figure for {cell}. It {ending} and said: {said}")


def _primes(variant: str) -> int | None:
    found = _MULTIPRIME.fullmatch(variant)
    primes = int(found[1]) if found else 2 if variant == "crt" else 0
    return primes if primes >= 2 else None
