import os
from base64 import b64encode

import pytest
from aiohttp import web
from passline.lib.systems.proxies import proxy_for
from passline.schemas.errors import InputError
from yarl import URL

from support.project import yes_cases
from support.services import free_port

PASSWORD = "pa#ss@w0rd/x"
LOGIN = "Basic " + b64encode(f"ana:{PASSWORD}".encode()).decode()


@pytest.fixture(autouse=True)
def no_proxy_is_set(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


@pytest.mark.parametrize(
    ("variables", "url", "proxy"),
    [
        ({"HTTPS_PROXY": "p:3128"}, "https://app.test", "http://p:3128"),
        ({"HTTPS_PROXY": "p:3128"}, "http://app.test", None),
        ({"ALL_PROXY": "p"}, "https://app.test", "http://p:1080"),
        ({"ALL_PROXY": "p", "https_proxy": "https://u:a%40b@q/"}, "https://app.test", "https://u:a%40b@q"),
        *(
            ({"ALL_PROXY": "p:1", "NO_PROXY": exempt}, url, proxy)
            for exempt, url, proxy in [
                ("*", "https://app.test", None),
                ("x, .test", "https://app.test", None),
                ("pp.test", "https://app.test", "http://p:1"),
                ("app.test:8443", "https://app.test:8443", None),
                ("app.test:443", "https://app.test", None),
                ("app.test:8443", "https://app.test", "http://p:1"),
                ("127.0.0.0/8", "http://127.1.2.3", None),
                ("127.0.0.0/24", "http://127.1.2.3", "http://p:1"),
                ("::1", "http://[::1]:8000", None),
            ]
        ),
    ],
)
def test_the_proxy_is_chosen_as_in_curl(monkeypatch, variables, url, proxy):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert proxy_for(URL(url)) == (proxy and URL(proxy))


@pytest.mark.parametrize("value", ["socks5://ana:hunter22@p:1080", "ana:hunter22@p:port", "ana:hunter22@"])
def test_a_proxy_that_cannot_be_used_is_refused_without_its_password(monkeypatch, value):
    monkeypatch.setenv("ALL_PROXY", value)
    with pytest.raises(InputError, match="ALL_PROXY") as refusal:
        proxy_for(URL("https://app.test"))
    assert "hunter22" not in str(refusal.value)


def test_no_secret_of_the_system_is_in_a_proxys_connect(project, endpoint):
    system = {"type": "openai", "base_url": f"https://127.0.0.1:{free_port()}/v1", "model": "m", "api_key_env": "KEY"}
    project.define(yes_cases(1), {"live": system | {"headers": {"X-Team": "search"}}})
    endpoint.reply = lambda _: web.Response(status=407)
    proxy = f"ana:{PASSWORD}@127.0.0.1:{endpoint.port}"
    done = project.command("run", "suite.yaml", "--candidate", "live", HTTPS_PROXY=proxy, KEY="sk-0123456789")
    (connect,) = endpoint.requests
    assert (connect.raw.method, connect.headers["proxy-authorization"]) == ("CONNECT", LOGIN)
    assert not {"authorization", "x-team"} & connect.headers.keys()
    assert (done.returncode, "HTTP 407" in done.stderr, "w0rd" in done.stderr) == (4, True, False)


def test_calls_go_through_a_proxy_with_no_scheme_and_its_password_is_kept_nowhere(project, endpoint):
    port = free_port()
    project.define(yes_cases(2), {"live": {"type": "http", "url": f"http://127.0.0.1:{port}/ask", "attempts": 1}})
    echo = web.Response(status=500, text=f"{PASSWORD} {LOGIN}")
    endpoint.reply = lambda request: "yes" if request.body["id"] == "c000" else echo
    done = project.command(
        "run", "suite.yaml", "--candidate", "live", http_proxy=f"ana:{PASSWORD}@127.0.0.1:{endpoint.port}"
    )
    assert {(each.headers["host"], each.headers["proxy-authorization"]) for each in endpoint.requests} == {
        (f"127.0.0.1:{port}", LOGIN)
    }
    assert project.sql("SELECT status FROM outputs ORDER BY case_id") == [("ok",), ("http_error",)]
    everything = done.stdout + done.stderr + project.stored_text()
    assert "w0rd" not in everything and LOGIN not in everything
