"""What is compared. The docstring of a section is printed above its table."""

import random
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from .ratios import Row, off_curve
from .sides import Bench

# Variant and bits; then the least ratio to OpenSSL for each operation and engine.
SPEED_GOALS: dict[tuple[str, int], dict[tuple[str, str], float | None]] = {
    ("crt", bits): {
        ("sign", "mont"): 0.95,
        ("verify", "mont"): 1.0,
        ("sign", "lanes"): 1.25 if bits >= 2048 else None,
    }
    for bits in (1024, 2048, 3072, 4096)
} | {("multiprime-3", 2048): {("sign", "mont"): 1.6}}
KEYS, KEYS_PER_ROUND, KEY_BITS = 100, 10, 2048
CURVE_BITS = range(1024, 4097, 128)
CURVE_TOLERANCE = 0.15
GMP_BITS = (512, 704, 1024, 1408, 1536, 2048)
SAMPLE_SECONDS = 0.15
CURVE_SAMPLE_SECONDS, CURVE_ROUNDS_FACTOR = 0.01, 3


def against_openssl(bench: Bench, rounds: int) -> Iterator[Row]:
    """Our speed over that of `openssl speed`, each run of which lies between two of ours."""
    for (variant, bits), goals in SPEED_GOALS.items():
        ours = {
            (operation, engine): bench.ours(variant, bits, operation, engine, SAMPLE_SECONDS)
            for operation, engine in goals
            if engine in bench.paths
        }
        ratios = defaultdict(list)
        for _ in range(rounds):
            before = {cell: side() for cell, side in ours.items()}
            theirs = bench.openssl_speed(variant, bits)
            for cell, side in reversed(ours.items()):
                ratios[cell].append(2 * theirs[cell[0]] / (before[cell] + side()))
        for cell in ours:
            yield Row.of(f"`{variant}` {bits} {cell[0]}, `{cell[1]}`", ratios[cell], goals[cell])


def against_genpkey(bench: Bench, _rounds: int) -> Iterator[Row]:
    """Our speed over that of `openssl genpkey`. Each side starts a process for each key."""
    out = bench.folder / "made"
    ours = [bench.rsabench, "keygen", "--variant", "crt", "--bits", KEY_BITS, "--out", out]
    theirs = [bench.openssl, "genpkey", "-algorithm", "RSA", "-out", out]
    theirs += ["-pkeyopt", f"rsa_keygen_bits:{KEY_BITS}"]
    seconds = np.array(
        [
            (bench.process_seconds(*theirs), bench.process_seconds(*ours, "--seed", seed))
            for seed in range(KEYS)
        ]
    )
    # The times have a long tail and it is their sum that counts, so a round has several keys.
    totals = seconds.reshape(-1, KEYS_PER_ROUND, 2).sum(axis=1)
    yield Row.of(f"`crt` {KEY_BITS} keygen, {KEYS} keys", list(totals[:, 0] / totals[:, 1]), 1.0)


def against_curve(bench: Bench, rounds: int) -> Iterator[Row]:
    """The time of `crt` on `mont` over that of a smooth curve through the other sizes."""
    order = random.Random(1)
    for operation in ("sign", "verify"):
        sides = {
            bits: bench.ours("crt", bits, operation, "mont", CURVE_SAMPLE_SECONDS, unit=1)
            for bits in CURVE_BITS
        }
        # Each sample lies between two of one size, which takes out drifts in the machine's speed.
        reference, ratios = sides[CURVE_BITS[0]], []
        for _ in range(CURVE_ROUNDS_FACTOR * rounds):
            relative, after = {}, reference()
            for bits in order.sample(CURVE_BITS, len(CURVE_BITS)):
                before, seconds, after = after, sides[bits](), reference()
                relative[bits] = seconds / (before + after)
            ratios.append(off_curve(CURVE_BITS, [relative[bits] for bits in CURVE_BITS]))
        for bits, found in zip(CURVE_BITS, zip(*ratios, strict=True), strict=True):
            yield Row.of(f"{bits} {operation}", found, 1 - CURVE_TOLERANCE, 1 + CURVE_TOLERANCE)


def against_gmp(bench: Bench, rounds: int) -> Iterator[Row]:
    """Our speed over that of GMP's `mpz_powm_sec`, for one exponent as long as the modulus."""
    for bits in GMP_BITS:
        theirs = bench.gmp_power(bits, SAMPLE_SECONDS / 2)
        for engine in bench.paths:
            ours = bench.ours("standard", bits, "decrypt", engine, SAMPLE_SECONDS / 2)
            ratios = [theirs() / ours() for _ in range(rounds)]
            yield Row.of(f"{bits} bits, `{engine}`", ratios)


SECTIONS = {
    "openssl": against_openssl,
    "keygen": against_genpkey,
    "curve": against_curve,
    "gmp": against_gmp,
}
