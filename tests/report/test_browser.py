"""The page in Chromium. `open_page` also fails on any console message or request."""

import base64
import csv
import gzip
import re
from xml.etree import ElementTree

import pandas as pd
import pytest

from rsalab_analysis.runs.manifest import Exclusion
from rsalab_reports.export import export_table
from rsalab_reports.page import Panel, render_report
from synthetic import make_cells, make_run, make_target

HOSTILE = "</script><script>alert(1)</script>{{ 7*7 }}\"'><img src=x onerror=alert(2)>&amp;%_"
SHORT = ["<script>", "{{ 7*7 }}", "=1+1", "%_&lt;'\"\\"]
SIDEWAYS = "document.documentElement.scrollWidth - document.documentElement.clientWidth"


@pytest.fixture(scope="module")
def run():
    operations = ["sign", "verify", "decrypt", "encrypt"]
    cells = make_cells(["crt", "standard", "multiprime-3"], [512, 2048], operations)
    return make_run({"linux": 1, "wine": 0.9}, cells)


@pytest.fixture(scope="module")
def html(run):
    return render_report([run])


def fold(page, summary):
    return page.locator("details", has=page.locator(f"> summary:has-text('{summary}')"))


def column(table, title):
    titles = [text.split("\n")[0] for text in table.locator("th").all_inner_texts()]
    cells = table.locator(f"tbody tr:visible td:nth-child({titles.index(title) + 1})")
    return [text.split("\n")[0] for text in cells.all_inner_texts()]


def download(page, link):
    with page.expect_download() as started:
        link.click()
    return started.value.suggested_filename, started.value.path().read_text(encoding="utf-8")


def test_tables_sort_by_value_and_filter(open_page, html):
    table = fold(open_page(html, unfold=True), "Every cell")
    table.get_by_role("button", name="Throughput").click()
    speeds = [float(text.replace(",", "")) for text in column(table, "Throughput")]
    assert len(speeds) == 48
    assert speeds == sorted(speeds)
    for _ in range(2):
        table.get_by_role("button", name="Mean").click()
    units = {"ms": 1e-3, "µs": 1e-6}
    means = [float(value) * units[unit] for value, unit in map(str.split, column(table, "Mean"))]
    assert means == sorted(means, reverse=True)

    table.get_by_role("searchbox").fill("WINE crt 512")
    assert sorted(column(table, "Operation")) == ["decrypt", "encrypt", "sign", "verify"]
    assert table.locator("output").inner_text() == "4 of 48 rows"
    table.get_by_role("searchbox").fill("")
    assert len(column(table, "Operation")) == 48


def test_charts_have_tooltips_and_save_as_svg_and_data_as_csv(open_page, html, run):
    page = open_page(html)
    figure = page.locator("figure", has_text="The study’s Table 4")
    figure.locator("[data-tip^='linux, 512']").hover()
    tip = page.locator(".tooltip").inner_text()
    assert re.fullmatch(r"linux, 512 bits: 10[67],\d+ signatures/s \([\d,]+ to [\d,]+\)", tip)

    name, svg = download(page, figure.get_by_role("button", name="Save as SVG"))
    texts = [it.text for it in ElementTree.fromstring(svg).iterfind(".//{*}text")]
    assert name == "signing.svg"
    assert {"Signing", "wine (Wine, not Windows)", "signatures/s"} <= set(texts)
    saved = download(page, page.get_by_role("link", name="comparisons.csv"))
    assert saved == ("comparisons.csv", export_table([run], "comparisons", "csv"))


def test_a_large_table_travels_compressed_and_is_saved_plain(open_page):
    run = make_run(rounds=800)
    page, expected = open_page(render_report([run])), export_table([run], "samples", "csv")
    link = page.get_by_role("link", name="samples.csv")
    packed = base64.b64decode(link.get_attribute("href").split(",")[1])
    assert gzip.decompress(packed).decode() == expected
    assert download(page, link) == ("samples.csv", expected)


def test_a_phone_needs_no_sideways_scroll_and_no_javascript(open_page, html):
    assert open_page(html, width=390, unfold=True).evaluate(SIDEWAYS) == 0
    page = open_page(html, width=390, java_script_enabled=False)
    assert "faster than “wine” (Wine, not Windows)" in page.locator("h1").inner_text()
    assert 330 < page.locator(".chart svg").first.bounding_box()["width"] < 390
    assert page.locator(".chart svg title").count() > 50
    assert page.locator("button").count() == 0
    fold(page, "Every cell").locator("summary").click()
    assert fold(page, "Every cell").locator("tbody tr:visible").count() == 48


def luminance(colour):
    channels = [int(part) / 255 for part in re.findall(r"\d+", colour)[:3]]
    linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


def test_text_has_contrast_in_both_themes_and_paper_is_light(open_page, html):
    page = open_page(html)
    colours = """() => [getComputedStyle(document.body).backgroundColor, ...new Set([
        ...[...document.querySelectorAll('.chart text')].map((it) => getComputedStyle(it).fill),
        ...[...document.querySelectorAll('p, small, a, b')].map((it) => getComputedStyle(it).color),
    ])]"""
    for media, scheme, is_dark in [
        ("screen", "light", False),
        ("screen", "dark", True),
        ("print", "dark", False),
    ]:
        page.emulate_media(media=media, color_scheme=scheme)
        paper, *inks = (luminance(colour) + 0.05 for colour in page.evaluate(colours))
        assert (paper < 0.2) == is_dark
        assert min(max(ink / paper, paper / ink) for ink in inks) >= 4.5


def test_hostile_names_stay_text(open_page):
    facts = {"cpu_model": HOSTILE, HOSTILE: [HOSTILE], "long": "x" * 500}
    variants = ["crt", *SHORT, "constructor", "__proto__", "a\x01b"]
    cells = make_cells(variants, operations=["decrypt", "encrypt"]) + make_cells(bits=[512, 1024])
    names = [SHORT[0], SHORT[2], HOSTILE, "constructor"]
    run = make_run(
        dict.fromkeys(names, 1.0),
        cells,
        targets={HOSTILE: make_target(facts=facts, error=HOSTILE, tools={HOSTILE: HOSTILE})},
        name=HOSTILE,
        run_id=HOSTILE,
        notices=[HOSTILE],
        config={HOSTILE: HOSTILE},
        exclusions=[Exclusion(cell=cells[-1]._replace(bits=8), status="void", reason=HOSTILE)],
    )
    for record in run.manifest.variants:
        record.safety_reason = record.safety_source = record.note = HOSTILE
    panel = Panel(HOSTILE, [HOSTILE], pd.DataFrame({HOSTILE: [HOSTILE]}))
    page = open_page(render_report([run], extra=[panel]), width=390, unfold=True)

    assert page.title().startswith(HOSTILE)
    assert (page.locator("script").count(), page.locator("img, [onerror]").count()) == (1, 0)
    assert page.locator("body").inner_text().count(HOSTILE) > 20
    assert set(SHORT) <= set(page.locator(".chart text").all_text_contents())
    assert page.evaluate(SIDEWAYS) == 0
    _, svg = download(page, page.locator("#variants .save").first)
    assert set(SHORT) <= {it.text for it in ElementTree.fromstring(svg).iterfind(".//{*}text")}
    _, text = download(page, page.get_by_role("link", name="throughput.csv"))
    targets = {row["target"] for row in csv.DictReader(text.splitlines())}
    assert targets == {"<script>", "'=1+1", HOSTILE, "constructor"}


def test_several_runs_fit_a_phone_and_their_links_lead_somewhere(open_page):
    runs = [make_run({"linux": 1, "windows": 0.9}, seed=seed) for seed in (1, 2)]
    page = open_page(render_report(runs, [HOSTILE, HOSTILE]), width=390, unfold=True)
    assert page.locator("h1").inner_text().startswith("Over 2 runs on one kind of machine")
    assert page.evaluate(SIDEWAYS) == 0
    anchors = page.evaluate("[...document.querySelectorAll('[id]')].map((it) => '#' + it.id)")
    links = page.evaluate("[...document.querySelectorAll('a[href^=\"#\"]')].map((it) => it.hash)")
    assert len(set(anchors)) == len(anchors)
    assert set(links) <= set(anchors)
