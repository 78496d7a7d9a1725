import numpy as np
import pytest

from rsalab_analysis.regressions.nights import night_of
from synthetic import make_cells, make_run

CELLS = make_cells(engines=["mont", "openssl"])
TRUE_LEVEL = np.log(1 / 1.25)


def level(ours, theirs):
    """Each is a side's slowdown in each of 32 rounds."""

    def noise(rng, shape):
        return np.array([[ours, theirs]]) * np.exp(rng.normal(0, 0.005, shape))

    return night_of(make_run(cells=CELLS, rounds=32, noise=noise)).visits[0].results[0].level


@pytest.mark.parametrize("busy_rounds", [0, 8, 16, 26])
def test_a_neighbour_who_slows_the_sides_unequally_does_not_move_the_level(busy_rounds):
    busy = np.arange(32) < busy_rounds
    found = level(np.where(busy, 1.6, 1.0), np.where(busy, 1.4, 1.0))
    assert found == pytest.approx(TRUE_LEVEL, abs=0.01)


def test_a_side_that_never_ran_undisturbed_is_not_set_against_one_that_did():
    ours = np.where(np.arange(32) < 4, 1.0, 1.5)
    assert level(ours, np.full(32, 1.5)) == pytest.approx(TRUE_LEVEL, abs=0.01)
