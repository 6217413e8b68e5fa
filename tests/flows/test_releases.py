import json

import pytest
from passline.flows import InputError, release
from passline.lib.suites.confinement import as_a_worker
from passline.lib.suites.loading import load_suite
from passline.lib.suites.resolving import resolve_named
from passline.schemas.systems import Versions
from passline.tasks.publishing.announcing import headline

from support.endpoint import completion
from support.project import Project, yes_cases


@pytest.fixture
def worker(tmp_path, monkeypatch):
    """A project that is a worker's suite root, with a folder beside it."""
    project = Project(tmp_path / "root")
    for name in ("outside/secret.txt", "outside/app.py", "root/prompts/p1.txt", "root/v1.py"):
        Project(tmp_path).write(name, "{{ question }} p1")
    (project.folder / "link").symlink_to(tmp_path / "outside")
    (project.folder / "linked.py").symlink_to(tmp_path / "outside/app.py")
    (project.folder / "prompts/linked.txt").symlink_to(tmp_path / "outside/secret.txt")
    monkeypatch.setenv("PASSLINE_SUITE_ROOT", str(project.folder))
    return project


def announce(project, **payload):
    return release.fn("model.released", "1", json.dumps({"suite": "suite.yaml"} | payload), store=project.store)


def test_an_events_versions_select_what_is_called_and_a_repeat_calls_nothing(worker, endpoint):
    endpoint.reply = lambda request: completion("yes")
    system = {"type": "openai", "base_url": endpoint.url, "model": "old"}
    worker.define(yes_cases(1), {"app": system | {"prompt_file": "prompts/${version.prompt}.txt"}})
    asked = {"candidate": "app", "versions": {"model": "org/new:8b", "prompt": "p1"}}
    first, second = announce(worker, **asked), announce(worker, **asked)
    assert first.comparison_id == second.comparison_id
    assert ["--again" in headline(each) for each in (first, second)] == [False, True]
    assert headline(first).startswith("PASS test: app, with no baseline.")
    assert [(each.body["model"], each.body["messages"][-1]["content"]) for each in endpoint.requests] == [
        ("org/new:8b", "question 0 p1")
    ]

    endpoint.reply = lambda request: completion("no")
    assert [announce(worker, **asked, again=True).verdict, announce(worker, **asked).verdict] == ["fail", "fail"]
    worker.write("prompts/p1.txt", "{{ question }} edited")
    announce(worker, **asked)
    assert len(endpoint.requests) == 3


@pytest.mark.parametrize(
    ("payload", "message"),
    [
        ({}, "candidate: is missing"),
        ({"candidate": ["a"]}, "candidate: should be a valid string"),
        ({"candidate": "a", "version": {}}, "did you mean 'versions'"),
        ({"candidate": "a", "store": "elsewhere"}, "unknown key 'store'"),
        ({"candidate": "a", "versions": {"model": 1.10}}, "'model' must be a text"),
        ({"candidate": "a", "versions": {"model": ""}}, "'model' must be a text"),
        ({"candidate": "a", "versions": {"modle": "m"}}, "did you mean 'model'"),
        ({"candidate": "a", "suite": "../outside/secret.txt"}, "leads outside"),
        ({"candidate": "a", "suite": "link/secret.txt"}, "leads outside"),
        ({"candidate": "a", "suite": "example:../prefect.yaml"}, "leads outside"),
    ],
)
def test_a_wrong_event_is_refused_with_its_cause(worker, payload, message):
    with pytest.raises(InputError, match=message):
        announce(worker, **payload)


MODEL = {"type": "openai", "model": "m", "base_url": "http://127.0.0.1:9"}


@pytest.mark.parametrize(
    ("system", "version"),
    [
        (MODEL | {"prompt_file": "prompts/${version.app}.txt"}, "../../outside/secret"),
        (MODEL | {"prompt_file": "prompts/${version.app}.txt"}, "linked"),
        (MODEL | {"prompt_file": "${version.app}"}, "file://secret"),
        (MODEL | {"prompt_file": "../outside/secret.txt"}, "1"),
        ({"type": "recorded", "path": "${version.app}/secret.txt"}, "link"),
        ({"type": "python", "function": "app:answer", "path": "${version.app}"}, "link"),
        ({"type": "python", "function": "${version.app}:answer"}, "json"),
        ({"type": "python", "function": "${version.app}:answer"}, "linked"),
        ({"type": "python", "function": "v1:${version.app}"}, "json.dumps"),
        ({"type": "http", "url": "http://${version.app}.localhost/ask"}, "127.0.0.1:9/x"),
    ],
)
def test_on_a_worker_neither_a_system_nor_a_version_leads_outside(worker, system, version):
    worker.define(yes_cases(1), {"app": system})
    with as_a_worker(), pytest.raises(InputError, match="outside"):
        resolve_named(load_suite("suite.yaml"), "app", Versions(app=version))


def test_only_a_worker_is_confined_and_it_takes_the_bundled_examples(worker):
    worker.define(dataset="link/secret.txt")
    assert load_suite(worker.suite).suite.dataset.path.endswith("link/secret.txt")
    with pytest.raises(InputError, match="PASSLINE_SUITE_ROOT"):
        load_suite(worker.suite, confined=True)
    assert load_suite("example:refund", confined=True).suite.name == "refund"
