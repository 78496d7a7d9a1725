"""No first sentence contradicts the table beneath it."""

import html
import random
import re

import pytest

from rsalab_analysis.runs.loading import load_run
from rsalab_analysis.statistics import pooled_table
from rsalab_reports.export import export_frame
from rsalab_reports.page import render_report
from synthetic import make_cells, make_run, true_seconds, with_samples


def headline(*runs):
    return html.unescape(re.search(r"<h1.*?>(.*)</h1>", render_report(runs))[1])


def test_three_targets_that_differ_both_ways_are_not_called_the_same(cases):
    assert headline(load_run("three-targets")) == (
        "Against “a” (Linux), “b” (Linux) and “c” (Linux) differ both ways: "
        "faster in 8 of 16 tests, and slower in 8."
    )


def random_run(chance, targets):
    """Leads and lags that cancel, hide in noise or sit in one cell, with rounds missing."""
    cells = make_cells(
        bits=[1024, 2048], operations=["sign", "verify"], engines=["mont", "openssl"]
    )
    cells = [cells[0], *chance.sample(cells[1:], chance.choice([0, 1, 4, 7]))]
    factors = {}
    for name in (names := "abcde"[:targets]):
        choices = chance.choice([[1], [1, 1, 1.1], [0.9], [0.7, 0.7, 1, 1.05], [0.9, 1.11], [1.02]])
        factors |= {(name, cell): 1 if name == "a" else chance.choice(choices) for cell in cells}
    run = make_run(
        dict.fromkeys(names, 1.0),
        cells,
        seed=chance.getrandbits(32),
        rounds=chance.choice([1, 3, 10, 20, 20]),
        noise=chance.choice([0.003, 0.003, 0.02, 0.1]),
        seconds=lambda name, cell: true_seconds(cell) * factors[name, cell],
    )
    is_cut = (run.samples["bits"] == 2048) & (run.samples["round"] >= chance.choice([1, 99, 99]))
    return with_samples(run, run.samples[~is_cut])


def said_of_cells(sentence, word):
    """How many cells the sentence itself calls faster, or slower."""
    exceptions = sentence.partition("their system’s average are")[2]
    counts = re.findall(rf"{word} (?:than “a” \(Linux\) )?in (\d+)", sentence)
    return sum(map(int, counts + re.findall(rf"(\d+) {word}", exceptions)))


def said_of_targets(sentence, word):
    """How many targets it calls so as a whole."""
    if winner := re.match(r"“(.)” \(Linux\) is [\d.]+(% faster|× as fast)", sentence):
        return (winner[1] == "a") == (word == "slower")
    averages = re.search(r"are, on average, (.*?)(, though|$)", sentence)
    return sum(map(int, re.findall(rf"(\d+) {word}", averages[1] if averages else "")))


@pytest.mark.parametrize("targets", [2, 3, 4, 5])
@pytest.mark.parametrize("seed", range(10))
def test_every_verdict_of_the_table_is_allowed_for(targets, seed):
    run = random_run(random.Random(f"{targets} {seed}"), targets)
    sentence, table = headline(run), export_frame([run], "comparisons")
    if "not counting OpenSSL" in sentence:
        table = table[table["engine"] != "openssl"]
    ours = table[table["engine"] != "openssl"].groupby("target")["verdict"].agg(list)
    mixed = [name for name, own in ours.items() if {"faster", "slower"} <= set(own)]
    assert bool(mixed) == ("both ways" in sentence or "Neither is faster" in sentence)
    for word in ("faster", "slower"):
        # The cells that the sentence does not count must lie in targets that it calls so.
        counts = sorted((own.count(word) for own in ours.drop(mixed)), reverse=True)
        covered = sum(counts[: said_of_targets(sentence, word)])
        in_table = sum(own.count(word) for own in ours)
        assert in_table - covered <= said_of_cells(sentence, word) <= in_table
        assert word not in set(table["verdict"]) or word in sentence or covered
        leaning = table[table["ratio"] > 1 if word == "faster" else table["ratio"] < 1]
        assert said_of_targets(sentence, word) <= leaning["target"].nunique()
    if len(table) == 1:
        decided = said_of_targets(sentence, "faster") + said_of_targets(sentence, "slower")
        assert decided == table["verdict"].isin(["faster", "slower"]).sum()
        assert ("equally fast" in sentence) == (table["verdict"] == "same").all()


@pytest.mark.parametrize("seed", range(8))
def test_one_target_s_figure_is_the_table_s(seed):
    run = random_run(random.Random(seed), 1)
    pattern = r"does ([\d,.]+) (sign|verif)\w+ a second at (\d+) bits"
    figure, operation, bits = re.search(pattern, headline(run)).groups()
    table = export_frame([run], "throughput").query(f"engine == 'mont' and bits == {bits}")
    (row,) = table[table["operation"].str.startswith(operation)].itertuples()
    value = float(figure.replace(",", ""))
    assert row.ci_low <= value <= row.ci_high or value == pytest.approx(row.ops_per_s, rel=0.005)


@pytest.mark.parametrize("seed", range(8))
def test_the_variant_that_is_named_fastest_is_fastest_in_the_table(seed):
    chance, variants = random.Random(seed), ["crt", "standard", "multiprime-3"]
    times = {name: chance.choice([1e-3, 1.01e-3, 2e-3]) for name in variants}
    cells = make_cells(variants)
    run = make_run(cells=cells, seed=seed, noise=0.02, seconds=lambda _, cell: times[cell.variant])
    best = export_frame([run], "throughput").nlargest(1, "ops_per_s")["variant"].item()
    assert re.search(rf"(, {best} is the fastest|the sound variants {best}\b)", headline(run))


@pytest.mark.parametrize("targets", [2, 3, 4, 5])
@pytest.mark.parametrize("seed", range(2))
def test_a_pooled_sentence_counts_its_own_rows(targets, seed):
    chance, cells = random.Random(f"{targets} {seed}"), make_cells(bits=[1024, 2048, 4096])
    times = {(name, cell): chance.choice([1e-3, 2e-3]) for name in "abcde" for cell in cells}
    speeds = dict.fromkeys("abcde"[:targets], 1.0)
    runs = [make_run(speeds, cells, seed=n, seconds=lambda *key: times[key]) for n in range(4)]
    sentence, table = headline(*runs), pooled_table(runs)
    verdicts = list(table.loc[table["target"] == "b", "verdict"])
    faster, slower = verdicts.count("faster"), verdicts.count("slower")
    assert ("neither is faster" in sentence) == bool(faster and slower)
    if faster and slower:
        assert f"in {faster} of 3 tests, and slower in {slower}" in sentence
    elif faster or slower:
        assert re.match(rf"On 4 machines, “{'b' if faster else 'a'}”.* (faster|as fast)", sentence)
    else:
        assert "equally fast" in sentence
