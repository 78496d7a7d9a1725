"""Small pieces of English."""

from collections import Counter
from collections.abc import Iterable, Sequence

from rsalab_analysis.statistics import CONFIDENCE, VERDICT_CONFIDENCE

LEVEL = f"{CONFIDENCE:.0%}"
VERDICT_LEVEL = f"{VERDICT_CONFIDENCE:.0%}"

OPERATION_NAMES = {
    "sign": "signing",
    "verify": "verification",
    "decrypt": "decryption",
    "encrypt": "encryption",
    "keygen": "key generation",
}
_RESULTS = {
    "sign": "signatures",
    "verify": "verifications",
    "decrypt": "decryptions",
    "encrypt": "encryptions",
    "keygen": "keys",
}
LANES_CAVEAT = (
    "The lanes engine works on several messages at once, so its figures are a busy server’s "
    "throughput, not the delay of one operation."
)


def operation_name(operation: str) -> str:
    return OPERATION_NAMES.get(operation, operation)


def rate_unit(operation: str) -> str:
    return f"{_RESULTS.get(operation, 'operations')}/s"


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(items: Iterable[str], most: int = 5) -> str:
    """`a, b and c`, or `a, b and 7 more`."""
    shown = list(items)
    if len(shown) > most:
        shown[most - 1 :] = [f"{len(shown) - most + 1} more"]
    return " and ".join([", ".join(shown[:-1]), shown[-1]] if len(shown) > 1 else shown)


def tally(
    verdicts: Iterable[str], order: Sequence[str] = ("faster", "slower", "same", "inconclusive")
) -> str:
    """`3 faster, 1 slower and 12 inconclusive`."""
    counts = Counter(verdicts)
    names = [name for name in dict.fromkeys([*order, *counts]) if counts[name]]
    return listed((f"{counts[name]:,} {name}" for name in names), most=len(names))


def band(same_within: float) -> str:
    return f"±{same_within * 100:g}%"


def shorten(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"
