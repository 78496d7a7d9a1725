"""Small pieces of English."""

from collections import Counter
from collections.abc import Iterable, Sequence

from rsalab_analysis.runs.manifest import Manifest, TargetRecord
from rsalab_analysis.statistics import CONFIDENCE, VERDICT_CONFIDENCE

LEVEL = f"{CONFIDENCE:.0%}"
VERDICT_LEVEL = f"{VERDICT_CONFIDENCE:.0%}"

OPERATION_NAMES = {
    "sign": "signing",
    "verify": "verification",
    "decrypt": "decryption",
    "encrypt": "encryption",
    "sign-pss": "PSS signing",
    "verify-pss": "PSS verification",
    "decrypt-oaep": "OAEP decryption",
    "encrypt-oaep": "OAEP encryption",
    "load": "key loading",
    "keygen": "key generation",
}
_RESULTS = {
    "sign": "signatures",
    "verify": "verifications",
    "decrypt": "decryptions",
    "encrypt": "encryptions",
    "sign-pss": "signatures",
    "verify-pss": "verifications",
    "decrypt-oaep": "decryptions",
    "encrypt-oaep": "encryptions",
    "load": "key loads",
    "keygen": "keys",
}
_SYSTEMS = {"linux": "Linux", "windows": "Windows", "macos": "macOS"}
_WSL = {1: "Linux program under WSL 1", 2: "Linux in WSL 2"}
LANES_CAVEAT = (
    "The lanes engine works on several messages at once, so its figures are a busy server’s "
    "throughput, not the delay of one operation."
)


def system_name(manifest: Manifest, target: str) -> str:
    """A reader's name for a target, unique in its run. It never hides Wine, WSL or emulation."""
    system = _system(manifest.targets[target])
    others = (it for name, it in manifest.targets.items() if name != target)
    is_alone = all(_system(other) != system for other in others)
    if is_alone and manifest.targets[target].os in _SYSTEMS:
        return system
    return f"{system} “{target}”"


def _system(target: TargetRecord) -> str:
    wsl = target.facts.get("wsl")
    name = _SYSTEMS.get(target.os, "System")
    if target.wine:
        name = "Windows program under Wine"
    elif isinstance(wsl, int):
        name = _WSL.get(wsl, name)
    marks = {"emulated CPU": target.emulated, "imported": target.kind == "imported"}
    shown = ", ".join(mark for mark, applies in marks.items() if applies)
    return f"{name} ({shown})" if shown else name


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
