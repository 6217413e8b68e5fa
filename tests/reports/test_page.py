"""report.html in a real browser."""

import shlex

import pytest

from support.browser import chromium


@pytest.fixture(scope="module")
def browser(blocked, hostile, flaky, agent, many):
    with chromium() as started:
        yield started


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


def test_a_report_uses_its_room_and_says_where_the_rest_is(visit, many):
    page = visit(many, "#case-c800")
    assert page.locator("#case-c800 .body").is_visible()
    assert page.locator(".case").count() == 1000

    page.evaluate("location.hash = 'case-c999'")
    page.get_by_text("That case is not in this file").wait_for()
    rest = page.locator("#rest").inner_text()
    assert "1,000 of the 1,103" in rest and "passline view" in rest


def test_a_filter_by_check_gives_every_case_that_fails_it_and_no_fix(visit, blocked):
    page, now = visit(blocked), blocked.comparison.candidate
    page.select_option("[name=check]", "citations")

    query = (
        f"SELECT case_id FROM grades WHERE run_id = '{now.run_id}' AND check_name = 'citations' AND outcome = 'fail'"
    )
    assert visible_ids(page) == {id for (id,) in blocked.project.sql(query)}
    assert len(visible_ids(page)) == now.checks["citations"].failed
    assert page.locator("#group-worsened .findings li", has_text="Not new").count()


def test_a_search_reads_only_the_data(visit, many):
    page = visit(many)
    for word in ("case", "pass", "baseline", "characters", "split"):
        page.fill("[name=text]", word)
        assert visible_ids(page) == set(), word
    page.fill("[name=text]", "三十")
    assert visible_ids(page) == {"a-chinese"}


def test_a_gate_and_a_stage_lead_to_their_cases_and_back_restores_the_list(visit, blocked):
    page = visit(blocked)
    page.get_by_label("The cases of critical").click()
    page.get_by_text("21 of the").wait_for()
    assert "in 21 cases" in page.locator(".gates li").first.inner_text()

    page.locator(".stages li", has_text="Access").get_by_role("link").click()
    page.get_by_text("16 of the").wait_for()
    page.fill("[name=text]", "crew40")
    page.goto("about:blank")
    page.go_back()
    assert (page.input_value("[name=text]"), visible_ids(page)) == ("crew40", {"guest-staff-code"})
    page.go_back()
    page.get_by_text("21 of the").wait_for()
    assert (page.input_value("[name=stage]"), page.is_checked("[name=critical]")) == ("", True)


def test_a_late_difference_and_one_in_chinese_are_marked_in_their_surroundings(visit, many):
    page = visit(many, "#case-a-long")
    now = page.locator("#case-a-long pre").last
    assert now.locator("ins").all_inner_texts() == ["30"]
    assert "characters that both have" in now.inner_text() and now.inner_text().endswith("many things. 30 days")
    assert [page.locator(f"#case-a-chinese {tag}").all_text_contents() for tag in ("del", "ins")] == [["四"], ["三"]]


def test_a_latin_word_that_begins_arabic_text_is_at_its_right(visit, many):
    page = visit(many, "#case-a-arabic")
    left_of = """(element, word) => {
        const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT), range = new Range();
        while (!walker.nextNode().data.includes(word));
        const start = walker.currentNode.data.indexOf(word);
        range.setStart(walker.currentNode, start);
        range.setEnd(walker.currentNode, start + word.length);
        return range.getBoundingClientRect().left;
    }"""
    for place in ("pre", ".findings code"):
        element = page.locator(f"#case-a-arabic {place}").last
        assert (
            element.evaluate(left_of, "iPhone") > element.evaluate(left_of, "يمكن") > element.evaluate(left_of, "شهر")
        )


def test_the_keyboard_and_a_printer_reach_everything(visit, blocked, many):
    page = visit(blocked)
    page.emulate_media(media="print")
    assert page.locator(".case .outputs:visible").count() == page.locator(".case").count()
    page.emulate_media(media="screen")
    page.press("#group-regression .more", "Enter")
    assert page.evaluate("document.activeElement.parentElement === document.querySelector('.later')")

    clipped = """[...document.querySelectorAll(".case[open] .body *")]
        .filter((part) => getComputedStyle(part).overflowY !== "visible")
        .filter((part) => part.scrollHeight > part.clientHeight || part.scrollWidth > part.clientWidth)
        .map((part) => part.tabIndex)"""
    assert set(visit(many, "#case-a-long").evaluate(clipped)) == {0}


def test_a_report_in_the_store_leads_to_its_trend_and_a_copy_has_no_dead_link(browser, visit, blocked):
    assert not visit(blocked).get_by_text("This suite over time").is_visible()
    page = browser.new_page(viewport={"width": 390, "height": 800})
    page.goto(f"file://{blocked.comparison.report}")
    page.get_by_text("This suite over time").click()
    _, verdict, rate = (cell.bounding_box() for cell in page.locator(".trend tbody td").all()[:3])
    assert max(verdict["x"] + verdict["width"], rate["x"] + rate["width"]) <= 390
    page.close()
