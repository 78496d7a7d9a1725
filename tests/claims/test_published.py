"""The claims and oddities against figures worked out apart from the code."""

import pandas as pd
import pytest

import support
from rsalab_analysis.claims import CLAIMS, STUDIES, published_figures

BY_ID = {(claim.study, claim.id): claim for claim in CLAIMS}


def test_the_figures_are_the_public_ones():
    public = pd.read_csv(support.public_file("published.csv"))
    assert published_figures()["value"].tolist() == public["value"].tolist()


def test_ids_are_unique_and_every_study_has_claims():
    assert len(BY_ID) == len(CLAIMS)
    assert {claim.study for claim in CLAIMS} == set(STUDIES) == set(published_figures()["study"])


def test_linux_is_said_to_lead_by_7_to_39_percent_in_16_cells():
    gains = [round(100 * (c.published - 1)) for c in CLAIMS if c.study == "assa-agyei2023"]
    assert (len(gains), min(gains), max(gains)) == (16, 7, 39)


@pytest.mark.parametrize(
    ("study", "claim", "ratio"),
    [
        ("sulaiman2026", "encrypt-2048", 74.75),
        ("sulaiman2026", "keygen-2048", 1.76),
        ("sulaiman2026", "keygen-2048-text", 7.4),
        ("liu2010", "eamrsa-3-128", 5.19),
        ("liu2010", "multiprime-3-theory", 2.25),
        ("esmaeildoust2020", "montgomery-encrypt-1024", 1.28),
        ("esmaeildoust2020", "multiprime-decrypt-1024", 1.92),
        ("ijafrc2014", "encrypt-scheme-a-over-rebalanced-160", 4.40),
        ("ijafrc2014", "decrypt-rebalanced-160-over-scheme-a", 2.13),
        ("ijafrc2014", "decrypt-rebalanced-160-over-standard", 7.27),
    ],
)
def test_published_ratios(study, claim, ratio):
    assert BY_ID[study, claim].published == pytest.approx(ratio, abs=0.005)


@pytest.mark.parametrize(
    ("study", "arithmetic"),
    [
        ("assa-agyei2023", "within 3.1%"),
        ("sulaiman2026", "0.1667 s / 0.00223 s = 74.8"),
        ("liu2010", "EA1M3RSA 5.19 against 5.60"),
        ("esmaeildoust2020", "0.635 / 0.273 = 2.33"),
        ("ijafrc2014", "31.2 ms / 84.6 ms = 0.37"),
    ],
)
def test_oddities_show_their_arithmetic(study, arithmetic):
    assert arithmetic in " ".join(STUDIES[study].oddities)
