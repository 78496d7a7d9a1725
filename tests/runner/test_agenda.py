"""What a run spends its rounds on. The jobs are real, but their clocks are scripted."""

import json
import random
import sys
import threading
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest

import rsalab
from rsalab.config.load import load_config
from rsalab.errors import InputError, TargetError
from rsalab.measuring import agenda, fleet, rounds
from rsalab.measuring.experiment import resume_run, start_run
from rsalab.measuring.families import Family
from rsalab.measuring.record import RunRecord
from rsalab.measuring.sides import Draw, Sides
from rsalab.planning.cells import make_plan
from rsalab.targets.local import LocalTarget
from rsalab.tools import copies
from rsalab_analysis.files import file_sha256
from rsalab_analysis.runs.folder import read_manifest, write_manifest
from running import SMALL, measure, samples, selection, slots, write_config
from synthetic import make_run


def is_round_of_turns(job):
    """A trial has no seed."""
    return job.argv[1] == "turns" and job.argv[job.argv.index("--seed") + 1] != "0"


class Scripted(LocalTarget):
    """Drives the turns. The second side takes `slowness(operation)` times as long as the first."""

    def __init__(self, slowness):
        super().__init__("a")
        self.slowness = slowness

    def measure(self, jobs):
        for job, result in zip(jobs, super().measure(jobs), strict=True):
            if is_round_of_turns(job):
                totals = json.loads(result.stdout)
                factors = 1, self.slowness(job.argv[job.argv.index("--op") + 1])
                for side, factor in zip(totals["sides"], factors, strict=True):
                    side |= {"count": 500, "confirmed_seconds": 0.005 * factor, "lost_seconds": 0}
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
    taken = [*samples(run), *samples(run, "turns")]
    return Counter(
        op for op, _ in {(s["operation"], s["round"]) for s in taken if s["target"] == "b"}
    )


def test_rounds_go_to_the_open_cells_and_end_at_the_analysis_that_settles_them(tmp_path):
    run = scripted_run(tmp_path, [0.985, 1.015] * 20)
    assert rounds_by_operation(run) == {"sign": 5, "verify": 20}
    results = rsalab.load_run(run)
    assert list(results.comparisons["verdict"]) == ["slower", "same"]
    assert results.manifest["finished"] and not results.manifest["notices"]
    assert {sample["round"] for sample in samples(run)} == {0}  # turns are enough after that
    before = samples(run)
    resume_run(run)
    assert samples(run) == before


def test_a_wide_gap_between_systems_in_turns_is_measured_to_within_three_percent(tmp_path):
    run = scripted_run(tmp_path, [1.95, 2.05] * 100)
    row = rsalab.load_run(run).comparisons.iloc[1]
    assert row.rounds > 5 and row.ratio_high / row.ratio < 1.03


@pytest.mark.parametrize("lost", [0, 0.001])
def test_steady_programs_start_at_random_only_until_they_have_shown_no_stall(tmp_path, lost):
    jobs = []

    class Stalling(LocalTarget):
        def measure(self, given):
            for job, result in zip(given, super().measure(given), strict=True):
                if is_round_of_turns(job):
                    jobs.append(tuple(job.argv[job.argv.index(it) + 1] for it in options))
                    totals = json.loads(result.stdout)
                    for side in totals["sides"]:
                        side |= {"lost_seconds": lost, "cpu_seconds": side["confirmed_seconds"]}
                    result = replace(result, stdout=json.dumps(totals))
                yield result

    options, matrix = ("--turns", "--untimed"), SMALL["matrix"] | {"operations": ["sign"]}
    chosen = selection(tmp_path, matrix=matrix, rounds=4, seconds_in_turns=0.04)
    chosen.targets[0] = Stalling("a")
    start_run(chosen, tmp_path / "run")
    assert len(set(jobs[1:])) == (3 if lost else 1)


@pytest.mark.parametrize("seed", range(20))
def test_five_rounds_take_about_their_planned_time_and_meet_every_phase(seed):
    draws = [Draw.of(seed, number, Family(512, "sign"), "turns") for number in range(5)]
    assert sum(it.length for it in draws) == pytest.approx(5, abs=0.7)
    assert {int(3 * it.phase) for it in draws} == {0, 1, 2}


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux gets new copies")
def test_each_round_times_a_new_copy_of_the_same_program(tmp_path):
    seen = []

    class Looking(LocalTarget):
        def measure(self, jobs):
            for job in filter(is_round_of_turns, jobs):
                program = Path(self.command_here(job.argv).words[0])
                seen.append((program.stat().st_ino, file_sha256(program)))
            return super().measure(jobs)

    chosen = selection(tmp_path, matrix=SMALL["matrix"] | {"operations": ["sign"]}, rounds=6)
    chosen.targets[0] = Looking("a")
    hashes = read_manifest(start_run(chosen, tmp_path / "run")).targets["a"].hashes
    assert len(set(seen)) == 6 and {it for _, it in seen} == {hashes["rsabench"]}


def test_old_copies_are_kept_up_to_a_size(tmp_path, monkeypatch):
    monkeypatch.setattr(copies, "_MOST_KEPT_BYTES", 30)
    program, copier = tmp_path / "program", copies.Copier(tmp_path / "old")
    program.write_text("0123456789")
    for _ in range(5):
        copier.copy_anew(program)
    assert program.read_text() == "0123456789" and len(list((tmp_path / "old").iterdir())) == 3


def test_a_file_that_is_gone_is_not_copied(tmp_path):
    copies.Copier(tmp_path / "old").copy_anew(tmp_path / "gone")
    assert not list(tmp_path.iterdir())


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


def test_open_questions_get_equal_time_and_settled_cells_sit_out(tmp_path, monkeypatch):
    matrix = {"variants": "crt", "bits": 512, "operations": ["sign", "verify"]}
    engines = ["mont", "scalar", "division"]
    config = load_config(
        write_config(tmp_path, matrix=matrix | {"engines": engines}, rounds="auto")
    )
    plan, record = make_plan(config), RunRecord(tmp_path, make_run(rounds=5).manifest)
    record.manifest.cells, record.manifest.config.rounds = plan.cells, "auto"
    record.manifest.finished, record.manifest.measuring_seconds = None, 165.0
    pairs = [(("a", c), ("a", c._replace(engine="mont"))) for c in plan.cells if c.engine != "mont"]
    monkeypatch.setattr(
        agenda, "questions", lambda _: [(p, p[0][1].engine == "scalar") for p in pairs]
    )
    costs = agenda.Costs(lambda cell, _: 10.0 if cell.operation == "sign" else 1.0, lambda *_: True)
    planned = agenda.Agenda(Sides(config, plan, record, fleet=None), costs)
    while planned.extend(in_one_stretch=False):
        record.manifest.measuring_seconds += sum(costs.seconds(c, 0) for c in planned.rounds[-1])
    record.close()
    taken = Counter(cell for cells in planned.rounds for cell in cells)
    assert {count for cell, count in taken.items() if cell.engine == "scalar"} == {5}
    spent = Counter()
    for cell, count in taken.items():
        spent[cell.operation] += count * costs.seconds(cell, 0)
    assert spent["sign"] == pytest.approx(spent["verify"], rel=0.03)
    assert 0.99 * config.time_budget <= spent.total() <= config.time_budget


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
        def measure(self, jobs):
            gone = [w.replace("/rsabench", "/gone") for w in jobs[0].argv[1:]] if jobs else []
            is_turns = jobs and is_round_of_turns(jobs[0])
            return super().measure(
                [replace(jobs[0], argv=("./rsabench", *gone))] if is_turns else jobs
            )

    chosen = selection(tmp_path, rounds=4)
    chosen.targets[0] = Turnless("a")
    results = rsalab.load_run(start_run(chosen, tmp_path / "run"))
    assert set(results.comparisons["method"]) == {"process"} and results.manifest["finished"]
    assert "kept failing" in results.manifest["notices"][0]
    assert (tmp_path / "run/logs/run.log").read_text().count("/gone) ended") == 6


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
