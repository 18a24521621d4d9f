"""The report in Chromium: the smoke preset's, and one of made-up results in states that smoke does not reach."""

import csv
import io
import os
import re
import shutil
from dataclasses import replace
from html.parser import HTMLParser

import made_up
import numpy as np
import pytest
from conftest import HOSTILE
from PIL import Image
from playwright.sync_api import expect, sync_playwright

from intentlab import files
from intentlab.analysis.cases import CaseResult
from intentlab.editing.outcomes import Criteria
from intentlab.editing.shortlist import Point
from intentlab.provenance.layout import Layout
from intentlab.provenance.records import Ledger
from intentlab.reporting import audit_pages, style
from intentlab.reporting.case_section import case_section
from intentlab.reporting.html import write_report
from intentlab.reporting.section import Section
from intentlab.vision.video import write_image, write_video

LAPTOP, PHONE = {"width": 1366, "height": 768}, {"width": 390, "height": 800}
CLEAN, HARMED, SAME, WORSE = (200, 195, 100, 10), (200, 120, 100, 10), (200, 200, 100, 100), (200, 90, 100, 150)
GOOD, HASTY, POOR = Point("line", 0.95, 0.3, 3), Point("local", 0.97, 0.2, 1), Point("line", 0.4, 0.1, 1)
OFFLINE = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="module")
def sent(smoke, tmp_path_factory):
    """The report as a folder that was sent to someone else."""
    return shutil.copytree(smoke.folder / "reports" / "smoke", tmp_path_factory.mktemp("inbox") / "report")


@pytest.fixture(scope="module")
def invented(tmp_path_factory):
    """A report of five pairs and four prompts. Its video's three panels are red, green and blue."""
    out, media = tmp_path_factory.mktemp("invented"), tmp_path_factory.mktemp("media")
    frame = np.kron(255 * np.eye(3)[None], np.ones((64, 64, 1))).astype(np.uint8)
    write_video(media / "video.mp4", [frame] * 30, 1)
    for name in (f"{end}-{number}.jpg" for end in ("highest", "lowest") for number in range(4)):
        write_image(media / name, frame)
    results = made_up.guarded_edits(
        (HARMED, CLEAN, "edited", [GOOD]),
        (CLEAN, HARMED, "edited", [GOOD]),
        (WORSE, SAME, "unchanged", [GOOD, GOOD, HASTY, POOR]),
        (SAME, SAME, "unchanged", [POOR]),
        ((200, 200, 1, 1), (200, 200, 1, 1), "absent", []),
    )
    with pytest.MonkeyPatch.context() as patch:  # Matplotlib's figures are slow, and the smoke preset has them
        patch.setattr(style, "save", lambda _, stem: write_image(stem.with_suffix(".png"), frame))
        edits = made_up.edits_shown(out, results, Criteria(), media / "video.mp4", replace(made_up.AGENT, papers=False))
    audit, audits = (
        made_up.audit("CartPole", {"a pole": 0.7, "a pole-1": 0.1, "a pole-1.5": 0, "soup": 0}),
        Section(out, "Audits"),
    )
    audit.prompts[0] = replace(audit.prompts[0], verdict="informative")
    audit_pages.add_verdicts(audits, "audits", "Verdicts", [(audit, media)])
    sections, jobs = {"editing": edits, "audits": audits.whole}, {"editing": "a", "audits": "b"}
    write_report(out, Ledger(Layout("mine", out)), sections, jobs, ["cases"], ["IIP"])
    return out


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which(os.environ.get("CHROMIUM", "chromium"))):
        pytest.skip("chromium is not on the PATH; install it or set CHROMIUM")
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=chromium, args=OFFLINE)
        yield launched
        launched.close()


@pytest.fixture
def visit(browser):
    """Opens a page of a report. The test fails on any error, dialog or request for something outside its folder."""
    opened, trouble = browser.new_page(), []
    opened.on("console", lambda message: message.type == "error" and trouble.append(message.text))
    opened.on("pageerror", lambda error: trouble.append(error))
    opened.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))

    def go(report, address="index.html", size=LAPTOP):
        opened.on("request", lambda r: r.url.startswith((report.as_uri(), "data:")) or trouble.append(r.url))
        opened.set_viewport_size(size)
        opened.goto((report / address).as_uri())
        return opened

    yield go
    opened.close()
    assert not trouble


@pytest.fixture
def page(visit, sent):
    return visit(sent)


def table(page, name):
    return page.locator(f'[id="tables/{name}"]')


def shown(rows):
    """The first cell of each row that a table's filters leave."""
    return rows.locator("tbody tr:visible td:first-child").all_inner_texts()


def test_the_first_screen_stands_alone_and_plays_a_video(page, sent):
    for told in (
        "It computed this report",
        "Inverse Inverse Planning (IIP)",
        "Inference-based Rewards for Reinforcement Learning",
        "Meta Motivo with its published weights, was not run",
        "95% confidence interval clears the bar",
        "Not a measure of the prompt: the run",
    ):
        expect(page.get_by_text(told).first).to_be_in_viewport(ratio=1)
    expect(page.locator(".showcase video")).to_be_in_viewport(ratio=1)
    page.wait_for_function("document.querySelector('.showcase video').currentTime > 0")
    claims = list(csv.DictReader((sent / "tables" / "claims.csv").read_text().splitlines()))
    for paper, tally in zip(("IIP", "InfeRL"), page.locator(".paper .tally").all_inner_texts(), strict=True):
        statuses = [claim["Status"] for claim in claims if claim["Paper"] == paper]
        assert all(
            f"{status} {statuses.count(status)} " in f"{tally} " for status in ("holds", "inconclusive", "not run")
        )
    assert "docs/" not in page.locator("main").inner_text()


def test_headings_are_words_and_terms_are_explained_where_they_appear(page):
    headings = page.locator("h1, h2, h3, th").all_inner_texts()
    assert not [heading for heading in headings if "_" in heading or re.match("[a-z]", heading)]
    beside = table(page, "audits").locator("+ .definitions").inner_text()
    assert all(f"{term} " in beside for term in ("published τ", "controlled τ", "Markov gap"))
    page.locator("#editing").get_by_role("link", name="B", exact=True).click()
    expect(page.locator(".meaning")).to_be_in_viewport(ratio=1)
    assert "backward map" in page.locator(".meaning").inner_text()


def test_a_skip_link_is_the_first_stop_of_the_keyboard(visit, invented):
    page = visit(invented, "pages/pair-1.html")
    page.keyboard.press("Tab")
    expect(page.get_by_role("link", name="Skip to the content")).to_be_in_viewport()
    page.keyboard.press("Enter")
    page.keyboard.press("Tab")
    assert page.locator("main :focus").inner_text().startswith("←")


def test_a_filter_takes_whole_words(visit, invented):
    audits = table(visit(invented), "audits")
    for typed, rows in {
        "informative": ["a pole"],
        "INFORM": ["a pole"],
        "pole-1": ["a pole-1"],
        "uninformative pol": ["a pole-1", "a pole-1.5"],
        '"constant reward"': ["(a constant reward)"],
        "formative": [],
        "[(*": [],
    }.items():
        audits.get_by_role("searchbox").fill(typed)
        assert shown(audits) == rows, typed
    audits.get_by_role("button", name="Show all").click()
    assert len(shown(audits)) == 5


def test_menus_pick_one_methods_outcome_and_the_choice_survives_going_back(visit, invented):
    page = visit(invented)
    pairs = table(page, "pairs")
    pairs.get_by_role("combobox", name="Guarded").select_option("harmed")
    assert shown(pairs) == ["wanted 1"]
    pairs.get_by_role("combobox", name="Guarded").select_option("")
    pairs.get_by_role("combobox", name="Bisection").select_option("harmed")
    assert shown(pairs) == ["wanted 0", "wanted 2"]
    pairs.get_by_role("searchbox").fill("amplified")
    for way_back in (page.go_back, page.locator(".up a").click):
        pairs.locator("tbody tr:visible td").last.click()
        page.wait_for_url("**/pair-3.html")
        way_back()
        expect(pairs.locator("output")).to_have_text("1 of 5 rows")
        assert shown(pairs) == ["wanted 2"] and pairs.get_by_role("searchbox").input_value() == "amplified"
        assert pairs.get_by_role("combobox", name="Bisection").input_value() == "harmed"


def test_a_pairs_page_leads_with_what_was_evaluated_and_accounts_for_its_search(visit, invented):
    harmed = visit(invented, "pages/pair-2.html")
    lead, whole = harmed.locator(".outcome").first.inner_text(), harmed.locator("main").inner_text()
    assert lead.startswith("Guarded search harmed") and "evaluation seeds 0–2" in lead and "200.0 → 120.0" in lead
    assert whole.index("harmed") < whole.index("reason for edited") < whole.index("The evaluation gave “harmed”")
    assert all(seeds in whole for seeds in ("search seeds 80–82", "90–93", "search seed 70"))
    unconfirmed = visit(invented, "pages/pair-3.html").locator("main").inner_text()
    assert "3 seemed to lower" in unconfirmed and "2 of those" in unconfirmed and "None was confirmed" in unconfirmed
    assert "reason for unchanged" not in unconfirmed and "The evaluation gave" not in unconfirmed
    assert "not confirmed" in (invented / "pages/pair-3/search-2.svg").read_text()
    assert "reason for unchanged" in (invented / "pages/pair-4.html").read_text()


def test_a_cases_page_shows_the_figures_of_its_row(smoke, tmp_path):
    (path,) = smoke.folder.glob("data/smoke/results/cases/case/*/*/case.json")
    own = files.read_as(path, CaseResult)
    judged = replace(own, case=replace(own.case, judged_by="a judge"), base=[[250, 123.4]], edited=[[240, 120.5]])
    content = case_section(tmp_path, made_up.AGENT, Criteria(), [(judged, path.parent)])
    (row,), (opened,) = content.front.blocks[-1].cells, content.pages.values()
    lead, returns = (next(block for block in opened.blocks if block.kind == kind) for kind in ("outcome", "table"))
    assert lead.status == "kept, not removed" and {lead.status, "123.4 → 120.5"} <= set(row)
    assert "123.4 → 120.5" in lead.text and "a judge" in lead.text
    assert ["a judge", "123.4", "120.5"] in [[cells[0], *cells[2:]] for cells in returns.cells]


def test_on_a_phone_outcomes_are_in_sight_and_a_videos_panels_are_stacked(visit, invented):
    page = visit(invented, size=PHONE)
    edges = page.locator("td .status").evaluate_all("all => all.map(one => one.getBoundingClientRect().right)")
    assert len(edges) > 15 and all(0 < edge <= PHONE["width"] for edge in edges)
    assert "not in this report: “Cases”" in page.locator(".not-run").inner_text()
    expect(page.locator(".brief .status", has_text="not run").first).to_be_in_viewport(ratio=1)
    videos = visit(invented, "pages/pair-1.html", PHONE).locator("video")
    expect(videos).to_have_count(3)
    page.wait_for_function("[...document.querySelectorAll('video')].every(video => video.currentTime > 0)")
    for channel, video in enumerate(videos.all()):
        picture = np.asarray(Image.open(io.BytesIO(video.screenshot())).convert("RGB"))
        assert len(picture) >= 240 and (picture[40, 20:-20].argmax(axis=1) == channel).all()
    videos.last.evaluate("video => video.pause()")
    page.wait_for_function("[...document.querySelectorAll('video')].every(video => video.paused)")
    page.set_viewport_size(LAPTOP)
    expect(videos).to_have_count(1)


def test_a_reader_sorts_filters_opens_a_pair_and_plays_its_video(page):
    assert "prove nothing" in page.locator(".notice").inner_text()
    returns = table(page, "agent_returns")
    for descending in (False, True):
        returns.get_by_role("button", name="Mean").click()
        means = [float(text) for text in returns.locator("td:nth-child(2)").all_inner_texts()]
        assert means == sorted(means, reverse=descending)
    returns.locator("input").fill("lieon")
    assert returns.locator("tbody tr:visible").count() == 2
    table(page, "pairs").locator("a").first.click()
    page.locator("video").evaluate("video => video.play()")
    page.wait_for_function("document.querySelector('video').currentTime > 0.2")
    assert page.locator(".charts img").evaluate_all("all => all.length > 1 && all.every(one => one.naturalWidth)")
    page.get_by_role("link", name="provenance", exact=True).first.click()
    assert page.locator(".job:target code").inner_text().startswith("editing/edit_section/")


def test_a_figure_shows_its_seeds_weights_and_parameters(page):
    basis = page.locator("#editing .plot ~ .basis").first
    assert re.search(r"Weights: walker \([0-9a-f]{12}\)", basis.inner_text())
    assert "pairs.seed 42" in basis.inner_text() and "evaluation.seeds 0, 1" in basis.inner_text()
    basis.locator("summary").click()
    assert basis.locator("dt:text-is('bisection.max_steps') + dd").inner_text() == "6"
    assert "ViT-B-32-quickgelu/openai" in page.locator("#audits .basis").first.inner_text()


def test_a_hostile_prompt_stays_text_and_nothing_overflows_a_phone(page):
    page.set_viewport_size(PHONE)
    for name in ("words", "audits"):
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
        table(page, name).locator("a", has_text="alert").first.click()
        assert page.locator("h1").inner_text().endswith(HOSTILE)
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
        page.go_back()


def test_every_link_leads_to_a_file_in_the_folder(sent):
    class Links(HTMLParser):
        def handle_starttag(self, tag, attributes):
            targets.extend(value for name, value in attributes if name in ("href", "src") and value != "data:,")

    for path in sent.rglob("*.html"):
        targets = []
        Links().feed(path.read_text())
        for file, _, anchor in (target.partition("#") for target in targets):
            found = (path.parent / file).resolve() if file else path
            assert found.is_file() and found.is_relative_to(sent), (path, file)
            assert not anchor or f'id="{anchor}"' in found.read_text()


def test_walker_results_are_not_counted_for_the_humanoid(sent):
    claims = [line for line in (sent / "tables" / "claims.csv").read_text().splitlines() if ",IIP," in line]
    assert all(",not run," in line for line in claims) and any("built-in walker" in line for line in claims)
