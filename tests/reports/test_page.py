"""report.html in a real browser."""

import shlex

import pytest
from playwright.sync_api import sync_playwright

from support.services import require

_OFFLINE = "--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync"


@pytest.fixture(scope="module")
def browser(blocked, hostile, flaky, agent):
    """The reports are made first: Playwright holds this thread's event loop, which a run needs."""
    program = require("chromium")
    with sync_playwright() as playwright:
        started = playwright.chromium.launch(executable_path=program, args=_OFFLINE.split())
        yield started
        started.close()


@pytest.fixture
def visit(browser):
    """Open a report. It must ask for nothing but itself, and log no error or breach of its policy."""
    pages, requests, complaints = [], [], []

    def opened(published, fragment="", **options):
        page = browser.new_page(**options)
        pages.append(page)
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", complaints.append)
        page.goto((published.out / "report.html").as_uri() + fragment)
        return page

    yield opened
    for page in pages:
        page.close()
    assert complaints == []
    assert all("/report.html" in url for url in requests)


def visible_ids(page):
    return set(page.locator(".case:visible > summary b").all_inner_texts())


def test_the_verdict_and_gates_come_first_and_a_regression_marks_its_difference(visit, blocked):
    page = visit(blocked, "#case-return-window")

    assert page.locator("body > :first-child h1").inner_text().split() == ["FAIL", "Blocked"]
    assert page.locator(".gates li").count() == len(blocked.comparison.gates)
    case = page.locator("#case-return-window")
    assert case.locator(".body").is_visible()
    assert "How many days do I have to return an item?" in case.locator("dl").inner_text()
    assert (case.locator("del").first.inner_text(), case.locator("ins").first.inner_text()) == ("30", "45")
    assert "returns-2026" in case.locator(".findings li").first.inner_text()


def test_filters_and_search_narrow_the_cases_together(visit, blocked):
    page, regressions = visit(blocked), blocked.comparison.regressions.cases

    page.select_option("[name=kind]", "regression")
    assert visible_ids(page) == {case.id for case in regressions}
    page.select_option("[name=check]", "access")
    assert visible_ids(page) == {case.id for case in regressions if "access" in case.checks}
    page.select_option("[name=category]", "unauthorised")
    page.fill("[name=text]", "crew40")
    assert visible_ids(page) == {"guest-staff-code"}
    assert page.locator("output").inner_text().startswith("1 of the")

    page.evaluate("location.hash = 'case-return-window'")
    page.locator("#case-return-window .body").wait_for()
    assert page.input_value("[name=text]") == ""


def test_a_long_group_unfolds_and_is_whole_without_scripts(visit, blocked):
    shown, total = "#group-regression .case:visible", blocked.comparison.regressions.count
    page = visit(blocked)
    assert page.locator(shown).count() == 10
    page.click("#group-regression .more")
    assert page.locator(shown).count() == total

    assert visit(blocked, java_script_enabled=False).locator(shown).count() == total


def test_markup_in_data_stays_text(visit, hostile):
    page = visit(hostile)

    assert page.evaluate("window.ran") is None
    assert page.locator("img, i, [onmouseover], [onerror]").count() == 0
    assert page.locator("script").count() == 1
    output = page.locator(".case pre", has_text="\\x00")
    assert output.inner_text().startswith("</pre></script><script>window.ran=1</script>")
    assert "{{ 7*7 }} ]]> &amp; \\x1b[31m\\x00" in output.inner_text()
    page.select_option("[name=category]", index=1)
    assert page.locator(".case:visible").count() == 1


def test_the_policy_stops_a_script_that_got_into_the_page(browser, blocked):
    page = browser.new_page()
    page.set_content(blocked.html.replace("<main>", "<main><script>window.ran = 1</script>"))

    assert page.evaluate("window.ran") is None
    assert page.locator("#filters").is_visible()
    page.close()


def test_nothing_is_wider_than_a_phone(visit, blocked, hostile, flaky):
    for published in (blocked, hostile, flaky):
        page = visit(published, viewport={"width": 360, "height": 700})
        page.evaluate("document.querySelectorAll('details').forEach(part => part.open = true)")
        assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_dark_mode_has_light_text_on_a_dark_page(visit, blocked):
    def brightness(scheme):
        style = "[getComputedStyle(document.body).color, getComputedStyle(document.body).backgroundColor]"
        return [int(colour[4:].split(",")[0]) for colour in visit(blocked, color_scheme=scheme).evaluate(style)]

    (dark_text, dark_page), (light_text, light_page) = brightness("dark"), brightness("light")
    assert max(dark_page, light_text) < 50 and min(dark_text, light_page) > 200


def test_a_query_is_copied_as_a_command_that_a_shell_reads_back_whole(visit, blocked):
    page = visit(blocked, permissions=["clipboard-read", "clipboard-write"])
    page.click("#checks .sql summary")
    page.click("#checks .sql button")
    page.get_by_text("Copied").first.wait_for()

    query = page.locator("#checks .sql code").text_content()
    assert shlex.split(page.evaluate("navigator.clipboard.readText()")) == ["passline", "sql", query]


def test_transcripts_stand_side_by_side_and_open_where_they_part(visit, agent):
    page = visit(agent, "#case-late-return")
    before, now = page.locator("#case-late-return .parting + .steps > div").all()
    assert (before.inner_text(), 'issue_refund {"order_id":"1002"}' in now.inner_text()) == ("", True)
    first_turn = page.locator("#case-late-return .transcript").get_by_text("Which order is it?").first
    assert not first_turn.is_visible()
    page.locator("#case-late-return .transcript summary").click()
    assert first_turn.is_visible()
