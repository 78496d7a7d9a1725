"""Small pieces of English."""

from collections import Counter
from collections.abc import Iterable, Sequence

from rsalab_analysis.machines.systems import SYSTEMS, system_title
from rsalab_analysis.runs.cell import Cell
from rsalab_analysis.runs.manifest import Manifest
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
BUILDS = "Each system ran a build of its own, so this is not the systems’ own difference."
LANES_CAVEAT = (
    "The lanes engine works on several messages at once, so its figures are a busy server’s "
    "throughput, not the delay of one operation."
)


def system_name(manifest: Manifest, target: str) -> str:
    """A reader's name for a target, unique in its run. It never hides Wine, WSL or emulation."""
    machines = {name: record.as_machine() for name, record in manifest.targets.items()}
    machine = machines[target]
    is_alone = list(map(system_title, machines.values())).count(system_title(machine)) == 1
    # An import's name is often all that says which library or machine it was.
    is_plain = is_alone and machine.os in SYSTEMS and machine.kind != "imported"
    return system_title(machine, None if is_plain else target)


def work_name(bits: int, operation: str) -> str:
    return f"{bits}-bit {operation_name(operation)}"


def cell_in_words(cell: Cell) -> str:
    """`2048-bit signing`, and whatever else is not the usual."""
    unusual = {
        cell.variant: cell.variant != "crt",
        f"the {cell.engine} engine": cell.engine != "mont",
        count(cell.threads, "thread"): cell.threads > 1,
        count(cell.workers, "worker"): cell.workers > 1,
    }
    parts = listed(text for text, applies in unusual.items() if applies)
    return work_name(cell.bits, cell.operation) + (f" with {parts}" if parts else "")


def variant_in_words(variant: str) -> str:
    return "crt, the usual RSA" if variant == "crt" else variant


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
