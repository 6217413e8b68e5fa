"""Who may reach the workbench, what it stores, and what it says when the store fails."""

import re
import shutil
from html import unescape
from pathlib import Path

import pytest
from passline.web.guard import Guard

from support.services import free_port
from support.workbench import Visitor, words

TOKEN = "a-token-for-the-tests"


def files_of(project):
    return {path: path.stat().st_mtime_ns for path in Path(project.store).rglob("*")}


@pytest.mark.parametrize(
    "host", ["evil.example", "127.0.0.1.evil.example:4300", "192.0.2.1", "", "[", "localhost@evil.example"]
)
def test_a_foreign_host_name_is_refused(project, host):
    response = Visitor(project).get("/", headers={"Host": host})
    assert (response.status_code, project.store in response.text) == (400, False)


@pytest.mark.parametrize(
    "headers",
    [
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site", "Origin": "http://127.0.0.1:8000"},
        {"Origin": "http://127.0.0.1:8000"},
        {"Origin": "null"},
    ],
)
def test_a_write_from_another_site_stores_nothing(full, copy, headers):
    before, form = files_of(copy), {"name": "x", "reason": "y", "force": "on"}
    response = Visitor(copy).post(f"/runs/{full.blocked.candidate.run_id}/promote", data=form, headers=headers)
    assert (response.status_code, files_of(copy)) == (403, before)


def test_a_token_guards_every_page_and_a_browser_signs_in_once(full):
    visitor = Visitor(full.project, Guard(TOKEN, frozenset({"evals.example"})), read_only=True)
    page = f"/comparisons/{full.blocked.comparison_id}?change=fix"
    for address in ("/", page, "/events", "/nothing"):
        assert "support" not in visitor.words(address, 401)
    assert visitor.get("/health").status_code == 200
    assert visitor.get("/", headers={"Authorization": f"Bearer {TOKEN}x"}).status_code == 401
    as_a_script = {"Authorization": f"Bearer {TOKEN}"}
    assert visitor.get("/", headers=as_a_script | {"Host": "evals.example"}).status_code == 200
    assert visitor.get("/", headers=as_a_script | {"Host": "other.example"}).status_code == 400

    then = unescape(re.search(r'name="then" value="(.*?)"', visitor.html(page, 401))[1])
    visitor.submit("/sign-in", 401, token="é", then=then)
    assert str(visitor.submit("/sign-in", token=TOKEN, then=then).url).endswith(page)
    assert TOKEN not in str(dict(visitor.cookies))
    assert visitor.submit("/sign-in", token=TOKEN, then="//evil.example/").url.host == "127.0.0.1"


@pytest.mark.parametrize(
    "arguments, environment, message",
    [
        (["--host", "0.0.0.0"], {}, "Set PASSLINE_VIEW_TOKEN"),
        ([], {"PASSLINE_VIEW_TOKEN": "short"}, "too easy to guess"),
        ([], {"PASSLINE_VIEW_URL": "https://evals.example/passline"}, "no path"),
        (["--suite", "missing.yaml"], {}, "missing.yaml"),
    ],
)
def test_the_command_refuses_before_it_listens(project, arguments, environment, message):
    done = project.command("view", "--no-browser", *arguments, **environment)
    assert (done.returncode, message in done.stderr) == (2, True), done.stderr


def test_read_only_offers_no_write_and_refuses_each(full, copy):
    before, visitor = files_of(copy), Visitor(copy, read_only=True)
    comparison = f"/comparisons/{full.judged.comparison_id}"
    for address in (
        "/",
        "/suites/support",
        comparison,
        f"{comparison}/cases/a",
        "/suites/judged/reviews",
        "/events/e0",
    ):
        assert 'method="post"' not in visitor.html(address)
    for address in (f"{comparison}/review?id=a", f"{comparison}/sheets", f"{comparison}/decide", "/drafts?id=e0"):
        assert "--read-only" in visitor.submit(address, 403, finding="confirmed", reason="x").text
    assert files_of(copy) == before


def test_every_answer_carries_a_strict_policy(reader):
    for address in ("/", "/nothing", "/comparisons/0"):
        policy = reader.get(address).headers["content-security-policy"]
        assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy and "unsafe" not in policy


@pytest.mark.parametrize(
    "pattern", ["grades/**/*.parquet", "outputs/**/*.parquet", "runs/**/*.parquet", "reports/**/comparison.json"]
)
def test_a_damaged_file_gives_a_page_that_names_it(full, copy, pattern):
    for path in Path(copy.store).glob(pattern):
        path.write_bytes(path.read_bytes()[:100])
    text = Visitor(copy).words(f"/comparisons/{full.blocked.comparison_id}", 503)
    assert "The store could not be read" in text and f"store/{pattern.partition('/')[0]}/" in text


@pytest.mark.parametrize("table", ["grades", "outputs", "cases", "changes", "gradings"])
def test_a_missing_file_is_never_shown_as_a_list_with_no_failures(full, copy, table):
    shutil.rmtree(Path(copy.store, table))
    assert "The store could not be read" in Visitor(copy).words(f"/comparisons/{full.blocked.comparison_id}", 503)


def test_a_store_that_is_out_of_reach_gives_a_page_that_says_so(project, monkeypatch):
    monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{free_port()}")
    monkeypatch.setattr("botocore.endpoint.time.sleep", lambda seconds: None)
    project.store = "s3://bucket/evals"
    response = Visitor(project).get("/")
    assert (response.status_code, "s3://bucket/evals failed" in words(response.text)) == (503, True)
