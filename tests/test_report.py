import os
import shutil
from html.parser import HTMLParser

import pytest
from conftest import HOSTILE
from playwright.sync_api import sync_playwright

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


@pytest.fixture
def page(sent):
    if not (chromium := shutil.which(os.environ.get("CHROMIUM", "chromium"))):
        pytest.skip("chromium is not on the PATH; install it or set CHROMIUM")
    with sync_playwright() as playwright:
        browser, trouble = playwright.chromium.launch(executable_path=chromium, args=OFFLINE), []
        opened = browser.new_page()
        opened.on("console", lambda message: message.type == "error" and trouble.append(message.text))
        opened.on("pageerror", lambda error: trouble.append(error))
        opened.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
        opened.on("request", lambda r: r.url.startswith((sent.as_uri(), "data:")) or trouble.append(r.url))
        opened.goto((sent / "index.html").as_uri())
        yield opened
        browser.close()
    assert not trouble


def test_a_reader_sorts_filters_opens_a_pair_and_plays_its_video(page):
    assert "prove nothing" in page.locator(".notice").inner_text()
    returns = page.locator('[id="tables/agent_returns"]')
    for descending in (False, True):
        returns.get_by_role("button", name="Mean").click()
        means = [float(text) for text in returns.locator("td:nth-child(2)").all_inner_texts()]
        assert means == sorted(means, reverse=descending)
    returns.locator("input").fill("lieon")
    assert returns.locator("tbody tr:visible").count() == 2
    page.locator('[id="tables/pairs"] a').first.click()
    page.locator("video").evaluate("video => video.play()")
    page.wait_for_function("document.querySelector('video').currentTime > 0.2")
    assert page.locator(".plot img").evaluate("image => image.naturalWidth") > 0
    page.get_by_role("link", name="provenance", exact=True).first.click()
    assert page.locator(".job:target h3").inner_text().startswith("editing/edit_section/")


def test_a_figure_shows_its_seeds_weights_and_parameters(page):
    basis = page.locator("#editing .plot ~ .basis").first
    assert "Weights: walker (6ea3761c4b34)" in basis.inner_text()
    assert "pairs.seed 42" in basis.inner_text() and "evaluation.seeds 0, 1" in basis.inner_text()
    basis.locator("summary").click()
    assert basis.locator("dt:text-is('bisection.max_steps') + dd").inner_text() == "6"
    assert "ViT-B-32-quickgelu/openai" in page.locator("#audits .basis").first.inner_text()


def test_a_hostile_prompt_stays_text_and_nothing_overflows_a_phone(page):
    page.set_viewport_size({"width": 390, "height": 800})
    for table in ("words", "audits"):
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
        page.locator(f'[id="tables/{table}"] a', has_text="alert").first.click()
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
