import json

import pytest
from click.testing import CliRunner

import noises
from rsalab.cli import main
from rsalab_analysis.regressions.compare import compare_runs
from rsalab_analysis.runs.manifest import EngineRecord
from synthetic import make_cells, make_run, make_target, save_run
from synthetic_history import CELLS, SIGN, make_night


@pytest.fixture
def compare(tmp_path):
    def call(old, new, *options):
        folders = [
            str(save_run(run, tmp_path / name)) for name, run in (("old", old), ("new", new))
        ]
        return CliRunner().invoke(main, ["compare", *folders, *options], catch_exceptions=False)

    return call


@pytest.mark.parametrize(
    ("slower", "status", "said"),
    [
        ({SIGN: 1.15}, 3, "Regression: 1 of 4 cells"),
        ({}, 0, "No regression: none"),
        ({SIGN: 0.8}, 0, "No regression: none"),
        ({SIGN: 1.05}, 0, "1 of 4 cells may be"),
        (dict.fromkeys(CELLS, 1.4), 0, "No regression: none"),  # the whole machine is slower
    ],
)
def test_exit_3_means_surely_slower(compare, slower, status, said):
    result = compare(make_night(0), make_night(1, slower=slower), "--fail-on-regression", "5")
    assert result.exit_code == status
    assert said in result.stderr


def test_without_the_option_a_regression_is_only_shown(compare):
    result = compare(make_night(0), make_night(1, slower={SIGN: 1.25}), "--format", "JSON")
    row = json.loads(result.stdout)[0]
    assert (result.exit_code, row["verdict"]) == (0, "slower")
    assert row["ratio_low"] < 0.8 < row["ratio_high"]


def test_noise_is_never_a_regression():
    nights = [make_night(number, noise=noises.bursty, rounds=10) for number in range(31)]
    comparisons = map(compare_runs, nights, nights[1:])
    assert sum(len(comparison.regressions(0.05)) for comparison in comparisons) == 0


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"target": make_target(facts={"cpu_model": "Other"})}, "machines differ"),
        ({"target": make_target("windows", wine=True)}, "Wine, not Windows"),
        ({"target": make_target(kind="imported", facts={"cpu_model": None})}, "not record its CPU"),
        ({"columns": {"cpu_seconds": 0.05}}, "new run was short of CPU"),
        ({"rounds": 1}, "too few rounds"),
        ({"cells": [SIGN], "columns": {"steal_seconds": 0.1}}, "busy in the new run"),
    ],
)
def test_runs_that_cannot_be_compared_say_why(compare, options, said):
    new = make_night(1, slower={SIGN: 2}, **options)
    result = compare(make_night(0), new, "--fail-on-regression", "5%")
    assert result.exit_code == 1
    assert said in result.stderr
    assert "These runs cannot be compared" in result.stderr
    assert "not comparable" in result.stdout


def test_another_openssl_is_no_reference(compare):
    faster = {cell: 0.5 for cell in CELLS if cell.engine == "openssl"}
    new = make_night(1, mood=0, slower=faster, target=make_target(tools={"openssl": "9"}))
    result = compare(make_night(0, mood=0), new, "--fail-on-regression", "5")
    assert result.exit_code == 0
    assert "openssl: 3.6.0 → 9" in result.stderr


def test_what_only_one_run_has_is_named(compare):
    old = make_run({"a": 1, "b": 1}, make_cells(bits=[1024, 2048]))
    result = compare(old, make_run({"a": 1, "c": 1}, seed=2))
    for said in ("old run has target b", "new run has target c", "crt 1024 sign"):
        assert said in result.stderr


def test_runs_with_nothing_in_common_are_bad_input(compare):
    result = compare(make_run(), make_run(cells=make_cells(bits=[512])))
    assert (result.exit_code, result.stdout) == (2, "")
    assert "no target and cell in common" in result.stderr


@pytest.mark.parametrize("typed", ["nan", "-1", "100", "five"])
def test_a_bad_percentage_is_refused(compare, typed):
    result = compare(make_run(), make_run(), "--fail-on-regression", typed)
    assert result.exit_code == 2
    assert "not a percentage" in result.stderr


def test_the_manifest_says_which_engine_is_the_reference():
    cells = make_cells(engines=["mont", "openssl", "other"])
    engines = {"other": EngineRecord(program="theirs", reference=True)}
    table = compare_runs(*(make_night(n, cells=cells, engines=engines) for n in (0, 1))).table
    assert list(table["basis"]) == ["ratio to other 2048 sign"] * 2 + ["throughput"]
    assert list(table["verdict"] == "yardstick") == [False, False, True]
