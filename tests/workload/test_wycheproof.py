"""Project Wycheproof's RSA vectors. The counts asserted here say how many of each file apply."""

import hashlib
import json
from collections import Counter

import pytest

import support
from workload.reference import Key, apply


def groups_of(name):
    return json.loads(support.public_file(f"wycheproof/{name}_test.json").read_text())["testGroups"]


def numbers_of(key):
    names = {"n": "modulus", "e": "publicExponent", "d": "privateExponent"}
    return {ours: int(key[theirs], 16) for ours, theirs in names.items() if theirs in key}


@pytest.mark.parametrize(("bits", "count"), [(1024, 9), (2048, 10), (4096, 8)])
def test_signing(any_rsabench, ways, bits, count, tmp_path):
    groups = [g for g in groups_of(f"rsa_pkcs1_{bits}_sig_gen") if g["sha"] == "SHA-256"]
    assert sum(len(group["tests"]) for group in groups) == count
    for group in groups:
        key_file = Key("standard", numbers_of(group["privateKey"])).write(tmp_path / "key")
        for way in ways:
            done = apply(any_rsabench, key_file, "sign", [t["msg"] for t in group["tests"]], *way)
            assert done.stdout.split() == [test["sig"] for test in group["tests"]]


def test_verifying(any_rsabench, ways, tmp_path):
    groups = groups_of("rsa_signature_2048_sha256")
    results = Counter(test["result"] for group in groups for test in group["tests"])
    assert results == {"valid": 9, "invalid": 249, "acceptable": 1}
    for group in groups:
        key_file = Key("standard", numbers_of(group["publicKey"])).write(tmp_path / "key")
        lines = [f"{test['msg'] or '-'} {test['sig'] or '-'}" for test in group["tests"]]
        expected = ["ok" if test["result"] == "valid" else "bad" for test in group["tests"]]
        for way in ways:
            assert apply(any_rsabench, key_file, "verify", lines, *way).stdout.split() == expected


def test_pss(any_rsabench, ways, tmp_path):
    (group,) = groups_of("rsa_pss_2048_sha256_mgf1_32")
    assert Counter(test["result"] for test in group["tests"]) == {"valid": 63, "invalid": 45}
    key_file = Key("standard", numbers_of(group["publicKey"])).write(tmp_path / "key")
    lines = [f"{test['msg'] or '-'} {test['sig'] or '-'}" for test in group["tests"]]
    expected = ["ok" if test["result"] == "valid" else "bad" for test in group["tests"]]
    for way in ways:
        assert apply(any_rsabench, key_file, "verify-pss", lines, *way).stdout.split() == expected


def test_oaep(any_rsabench, ways, tmp_path):
    """Our label is empty, so a ciphertext that was made with another must be refused."""
    (group,) = groups_of("rsa_oaep_2048_sha256_mgf1sha256")
    kinds = ["labelled" if test["label"] else test["result"] for test in group["tests"]]
    assert Counter(kinds) == {"valid": 10, "invalid": 19, "labelled": 8}
    theirs = group["privateKey"]
    primes = {f"p{i}": int(theirs[f"prime{i}"], 16) for i in (1, 2)}
    key_file = Key("crt", numbers_of(theirs) | primes).write(tmp_path / "key")
    lines = [test["ct"] or "-" for test in group["tests"]]
    expected = [
        (test["msg"] or "-") if kind == "valid" else "bad"
        for test, kind in zip(group["tests"], kinds, strict=True)
    ]
    for way in ways:
        assert apply(any_rsabench, key_file, "decrypt-oaep", lines, *way).stdout.split() == expected


def unmask(masked, seed):
    mask = b"".join(hashlib.sha1(seed + i.to_bytes(4)).digest() for i in range(12))
    return bytes(a ^ b for a, b in zip(masked, mask, strict=False))


def oaep_message(block, label):
    """What RFC 8017's OAEP with SHA-1 finds in a block, or None."""
    data = unmask(block[21:], unmask(block[1:21], block[21:]))
    rest = data[20:].lstrip(b"\0")
    fits = block[0] == 0 and data[:20] == hashlib.sha1(label).digest() and rest[:1] == b"\1"
    return rest[1:] if fits else None


def test_three_primes(any_rsabench, ways, tmp_path):
    (group,) = groups_of("rsa_three_primes_oaep_2048_sha1_mgf1sha1")
    theirs = group["privateKey"]
    primes = [theirs["prime1"], theirs["prime2"], theirs["otherPrimeInfos"][0][0]]
    numbers = numbers_of(theirs) | {f"p{i}": int(p, 16) for i, p in enumerate(primes, 1)}
    key_file = Key("multiprime-3", numbers).write(tmp_path / "key")
    # OAEP refuses a ciphertext of the wrong length before the bare operation sees it.
    sized = [test for test in group["tests"] if len(test["ct"]) == 512]
    usable = [test for test in sized if int(test["ct"], 16) < numbers["n"]]
    assert (len(group["tests"]), len(sized), len(usable)) == (36, 31, 30)
    assert all(test in usable for test in group["tests"] if test["result"] == "valid")
    expected = [pow(int(test["ct"], 16), numbers["d"], numbers["n"]) for test in usable]
    for test, number in zip(usable, expected, strict=True):
        message = oaep_message(number.to_bytes(256), bytes.fromhex(test["label"]))
        assert message == (bytes.fromhex(test["msg"]) if test["result"] == "valid" else None)
    for way in ways:
        done = apply(any_rsabench, key_file, "decrypt", [test["ct"] for test in usable], *way)
        assert [int(line, 16) for line in done.stdout.split()] == expected
    for test in sized:
        if test not in usable:
            assert (
                apply(any_rsabench, key_file, "decrypt", [test["ct"]], check=False).returncode == 2
            )


@pytest.mark.parametrize(
    ("ci", "has_shared", "outcome"),
    [("1", True, pytest.fail), ("1", False, pytest.skip), ("", True, pytest.skip)],
)
def test_ci_cannot_pass_over_a_missing_file(ci, has_shared, outcome, monkeypatch, tmp_path):
    monkeypatch.setenv("CI", ci)
    monkeypatch.setattr(support, "ROOT", tmp_path / "checkout")
    if has_shared:
        (tmp_path / "shared").mkdir()
    with pytest.raises((pytest.fail.Exception, pytest.skip.Exception)) as raised:
        groups_of("rsa_signature_2048_sha256")
    assert raised.type is outcome.Exception
