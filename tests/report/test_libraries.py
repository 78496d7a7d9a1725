"""Rankings of libraries and of a user's program, for runs whose truth is known."""

import re

import pytest

from report import kinds
from rsalab_reports.page import render_report
from rsalab_reports.page.blocks import Table
from rsalab_reports.page.findings import Findings
from rsalab_reports.page.libraries import libraries_section
from rsalab_reports.page.ranking import rankings
from rsalab_reports.page.service import service_section
from rsalab_reports.page.systems import systems_section
from rsalab_reports.page.systems_answer import systems_answer
from rsalab_reports.page.trust import trust_section
from synthetic import make_cells, make_run


def tables(section):
    found = (getattr(block, "table", block) for block in section.blocks)
    return [table for table in found if isinstance(table, Table)]


def texts(table):
    return [[getattr(value, "text", value) for value in row] for row in table.rows]


def titled(section, start):
    return next(table for table in tables(section) if table.title.startswith(start))


def ranks(ranking):
    return {cell.engine: ranking.rank_text(cell) for cell in ranking.in_order}


@pytest.fixture(scope="module")
def found():
    return Findings(kinds.libraries(workers=(1, 4)))


def test_each_system_has_its_own_ranking_with_ties(found):
    first = {it.target: it for it in rankings(found) if (it.bits, it.operation) == (2048, "sign")}
    assert ranks(first["here"]) == {"libcrypto": "1", "mont": "2", "go": "3–4", "java": "3–4"}
    assert list(ranks(first["windows"]).items())[2:] == [("java", "3"), ("cng", "4"), ("go", "5")]


@pytest.mark.parametrize("seed", range(5))
def test_noise_widens_a_rank_and_never_excludes_the_true_one(seed):
    speeds = {"mont": 1, "libcrypto": 1.05, "go": 0.97, "java": 0.2}
    linux, *_ = rankings(Findings(kinds.libraries(speeds=speeds, noise=0.1, seed=seed)))
    bounds = {cell.engine: linux.ranks(cell) for cell in linux.contenders}
    for place, engine in enumerate(["libcrypto", "mont", "go", "java"], 1):
        assert bounds[engine][0] <= place <= bounds[engine][1]
    assert bounds["java"] == (4, 4) and bounds["mont"][0] < bounds["mont"][1]


def test_the_answer_leads_the_page_and_the_tables_give_versions_and_reasons(found):
    section = libraries_section(found)
    answer = "For 2048-bit signing, libcrypto is the fastest library on Linux and on Windows."
    assert section.answer == answer
    assert f'<h1 id="answer">{answer}</h1>' in render_report([found.run])
    assert texts(tables(section)[0])[0][-1] == "OpenSSL 3.6.0"
    assert texts(titled(section, "Not ranked on Linux")) == [
        ["cng", "unsupported", "Everything", "CNG is Windows’"]
    ]


@pytest.mark.parametrize(
    ("options", "words"),
    [({}, "go and libcrypto tie, to within ±2%,"), ({"noise": 0.2}, "cannot tell which of go and")],
)
def test_libraries_that_cannot_be_told_apart_get_no_winner(options, words):
    run = kinds.libraries(speeds={"libcrypto": 1, "go": 1, "java": 0.1}, **options)
    assert words in libraries_section(Findings(run)).answer.split(";")[0]


def test_each_system_s_own_library_stands_beside_the_shared_program(found):
    table = titled(libraries_section(found), "Throughput of cng on Windows over that of libcrypto")
    for _, _, own, verdict, shared, same in table.rows:
        assert own.order == pytest.approx(0.3 / 1.2, rel=0.01)
        assert shared.order == pytest.approx(1, rel=0.01)
        assert (verdict.text, same.text) == ("slower", "same")
    under_wine = libraries_section(Findings(kinds.libraries("wine")))
    assert "not Microsoft’s code" in titled(under_wine, "Throughput of cng under Wine").note


def test_a_library_s_ratio_is_not_given_as_the_systems_difference(found):
    assert "equally fast on average, to within ±2%, not counting go" in systems_answer(found)[0]
    [table] = next(it for it in systems_section(found).blocks if hasattr(it, "summary")).blocks
    assert {row[2] for row in table.rows if "unlike builds" not in row[7].detail} == {"mont"}
    alone = Findings(kinds.libraries(speeds={"go": 1}))
    assert systems_answer(alone)[0].endswith(
        "own build of go, so this compares more than the systems."
    )


def test_the_service_figures_are_the_true_ones(found):
    times, workers = tables(service_section(found))
    row = next(row for row in times.rows if row[:3] == ["Linux", "java", "1"])
    assert [it.order for it in row[3:]] == pytest.approx([1.2e-3, 3.6e-3, 2e-3, 1.5], rel=0.03)
    assert {(round(row[-2].order, 1), round(row[-1].order)) for row in workers.rows} == {(2, 50)}


def test_a_program_of_the_user_s_leads_and_is_marked_unchecked():
    section = libraries_section(Findings(kinds.own_program()))
    pattern = r"my-variant in “mine” runs at ([\d.]+)× the speed of crt in rsabench on Linux"
    assert float(re.search(pattern, section.answer)[1]) == pytest.approx(0.25, rel=0.01)
    assert section.answer.endswith("could not check the results of my-variant.")
    labels = [row[4:6] for row in texts(tables(section)[0])]
    assert labels == [["sound", "checked"], ["unreviewed", "unchecked"]]


def test_unlike_builds_of_a_library_do_not_make_the_machines_unlike():
    run = kinds.libraries()
    run.manifest.targets["windows"].tools = kinds.VERSIONS | {"java": "another"}
    assert trust_section(Findings(run)).answer.startswith("Nothing speaks against it")


def test_one_round_ranks_nothing():
    found = Findings(kinds.libraries(rounds=1))
    assert set(ranks(rankings(found)[0]).values()) == {"1–4"}
    assert "no verdict" in libraries_section(Findings(kinds.own_program(rounds=1))).answer


def test_openssl_s_own_benchmark_does_not_make_it_a_run_about_libraries():
    assert not rankings(Findings(make_run(cells=make_cells(engines=["mont", "openssl"]))))
