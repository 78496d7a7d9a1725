from datetime import timedelta

import numpy as np
import pytest

from rsalab_analysis.regressions.change_points import find_steps
from rsalab_analysis.regressions.last_night import standing_of
from rsalab_analysis.regressions.nights import night_of
from rsalab_analysis.regressions.trends import build_history
from rsalab_reports.site.summary import headline
from support import ROOT
from synthetic import START, make_run, make_target
from synthetic_history import OPENSSL, OURS, SIGN, make_night

pytestmark = pytest.mark.filterwarnings("error")

NIGHTS, TRENDS, STEP = 60, 6, -np.log(1.05)
ERRORS = np.full(NIGHTS, 0.007)


def night_noise(rng):
    """1% from night to night, and one night in twenty is up to 30% off."""
    bad = rng.random(NIGHTS) < 0.05
    return rng.normal(0, 0.01, NIGHTS) + bad * rng.uniform(-0.3, 0.3, NIGHTS)


def test_a_history_with_no_step_raises_no_alarm():
    rng = np.random.default_rng(1)
    trends = [find_steps(night_noise(rng), ERRORS, TRENDS) for _ in range(50 * TRENDS)]
    assert sum(map(bool, trends)) <= 2  # of 50 histories


def test_a_step_of_five_percent_is_found_within_three_nights():
    rng, calm, in_time, ever = np.random.default_rng(2), 0, 0, 0
    for first in rng.integers(15, 45, 100):
        noise = night_noise(rng)
        steps = find_steps(noise + STEP * (np.arange(NIGHTS) >= first), ERRORS, TRENDS)
        ever += any(abs(step.first - first) <= 3 and step.size < STEP / 2 for step in steps)
        # A wild night among the three is meant to delay the alarm.
        if np.abs(noise[first : first + 3]).max() < 0.04:
            calm += 1
            in_time += any(first <= step.found < first + 3 for step in steps)
    assert calm >= 80
    assert in_time >= 0.95 * calm
    assert ever >= 99


def test_two_bad_nights_in_a_row_are_no_step():
    values = np.random.default_rng(3).normal(0, 0.005, NIGHTS)
    values[30:32] -= 0.4
    assert find_steps(values, ERRORS) == []


@pytest.mark.parametrize(("disturbed", "steps"), [(1, 1), (2, 0)])
def test_of_three_slow_nights_two_must_be_sure_of_it(disturbed, steps):
    values, errors = np.random.default_rng(5).normal(0, 0.002, 13), np.full(13, 0.002)
    values[10:] -= 0.03
    errors[-disturbed:] = 0.03
    assert len(find_steps(values, errors)) == steps


@pytest.mark.parametrize("repaired", [23, 30])
def test_a_regression_and_its_repair_are_both_found(repaired):
    values = np.random.default_rng(4).normal(0, 0.005, NIGHTS)
    values[20:repaired] += STEP
    down, up = find_steps(values, ERRORS)
    assert (down.first, up.first) == (20, repaired)
    assert down.size < 0 < up.size


def test_the_benchmark_finds_steps_in_the_noise_of_whole_runs(monkeypatch):
    monkeypatch.syspath_prepend(ROOT)
    from benchmarks.history_detection import first_alarm, redrawn, two_histories

    sources = [make_night(n, cells=OURS[:2], reference=True, neighbour=n / 4) for n in range(3)]
    pool = [redrawn(run, np.random.default_rng(1)) for run in sources]
    assert two_histories(pool, 1.03, seed=1) == (None, None)
    assert two_histories(pool, 1, seed=2)[1] in OURS
    slow = night_of(make_night(9, cells=OURS[:2], reference=True, slower={SIGN: 2}))
    assert "unconfirmed" in first_alarm([*pool, slow])


def history_of(nights):
    return build_history(map(night_of, nights))


def headline_of(history):
    return headline(standing_of(history))


def test_a_small_step_waits_for_three_nights_and_is_tied_to_its_commit():
    options = {"cells": OURS[:2], "reference": True, "mood": 0.1, "rounds": 8}
    slower = [{SIGN: 1.03} if 9 <= n < 13 else {} for n in range(16)]
    nights = [night_of(make_night(n, slower=it, **options)) for n, it in enumerate(slower)]
    assert headline_of(build_history(nights[:11])).startswith("No regression found")
    history = build_history(reversed(nights[:12]))
    (change,) = history.changes
    assert (change.cell, change.verdict) == (SIGN, "slower")
    assert change.explanation == "commit: 000800080008 → 000900090009"
    assert headline_of(history).startswith("1 regression")
    assert [standing_of(history).is_slower_by(limit) for limit in (0.01, 0.05)] == [True, False]
    assert "are repaired" in headline_of(build_history(nights))


def test_a_step_is_tied_to_a_fact_of_the_machine():
    def night(number):
        governor = "powersave" if number >= 10 else "performance"
        facts = {"governor": governor, "load_percent": number, "memory_mb": 8192 - number}
        target = make_target(facts=facts, hashes={"rsabench": "ab" * 32})
        return make_night(
            number, slower={SIGN: 1 + 0.2 * (number >= 10)}, target=target, commit=None
        )

    (change,) = history_of(map(night, range(14))).changes
    assert change.explanation == "governor: performance → powersave (rsabench itself is unchanged)"


@pytest.mark.parametrize("reference", [False, True])
@pytest.mark.parametrize(("factor", "verdict"), [(0.5, "faster"), (2, "slower")])
def test_a_lasting_step_of_openssl_is_its_own(reference, factor, verdict):
    history = history_of(
        make_night(
            n, slower=dict.fromkeys(OPENSSL, factor ** (n >= 6)), reference=reference, rounds=6
        )
        for n in range(10)
    )
    assert {(it.cell, it.verdict, it.index) for it in history.changes} == {
        (cell, verdict, 6) for cell in OPENSSL
    }


def test_a_target_that_is_gone_is_a_failure():
    nights = [
        make_run(dict.fromkeys(names, 1), seed=n, started=START + timedelta(days=n))
        for n, names in enumerate(["ab", "a"])
    ]
    ((track, missing),) = standing_of(history_of(nights)).failures
    assert (track.label, missing.cell) == ("b", SIGN)


def test_machines_are_kept_apart():
    other = {"slower": {SIGN: 1.5}, "target": make_target(facts={"cpu_model": "Other"})}
    history = history_of(make_night(n, **(other if n >= 10 else {})) for n in range(14))
    assert [len(track.nights) for track in history.tracks] == [4, 10]
    assert history.changes == []
    assert "Too early for small ones" in headline_of(history)


def test_without_openssl_throughput_is_judged():
    nights = (
        make_night(n, cells=[SIGN], mood=0.005, slower={SIGN: 1 + 0.2 * (n >= 10)})
        for n in range(14)
    )
    (change,) = history_of(nights).changes
    assert (change.basis, change.index) == ("throughput", 10)
