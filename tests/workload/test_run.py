"""`run`: its checksum stands for the work, and is the same wherever the work is the same."""

import json

import pytest

from workload.reference import USUAL_VARIANTS, apply, encode, make_key, run

OPERATIONS = ["keygen", "encrypt", "decrypt", "sign", "verify"]
MASK = 2**64 - 1
GOLDEN = 0x9E3779B97F4A7C15


def supported(variant):
    return OPERATIONS[:3] if variant.startswith("eamrsa") else OPERATIONS


@pytest.mark.parametrize("variant", USUAL_VARIANTS)
def test_linux_and_windows_agree(rsabench, rsabench_wine, variant, tmp_path):
    for program, name in ((rsabench, "linux"), (rsabench_wine, "windows é")):
        program("keygen", "--variant", variant, "--bits", 1024, "--seed", 2**63,
                "--out", tmp_path / name)  # fmt: skip
    assert (tmp_path / "linux").read_bytes() == (tmp_path / "windows é").read_bytes()
    for operation in supported(variant):
        cell = (variant, 1024, operation, 2 if operation == "keygen" else 37)
        here = run(rsabench, *cell, "--key", tmp_path / "linux")
        there = run(rsabench_wine, *cell, "--key", tmp_path / "windows é", "--threads", 2)
        assert here["checksum"] == there["checksum"], operation


@pytest.mark.parametrize("variant", USUAL_VARIANTS)
def test_checksum_depends_on_the_work_alone(rsabench, ways, variant):
    for operation in supported(variant):
        count = 2 if operation == "keygen" else 21
        sums = {run(rsabench, variant, 512, operation, count, *way)["checksum"] for way in ways}
        assert len(sums) == 1, operation
        sums.add(run(rsabench, variant, 512, operation, count + 1)["checksum"])
        sums.add(run(rsabench, variant, 512, operation, count, "--seed", 2)["checksum"])
        assert len(sums) == 3, operation


def split_mix(state):
    while True:
        x = state = (state + GOLDEN) & MASK
        x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9 & MASK
        x = (x ^ x >> 27) * 0x94D049BB133111EB & MASK
        yield x ^ x >> 31


def messages_of(seed):
    """The eight limbs of each message of a 512-bit run."""
    state = next(split_mix(seed)) + 1
    limbs = split_mix(next(split_mix(next(split_mix(state)))))
    while True:
        yield [next(limbs) for _ in range(8)]


def checksum_of(numbers):
    total = 0x243F6A8885A308D3
    for number in numbers:
        for i in range(8):
            total = ((total << 29 | total >> 35) ^ number >> 64 * i) * GOLDEN & MASK
    return f"{total:016x}"


@pytest.mark.parametrize("variant", ["standard", "crt", "multiprime-3"])
@pytest.mark.parametrize("operation", ["encrypt", "decrypt", "sign"])
def test_the_timed_loop_computes_every_result(rsabench, variant, operation):
    key = make_key(rsabench, variant, 512, 7)
    n, results, messages = key["n"], [], messages_of(7)
    for _ in range(40):
        limbs = next(messages)
        if operation != "sign":
            limbs[-1] = limbs[-1] * (n >> 448) >> 64
        text = b"".join(limb.to_bytes(8, "little") for limb in limbs)
        number = encode(text, n) if operation == "sign" else int.from_bytes(text, "little")
        results.append(pow(number, key["e" if operation == "encrypt" else "d"], n))
    result = run(rsabench, variant, 512, operation, 40, "--seed", 7)
    assert result["checksum"] == checksum_of(results)


@pytest.mark.parametrize(("operation", "length"), [("sign-pss", 64), ("encrypt-oaep", 32)])
def test_the_timed_loop_pads_as_apply_does(rsabench, operation, length, tmp_path):
    key_file, messages = make_key(rsabench, "crt", 1024).write(tmp_path / "key"), messages_of(7)
    texts = [b"".join(limb.to_bytes(8, "little") for limb in next(messages)) for _ in range(9)]
    lines = [text[:length].hex() for text in texts]
    numbers = apply(rsabench, key_file, operation, lines, "--seed", 7).stdout.split()
    halves = [int(half, 16) for line in numbers for half in (line[128:], line[:128])]
    result = run(rsabench, "crt", 1024, operation, 9, "--seed", 7, "--key", key_file)
    assert result["checksum"] == checksum_of(halves)


@pytest.mark.parametrize(
    ("variant", "operation", "steps"),
    [("crt", "sign", 9), ("crt", "keygen", 9), ("crt", "load", 9), ("batch-4", "decrypt", 2)],
)
def test_percentiles_are_of_one_operation(rsabench, variant, operation, steps):
    cell = (variant, 512, operation)
    plain, timed = run(rsabench, *cell, 9), run(rsabench, *cell, 9, "--percentiles")
    assert "p50_seconds" not in plain and timed["checksum"] == plain["checksum"]
    assert timed["steps"] == steps
    assert 0 < timed["p50_seconds"] <= timed["p99_seconds"] < timed["seconds"] / (9 // steps)
    assert timed["p50_seconds"] * 4 < timed["seconds"]
    assert run(rsabench, *cell, 0, "--percentiles")["p99_seconds"] is None


def test_result_and_log(any_rsabench, tmp_path):
    log = tmp_path / "log"
    results = [
        run(any_rsabench, "MultiPrime", 512, "sign", count, "--log", log, "--pin")
        for count in (0, 50)
    ]
    assert [json.loads(line) for line in log.read_text().splitlines()] == results
    assert [result["count"] for result in results] == [0, 50]
    assert results[1]["variant"] == "multiprime-3"
    assert results[1]["seconds"] > 0
    assert results[1]["peak_rss"] is None if any_rsabench.launcher else results[1]["peak_rss"] > 1e5
    assert {"cpu_seconds", "other_cpu_seconds", "steal_seconds", "joules", "pinned", "path"} < set(
        results[0]
    )
