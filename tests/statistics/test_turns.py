"""Ratios from turns, throughputs that agree with them, and where the time went."""

import numpy as np
import pytest

import noises
from frames import comparisons_table, speedups_table
from rsalab_analysis.runs.stored_config import Subject
from rsalab_analysis.statistics.comparisons import baseline_pairs
from rsalab_analysis.statistics.gap import gap_of
from rsalab_analysis.statistics.rounds import hole_table
from rsalab_analysis.statistics.run_checks import run_warnings
from rsalab_analysis.statistics.run_ratios import RunRatios
from rsalab_analysis.statistics.summaries import throughput_table
from synthetic import make_cells, make_run, true_seconds, with_samples, with_turns

pytestmark = pytest.mark.filterwarnings("error")

SERIES = ["target", "variant", "bits", "operation"]
TWO = {"a": 1, "b": 0.97}
CELLS = make_cells(["crt", "multiprime-3"], [1024, 2048], ["sign", "verify"])


def noisy(speeds=TWO, cells=CELLS, seed=1, **options):
    return with_turns(make_run(speeds, cells, noise=0.12, seed=seed), speeds, seed=seed, **options)


def test_turns_settle_what_whole_processes_cannot():
    alone = comparisons_table(make_run(TWO, CELLS, noise=0.12))
    assert (set(alone["verdict"]), set(alone["method"])) == ({"inconclusive"}, {"process"})
    table = comparisons_table(noisy())
    assert (set(table["verdict"]), set(table["method"])) == ({"slower"}, {"turns"})
    assert list(table["ratio"]) == pytest.approx([0.97] * 8, rel=0.005)


def test_the_level_of_throughput_is_hyperfines_and_not_the_turns():
    run = noisy({"a": 1, "b": 1}, make_cells())
    slowed = run.samples["total_seconds"] * np.where(run.samples["method"] == "turns", 3, 1)
    before = throughput_table(run)["ops_per_s"]
    after = throughput_table(with_samples(run, run.samples.assign(total_seconds=slowed)))
    assert list(after["ops_per_s"]) == pytest.approx(list(before))
    assert list(before) == pytest.approx([1 / true_seconds(make_cells()[0])] * 2, rel=0.1)


def test_throughputs_that_share_a_level_cover_the_truth():
    cells = make_cells(["crt", "multiprime-3"], range(1024, 1024 + 64 * 400, 64))
    table = throughput_table(noisy(cells=cells))
    truth = [TWO[name] / true_seconds(cell) for name in TWO for cell in cells]
    assert ((table["ci_low"] <= truth) & (truth <= table["ci_high"])).mean() >= 0.93


@pytest.mark.parametrize("seed", range(30))
def test_two_throughputs_divide_to_their_ratio(seed):
    """With turns or without, with holes, and with stalls that only one side has."""
    rng = np.random.default_rng(seed)
    speeds = {"a": 1, "b": 0.9, "c": 1.3}

    def noise(rng, shape):
        stalls = np.where(rng.random(shape) < 0.18, 2.0, 1.0)
        stalls[np.arange(3) != seed % 3] = 1
        return noises.drifting(rng, shape) ** 3 * stalls ** (seed % 2)

    run = make_run(speeds, CELLS, rounds=int(rng.choice([6, 12, 150])), noise=noise, seed=seed)
    run = with_turns(run, speeds, seed=seed) if seed % 5 < 2 else run
    kept = (run.samples["target"] != "c") | (run.samples["round"] < rng.integers(4, 200))
    run = with_samples(run, run.samples[kept])
    speed = throughput_table(run).set_index(["target", "variant", "bits", "operation"])["ops_per_s"]
    rows = list(comparisons_table(run).itertuples())
    assert len(rows) == 16
    for row in rows:
        mine, theirs = (
            speed[name, row.variant, row.bits, row.operation] for name in (row.target, "a")
        )
        assert row.ratio_low <= mine / theirs <= row.ratio_high


@pytest.mark.parametrize("stalled", ["a", "b"])
def test_a_rare_stall_of_one_system_counts_against_it_alone(stalled):
    """One round in ten takes twice as long, which a trimmed mean would never show."""

    def noise(rng, shape):
        factors = noises.normal(rng, shape)
        factors["ab".index(stalled), :, ::10] *= 2
        return factors

    run = make_run({"a": 1, "b": 1}, rounds=400, noise=noise, seconds=lambda *_: 0.001)
    [row] = comparisons_table(run).itertuples()
    assert row.ratio == pytest.approx(1.1 if stalled == "a" else 1 / 1.1, rel=0.01)
    speeds = throughput_table(run).set_index("target")["ops_per_s"].to_dict()
    assert speeds == pytest.approx({"a": 1000, "b": 1000} | {stalled: 1000 / 1.1}, rel=0.015)


def with_slow_round(run, is_stall=False):
    """The first cell's turns on b take 30% longer in one round."""
    samples = run.samples.copy()
    row = samples.query("method == 'turns' and target == 'b' and round == 2").index[0]
    samples.loc[row, "lost_seconds"] = 0.3 * samples["total_seconds"][row] * is_stall
    samples.loc[row, "total_seconds"] *= 1.3
    return with_samples(run, samples)


@pytest.mark.parametrize(
    ("engine", "is_stall", "ratio"),
    [("mont", False, 1), ("mont", True, 0.97), ("openssl", False, 0.97)],
)
def test_only_the_luck_of_rsabench_is_trimmed_from_turns(engine, is_stall, ratio):
    cells = [cell._replace(engine=engine) for cell in make_cells()]
    run = with_slow_round(noisy({"a": 1, "b": 1}, cells), is_stall)
    assert list(comparisons_table(run)["ratio"]) == pytest.approx([ratio], abs=0.012)


def test_one_odd_round_leaves_the_other_cells_their_verdicts():
    run = with_turns(make_run({"a": 1, "b": 1}, CELLS, rounds=5), noise=0.004)
    verdicts = list(comparisons_table(with_slow_round(run))["verdict"])
    assert verdicts == ["inconclusive"] + ["same"] * 7


def with_waits(run, shares):
    """`shares` gives, for the turns, each one's wait for the core over its own work."""
    turns = run.samples["method"] == "turns"
    waited = (run.samples["total_seconds"] * shares(run.samples)).where(turns)
    total = run.samples["total_seconds"] + waited.fillna(0)
    return with_samples(run, run.samples.assign(total_seconds=total, waited_seconds=waited))


def bursts(samples):
    """In every other round, a neighbour takes much of the core from both sides, by chance."""
    return np.random.default_rng(1).uniform(0.1, 0.5, len(samples)) * (samples["round"] % 2)


def test_a_neighbour_on_the_core_costs_the_turns_nothing_where_its_time_is_told():
    beside = with_waits(noisy(), lambda s: bursts(s))
    told = comparisons_table(beside)
    assert list(told["ratio"]) == pytest.approx(list(comparisons_table(noisy())["ratio"]))
    untold = with_samples(beside, beside.samples.assign(waited_seconds=np.nan))
    assert set(comparisons_table(untold)["verdict"]) == {"inconclusive"}


def test_a_process_that_takes_the_core_for_one_side_counts_against_it():
    def scanner(samples):
        return np.random.default_rng(1).uniform(0.09, 0.11, len(samples)) * (
            samples["target"] == "b"
        )

    table = comparisons_table(with_waits(noisy({"a": 1, "b": 1}), scanner))
    assert list(table["ratio"]) == pytest.approx([1 / 1.1] * 8, rel=0.01)


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("calm_rounds", [0, 2])
def test_no_correction_hides_a_side_s_own_helper_though_few_rounds_cannot_prove_it(
    seed, calm_rounds
):
    def helper(samples):
        erratic = np.random.default_rng(seed).uniform(0.1, 1.5, len(samples))
        return erratic * (samples["target"] == "b") * (samples["round"] >= calm_rounds)

    run = with_waits(noisy({"a": 1, "b": 1}, make_cells()), helper)
    run = with_samples(run, run.samples.query("round < 5"))
    untold = with_samples(run, run.samples.assign(waited_seconds=np.nan))
    assert comparisons_table(run).equals(comparisons_table(untold))


@pytest.mark.parametrize("seed", range(20))
def test_a_throughput_lies_within_what_was_measured(seed):
    """Even where the turns put two series further apart than their processes ever were."""
    run = with_turns(make_run(TWO, CELLS, rounds=5, noise=0.3, seed=seed), {"a": 1, "b": 0.3})
    whole = run.samples.query("method == 'process'")
    speeds = (whole["count"] / whole["loop_seconds"]).groupby(
        [whole[c] for c in SERIES], sort=False
    )
    table = throughput_table(run).set_index(SERIES)
    for column in ("ops_per_s", "ci_low", "ci_high"):
        assert table[column].between(speeds.min() * 0.999999, speeds.max() * 1.000001).all()


def test_turns_give_the_throughput_of_a_round_without_a_whole_process():
    run = noisy({"a": 1, "b": 1}, make_cells())
    run = with_samples(run, run.samples.query("method == 'turns' or round == 0"))
    assert list(throughput_table(run)["samples"]) == [10, 10] and hole_table(run).empty


def test_turns_that_were_not_taken_together_are_not_paired():
    run = noisy()
    apart = run.samples["group"] + run.samples["target"]
    table = comparisons_table(with_samples(run, run.samples.assign(group=apart)))
    assert set(table["method"]) == {"process"}


def test_whole_processes_overrule_turns_that_they_surely_contradict():
    assert "methods" not in [warning.kind for warning in run_warnings(noisy())]
    run = with_turns(make_run({"a": 1, "b": 0.8}, CELLS), {"a": 1, "b": 1})
    table = comparisons_table(run)
    assert set(table["method"]) == {"process"}
    assert list(table["ratio"]) == pytest.approx([0.8] * 8, rel=0.01)
    assert "methods" in [warning.kind for warning in run_warnings(run)]


def test_a_gap_is_split_into_the_codes_speed_and_interruptions():
    run = noisy({"a": 1, "b": 0.95}, lost={"b": 0.1})
    gap = gap_of(run, baseline_pairs(run))
    assert gap.code.value == pytest.approx(0.95, rel=0.003)
    assert gap.lost == pytest.approx((0.1, 0))
    assert gap.code_share == pytest.approx(np.log(0.95) / np.log(0.95 * 0.9), rel=0.05)


def test_a_whole_process_loses_the_time_that_it_is_off_its_cpu():
    run = make_run({"a": 1, "b": 0.8}, CELLS)
    cpu = run.samples["cpu_seconds"] * np.where(run.samples["target"] == "b", 0.8, 1)
    gap = gap_of(with_samples(run, run.samples.assign(cpu_seconds=cpu)), baseline_pairs(run))
    assert (gap.code.value, *gap.lost) == pytest.approx((1, 0.2, 0), abs=0.005)
    untold = with_samples(run, run.samples.assign(cpu_seconds=0.0))
    assert gap_of(untold, baseline_pairs(run)) is None


def test_speed_ups_are_over_crt_on_the_first_engine_unless_the_config_says_otherwise():
    cells = make_cells(["standard", "crt"], engines=["lanes", "mont"])
    usual = speedups_table(make_run(cells=cells))
    assert set(zip(usual["baseline_variant"], usual["baseline_engine"], strict=True)) == {
        ("crt", "lanes")
    }
    assert list(usual["ratio"]) == pytest.approx([0.27, 0.27 / 2.5, 1 / 2.5], rel=0.01)
    named = speedups_table(
        make_run(cells=cells, baseline=Subject(variant="standard", engine="mont"))
    )
    assert list(named["ratio"]) == pytest.approx([2.5, 2.5 / 0.27, 1 / 0.27], rel=0.01)
    without = speedups_table(make_run(cells=make_cells(["multiprime-3", "standard"])))
    assert list(without["baseline_variant"]) == ["multiprime-3"]


def settled_early(rounds=40, cells=CELLS, **options):
    run = make_run(TWO, cells, rounds=rounds, config={"rounds": "auto"}, **options)
    return with_samples(run, run.samples.query("operation == 'sign' or round < 5"))


def test_a_cell_that_was_settled_early_is_no_hole():
    run = settled_early()
    assert hole_table(run).empty
    lost = run.samples.query("not (target == 'b' and round == 39 and bits == 1024)")
    assert list(hole_table(with_samples(run, lost))["planned"]) == [40, 40]


def test_a_mean_over_cells_uses_every_round_of_each_and_covers_the_truth():
    runs = [settled_early(seed=seed, noise=0.05) for seed in range(150)]
    means = [RunRatios(run).mean(baseline_pairs(run)) for run in runs]
    assert np.mean([mean.low <= 0.97 <= mean.high for mean in means]) >= 0.97  # of 99%
    first_five = with_samples(runs[0], runs[0].samples.query("round < 5"))
    short = RunRatios(first_five).mean(baseline_pairs(first_five))
    assert np.median([mean.high / mean.low for mean in means]) < short.high / short.low
