"""Tokens and sessions, against an application that issues and checks them."""

import asyncio
import json
import re

import pytest
from aiohttp import web
from passline.flows import InputError
from passline.schemas.errors import RunStopped

from support.endpoint import completion
from support.project import yes_cases

SECRET = "s3cret +/{{ 0123456789"


class App:
    """Only its latest token is good."""

    def __init__(self, endpoint):
        self.logins, self.asks, self.good = [], [], None
        self.issue = lambda token: {"access_token": token}
        self.answer = lambda request: "yes"
        self.login_s = 0.02
        endpoint.reply = self._reply
        login = {"url": f"{endpoint.url}/token", "body": {"secret": "${APP_SECRET}"}}
        self.system = {"type": "http", "url": endpoint.url + "/chat/{{ session }}", "login": login, "attempts": 1}
        self.system["headers"] = {"Authorization": "Bearer {{ token }}"}

    async def _reply(self, request):
        if request.path == "/token":
            self.logins.append(request)
            await asyncio.sleep(self.login_s)
            self.good = f"token/{len(self.logins)}-0123456789"
            return self.issue(self.good)
        self.asks.append(request)
        is_let_in = request.headers["authorization"] == f"Bearer {self.good}"
        return self.answer(request) if is_let_in else web.Response(status=401)


@pytest.fixture
def app(endpoint, monkeypatch):
    monkeypatch.setenv("APP_SECRET", SECRET)
    return App(endpoint)


def test_calls_share_one_login_and_one_renewal_which_is_no_attempt(project, app):
    def expire_midway(request):
        if len(app.asks) == 20:
            app.good = None
        return "yes"

    app.answer, app.login_s = expire_midway, 0.1
    project.define(yes_cases(40), {"app": app.system})
    assert project.evaluate("app").candidate.passed == 40
    assert [login.body for login in app.logins] == [{"secret": SECRET}] * 2
    assert len(app.asks) > 41
    assert project.sql("SELECT DISTINCT attempt, http_status FROM attempts") == [(1, 200)]
    assert set(app.asks[0].body) == {"id", "question", "context"}


def test_a_token_is_renewed_before_its_end_and_the_wait_is_not_the_calls_time(project, app):
    app.issue, app.login_s = lambda token: {"access_token": token, "expires_in": "0.01"}, 0.6
    project.define(yes_cases(2), {"app": app.system | {"concurrency": 1, "deadline_s": 0.5}})
    assert project.evaluate("app").candidate.passed == 2
    assert (len(app.logins), len(app.asks)) == (2, 2)


def test_a_case_that_a_new_token_does_not_help_fails_and_a_system_that_takes_none_gets_no_verdict(project, app):
    app.answer = lambda request: web.Response(status=401) if request.body["id"] == "c001" else "yes"
    project.define(yes_cases(3), {"app": app.system | {"concurrency": 1}})
    assert project.evaluate("app").candidate.statuses == {"ok": 2, "http_error": 1}
    assert len(app.logins) == 2

    app.answer = lambda request: web.Response(status=401)
    project.define(systems={"app": app.system})
    with pytest.raises(RunStopped, match="HTTP 401"):
        project.evaluate("app")
    assert len(app.logins) == 4


def test_a_model_takes_client_credentials_as_a_form_and_a_login_is_retried(project, endpoint, app):
    issue, app.answer = app.issue, lambda _: completion("yes")
    app.issue = lambda token: issue(token) if len(app.logins) > 1 else web.Response(status=503)
    login = app.system["login"] | {"headers": {"Content-Type": "application/x-www-form-urlencoded"}}
    login["body"] = {"grant_type": "client_credentials", "client_secret": "${APP_SECRET}"}
    model = {"type": "openai", "base_url": endpoint.url, "model": "m", "headers": app.system["headers"], "login": login}
    project.define(yes_cases(2), {"app": model})
    assert project.evaluate("app").candidate.passed == 2
    assert [each.body for each in app.logins] == [{"grant_type": "client_credentials", "client_secret": SECRET}] * 2


def test_a_login_that_fails_stops_the_run_at_once_and_it_resumes_with_the_right_secret(project, app):
    def refuse(_):
        return web.json_response({"error": f"wrong: {app.logins[-1].body}"}, status=401)

    def expire(request):
        app.good, app.issue = None, refuse
        return "yes"

    issue, app.answer = app.issue, expire
    project.define(yes_cases(5), {"app": app.system})
    stopped = project.command("run", "suite.yaml", "--candidate", "app")
    assert (stopped.returncode, len(app.logins)) == (4, 2)
    assert "its login failed: HTTP 401" in stopped.stderr
    assert "0123456789" not in stopped.stdout + stopped.stderr + project.stored_text()

    app.issue, app.answer, asked = issue, lambda _: "yes", len(app.asks)
    run_id = re.findall(r"passline resume ([\w-]+)", stopped.stderr)[0]
    assert project.command("resume", run_id, APP_SECRET="another-secret").returncode == 0
    assert len(app.asks) == asked + 4
    assert len({ask.path for ask in app.asks}) == len(app.asks)


def test_a_reply_with_the_token_elsewhere_is_not_quoted_and_the_path_can_be_corrected(project, app):
    app.issue = lambda token: {"jwt": token}
    project.define(yes_cases(1), {"app": app.system})
    with pytest.raises(RunStopped, match=r"no token at \$.access_token; its keys are jwt") as stopped:
        project.evaluate("app")
    assert "0123456789" not in str(stopped.value)

    project.define(yes_cases(1), {"app": app.system | {"login": app.system["login"] | {"token": "$.jwt"}}})
    assert project.command("resume", re.findall(r"passline resume ([\w-]+)", str(stopped.value))[0]).returncode == 0


def test_the_token_and_the_logins_secrets_are_kept_nowhere(project, app):
    def echo(request):
        seen = json.dumps([request.path, request.headers, request.body]).replace("/", "\\/")
        return web.Response(text=seen, status={"c000": 200, "c001": 500}[request.body["id"]])

    app.answer = echo
    app.system["url"] += "?t={{ token }}"
    app.system["body"] = {"id": "{{ id }}", "t": "{{ token }}"}
    app.system["login"]["headers"] = {"X-Client": "literal-0123456789"}
    app.system["login"]["body"]["password"] = "other-0123456789"
    project.define(yes_cases(2), {"app": app.system})
    planned = project.command("run", "suite.yaml", "--candidate", "app", "--dry-run")
    assert ('"t": "[secret]"' in planned.stdout, app.logins) == (True, [])

    done = project.cli("run", "suite.yaml", "--candidate", "app", "--json", "--out", "out")
    reports = "".join(file.read_text() for file in (project.folder / "out").iterdir())
    assert done.returncode == 1, done.stderr
    assert "0123456789" not in planned.stdout + done.stdout + done.stderr + reports + project.stored_text()
    assert project.sql("SELECT status FROM outputs ORDER BY case_id") == [("malformed",), ("http_error",)]


def test_no_request_shares_a_session_or_a_cookie_with_another(project, endpoint, app):
    def fail_once(request):
        return web.Response(text="yes", status=500 if request.nth == 1 else 200, headers={"Set-Cookie": "user=ann"})

    app.answer = fail_once
    app.system["headers"]["X-Session"] = "{{ session }}"
    app.system["url"] = app.system["url"].replace("127.0.0.1", "localhost")  # a jar takes no cookie from an address
    project.define(yes_cases(2), {"app": app.system | {"attempts": 2, "concurrency": 1}})
    assert project.evaluate("app", "app", trials=2).verdict == "pass"
    assert len({ask.path for ask in app.asks}) == len(app.asks) == 10
    assert all(ask.path == f"/chat/{ask.headers['x-session']}" and "cookie" not in ask.headers for ask in app.asks)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"headers": {}}, "token is never sent"),
        ({"login": None}, "'token' is undefined"),
        ({"login": {"url": "http://127.0.0.1:9", "body": {"user": "{{ vars.user }}"}}}, "once for all cases"),
    ],
)
def test_a_login_that_could_not_work_is_refused_before_any_call(project, endpoint, app, change, cause):
    project.define(yes_cases(1), {"app": app.system | change})
    with pytest.raises(InputError, match=cause):
        project.evaluate("app")
    assert endpoint.requests == []
