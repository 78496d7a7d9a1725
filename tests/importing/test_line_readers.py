"""The benchmarks that print a line for each figure, and the lines that no reader takes."""

import random
import re
from pathlib import Path

import pytest

from rsalab.errors import InputError

HERE = Path(__file__).parent
ROW = "rsa 2048 bits 0.000800s 0.000025s   1250.0  40000.0\n"
BSSL, GO, WOLF, BOTAN = (
    (HERE / "cases" / f"{name}.txt").read_text(encoding="utf-8")
    for name in ("bssl", "go", "wolfcrypt", "botan")
)


def notes_of(target):
    return "\n".join(target.notes)


def test_several_benchmarks_in_one_file_are_all_read_in_order(imported):
    [target] = imported(BOTAN + ROW + BSSL + GO + WOLF)
    assert list(target.engines) == ["botan", "openssl", "bssl", "go", "wolfcrypt"]
    assert len(target.samples) == 3 + 2 + 2 + 3 + 2
    assert "Left out `RSA 2048 verify (fresh key)`" in notes_of(target)


@pytest.mark.parametrize("text", [BSSL, GO, WOLF, BOTAN], ids=["bssl", "go", "wolf", "botan"])
def test_letter_case_wrapping_and_a_quoted_copy_change_nothing(imported, rates, text):
    expected = rates(imported(text)[0])
    wrapped = re.sub(r" (?=\d+(\.\d+)?(us| ms| ns))", "\n", text)
    for saved in (text.upper(), text.lower(), wrapped, f"{text}\nYou wrote:\n{text}"):
        assert rates(imported(saved)[0]) == expected


def test_real_output_of_go(imported, rates):
    text = (HERE / "recorded" / "go-1.26.txt").read_text(encoding="utf-8")
    [target] = imported(text)
    printed = {}
    for what, bits, ns in re.findall(r"Benchmark(\w+?)(?:PKCS1v15|Key)/(\d+)-2\s+2\s+(\d+)", text):
        if operation := {"Generate": "keygen", "ParsePKCS8Private": ""}.get(what, what.lower()):
            printed.setdefault((int(bits), operation), []).append(round(1e9 / int(ns), 3))
    assert len(printed) == 7 and rates(target) == printed
    record = target.record
    assert (record.os, record.arch, record.facts["cpu_model"]) == ("linux", "x86_64", "AMD EPYC")
    assert "Left out go sign with PSS padding" in notes_of(target)
    assert "not read" not in notes_of(target)


def test_go_before_and_after_are_two_runs(imported, rates):
    record = imported(GO)[0].record
    assert (record.os, record.arch) == ("windows", "x86_64")
    line = "BenchmarkRSA2048Sign-4  100  {} ns/op\n"
    for text in (
        GO + GO.replace("1000000", "2000000"),
        line.format(5) + "After:\n" + line.format(4),
    ):
        with pytest.raises(InputError, match="--runs"):
            imported(text)
    [target] = imported(GO, GO.replace("1000000", "2750000"), name="x")
    assert rates(target)[2048, "sign"] == [round(1 / 0.001125, 3), 500]  # whatever the counts


def test_go_of_three_primes_and_of_another_package(imported):
    [target] = imported("Benchmark3PrimeRSA2048Decrypt-8  1000  1250000 ns/op\n")
    assert [(s.variant, s.operation) for s in target.samples] == [("multiprime-3", "decrypt")]
    with pytest.raises(InputError, match="not of the package crypto/rsa"):
        imported("pkg: example/dsa\nBenchmarkGenerateKey/2048-8  10  1250000 ns/op\n")


def test_wolfcrypt_in_its_other_forms(imported, rates):
    text = """ wolfSSL version 5.7.0
RSA     2048  key gen SW      5 ops took 1.250 sec, avg 250.000 ms, 4.000 ops/sec
RSA     2048     sign HW   9000 ops took 1.000 sec, avg 0.111 ms, 9000.000 ops/sec
RSA     2048     sign SW    500 ops took 1.250 sec, 400.000 ops/sec, 6500000.0 cycles/op
RSA     2048   verify HW   8000 ops took 1.000 sec, avg 0.125 ms, 7993.000 ops/sec
RSA     2048  private SW      1 ops took 0.001 sec, avg 1.000 ms, 1000.000 ops/sec
Benchmark RSA private 2048 failed: -173
"""
    [target] = imported(text)
    assert rates(target) == {(2048, "keygen"): [4], (2048, "sign"): [400], (2048, "verify"): [7993]}
    assert target.record.tools == {"wolfcrypt": "5.7.0"}
    for words in ("verify was taken on a hardware", "Left out wolfcrypt sign on", "it failed"):
        assert words in notes_of(target)


def test_botan_prefers_pkcs1_and_its_own_code(imported, rates):
    text = """RSA-2048 PSSR(SHA-256) 400 sign/sec; 2.50 ms/op (200 ops in 500 ms)
RSA-2048 PKCS1v15(SHA-256) 500 sign/sec; 2000.00 us/op (250 ops in 500.00 ms)
RSA-2048 PKCS1v15(SHA-256) [openssl] 1000 sign/sec; 1.00 ms/op (500 ops in 500.00 ms)
RSA-4096 0 keygen/sec; 2500.00 ms/op (1 op in 2500.00 ms)
"""
    [target] = imported(text)
    assert rates(target) == {(2048, "sign"): [500], (4096, "keygen"): [0.4]}
    assert "PSSR(SHA-256) padding" in notes_of(target) and "another library" in notes_of(target)
    with pytest.raises(InputError, match="not one target"):
        imported(*text.splitlines()[:2], name="x")


@pytest.mark.parametrize(
    "text",
    [
        BSSL.replace("(2000.0", "(200.0"),
        WOLF.replace("8000.000", "800.000"),
        BOTAN.replace("4 keygen", "40 keygen"),
    ],
)
def test_a_line_that_contradicts_itself_is_refused(imported, text):
    with pytest.raises(InputError, match="line 1: its count, time and rate do not go together"):
        imported(text)


@pytest.mark.parametrize(
    "line",
    [
        "RSA-2048 : 512 private/s",
        "rsa 2048 1.25 40.00",
        "SignPKCS1v15/2048-8  1.00ms ± 2%",
        "BenchmarkSignPKCS1v15/2048-8  1,200  1,000,000 ns/op",
        "RSA,2048,public,0.125,8000.000,",
        "RSA     2048 public       8000 ops took 1,000 sec, avg 0,125 ms, 8000,000 ops/sec",
        "Did 2000 RSA 2048 signing operations in 1000000us (20",
    ],
)
def test_a_figure_that_is_not_read_gets_a_note(imported, rates, line):
    [target] = imported(f"A universal binary starts in 3.5 ms.\n{ROW}{line}")
    assert len(rates(target)) == 2
    assert "Lines of a.txt that look like RSA figures were not read: 3." in target.notes
    with pytest.raises(InputError, match=r"no RSA figure.*were not read: 1"):
        imported(line)


def test_damaged_pastes_give_an_error_or_sane_figures(imported):
    files = sorted(path for path in HERE.glob("*/*.*") if path.suffix in (".txt", ".json"))
    texts = [path.read_text(encoding="utf-8") for path in files]
    splices = [
        "0",
        "0.000000",
        "9" * 15,
        "9" * 400,
        "-1",
        "inf",
        "nan",
        "\n",
        " ",
        "",
        "\u017f",
        "٣",
    ]
    meaning = "engine=x variant=crt bits=2048 operation=sign count=1"
    rng, outcomes = random.Random(14), set()
    for _ in range(1500):
        text = "".join(rng.sample(texts, rng.choice([1, 1, 2])))
        words = re.findall(r"\d+\.\d+|\d+|\D", text)
        for _ in range(rng.randint(1, 4)):
            numbers = [at for at, word in enumerate(words) if word[:1].isdigit()] or [0]
            at = rng.choice(numbers) if rng.random() < 0.7 else rng.randrange(len(words))
            words[at] = rng.choice([*splices, *rng.sample(words, 3)])
        commands = [("*", meaning)] if '"results"' in text else []
        try:
            targets = imported("".join(words), runs="separate", commands=commands)
        except InputError:
            outcomes.add("refused")
            continue
        outcomes.add("read")
        for sample in (sample for target in targets for sample in target.samples):
            assert 0 < sample.total_seconds < float("inf") and sample.count > 0, "".join(words)
            assert 64 <= sample.bits <= 65536
    assert outcomes == {"read", "refused"}
