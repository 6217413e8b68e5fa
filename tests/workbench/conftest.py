import shutil
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest
from passline.flows.plain.canary import check_canary

from support.browser import HOSTILE
from support.court import Court
from support.endpoint import Endpoint
from support.project import EXAMPLES, Project
from support.workbench import Visitor

ODD_IDS = [HOSTILE.replace("\x00", ""), "a/b?c#d%20e", "..", "退款"]


@pytest.fixture(scope="session")
def full(tmp_path_factory):
    """A store with something of every kind. No test writes to it."""
    root = tmp_path_factory.mktemp("full")

    def project_in(name):
        (root / name).mkdir()
        project = Project(root / name)
        project.store = str(root / "store")
        return project

    support = project_in("support")
    support.copy_example("support")
    blocked = support.evaluate("broken", "baseline")
    assert support.command("promote", blocked.baseline.run_id).returncode == 0

    odd = project_in("odd")
    text = ODD_IDS[0]
    odd.define([{"id": id, "question": text, "answers": ["yes"], "category": text} for id in ODD_IDS], name="odd")
    odd.record("old", dict.fromkeys(ODD_IDS, "yes"))
    odd.record("<i>new", dict.fromkeys(ODD_IDS, HOSTILE), versions={"app": text})
    hostile = odd.evaluate("<i>new", "old")
    assert odd.command("rank", "suite.yaml", "--candidate", "old", "--candidate", "<i>new").returncode == 0

    with Endpoint() as endpoint:
        court = Court(project_in("judged"), endpoint)
        court.project.define(name="judged")
        court.calibrate()
        court.answers("new", "wrong a", "maybe b", "fine c")
        judged = court.project.evaluate("new")

    shutil.copytree(EXAMPLES / "canary", root / "canary")
    check_canary(root / "canary/plan.yaml", events=root / "canary/events.csv", store=odd.store)
    event = {"timestamp": datetime.now(UTC).isoformat(), "app_version": "<i>1", "consent": True, "completed": False}
    odd.write("events.jsonl", [event | {"id": f"e{n}", "question": text, "answer": "No idea."} for n in range(2)])
    odd.write("privacy.yaml", "keep_text_days: 30")
    assert odd.command("traffic", "ingest", "events.jsonl", "--policy", "privacy.yaml").returncode == 0
    return SimpleNamespace(project=support, blocked=blocked, hostile=hostile, judged=judged, odd_ids=ODD_IDS)


@pytest.fixture(scope="session")
def reader(full):
    return Visitor(full.project, read_only=True)


@pytest.fixture
def copy(full, project):
    """A project with its own copy of that store."""
    shutil.copytree(full.project.store, project.store)
    return project


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """The store is slow to make, so those that need it share a worker."""
    for item in items:
        if "full" in item.fixturenames:
            item.add_marker(pytest.mark.xdist_group("workbench"))
