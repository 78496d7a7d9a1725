"""Valgrind, on the code that the real compiler emits. The harness marks every modulus, base and
exponent as undefined, so a branch or an address that depends on one is an error."""

import random

import pytest

from arith.cases import random_power
from arith.session import Session, moduli

FOUND_ERRORS = 99
# Each width of strip, both unrolled and looped, and each size of digit in the lanes.
LENGTHS = [*range(1, 34), 48, 64, 128]


@pytest.fixture(scope="module")
def private_operations():
    rng, session = random.Random(6), Session()
    for n in LENGTHS:
        m = moduli(rng, n)[4 + n % 2]
        session.residues(m, rng.randrange(m), rng.randrange(m), rng.getrandbits(128 * n), 2 * n)
        session.inverse(m, rng.randrange(m))
        bits = {8: 512, 11: 683, 16: 1024}.get(n, 30)
        session.powers([random_power(rng, m, bits, bases=1 + n // 2 % 2) for _ in range(4)])
    return session


@pytest.mark.parametrize(
    ("engine", "features", "path"),
    [("mont", "adx+avx2", "adx"), ("lanes", "adx+avx2", "avx2"), ("mont", "none", "portable")],
)
def test_nothing_depends_on_a_secret(
    private_operations, harness_valgrind, engine, features, path, tmp_path
):
    private_operations.check(harness_valgrind, engine, features, path, tmp_path)


@pytest.mark.parametrize(
    ("engine", "secret"), [("mont", False), ("lanes", False), ("division", True)]
)
def test_the_check_catches_code_that_is_not_constant_time(
    harness_valgrind, engine, secret, tmp_path
):
    """Sliding windows follow the exponent, and long division follows the numbers."""
    rng, session = random.Random(6), Session()
    session.powers([random_power(rng, moduli(rng, 8)[4], 100, secret=secret)] * 4)
    done = session.run(harness_valgrind, engine, "adx+avx2", tmp_path)
    assert done.returncode == FOUND_ERRORS
    assert "depends on uninitialised value" in done.stderr
