"""The Python side of harness.c: queues calls with the answers that they must give."""

import math
import random
from dataclasses import dataclass
from functools import lru_cache

RESIDUES, INVERSE, POWERS, DIVISION, PRIMALITY, NEXT_PRIME = range(6)
ONES = 2**64 - 1
EVERY_LENGTH = range(1, 129)


def limbs_of(number):
    return max(1, -(-number.bit_length() // 64))


def pack(number, limbs):
    return number.to_bytes(8 * limbs, "little")


def awkward(rng: random.Random, limbs):
    """Runs of limbs at the edges of their range. Random limbs almost never pass a carry on."""
    number = 0
    limb = ONES
    for _ in range(limbs):
        if rng.random() < 0.5:
            limb = rng.choice([0, 1, ONES, ONES, ONES - 1, 2**63, 2**63 - 1, rng.getrandbits(64)])
        number = number << 64 | limb
    return number


def moduli(rng, limbs):
    """The largest and smallest of this length, then awkward and random ones."""
    top, least = 1 << 64 * limbs, max(1 << 64 * (limbs - 1), 2)
    shift = rng.randrange(1, 62)
    return [
        top - 1,
        least + 1,
        top // 2 + 1,
        awkward(rng, limbs) | least | 1,
        rng.getrandbits(64 * limbs) | top // 2 | 1,
        (rng.getrandbits(64 * limbs) | top // 2) >> shift | 1,
    ]


@dataclass(frozen=True)
class Power:
    modulus: int
    bases: list[int]
    base_limbs: int
    exponents: list[int]
    exponent_bits: int
    secret: bool = True


@dataclass(frozen=True)
class ByForm:
    plain: int
    montgomery: int


@lru_cache(maxsize=8)
def radix_power(m, exponent):
    return pow(1 << 64 * limbs_of(m), exponent, m)


def by_form(number, m, radix_exponent):
    """An answer that, in Montgomery's form, has a power of the radix as a factor."""
    return ByForm(number % m, number % m * radix_power(m, radix_exponent) % m)


class Session:
    def __init__(self):
        self._requests = []
        self._answers = []  # (what was asked, limbs, the right number or None for any)

    def residues(self, m, a, b, x, x_limbs):
        n = limbs_of(m)
        self._send([RESIDUES, n, x_limbs], (m, n), (a, n), (b, n), (x, x_limbs))
        right = {
            "from": by_form(x, m, 1),
            "to": by_form(a, m, -1),
            "mul onto a": (product := by_form(a * b, m, -1)),
            "mul onto b": product,
            "sqr": by_form(a * a, m, -1),
            "add": (a + b) % m,
            "sub": (a - b) % m,
        }
        self._answers += [((name, m, a, b, x), n, value) for name, value in right.items()]

    def inverse(self, m, a):
        n, exists = limbs_of(m), math.gcd(a, m) == 1
        self._send([INVERSE, n], (m, n), (a, n))
        right = by_form(pow(a, -1, m), m, 2) if exists else 0
        self._answers += [(("inverse", m, a), n, right), (("invertible", m, a), 1, exists)]

    def powers(self, jobs):
        self._send([POWERS, len(jobs)])
        for job in jobs:
            m, n, right = job.modulus, limbs_of(job.modulus), 1
            self._send([n, len(job.bases), job.base_limbs, job.exponent_bits, job.secret], (m, n))
            for base, exponent in zip(job.bases, job.exponents, strict=True):
                self._send([], (base, job.base_limbs), (exponent, -(-job.exponent_bits // 64)))
                right = right * pow(base, exponent, m) % m
            self._answers.append((("power", m, *job.bases, *job.exponents), n, right))

    def division(self, a, a_limbs, d):
        n = limbs_of(d)
        top = d >> 64 * (n - 1)
        self._send([DIVISION, a_limbs, n], (a, a_limbs), (d, n))
        right = [(a_limbs - n + 1, a // d), (n, a % d), (a_limbs, a // top), (1, a % top)]
        self._answers += [(("divide", a, d), *answer) for answer in right]

    def primality(self, x, is_prime, spare_limbs=0):
        n = limbs_of(x) + spare_limbs
        self._send([PRIMALITY, n], (x, n))
        self._answers.append((("is prime", x), 1, is_prime))

    def next_prime(self, x, step, not_one_modulo, prime):
        """`prime` is None if there is none of that length."""
        n, step_limbs = limbs_of(x), limbs_of(step)
        self._send([NEXT_PRIME, n, step_limbs, not_one_modulo], (x, n), (step, step_limbs))
        asked = ("next prime", x, step, not_one_modulo)
        self._answers += [(asked, n, prime), (asked, 1, prime is not None)]

    def run(self, program, engine, features, folder):
        (folder / "requests").write_bytes(b"".join(self._requests))
        return program(engine, features, "requests", "answers", cwd=folder, check=False)

    def check(self, program, engine, features, path, folder):
        done = self.run(program, engine, features, folder)
        assert done.returncode == 0, done.stderr
        answers, at = (folder / "answers").read_bytes(), 16
        assert answers[:at].rstrip(b"\0") == path.encode()
        for (name, *operands), limbs, right in self._answers:
            got = int.from_bytes(answers[at : at + 8 * limbs], "little")
            if isinstance(right, ByForm):
                right = right.plain if engine == "division" else right.montgomery
            if right is not None and got != right:
                raise AssertionError(f"{name} of {[*map(hex, operands)]}: {got:#x}, not {right:#x}")
            at += 8 * limbs
        assert self._answers
        assert at == len(answers)

    def _send(self, words, *numbers):
        self._requests += [pack(word, 1) for word in words] + [pack(*pair) for pair in numbers]
