"""The five studies, and what a reader should know about their figures, with the arithmetic."""

import math
from dataclasses import dataclass
from statistics import fmean, geometric_mean

from rsalab_analysis.claims.catalogue import LIU_MEANS, SULAIMAN_KEYGEN_IN_TEXT
from rsalab_analysis.claims.published import figure, figures, sizes

_TICK_MS = 1000 / 64  # of the default Windows clock
_NEAR_A_TICK_MS = 1.5


@dataclass(frozen=True)
class Study:
    topic: str
    citation: str
    setup: str
    oddities: tuple[str, ...]


def _assa_agyei() -> Study:
    study = "assa-agyei2023"
    errors = [
        figure(study, table=titled, os=os, bits=bits)
        / (figure(study, table=rates, os=os, bits=bits) * bits / 1e6)
        - 1
        for titled, rates in (("2", "4"), ("3", "5"))
        for os in ("linux", "windows")
        for bits in sizes(study)
    ]
    bound = math.ceil(1000 * max(map(abs, errors))) / 1000
    signs, printed = (figure(study, table=table, os="windows", bits=2048) for table in "42")
    return Study(
        "Windows against Linux",
        "Assa-Agyei and Olajide, “A Comprehensive Evaluation of the Rivest-Shamir-Adleman (RSA) "
        "Algorithm Performance on Operating Systems using Different Key Bit Sizes”, "
        "IJCA 185(19), 2023.",
        "VirtualBox VMs of Windows 10 Pro and Fedora 34, each with 1 core and 2048 MB, on three "
        "laptops; 10 repeats.",
        (
            f"Tables 2 and 3 are titled key generation, in MB/s, but each of their {len(errors)} "
            "cells equals the signatures or verifications a second of Tables 4 and 5 × bits / "
            f"10^6, within {bound:.1%}. For Windows at 2048 bits, {signs} × 2048 "
            f"/ 10^6 = {signs * 2048 / 1e6:.3f}, and Table 2 prints {printed}. So we read them as "
            "Mbit/s of signing and verifying, and test them as such.",
            "The text names Python 3.10, while the figures resemble those of `openssl speed`. "
            "We test each claim with our own arithmetic and with OpenSSL.",
            "No spread is given, so the precision of the published ratios is unknown.",
        ),
    )


def _sulaiman() -> Study:
    study = "sulaiman2026"

    def division(operation: str, bits: int) -> str:
        eight, two = (
            figure(study, operation=operation, bits=bits, variant=variant)
            for variant in ("multiprime-8", "crt")
        )
        return f"{eight} s / {two} s = {eight / two:.3g} at {bits} bits"

    return Study(
        "Two primes against eight",
        "Sulaiman, Raya, Soetarno, Sugihartono and Helmud, “Comparative Performance Analysis of "
        "Dual-Prime RSA and Eight-Prime RSA”, Journal of Information Systems and Informatics "
        "8(2), 2026, doi:10.63158/journalisi.v8i2.1569.",
        "VB.NET on Windows 10; a 64-byte message; 10 trials.",
        (
            "Two primes ran on the platform’s library and eight on the authors’ own code. "
            "Encryption does not depend on the number of primes, yet its times differ: "
            f"{division('encrypt', 1024)}, and {division('encrypt', 2048)}. So the ratios "
            "probably reflect the two implementations more than the two variants.",
            f"The text gives {SULAIMAN_KEYGEN_IN_TEXT}× for key generation, where the table "
            f"gives {division('keygen', 2048)}. We test both.",
        ),
    )


def _liu() -> Study:
    study = "liu2010"
    times = figures(study, table="III")
    ticks = {time: round(time / _TICK_MS) for time in times}
    near = [time for time in times if abs(time - ticks[time] * _TICK_MS) <= _NEAR_A_TICK_MS]
    examples = ", ".join(f"{t:.0f} ≈ {ticks[t]} ticks" for t in sorted(set(near))[1:4])
    cells = {row: figures(study, table=row.table, variant=row.variant) for row in LIU_MEANS}
    unequal = [
        f"{row.name} {row.mean} against {fmean(own):.2f}"
        for row, own in cells.items()
        if abs(row.mean - fmean(own)) > 0.01  # more than rounding explains
    ]
    shortfall = max(1 - geometric_mean(own) / fmean(own) for own in cells.values())
    return Study(
        "BMRSA and EAMRSA",
        "Liu, Li, Hao and Peng, “Two Efficient Variants of the RSA Cryptosystem”, 2010.",
        "OpenSSL 0.9.8k on Windows XP and a 1.5 GHz Celeron M.",
        (
            f"{len(near)} of the {len(times)} times in Table III are within {_NEAR_A_TICK_MS} ms "
            f"of a multiple of {_TICK_MS:.1f} ms, the tick of the Windows clock ({examples}); "
            f"chance would give {len(times) * 2 * _NEAR_A_TICK_MS / _TICK_MS:.0f}. The shorter "
            "times, and the ratios made from them, are therefore coarse.",
            f"{len(unequal)} of the {len(cells)} printed means differ from the mean of their "
            f"printed cells: {'; '.join(unequal)}. We test the means as printed, over the sizes "
            "of those cells.",
            "Our mean over sizes is geometric. Of the published cells, it would be at most "
            f"{shortfall:.1%} below the arithmetic mean.",
            "EAMRSA moves work to the sender, and its cost of encryption is not reported. "
            "The preset measures it.",
        ),
    )


def _esmaeildoust() -> Study:
    study = "esmaeildoust2020"
    small, medium, large = figures(study, operation="decrypt", engine="scalar")
    return Study(
        "Montgomery multiplication",
        "Esmaeildoust, Zarei and Kaabi, “Efficient Implementation of Multi-prime RSA using "
        "Montgomery Multiplication”, 2020.",
        "Matlab on a Core i5, with the primes decrypted in parallel.",
        (
            f"Decryption time about doubles with the key size ({medium} / {small} = "
            f"{medium / small:.2f}, then {large} / {medium} = {large / medium:.2f}), where the "
            "arithmetic grows about 2³ = 8 times. Costs other than the arithmetic may dominate.",
            "The number of primes is not stated, and we take three. We test Montgomery "
            "decryption both on one thread and with the primes in parallel.",
        ),
    )


def _ijafrc() -> Study:
    study, bits = "ijafrc2014", 1024
    a, b = (figure(study, operation="encrypt", variant=name) for name in ("scheme-a", "scheme-b"))
    long_e, short_e = bits // 2 + 56, bits // 2
    times = figures(study)
    return Study(
        "Rebalanced RSA",
        "A comparison of rebalanced RSA-CRT variants, IJAFRC 1(10), October 2014.",
        "Java 7 on Windows at 1.6 GHz; the mean of five keys.",
        (
            f"Scheme A has the longer public exponent ({long_e} bits against {short_e}), so its "
            f"encryption should take about {long_e / short_e:.2f} times as long as Scheme B’s. "
            f"The table gives {a} ms / {b} ms = {a / b:.2f}.",
            f"{times.count(0)} of the {len(times)} times are 0 ms, below the clock’s resolution. "
            "No claim rests on those.",
        ),
    )


STUDIES = {
    "assa-agyei2023": _assa_agyei(),
    "sulaiman2026": _sulaiman(),
    "liu2010": _liu(),
    "esmaeildoust2020": _esmaeildoust(),
    "ijafrc2014": _ijafrc(),
}
