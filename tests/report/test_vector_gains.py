"""The table of gains by engine, for runs whose truth is known."""

import pytest

from rsalab_reports.page.findings import Findings
from rsalab_reports.page.variants import variants_section
from rsalab_reports.page.vector_gains import vector_gains
from synthetic import make_cells, make_run, make_target

# The time of crt, and the gain of three primes.
TRUTH = {"scalar": (6e-4, 2.0), "mont": (2e-4, 1.3), "lanes": (1e-4, 1.8)}


def findings(engines, mont_path):
    def seconds(_target, cell):
        time, gain = TRUTH[cell.engine]
        return time if cell.variant == "crt" else time / gain

    cells = make_cells(["crt", "multiprime-3"], [1024, 2048], ["sign", "decrypt"], engines)
    paths = {"path_scalar": "adx", "path_mont": mont_path, "path_lanes": "avx2"}
    targets = {"linux": make_target(facts=paths)}
    return Findings(make_run({"linux": 1}, cells, seconds=seconds, targets=targets, noise=0.002))


def test_each_gain_and_its_change():
    found = findings(list(TRUTH), "ifma")
    (table,) = vector_gains(found, "crt")
    ((variant, *values),) = table.rows
    assert variant == "multiprime-3"
    figures = [float(value.text.rstrip("×")) for value in values]
    assert figures == pytest.approx([2.0, 1.3, 0.65, 1.8, 0.9], rel=0.01)
    assert "decryption at 2048 bits" in table.title
    assert table in variants_section(found).blocks


@pytest.mark.parametrize(
    ("engines", "mont_path"), [(["scalar", "mont"], "adx"), (["mont", "lanes"], "ifma")]
)
def test_no_table_without_both_kinds_of_arithmetic(engines, mont_path):
    assert vector_gains(findings(engines, mont_path), "crt") == []
