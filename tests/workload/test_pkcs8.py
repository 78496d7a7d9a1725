"""`export`, and the checks of the operation `load`."""

import base64
import math

import pytest

from workload.reference import SAMPLES, USUAL_VARIANTS, Key, apply, describe

RSA_ENCRYPTION = bytes.fromhex("300d06092a864886f70d0101010500")
WITHOUT_PKCS8 = {"multipower": "repeats", "batch-4": "several", "bmrsa-4-3": "several",
                 "eamrsa-4-128": "split exponents", "dual": "two"}  # fmt: skip
THREE_PRIMES = SAMPLES / "multiprime-3.key"


def element(tag, content):
    length = len(content).to_bytes(1 + (len(content) > 255))
    return bytes([tag, *[0x80 + len(length)] * (len(content) > 127), *length, *content])


def der(value):
    if isinstance(value, int):
        return element(2, value.to_bytes(value.bit_length() // 8 + 1, signed=True))
    return value if isinstance(value, bytes) else element(0x30, b"".join(map(der, value)))


def fields_of(key):
    """RFC 8017's RSAPrivateKey."""
    d, primes = key["d"], key.series("p")
    p, q = primes[:2]
    others = [
        [r, d % (r - 1), pow(math.prod(primes[:i]), -1, r)] for i, r in enumerate(primes) if i > 1
    ]
    fields = {"version": int(bool(others)), "n": key["n"], "e": key["e"], "d": d, "p": p, "q": q}
    fields |= {"dp": d % (p - 1), "dq": d % (q - 1), "qinv": pow(q, -1, p)}
    return fields | ({"others": others} if others else {})


def pkcs8(fields, algorithm=RSA_ENCRYPTION):
    return der([0, algorithm, element(4, der(list(fields.values())))])


def pem(data):
    text = base64.b64encode(data).decode()
    lines = "".join(f"{text[at : at + 64]}\n" for at in range(0, len(text), 64))
    return f"-----BEGIN PRIVATE KEY-----\n{lines}-----END PRIVATE KEY-----\n"


def load(program, key_file, texts, *options):
    lines = [text.encode().hex() for text in texts]
    return apply(program, key_file, "load", lines, *options).stdout.splitlines()


@pytest.mark.parametrize("variant", USUAL_VARIANTS)
def test_a_key_is_exported_or_the_reason_is_given(rsabench, variant):
    sample, described = SAMPLES / f"{variant}.key", describe(rsabench, variant, 512)
    done = rsabench("export", "--key", sample, check=False)
    assert described["pkcs8"] == (variant not in WITHOUT_PKCS8)
    if described["pkcs8"]:
        assert done.stdout == pem(pkcs8(fields_of(Key.parse(sample.read_text()))))
    else:
        assert (done.returncode, done.stdout) == (2, "")
        assert WITHOUT_PKCS8[variant] in described["unsupported"]["load"] in done.stderr


def test_only_a_whole_and_right_key_is_exported(rsabench, tmp_path):
    key = Key.parse((SAMPLES / "standard.key").read_text())
    for numbers, message in [
        ({name: key[name] for name in "ned"}, "PKCS#8 needs the primes"),
        ({name: key[name] for name in "ne"}, "this is a public key"),
        (key.numbers | {"d": key["d"] + 2}, "d does not invert e"),
    ]:
        key_file = Key("standard", numbers).write(tmp_path / "key")
        done = rsabench("export", "--key", key_file, check=False)
        assert (done.returncode, done.stdout) == (2, "") and message in done.stderr


def test_load_makes_every_check_that_the_manual_lists(any_rsabench, ways):
    good = fields_of(Key.parse(THREE_PRIMES.read_text()))
    (r, exponent, coefficient), text = good["others"][0], pem(pkcs8(good))
    order = (good["p"] - 1) * (good["q"] - 1) * (r - 1)

    def changed(**changes):
        return pem(pkcs8(good | changes))

    cases = [
        (text, f"{good['n']:x}"),
        (text.replace("\n", "\r\n"), f"{good['n']:x}"),
        (text.replace("PRIVATE", "RSA PRIVATE"), "not PEM"),
        (text[:-30], "not PEM"),
        (f"{text[:40]}*{text[41:]}", "not PEM"),
        (pem(bytes(9000)), "not PEM"),
        (pem(pkcs8(good) + b"\0"), "not PKCS#8"),
        (pem(pkcs8(good, RSA_ENCRYPTION.replace(b"\1\5", b"\x0a\5"))), "not PKCS#8"),
        (changed(version=0), "malformed"),
        (changed(e=-65537), "malformed"),
        (changed(e=element(2, b"\0\1\0\1")), "malformed"),
        (changed(e=b"\2\x81\3\1\0\1"), "malformed"),
        (changed(d=2**8192), "malformed"),
        (changed(others=[]), "malformed"),
        (changed(others=good["others"] * 15), "malformed"),
        (changed(others=good["others"] * 2), "number of primes"),
        (changed(n=good["n"] // 2), "its size"),
        (changed(e=65536), "e must be"),
        (changed(e=good["e"] + 2 * order), "e must be"),
        (changed(d=good["d"] + 2 * order), "d is not below n"),
        (changed(q=good["q"] + 2), "do not multiply"),
        (changed(p=1, q=good["p"] * good["q"]), "do not multiply"),
        (changed(dq=good["dq"] + 2), "CRT exponent"),
        (changed(others=[[r, exponent + 2, coefficient]]), "CRT exponent"),
        (changed(e=65539), "d does not invert e"),
        (changed(qinv=good["qinv"] + 1), "coefficient"),
        (changed(qinv=good["qinv"] + good["p"]), "coefficient"),
        (changed(others=[[r, exponent, coefficient + 1]]), "coefficient"),
    ]
    for way in [[]] if any_rsabench.launcher else ways:
        answers = load(any_rsabench, THREE_PRIMES, [case for case, _ in cases], *way)
        for answer, (_, expected) in zip(answers, cases, strict=True):
            assert expected in answer
        assert sum(answer.startswith("bad: ") for answer in answers) == len(cases) - 2
