"""The report in a real Chromium."""

from pathlib import Path

import pytest
import yaml
from playwright.sync_api import expect, sync_playwright

from tests.machine import DONE, bash, tested_by
from tests.report.records import hostile, shop, store, timed
from tests.surroundings import require
from zelda.report.html.page import run_html

pytestmark = pytest.mark.surroundings
AGAINST = {"working-tree": [5, 4, 5, 3, 5, 4], "ref:main": [2, 1, 4, 1, 3, 2]}


@pytest.fixture
def browser():
    with sync_playwright() as playwright:
        offline = ["--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND"]
        started = playwright.chromium.launch(executable_path=require("chromium"), args=offline)
        yield started
        started.close()


def written(run, results):
    file = run.folder.path / "report.html"
    file.write_bytes(run_html(run, results))
    return file.as_uri()


def unfold(page):
    page.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")


def test_hostile_text_stays_text_even_without_the_policy(browser, results):
    page = browser.new_page(bypass_csp=True, viewport={"width": 375, "height": 700})
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    page.goto(address := written(hostile(results), results))
    unfold(page)

    assert page.evaluate("window.hacked") is None
    assert page.locator("script, img, [onerror], [style], a:not([href^='#'])").count() == 0
    assert requested == [address]
    assert page.inner_text("body").count("<script>window.hacked=1</script>") > 100
    assert page.evaluate("document.documentElement.scrollWidth") == 375


def test_the_policy_allows_the_style_and_no_script(browser, results):
    page, complaints = browser.new_page(), []
    page.on("console", lambda message: complaints.append(message.text))
    page.goto(written(shop(results, AGAINST), results))
    light = page.evaluate("getComputedStyle(document.body).backgroundColor")
    page.emulate_media(color_scheme="dark")

    assert page.evaluate("getComputedStyle(document.body).backgroundColor") != light
    assert complaints == []
    page.evaluate(
        "document.body.append(Object.assign(document.createElement('script'), {text: 'ran = 1'}))"
    )
    assert page.evaluate("window.ran") is None


def test_vs_codes_theme_wins_over_the_systems_and_paper_is_light(browser, results):
    page = browser.new_page()
    page.goto(written(shop(results, AGAINST), results))

    def background(system, theme="", media="screen"):
        page.emulate_media(color_scheme=system, media=media)
        page.evaluate("theme => document.body.className = theme", theme)
        return page.evaluate("getComputedStyle(document.body).backgroundColor")

    assert background("light", "vscode-dark") == background("dark")
    assert background("dark", "vscode-light") == background("light")
    assert background("dark", media="print") == background("light")


def test_a_trial_leads_to_its_evaluation_without_javascript(browser, results):
    page = browser.new_page(java_script_enabled=False, viewport={"width": 375, "height": 700})
    page.goto(written(shop(results, AGAINST), results))
    expect(page.locator("h1")).to_contain_text("Keep this edit: the agent passes more often")

    page.locator(".trials").get_by_label("csv-export #4 (with your edit): error").click()

    expect(page.locator(":target").get_by_text("API_UNAVAILABLE")).to_be_in_viewport()
    expect(page.locator(".evaluation[open]")).to_have_count(1)


def test_two_hundred_evaluations_fit_a_phone_and_the_failures_can_be_picked_out(browser, results):
    suites = [f"subscription-renewal-{number}" for number in range(10)]
    made = timed("working-tree", 0.7, suites=suites, n=10, passed=9)
    made += timed("ref:HEAD", suites=suites, n=10)
    page = browser.new_page(viewport={"width": 375, "height": 700})
    page.goto(written(store(results, made), results))

    assert page.evaluate("document.documentElement.scrollHeight") < 6_000
    expect(page.get_by_role("navigation").get_by_text("Evaluations")).to_be_visible()
    page.get_by_label("Show only those that did not pass").check()
    unfold(page)
    expect(page.locator(".evaluation:visible")).to_have_count(10)
    assert page.evaluate("document.documentElement.scrollWidth") == 375


def test_a_scripted_run_shows_its_diff_and_transcript(browser, machine):
    script = yaml.safe_dump({"agent": [bash("echo '<script>x</script>' > made.txt"), DONE]})
    files = {"zelda/test-make.yaml": tested_by("test -f made.txt"), "script.yaml": script}
    project = machine.project(files)
    assert machine.zelda(project, "run", "--scripted", "script.yaml").code == 0
    page = browser.new_page()
    page.goto(Path(machine.zelda(project, "report", "latest").out.strip()).as_uri())
    unfold(page)

    expect(page.locator("header")).to_contain_text("Scripted")
    expect(page.locator(".diff .added")).to_have_text("+<script>x</script>")
    expect(page.locator(".step").first).to_contain_text("Bash echo")
