"""What a template sends, and that a value stays a value in each place."""

from urllib.parse import parse_qsl, unquote

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from passline.flows import InputError
from passline.lib.judges.judge import judges_of
from passline.lib.suites.loading import load_suite
from passline.lib.suites.resolving import resolve_named
from passline.lib.systems.address import Address
from passline.lib.systems.clients import open_client
from passline.lib.systems.secrets import Secrets
from passline.lib.systems.templates import json_template, text_template

from support.project import yes_cases

ORDER = {"paid": True, "note": None, "who": "O'Hara <é>"}
AS_JSON = '{"paid": true, "note": null, "who": "O\'Hara <é>"}'
CASE = {"id": "a", "question": "Q & A", "context": [], "vars": {"items": "two mugs", "order": ORDER, "n": 2}}
HTTP = {"type": "http", "url": "http://127.0.0.1:9/ask"}


def request_of(project, system):
    project.define(systems={"app": system})
    resolved = resolve_named(load_suite(project.suite), "app").settings
    return open_client(resolved, Secrets(resolved, "app"), "app").request(CASE)


@pytest.mark.parametrize(
    ("template", "sent"),
    [
        ("{{ vars.items }}", "two mugs"),
        ("{{ vars.values | default('none given') }} {{ vars['keys'] is defined }}", "none given false"),
        ("{% for name, _ in vars.items() %}{{ name }} {% endfor %}{{ vars.get('x', 1) }}", "items order n 1"),
        ("{{ vars.order }}", AS_JSON),
        ("{{ vars.order | tojson }}", AS_JSON),
        ("{{ vars.order | string }}", AS_JSON),
        ("{{ vars.order | trim | truncate(99) | replace('x', none) }}", AS_JSON),
        ("{{ '' ~ vars.order }}", AS_JSON),
        ("{{ [vars.order] | join }}", AS_JSON),
        ("{{ '%s' | format(vars.order) }}", AS_JSON),
        ("{{ '%s' % vars.order }}", AS_JSON),
        ("{{ '{}'.format(vars.order) }}", AS_JSON),
        ("{{ '%(paid)s' % vars.order }} {{ '%.1f' % vars.n }} {{ 5 % vars.n }}", "true 2.0 1"),
        ("{{ [vars, vars] | join('/', attribute='order.paid') }}", "true/true"),
        ("{{ true }} {{ none }} {{ 'a' ~ false }} {{ (1, 'b') }}", 'true null afalse [1, "b"]'),
        ("{{ [vars] | map(attribute='items') }} {{ vars.order.keys() }}", '["two mugs"] ["paid", "note", "who"]'),
        ("{{ (vars.items | tojson) + question }} {{ (id | safe) + question }}", '"two mugs"Q & A aQ & A'),
        ("{{ 'x' if context }}|{{ question.lower() }}", "|q & a"),
    ],
)
def test_a_value_is_sent_as_text_or_as_json(template, sent):
    assert text_template(template, "prompt")(CASE) == sent


def test_a_lone_expression_keeps_its_type():
    body = ["{{ vars.items }}", "{{ vars.order }}", "{{- 'a' ~ true -}}", "{{ vars.order.values() }}"]
    assert json_template(body, "body")(CASE) == ["two mugs", ORDER, "atrue", list(ORDER.values())]


@pytest.mark.parametrize("compiled", [text_template, json_template])
@pytest.mark.parametrize(
    "template", ["{{ vars.values }}", "{{ question.title }}", "{{ [vars.x] | tojson }}", "{{ token }}"]
)
def test_a_method_or_an_absent_value_is_never_sent(compiled, template):
    with pytest.raises(InputError, match="cannot be filled for the case 'a'"):
        compiled(template, "body")(CASE)


def test_a_body_that_is_json_in_quotes_is_sent_as_that_object_and_its_secret_is_not_stored(project):
    body = '{"q": "{{ question }}", "api_key": "0123456789"}'
    assert request_of(project, HTTP | {"body": body}).body == {"q": "Q & A", "api_key": "0123456789"}
    assert "0123456789" not in str(resolve_named(load_suite(project.suite), "app").public_settings)
    assert request_of(project, HTTP | {"body": "[{{ id }}] {{ question }}"}).body == "[a] Q & A"


@pytest.mark.parametrize("body", ['{"q": {{ question | tojson }}}', "{{ vars | tojson }}", "{'q': 1}", "${BODY}"])
def test_other_text_that_writes_json_is_refused_with_the_mapping(project, monkeypatch, body):
    monkeypatch.setenv("BODY", '{"q": 1}')
    with pytest.raises(InputError, match=r"Write it as a mapping.*\{query: "):
        request_of(project, HTTP | {"body": body})


@pytest.mark.parametrize("name", ["NOTE", "APP_SECRET"])
@pytest.mark.parametrize("value", ["{{7*7}}", "a{%b{#c{", "{7*7}}", "${HOME}{{"])
def test_a_value_from_the_environment_is_never_a_template(project, monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    text, sent = f"{{${{{name}}}{{{{ id }}}}", f"{{{value}a"
    request = request_of(project, HTTP | {"headers": {"x": text}, "body": [text, f"${{{name}}}"]})
    assert (request.headers["x"], request.body) == (sent, [sent, value])

    model = {"type": "openai", "model": "m", "api_key_env": name, "system_prompt": f"${{{name}}}"}
    request = request_of(project, model | {"base_url": f"http://127.0.0.1:9/?v=${{{name}}}"})
    assert (request.body["messages"][0]["content"], request.headers["authorization"]) == (value, f"Bearer {value}")
    assert request.url.query["v"] == value.partition("#")[0]
    with pytest.raises(InputError, match="inside a template's tag"):
        request_of(project, HTTP | {"body": [f"{{{{ '${{{name}}}' }}}}"]})


def test_a_variable_may_still_be_a_number_in_a_tag_or_the_whole_prompt(project, monkeypatch):
    monkeypatch.setenv("TOP", "5")
    monkeypatch.setenv("PROMPT", "Q: {{ question }}")
    assert request_of(project, HTTP | {"body": {"k": "{{ ${TOP} }}"}}).body == {"k": 5}
    request = request_of(project, {"type": "openai", "model": "m", "prompt": "${PROMPT}"})
    assert request.body["messages"][0]["content"] == "Q: Q & A"


ADDRESS = Address(
    "http://127.0.0.1:9/é/{{ id }}/{{ id | urlencode }}?q={{ id }}&{{ {'r': id} | urlencode }}",
    {"X-Case": "<{{ id }}>", "Cookie": "case={{ id }}; role=user"},
    "app",
)


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.lists(st.sampled_from([*'/\\?#&=@:;.+ \r\n\0é\u2028a"', "..", "%2e", "{{ 1 }}"]), min_size=1).map("".join))
def test_a_cases_text_stays_in_its_place(text):
    assume(text not in (".", ".."))
    url, headers = ADDRESS.url({"id": text}), ADDRESS.headers({"id": text})
    assert (url.host, url.port, url.user, url.fragment) == ("127.0.0.1", 9, None, "")
    assert [unquote(part) for part in url.raw_path.split("/")] == ["", "é", text, text]
    assert ";" not in url.raw_path
    assert parse_qsl(url.raw_query_string) == [("q", text), ("r", text)]
    assert all(value.isascii() and value.isprintable() for value in headers.values())
    assert unquote(headers["x-case"]) == f"<{unquote(text)}>"
    assert headers["cookie"].split(";")[1:] == [" role=user"]


@pytest.mark.parametrize(
    ("url", "headers"),
    [
        ("http://{{ id }}.localhost/", {}),
        ("http://127.0.0.1{{ id }}", {}),
        ("http://127.0.0.1:9{% if id %}/a{% endif %}", {}),
        ("http://127.0.0.1:9/", {"Host": "{{ id }}"}),
    ],
)
def test_a_template_cannot_choose_the_host(url, headers):
    with pytest.raises(InputError, match="cannot"):
        Address(url, headers, "app")


@pytest.mark.parametrize("user", ["..", ""])
def test_a_value_that_would_change_the_route_is_refused_before_any_call(project, endpoint, user):
    cases = [*yes_cases(2, vars={"user": "ann"}), {"id": "last", "question": "?", "vars": {"user": user}}]
    project.define(cases, {"app": {"type": "http", "url": endpoint.url + "/users/{{ vars.user }}/ask"}})
    with pytest.raises(InputError, match=r"for the case 'last'.*another route"):
        project.evaluate("app")
    assert endpoint.requests == []


def test_only_a_judge_that_is_now_sent_other_text_gets_a_new_version(project, monkeypatch):
    model = {"type": "openai", "model": "m"}
    judges = {
        "loop": model | {"prompt": "{% for source in context %}{{ source.text }}{% endfor %}{{ vars.answer }}"},
        "values": HTTP | {"body": {"sources": "{{ context }}", "text": "{{ question }}"}},
        "list": model | {"prompt": "{{ context }} {{ question }}"},
        "html": HTTP | {"body": {"text": "{{ vars.answer | tojson }}"}},
        "address": HTTP | {"headers": {"X-Input": "{{ id }}"}},
    }
    project.define(checks=[{"name": name, "type": "judge", "judge": judge} for name, judge in judges.items()])
    now = judges_of(load_suite(project.suite).suite)
    monkeypatch.setattr("passline.lib.judges.judge.is_asked_otherwise", lambda _: False)
    before = judges_of(load_suite(project.suite).suite)
    assert [name for name in judges if now[name].version != before[name].version] == ["list", "html", "address"]
