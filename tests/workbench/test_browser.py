"""The installed command in a real browser, on a folder and on MinIO."""

import json
import re
import shutil
from pathlib import Path

import boto3
import pytest
from passline.lib.display.addresses import address

from support.browser import chromium
from support.project import Project
from support.workbench import served


@pytest.fixture(scope="module")
def browser(full):
    with chromium() as started:
        yield started


@pytest.fixture(scope="module")
def site(full, tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("site"))
    shutil.copytree(full.project.store, project.store)
    with served(project) as root:
        yield project, root


@pytest.fixture
def new_page(browser):
    """A page must ask for nothing but loopback, and log no error or breach of its policy."""
    pages, requests, complaints = [], [], []

    def opened(**options):
        pages.append(page := browser.new_page(**options))
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", complaints.append)
        return page

    yield opened
    for page in pages:
        page.close()
    assert [text for text in complaints if "status of 401" not in str(text)] == []
    assert all(url.startswith("http://127.0.0.1:") for url in requests)


def press(page, key):
    with page.expect_navigation():
        page.keyboard.press(key)


def ids(page):
    return page.locator(".case > summary b").all_inner_texts()


def test_every_screen_fits_a_phone_in_dark_mode_and_runs_nothing_from_data(full, site, new_page):
    page, (_, root) = new_page(viewport={"width": 360, "height": 700}, color_scheme="dark"), site
    hostile, text = full.hostile, full.odd_ids[0]
    screens = [
        *("/", "/suites/odd", "/suites/support", "/suites/odd/reviews", "/traffic", "/events", "/events/e0"),
        address("comparisons", hostile.comparison_id, q=text[:40], category=text),
        address("comparisons", hostile.comparison_id, "cases", text),
        address("comparisons", full.blocked.comparison_id),
        address("runs", hostile.candidate.run_id, "against", hostile.baseline.run_id),
        address("suites", "odd", "cases", ".."),
    ]
    for index in ("/rankings", "/judges", "/canaries"):
        page.goto(root + index)
        screens += [index, page.locator(f"main a[href^='{index}/']").first.get_attribute("href")]
    for screen in screens:
        assert page.goto(root + screen).status == 200, screen
        page.evaluate("document.querySelectorAll('details').forEach(part => part.open = true)")
        found = page.evaluate("""[
            document.documentElement.scrollWidth, window.ran, document.querySelectorAll("img, i, [onmouseover]").length,
            document.scripts.length, getComputedStyle(document.body).backgroundColor,
        ]""")
        assert found == [360, None, 0, 1, "rgb(16, 19, 25)"], screen


def test_a_filter_has_an_address_and_back_restores_both_list_and_controls(full, site, new_page):
    page = new_page()
    page.goto(f"{site[1]}/comparisons/{full.blocked.comparison_id}")
    with page.expect_navigation():
        page.locator(".stages li", has_text="Access").get_by_role("link").click()
    page.keyboard.press("/")
    page.keyboard.type("crew40")
    press(page, "Enter")
    assert (ids(page), "q=crew40" in page.url, "category" in page.url) == (["guest-staff-code"], True, False)

    page.go_back()
    assert (len(ids(page)), page.input_value("[name=q]"), page.input_value("[name=stage]")) == (16, "", "Access")


def test_cases_are_reviewed_labelled_and_drafted_by_keyboard_alone(full, site, new_page):
    page, (project, root) = new_page(), site
    page.goto(f"{root}/comparisons/{full.blocked.comparison_id}?change=regression")
    first, second, third, fourth = ids(page)[:4]
    for key in "rcjk":
        press(page, key)
    for key, why in (("w", "check just looks wrong"), ("l", "label cannot hold")):
        page.keyboard.press(key)
        page.keyboard.type(why)
        press(page, "Control+Enter")
    assert fourth in page.locator("h1").inner_text()
    assert project.sql("SELECT case_id, finding, note FROM case_reviews ORDER BY reviewed_at") == [
        (first, "confirmed", None),
        (second, "wrong_check", "check just looks wrong"),
        (third, "wrong_label", "label cannot hold"),
    ]

    page.goto(f"{root}/comparisons/{full.judged.comparison_id}")
    page.get_by_text("Label answers for the judge").press("Enter")
    with page.expect_navigation():
        page.get_by_text("Start labelling").press("Enter")
    page.keyboard.press("n")
    page.keyboard.type("a note\n")
    page.keyboard.press("Escape")
    for key in "xyy":
        press(page, key)
    labels = project.sql("SELECT label, note FROM reviews ORDER BY imported_at")
    assert labels == [("unsupported", "a note"), ("supported", None), ("supported", None)]

    page.goto(f"{root}/events")
    press(page, "r")
    page.keyboard.press("d")
    page.keyboard.type("No answer")
    press(page, "Enter")
    assert "The draft is stored" in page.get_by_role("status").inner_text()


def test_on_a_bucket_with_a_token_and_from_the_buckets_own_pages(full, project, minio_url, minio_bucket, new_page):
    client, bucket, root = boto3.client("s3"), minio_bucket.removeprefix("s3://"), Path(full.project.store)
    for path in root.rglob("*"):
        if path.is_file() and re.search("support|cases/|passline.json", key := str(path.relative_to(root))):
            kind = "text/html; charset=utf-8" if path.suffix == ".html" else "application/octet-stream"
            client.put_object(Bucket=bucket, Key=f"evals/{key}", Body=path.read_bytes(), ContentType=kind)
    project.store, token, page = f"{minio_bucket}/evals", "a-token-for-the-tests", new_page()

    with served(project, PASSLINE_VIEW_TOKEN=token) as address:
        page.goto(f"{address}/comparisons/{full.blocked.comparison_id}/cases/return-window")
        page.get_by_label("Token").fill(token)
        press(page, "Enter")
        assert page.locator("ins").first.inner_text() == "45"
        page.get_by_label("Your name").fill("first")
        page.keyboard.press("Escape")
        press(page, "c")
        assert page.get_by_label("Your name").input_value() == "first"
        press(page, "h")
        assert "broken passed it in 0 of 1 run" in page.locator("header").inner_text()
    assert project.sql("SELECT case_id, reviewer FROM case_reviews") == [("return-window", "first")]

    public = {
        "Effect": "Allow",
        "Principal": "*",
        "Action": "s3:GetObject",
        "Resource": f"arn:aws:s3:::{bucket}/evals/reports/*",
    }
    client.put_bucket_policy(Bucket=bucket, Policy=json.dumps({"Version": "2012-10-17", "Statement": [public]}))
    page.goto(f"{minio_url}/{bucket}/evals/reports/support/index.html")
    page.locator("tbody a").first.click()
    page.get_by_text("This suite over time").click()
    page.wait_for_url("**/index.html")
    assert page.locator("h2").inner_text() == "broken: fail"
