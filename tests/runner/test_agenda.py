"""What a run spends its rounds on. The jobs are real, but their clocks are scripted."""

import json
import random
import threading
from collections import Counter
from dataclasses import replace

import pytest

import rsalab
from rsalab.config.load import load_config
from rsalab.errors import InputError, TargetError
from rsalab.measuring import fleet, rounds
from rsalab.measuring.experiment import resume_run, start_run
from rsalab.planning.cells import make_plan
from rsalab.targets.local import LocalTarget
from rsalab_analysis.runs.folder import read_manifest, write_manifest
from running import measure, samples, selection, slots, write_config


class Scripted(LocalTarget):
    """Drives the turns. The second side takes `slowness(operation)` times as long as the first."""

    def __init__(self, slowness):
        super().__init__("a")
        self.slowness = slowness

    def measure(self, jobs):
        for job, result in zip(jobs, super().measure(jobs), strict=True):
            if job.argv[1] == "turns":
                totals = json.loads(result.stdout)
                factors = 1, self.slowness(job.argv[job.argv.index("--op") + 1])
                for side, factor in zip(totals["sides"], factors, strict=True):
                    side |= {"seconds": side["count"] * 1e-5 * factor, "lost_seconds": 0}
                    side["waited_seconds"] = 0
                result = replace(result, stdout=json.dumps(totals))
            yield result


def scripted_run(folder, spreads, **keys):
    """Signing is surely twice as slow on b. Verifying is equal, and as noisy as `spreads` says."""
    chance, spreads = random.Random(1), iter(spreads)

    def slowness(operation):
        return chance.uniform(1.99, 2.01) if operation == "sign" else next(spreads)

    chosen = selection(folder, rounds="auto", **keys)
    chosen.targets[0] = Scripted(slowness)
    return start_run(chosen, folder / "run")


def rounds_by_operation(run):
    return Counter(sample["operation"] for sample in samples(run) if sample["target"] == "b")


def test_rounds_go_to_the_open_cells_and_end_at_the_look_that_settles_them(tmp_path):
    run = scripted_run(tmp_path, [0.985, 1.015] * 20)
    assert rounds_by_operation(run) == {"sign": 5, "verify": 20}
    results = rsalab.load_run(run)
    assert list(results.comparisons["verdict"]) == ["slower", "same"]
    assert results.manifest["finished"] and not results.manifest["notices"]
    before = samples(run)
    resume_run(run)
    assert samples(run) == before


def test_a_question_that_cannot_be_settled_ends_with_the_time(tmp_path):
    run = scripted_run(tmp_path, [0.5, 2] * 5000, time_budget=1.5)
    manifest, counts = read_manifest(run), rounds_by_operation(run)
    assert manifest.finished and counts["sign"] == 5 <= counts["verify"] == manifest.rounds
    row = rsalab.load_run(run).comparisons.iloc[1]
    assert row.verdict == "inconclusive" and row.rounds_to_settle > counts["verify"]


def test_a_run_that_was_cut_short_goes_on_with_its_open_cells(tmp_path):
    run = scripted_run(tmp_path, [0.5, 2] * 5, time_budget=0.001)
    manifest = read_manifest(run)
    assert manifest.rounds == 5
    manifest.finished, manifest.config.time_budget = None, manifest.measuring_seconds + 1.5
    write_manifest(run, manifest)
    resume_run(run)
    counts = rounds_by_operation(run)
    assert counts["sign"] == 5 < counts["verify"] and read_manifest(run).finished
    assert len(slots(run)) == len(set(slots(run)))


def test_fixed_rounds_are_all_taken_though_every_cell_is_settled(tmp_path):
    chosen = selection(tmp_path, rounds=7)
    chosen.targets[0] = Scripted(lambda operation: random.uniform(1.99, 2.01))
    run = start_run(chosen, tmp_path / "run")
    assert rounds_by_operation(run) == {"sign": 7, "verify": 7}
    assert len(samples(run, "turns")) == 28


def test_a_cell_that_is_compared_with_nothing_gets_ten_rounds(tmp_path):
    run = measure(tmp_path, targets={"b": "local"}, rounds="AUTO")
    assert rounds_by_operation(run) == {"sign": 10, "verify": 10} and not samples(run, "turns")


def test_slow_cells_wait_while_quick_ones_are_open(tmp_path):
    """A key is said to take 30 ms, which is too long for turns, and its times never agree."""

    class SlowKeys(Scripted):
        def measure(self, jobs):
            for job, result in zip(jobs, super().measure(jobs), strict=True):
                if "keygen" in job.argv and job.argv[1] == "run":
                    loop = json.loads(result.stdout)
                    slow = loop | {"seconds": 0.03 * loop["count"]}
                    result = replace(result, stdout=json.dumps(slow))
                yield result

    matrix = {"variants": "crt", "bits": 512, "operations": ["keygen", "verify"]}
    chosen = selection(tmp_path, matrix=matrix, rounds="auto", same_within="0.001%")
    spreads = iter([0.5, 1.5] * 5 + [0.01] * 10)
    chosen.targets[0] = SlowKeys(lambda operation: next(spreads, None) or interrupt())

    def interrupt():
        raise KeyboardInterrupt

    run = start_run(chosen, tmp_path / "run")
    quick = [sample["round"] for sample in samples(run) if sample["operation"] == "verify"]
    slow = {s["round"] for s in samples(run) if s["operation"] == "keygen" and s["round"] < 15}
    assert max(quick) >= 14 and slow == set(range(5))


def test_a_frozen_host_holds_up_no_other(tmp_path, monkeypatch):
    monkeypatch.setattr(rounds, "PATIENCE_SECONDS", 0.2)
    others_done, done = threading.Event(), Counter()

    class Host(LocalTarget):
        runs_here = is_native = False

        def measure(self, jobs):
            for job in jobs:
                if "--runs" in job.argv:
                    if self.name == "frozen" and done["frozen"] == 1:
                        assert others_done.wait(120), "the others waited for this one"
                    done[self.name] += 1
                    if done["near"] == done["far"] == 6:
                        others_done.set()
                yield from super().measure([job])

    names = ("near", "far", "frozen")
    chosen = selection(tmp_path, targets=dict.fromkeys(names, "local"))
    chosen.targets = [Host(name) for name in names]
    chosen.targets[1].host, chosen.targets[2].host = "far", "frozen"
    run = start_run(chosen, tmp_path / "run")
    assert len(set(slots(run))) == 18 and read_manifest(run).finished


def test_a_late_side_takes_its_turns_again_with_its_partner(tmp_path, monkeypatch):
    monkeypatch.setattr(fleet, "RETRY_PAUSES", (0, 0, 0))

    class Dying(LocalTarget):
        def measure(self, jobs):
            if "--runs" in jobs[0].argv:
                raise TargetError("It is unreachable.")
            return super().measure(jobs)

    chosen = selection(tmp_path)
    chosen.targets[1] = Dying("b")
    run = start_run(chosen, tmp_path / "run")
    resume_run(run)
    table = rsalab.load_run(run).comparisons
    assert (list(table["method"]), list(table["rounds"])) == (["turns"] * 2, [3, 3])


def test_turns_that_keep_failing_leave_the_ratios_to_whole_processes(tmp_path):
    class Turnless(LocalTarget):
        def command_here(self, argv):
            return replace(super().command_here(argv), words=("./gone",))

    chosen = selection(tmp_path, rounds=4)
    chosen.targets[1] = Turnless("b")
    results = rsalab.load_run(start_run(chosen, tmp_path / "run"))
    assert set(results.comparisons["method"]) == {"process"} and results.manifest["finished"]
    assert "kept failing" in results.manifest["notices"][0]
    assert (tmp_path / "run/logs/run.log").read_text().count("(./gone) ended") == 6


def test_a_wrong_result_in_turns_voids_the_cell(tmp_path):
    class Astray(LocalTarget):
        def command_here(self, argv):
            at = argv.index("--seed") + 1
            return super().command_here(
                [*argv[:at], "5", *argv[at + 1 :]] if "sign" in argv else argv
            )

    chosen = selection(tmp_path)
    chosen.targets[1] = Astray("b")
    [void] = read_manifest(start_run(chosen, tmp_path / "run")).exclusions
    assert (void.status, void.cell.operation) == ("void", "sign")


def test_the_baseline_may_be_a_short_name_and_must_be_measured(tmp_path):
    matrix = {"variants": ["crt", "multiprime-3"], "bits": 1024, "operations": "decrypt"}
    keys = {"targets": {"a": "local"}, "matrix": matrix}
    run = measure(tmp_path, baseline={"variant": "MultiPrime"}, **keys)
    [row] = rsalab.load_run(run).speedups.itertuples()
    assert (row.variant, row.baseline_variant, row.baseline_engine) == (
        "crt",
        "multiprime-3",
        "mont",
    )
    assert (row.method, row.safety) == ("turns", "weak")
    for baseline, message in [
        ({"variant": "ctr"}, "`ctr`. Did you mean `crt`"),
        ({"engine": "lanes"}, "`lanes`"),
    ]:
        with pytest.raises(InputError, match=rf"line \d+: baseline.*measures no {message}"):
            make_plan(load_config(write_config(tmp_path, baseline=baseline, **keys)))


def test_boots_turn_auto_into_ten_rounds():
    assert load_config("offline", ["boots=2"]).rounds == 10
