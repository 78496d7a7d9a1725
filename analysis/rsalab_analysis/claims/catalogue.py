"""Every claim, as "this is so many times as fast as that". The ratio is always above 1."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from rsalab_analysis.claims.published import figure, sizes
from rsalab_analysis.runs.cell import Cell


class Side(NamedTuple):
    """One of the two things that a claim compares."""

    variant: str
    engine: str = "scalar"  # a vector unit favours some variants over others
    threads: int = 1

    def cell(self, bits: int, operation: str) -> Cell:
        return Cell(self.variant, self.engine, self.threads, bits, operation)


@dataclass(frozen=True)
class Claim:
    study: str
    id: str
    statement: str
    published: float
    operation: str
    bits: tuple[int, ...]  # several for a mean over sizes
    faster: Side
    slower: Side
    # For a claim that Linux beats Windows at one task: the engines to try it with, in turn.
    across_systems: tuple[str, ...] = ()


class PrintedMean(NamedTuple):
    name: str
    variant: str
    table: str  # which holds its cells
    mean: float


LIU_MEANS = (
    PrintedMean("BMRSA", "bmrsa-4-3", "IV", 5.08),
    PrintedMean("Batch RSA", "batch-4", "IV", 2.90),
    PrintedMean("EA1M4RSA", "eamrsa-4-128", "I", 7.06),
    PrintedMean("EA1M3RSA", "eamrsa-3-128", "I", 5.19),
    PrintedMean("EA2M4RSA", "eamrsa-4-256", "I", 4.63),
    PrintedMean("EA1RSA", "eamrsa-2-128", "I", 4.14),
    PrintedMean("EA2M3RSA", "eamrsa-3-256", "I", 3.38),
    PrintedMean("EA2RSA", "eamrsa-2-256", "I", 2.74),
    PrintedMean("M4RSA", "multiprime-4", "I", 2.92),
    PrintedMean("M3RSA", "multiprime-3", "I", 2.21),
)
SULAIMAN_KEYGEN_IN_TEXT = 7.4

_CRT = Side("crt")
_VERBS = {
    "keygen": "makes keys",
    "encrypt": "encrypts",
    "decrypt": "decrypts",
    "sign": "signs",
    "verify": "verifies",
}


def _faster(first: str, operation: str, ratio: float, second: str, bits: tuple[int, ...]) -> str:
    at = f"at {bits[0]}" if len(bits) == 1 else f"on average from {bits[0]} to {bits[-1]}"
    times = f"{ratio:.2f}" if ratio < 10 else f"{ratio:.1f}"
    return f"{first} {_VERBS[operation]} {times}× as fast as {second} {at} bits"


def _assa_agyei() -> Iterator[Claim]:
    """Tables 2 and 3 are tested as what they hold, whatever their titles: see the oddities."""
    study = "assa-agyei2023"
    for table, operation, title in (
        ("2", "sign", ", titled private key generation"),
        ("3", "verify", ", titled public key generation"),
        ("4", "sign", ""),
        ("5", "verify", ""),
    ):
        for bits in sizes(study, table=table):
            linux, windows = (
                figure(study, table=table, bits=bits, os=os) for os in ("linux", "windows")
            )
            ratio = linux / windows
            said = _faster("Linux", operation, ratio, "Windows", (bits,))
            name, statement = f"table{table}-{operation}-{bits}", f"{said} (Table {table}{title})"
            engines = ("mont", "openssl")
            yield Claim(study, name, statement, ratio, operation, (bits,), _CRT, _CRT, engines)


def _sulaiman() -> Iterator[Claim]:
    study, eight = "sulaiman2026", Side("multiprime-8")

    def claim(name: str, operation: str, bits: int, ratio: float, source: str = "") -> Claim:
        said = _faster("Two-prime RSA", operation, ratio, "eight-prime", (bits,)) + source
        return Claim(study, name, said, ratio, operation, (bits,), _CRT, eight)

    for operation in ("keygen", "encrypt", "decrypt"):
        for bits in sizes(study, operation=operation):
            quick, slow = (
                figure(study, operation=operation, bits=bits, variant=side.variant)
                for side in (_CRT, eight)
            )
            yield claim(f"{operation}-{bits}", operation, bits, slow / quick)
    yield claim("keygen-2048-text", "keygen", 2048, SULAIMAN_KEYGEN_IN_TEXT, " (in the text)")


def _liu() -> Iterator[Claim]:
    study = "liu2010"

    def claim(name: str, printed: PrintedMean, ratio: float, source: str = "") -> Claim:
        bits = tuple(sizes(study, table=printed.table, variant=printed.variant))
        said = _faster(f"{printed.name} ({printed.variant})", "decrypt", ratio, "CRT", bits)
        return Claim(
            study, name, said + source, ratio, "decrypt", bits, Side(printed.variant), _CRT
        )

    for printed in LIU_MEANS:
        yield claim(printed.variant, printed, printed.mean)
    for printed in LIU_MEANS:
        family, _, primes = printed.variant.partition("-")
        if family == "multiprime":
            theory = int(primes) ** 2 / 4
            yield claim(f"{printed.variant}-theory", printed, theory, " (in theory, B²/4)")


def _esmaeildoust() -> Iterator[Claim]:
    """The number of primes is not stated, and we take three.

    Its Montgomery decryption also ran the primes in parallel. So that figure is tested twice:
    as the gain of Montgomery's method alone, which is what is claimed, and as it was set up.
    """
    study = "esmaeildoust2020"
    names = {
        Side("multiprime-3"): "Montgomery multiplication",
        Side("multiprime-3", threads=3): "Montgomery multiplication with the primes in parallel",
        Side("multiprime-3", "division"): "multi-prime RSA by division",
        Side("standard", "division"): "standard RSA by division",
    }
    montgomery, parallel, division, standard = names
    for name, operation, faster, slower in (
        ("montgomery-encrypt", "encrypt", montgomery, division),
        ("montgomery-decrypt", "decrypt", montgomery, division),
        ("parallel-montgomery-decrypt", "decrypt", parallel, division),
        ("multiprime-decrypt", "decrypt", division, standard),
    ):
        for bits in sizes(study, operation=operation):
            quick, slow = (
                figure(study, operation=operation, bits=bits, variant=s.variant, engine=s.engine)
                for s in (faster, slower)
            )
            ratio = slow / quick
            said = _faster(names[faster], operation, ratio, names[slower], (bits,))
            said = said[0].upper() + said[1:]
            yield Claim(study, f"{name}-{bits}", said, ratio, operation, (bits,), faster, slower)


def _ijafrc() -> Iterator[Claim]:
    study, bits, rebalanced = "ijafrc2014", 1024, "rebalanced-160"
    names = {
        "standard": "standard RSA",
        "crt": "CRT",
        rebalanced: "rebalanced RSA",
        "scheme-a": "Scheme A",
        "scheme-b": "Scheme B",
    }
    for operation, faster, slower, theory in (
        ("encrypt", "scheme-a", rebalanced, None),
        ("encrypt", "scheme-b", rebalanced, None),
        ("decrypt", rebalanced, "scheme-a", None),
        ("decrypt", rebalanced, "scheme-b", None),
        ("decrypt", rebalanced, "standard", None),
        ("decrypt", rebalanced, "crt", None),
        ("decrypt", rebalanced, "standard", 12.8),
        ("decrypt", rebalanced, "crt", 3.2),
    ):
        quick, slow = (
            figure(study, operation=operation, bits=bits, variant=variant)
            for variant in (faster, slower)
        )
        ratio = theory or slow / quick
        said = _faster(names[faster], operation, ratio, names[slower], (bits,))
        said = said[0].upper() + said[1:] + (" (in theory)" if theory else "")
        name = f"{operation}-{faster}-over-{slower}" + ("-theory" if theory else "")
        yield Claim(study, name, said, ratio, operation, (bits,), Side(faster), Side(slower))


CLAIMS = (*_assa_agyei(), *_sulaiman(), *_liu(), *_esmaeildoust(), *_ijafrc())

# The intervals are corrected for all of these, whichever runs are at hand, so that a run's
# verdicts never change with the runs that are reported beside it.
TRIALS = sum(len(claim.across_systems) or 1 for claim in CLAIMS)
