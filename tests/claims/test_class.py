"""A class's runs, pooled."""

import csv
import html
import io
import re

import numpy as np
import pytest
from click.testing import CliRunner

from rsalab.cli import main
from rsalab_analysis.claims import pooled_claims
from rsalab_analysis.statistics import pooled_table, pooled_throughput
from rsalab_reports.export.tables import COLUMNS
from rsalab_reports.page.pooled import pooled_answer, pooled_pairs
from synthetic import make_cells, make_run, make_target, with_samples
from synthetic_class import WINDOWS, WINE, make_class, make_student, save_class

SIGN = make_cells(bits=[512])  # where Linux is said to be 1.187 times as fast


def students(setups, **fields):
    return list(make_class(setups, cells=SIGN, **fields).values())


def claim(runs, id="table4-sign-512"):
    (row,) = pooled_claims(runs).query("claim == @id").itertuples()
    return row


def answer(runs):
    return pooled_answer(pooled_pairs(runs)[0])[0]


def call(*arguments):
    done = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.stdout


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    runs = make_class(rounds=6)
    busy = runs["student-03"]
    runs["student-03"] = with_samples(busy, busy.samples.assign(steal_seconds=0.1))
    return save_class(runs, tmp_path_factory.mktemp("term") / "class")


def test_the_pooled_table_has_windows_then_wine_and_counts_every_laptop(folder):
    rows = list(csv.DictReader(io.StringIO(call("export", folder, "--table", "pooled"))))
    assert {*COLUMNS["comparisons"], "machines"} <= set(rows[0])
    pairs = dict.fromkeys((row["baseline"], row["target"], row["machines"]) for row in rows)
    assert list(pairs) == [("linux", "windows", "3"), ("linux", "wine", "6")]
    for row in rows:
        ratio = float(row["ratio"])
        assert ratio == pytest.approx(WINE if row["target"] == "wine" else WINDOWS, rel=0.015)
        quotient = float(row["ops_per_s"]) / float(row["baseline_ops_per_s"])
        assert quotient == pytest.approx(ratio, rel=0.005)


def test_each_claim_has_one_pooled_verdict_from_real_windows_alone(folder):
    rows = list(csv.DictReader(io.StringIO(call("export", folder, "--table", "pooled-claims"))))
    assert len({row["claim"] for row in rows}) == len(rows) == 16
    assert {(row["machines"], row["engine"]) for row in rows} == {("3", "mont")}
    assert all(float(row["measured"]) == pytest.approx(1 / WINDOWS, rel=0.015) for row in rows)


def test_the_report_leads_with_windows_and_names_every_student(folder):
    call("report", folder)
    page = html.unescape((folder / "report.html").read_text(encoding="utf-8"))
    top, headline = re.search(r"<header>(.*?)<h1[^>]*>(.*?)</h1>", page, re.DOTALL).groups()
    assert re.match(r"On 3 machines, Linux .*is 1[678](\.\d)?% faster than Windows", headline)
    assert "Stolen CPU time: student-03." in top
    assert "Of 16 claims from assa-agyei2023, pooled over 3 machines" in page
    pooled = page[page.index('<section id="pooled"') : page.index('<section id="claims"')]
    windows, wine = re.split(r"<h3>The Windows program under Wine", pooled)
    assert re.findall(r"The study’s Table (\d)", windows) == ["2", "3", "4", "5"]
    assert set(re.findall(r"student-(\d\d)", windows)) == {"02", "04", "08"}
    assert len(set(re.findall(r"student-(\d\d)", wine))) == 6
    assert "student-06" in page and ".zip" not in page


def test_one_student_with_real_windows_still_leads_with_their_own_verdicts():
    runs = students(["wine", "wine", "vms", "wine"])
    assert answer(runs).startswith("On one machine, Linux is 1")
    assert pooled_table(runs)[["target", "machines"]].values.tolist() == [
        ["windows", 1],
        ["wine", 3],
    ]
    assert claim(runs) == claim(runs[2:3])


def test_the_runs_of_one_computer_count_once():
    again = [
        make_student("vms", 1, cells=SIGN, noise=0.004 + n / 1e4, run_id=str(n)) for n in (1, 2)
    ]
    (row,) = pooled_table(again).itertuples()
    assert (row.runs, row.machines) == (2, 1)
    assert answer(again).startswith("On one machine (2 runs),")
    assert claim([*again, make_student("vms", 2, cells=SIGN)]).machines == 2


def test_runs_that_do_not_name_their_computer_each_count_and_the_reader_is_told():
    runs = students(["wine"] * 6, controller=None)
    assert pooled_table(runs)["machines"].tolist() == [6]
    assert "6 of the runs did not record" in " ".join(pooled_answer(pooled_pairs(runs)[0])[1])


def test_windows_on_another_machine_is_not_pooled_with_windows_on_the_same():
    apart = {"windows": make_target("windows", host="other")}
    lab = make_run({"linux": 1, "windows": 3}, SIGN, seed=9, targets=apart)
    (row,) = pooled_table([*students(["vms"] * 2), lab]).itertuples()
    assert (row.machines, row.ratio) == (2, pytest.approx(WINDOWS, rel=0.02))


def test_machines_that_agree_settle_a_claim_and_those_that_differ_do_not():
    assert claim(students(["vms"] * 8)).verdict == "reproduced"
    unlike = students(["vms"] * 3, spread=0.05)
    assert claim(unlike).verdict == "inconclusive"
    assert "More machines may settle it" in claim(unlike).reason
    assert "slower than Linux in every run, but" in answer(unlike)


def test_a_pooled_claim_s_interval_is_student_s_t_over_machines():
    runs = students(["vms"] * 4, spread=0.03)
    logs = np.log([claim([run]).measured for run in runs])
    # 5% over 25 shares and two engines, with three degrees of freedom.
    margin = 12.924 * logs.std(ddof=1) / 2
    row = claim(runs)
    assert [row.ci_low, row.ci_high] == pytest.approx(
        np.exp([logs.mean() - margin, logs.mean() + margin]), rel=1e-4
    )


def test_a_claim_about_variants_counts_a_laptop_once_and_not_its_wine():
    cells = make_cells(["crt", "multiprime-8"], [2048], ["encrypt"])
    runs = make_class(["wine", "wine", "vms", "mac"], cells=cells, config={"study": "sulaiman2026"})
    row = claim(list(runs.values()), "encrypt-2048")
    assert (row.target, row.one_by_one) == ("4 machines", "4 contradicted")


def test_machines_with_one_system_give_throughputs_and_no_ratio():
    runs = students(["mac"] * 3)
    assert pooled_table(runs).empty
    assert pooled_throughput(runs)[["system", "machines"]].values.tolist() == [["macOS", 3]]
