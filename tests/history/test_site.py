import json
import shutil
from pathlib import Path
from urllib.parse import unquote, urlparse

import pandas as pd
import pytest
from playwright.sync_api import sync_playwright

from rsalab.errors import InputError
from rsalab_reports.site.publishing import build_site
from support import require_tool, rsalab
from synthetic import make_target, save_run, with_samples
from synthetic_history import CELLS, SIGN, make_night

HOSTILE = "=<script>alert(1)</script> {{ 7*7 }} | [x](y) &"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """Twelve nights on Linux with a step, one on Windows, and four folders that are no good."""
    root = tmp_path_factory.mktemp("é site")
    history, options = root / "history", {"cells": [SIGN, CELLS[2]], "rounds": 10}
    for number in range(12):
        night = make_night(number, slower={SIGN: 1.2} if number >= 9 else {}, **options)
        save_run(night, history / f"linux-{number}")
    windows = make_target("windows", facts={"cpu_model": HOSTILE})
    save_run(make_night(11, seed=1, target=windows, **options), history / "windows")
    (history / "linux-9" / "report.html").write_text("the ninth report")
    (root / "private.txt").write_text("not for the site")
    (history / "linux-8" / "report.html").symlink_to(root / "private.txt")

    for name in ("copy", "damaged", "newer"):
        shutil.copytree(history / "linux-0", history / f"x-{name}")
    (history / "x-damaged" / "manifest.json").write_text("{")
    (history / "x-newer" / "manifest.json").write_text(json.dumps({"format": 99}))
    (history / "x-empty").mkdir()
    return rsalab("history", history, "--out", root / "site"), root / "site"


def test_the_command_names_what_it_left_out(built):
    result, site = built
    assert (result.returncode, result.stdout.strip()) == (0, str(site / "index.html"))
    pages = [(site / name).read_text(encoding="utf-8") for name in ("index.html", "summary.md")]
    for text in (result.stderr, *pages):
        for said in ("x-copy", "x-damaged", "x-empty", "format 99", "1 regression"):
            assert said in text
        assert str(site.parent) not in text


def test_reports_are_copied_but_links_are_not_followed(built):
    pages = [page.read_text(encoding="utf-8") for page in (built[1] / "nights").iterdir()]
    assert len(pages) == 13
    assert "the ninth report" in pages
    assert not any("not for the site" in page for page in pages)


def test_the_merged_report_says_that_the_hardware_differs(built):
    assert "The hardware differs" in (built[1] / "latest.html").read_text(encoding="utf-8")


def test_the_summary_and_the_csv_keep_text_as_text(built):
    summary = (built[1] / "summary.md").read_text(encoding="utf-8")
    assert "commit: 000800080008 → 000900090009" in summary
    assert r"\<script\>" in summary
    assert r"\| \[x\]" in summary
    table = pd.read_csv(built[1] / "trends.csv")
    assert len(table) == 13 * 2
    assert table["machine"].str.contains(HOSTILE, regex=False).sum() == 2


def test_the_site_in_a_browser(built):
    site, problems, texts, charts = built[1], [], [], 0
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=require_tool("chromium"))
        page = browser.new_page(viewport={"width": 390, "height": 800})
        page.on("console", lambda message: problems.append(message.text))
        page.on("pageerror", problems.append)
        page.on("request", lambda r: r.url.startswith(("file:", "data:")) or problems.append(r.url))
        for file in [
            *site.glob("machine-*"),
            site / "index.html",
            min((site / "nights").iterdir()),
        ]:
            page.goto(file.as_uri())
            assert page.evaluate("document.documentElement.scrollWidth") <= 390
            assert page.locator("script").count() == 1
            for link in page.evaluate("[...document.links].map(link => link.href)"):
                assert Path(unquote(urlparse(link).path)).is_file()
            texts.append(page.inner_text("body"))
            charts += page.locator(".chart svg").count()
        browser.close()
    assert problems == []
    assert charts == 4
    assert sum(HOSTILE in text for text in texts) == 2


def test_a_site_is_rebuilt_in_place_even_inside_its_history(tmp_path):
    save_run(make_night(0, cells=[SIGN], rounds=1), tmp_path / "first")
    build_site([tmp_path], tmp_path / "site")
    failed = make_night(1, cells=[SIGN], finished=None)
    save_run(with_samples(failed, failed.samples[:0]), tmp_path / "second")
    history = build_site([tmp_path, tmp_path / "first"], tmp_path / "site")
    assert history.unread == []
    assert [night.remarks for night in history.nights] == [
        [],
        ["unfinished", "no figures from here"],
    ]
    assert "The latest run has no figures" in (tmp_path / "site" / "summary.md").read_text()


def test_bad_folders_are_refused(tmp_path):
    with pytest.raises(InputError, match="no readable run"):
        build_site([tmp_path], tmp_path / "site")
    with pytest.raises(InputError, match="does not exist"):
        build_site([tmp_path / "absent"], tmp_path / "site")
    (tmp_path / "index.html").write_text("mine")
    with pytest.raises(InputError, match="did not write"):
        build_site([save_run(make_night(0), tmp_path / "run")], tmp_path)
    assert (tmp_path / "index.html").read_text() == "mine"
