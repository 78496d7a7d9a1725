import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import noises
from frames import comparisons_table, round_table, scaling_table, speedups_table, startup_table
from rsalab_analysis.runs.manifest import Exclusion
from rsalab_analysis.statistics.rounds import hole_table
from rsalab_analysis.statistics.run_checks import run_warnings
from rsalab_analysis.statistics.stopping import PILOT_ROUNDS, rounds_needed
from rsalab_analysis.statistics.summaries import cell_summary, throughput_table
from synthetic import make_cells, make_run, make_target, with_samples

pytestmark = pytest.mark.filterwarnings("error")

TWO = {"linux": 1, "windows": 0.8}
TABLES = [
    throughput_table,
    comparisons_table,
    cell_summary,
    round_table,
    startup_table,
    scaling_table,
    hole_table,
    speedups_table,
]


def test_throughput_agrees_with_scipy():
    # Alternating rounds, so that no allowance is made for persistence.
    times = np.array([1.0, 1.3, 0.9, 1.2, 0.95, 3.0, 0.8, 1.25, 0.85, 1.1])
    run = make_run(noise=lambda rng, shape: times.reshape(shape), seconds=lambda *_: 0.001)
    logs = -np.log(times * 0.001)
    error = np.sqrt(9 * stats.mstats.winsorize(logs, (0.2, 0.2)).var(ddof=1) / (6 * 5))
    expected = np.exp(
        stats.trim_mean(logs, 0.2) + np.array([0, -1, 1]) * stats.t.ppf(0.975, 5) * error
    )
    row = throughput_table(run).iloc[0]
    assert [row.ops_per_s, row.ci_low, row.ci_high] == pytest.approx(expected)
    assert row.overall_ops_per_s == pytest.approx(1000 / times.mean())


def test_keygen_is_keys_over_total_time():
    run = make_run(cells=make_cells(bits=[4096], operations=["keygen"]))
    work = (run.samples["total_seconds"] - run.samples["startup_seconds"]).sum()
    assert throughput_table(run)["ops_per_s"][0] == pytest.approx(run.samples["count"].sum() / work)


def test_startup_is_never_booked_as_work():
    run = make_run(TWO, make_cells(bits=[4096, 1024]))
    extra = 0.5 * (run.samples["target"] == "windows")
    times = {
        name: run.samples[name] + extra
        for name in ("total_seconds", "startup_seconds", "ready_seconds")
    }
    run = with_samples(run, run.samples.assign(**times))
    assert list(comparisons_table(run)["ratio"]) == pytest.approx([0.8, 0.8], rel=0.01)
    startups = startup_table(run)
    assert list(startups["startup_seconds"]) == pytest.approx([0.002, 0.502], rel=0.05)
    assert list(startups["bits"]) == [1024, 1024]


@pytest.mark.parametrize("table", TABLES)
def test_an_empty_run_has_the_same_columns(table):
    run = make_run(TWO, make_cells(bits=[1024, 2048]))
    empty = table(with_samples(run, run.samples[:0]))
    assert list(empty.columns) == list(table(run).columns)
    assert len(empty) == (4 if table is hole_table else 0)


@pytest.mark.parametrize("table", TABLES)
def test_the_order_of_samples_does_not_matter(table):
    run = make_run(TWO, make_cells(bits=[1024, 2048], operations=["sign", "keygen"]), boots=2)
    shuffled = with_samples(run, run.samples.sample(frac=1, random_state=1))
    pd.testing.assert_frame_equal(table(shuffled), table(run))


@pytest.mark.parametrize("seed", range(25))
def test_a_ragged_run_gives_ordered_intervals_and_accounts_for_every_sample(seed):
    rng = np.random.default_rng(seed)
    cells = make_cells(bits=[1024, 2048, 4096], operations=["sign", "keygen"])
    targets = {"windows": make_target(kind=rng.choice(["local", "imported"]))}
    options = {"rounds": int(rng.integers(1, 9)), "boots": int(rng.integers(1, 4))}
    run = make_run(TWO, cells, seed=seed, noise=noises.outliers, targets=targets, **options)
    run = with_samples(run, run.samples.sample(frac=rng.uniform(0.2, 1), random_state=seed))
    for table in TABLES:
        table(run)
    run_warnings(run)
    speeds = throughput_table(run)
    assert speeds["samples"].sum() == len(run.samples)
    assert list(speeds["ci_low"].isna()) == list(speeds["samples"] == 1)
    ratios = comparisons_table(run).dropna()
    assert (
        (ratios["ratio_low"] < ratios["ratio"]) & (ratios["ratio"] < ratios["ratio_high"])
    ).all()


def test_void_cells_have_no_figure():
    cells = make_cells(bits=[1024, 2048])
    run = make_run(TWO, cells, exclusions=[Exclusion(cell=cells[0], status="void", reason="x")])
    for table in (throughput_table, comparisons_table, cell_summary, round_table):
        assert set(table(run)["bits"]) == {2048}
    assert hole_table(run).empty


def test_a_ratio_uses_the_rounds_that_both_sides_have():
    run = make_run(TWO, noise=lambda rng, shape: noises.drifting(rng, shape) ** 3, rounds=40)
    run = with_samples(run, run.samples.query("target == 'linux' or round < 10"))
    row = comparisons_table(run).iloc[0]
    assert row.rounds == 10
    assert row.single_low < 0.8 < row.single_high
    assert hole_table(run)[["target", "samples"]].values.tolist() == [["windows", 10]]


def with_two_clocks(**options):
    run = make_run(**options)
    return with_samples(run, run.samples.assign(loop_seconds=0.99 * run.samples["loop_seconds"]))


def test_work_that_startup_swallowed_falls_back_on_the_binarys_clock():
    run = with_two_clocks()
    samples = run.samples.copy()
    samples.loc[[0, 1], "startup_seconds"] = [9.0, samples["total_seconds"][1]]
    samples.loc[1, "loop_seconds"] = np.nan
    rounds = round_table(with_samples(run, samples))
    assert list(rounds["clock"]) == ["binary"] + ["command"] * 8
    assert rounds["work_seconds"][0] == samples["loop_seconds"][0]


def test_work_that_is_not_much_longer_than_startup_is_timed_by_its_loop():
    def clocks(startup):
        return set(round_table(with_two_clocks(startup=startup))["clock"])

    assert (clocks(0.08), clocks(0.12)) == ({"command"}, {"binary"})


def test_the_unknown_is_never_zero():
    unknown = cell_summary(make_run(rounds=1, columns={"joules": 0.0, "peak_rss": 0})).iloc[0]
    assert unknown[["joules_per_op", "peak_rss", "sd", "cv"]].isna().all()
    assert startup_table(make_run(columns={"ready_seconds": None})).empty
    run = make_run(columns={"joules": [3.0] * 5 + [np.nan] * 5})
    assert cell_summary(run)["joules_per_op"][0] == pytest.approx(3 / run.samples["count"][0])


def test_imported_rounds_are_not_paired():
    def shared(rng, shape):
        return np.broadcast_to(rng.lognormal(0, 0.3, shape[1:]), shape)

    measured = comparisons_table(make_run(TWO, noise=shared)).iloc[0]
    run = make_run(TWO, noise=shared, targets={"windows": make_target(kind="imported")})
    row = comparisons_table(run).iloc[0]
    assert measured.ratio_high / measured.ratio_low == pytest.approx(1)
    assert row.ratio_high / row.ratio_low > 1.1


@pytest.mark.parametrize("options", [{"rounds": 1}, {"rounds": 3, "noise": 0}])
def test_one_imported_figure_has_no_interval_however_often_it_is_copied(options):
    run = make_run(TWO, targets={"windows": make_target(kind="imported")}, **options)
    row = comparisons_table(run).iloc[0]
    assert row.ratio == pytest.approx(0.8, rel=0.05)
    assert np.isnan([row.ratio_low, row.ratio_high]).all()
    assert row.verdict == "inconclusive"


def test_speed_ups_and_scaling_find_the_truth():
    run = make_run(cells=make_cells(["crt", "multiprime-3"], [1024, 2048, 4096], ["sign"]))
    assert list(speedups_table(run)["ratio"]) == pytest.approx([2] * 3, rel=0.01)
    assert set(speedups_table(run)["verdict"]) == {"faster"}
    line = scaling_table(run).iloc[0]
    assert line.exponent == pytest.approx(3, rel=0.01)
    assert line.misfit < 0.01


def test_the_stopping_rule_ends_only_with_tight_intervals():
    whole = make_run(TWO, make_cells(bits=[1024, 2048]), rounds=140, noise=0.03)
    for done in range(1, 141):
        run = with_samples(whole, whole.samples[whole.samples["round"] < done])
        if done >= rounds_needed(run, 0.02):
            break
    ratios = comparisons_table(run)
    assert PILOT_ROUNDS < done < 140
    assert (ratios["ratio_high"] / ratios["ratio"]).max() <= 1.02
    assert rounds_needed(make_run(TWO), 0.02) == 10


def test_scipy_stats_is_not_imported():
    """It would add half a second to every run."""
    check = "import sys, rsalab_analysis.results; sys.exit('scipy.stats' in sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True)
