"""Comparisons that the tests of all three reports share, each made once."""

from types import SimpleNamespace

import pytest

from support.browser import HOSTILE
from support.project import Project, yes_cases

_FLAKY_APP = """
from collections import Counter

asked = Counter()

def answer(case, release):
    asked[release, case["id"]] += 1
    turn = asked[release, case["id"]]
    if release == "new" and case["id"] == "c002" and turn == 1:
        raise ConnectionError("reset")
    is_wrong = release == "new" and (case["id"] == "c000" or (case["id"] == "c001" and turn == 2))
    return {"answer": "no" if is_wrong else "yes", "cost": 0.25}
"""


def _published(project, *systems, **options):
    out = project.folder / "out"
    comparison = project.evaluate(*systems, out=out, **options)
    md, xml, html = ((out / name).read_text("utf-8") for name in ("report.md", "junit.xml", "report.html"))
    return SimpleNamespace(project=project, comparison=comparison, md=md, xml=xml, html=html, out=out)


@pytest.fixture(scope="session")
def publish():
    return _published


@pytest.fixture(scope="session")
def blocked(tmp_path_factory):
    """The support example's broken release."""
    project = Project(tmp_path_factory.mktemp("blocked"))
    project.copy_example("support")
    return _published(project, "broken", "baseline")


@pytest.fixture(scope="session")
def flaky(tmp_path_factory):
    """c000 is broken, c001 fails one trial, and c002 needs one retry."""
    project = Project(tmp_path_factory.mktemp("flaky"))
    project.write("flaky_app.py", _FLAKY_APP)
    system = {"type": "python", "function": "flaky_app:answer", "concurrency": 1, "usage": {"cost": "$.cost"}}
    systems = {name: system | {"params": {"release": name}} for name in ("old", "new")}
    project.define(yes_cases(4), systems, gates={"regressions": {"confirm": 10}})
    return _published(project, "new", "old", trials=3)


@pytest.fixture(scope="session")
def hostile(tmp_path_factory):
    """Markup and control characters in every text that a user's data can reach."""
    project = Project(tmp_path_factory.mktemp("hostile"))
    text = HOSTILE.replace("\x00", "")
    case = {"question": text, "answers": ["yes"], "context": [{"id": text, "text": text}], "critical": True}
    project.define([case | {"id": text, "category": text}, case | {"id": "plain", "category": "it's"}])
    project.record("old", {text: "yes", "plain": "yes", "@stranger <b>": "yes"})
    project.record(
        "@new <i>", [{"id": text, "output": HOSTILE}, {"id": "plain", "error": text}], versions={"app": text}
    )
    return _published(project, "@new <i>", "old")


@pytest.fixture(scope="session")
def agent(tmp_path_factory):
    """The agent example's broken release."""
    project = Project(tmp_path_factory.mktemp("agent"))
    project.copy_example("agent")
    return _published(project, "broken", "baseline")


@pytest.fixture(scope="session")
def many(tmp_path_factory):
    """More regressions than a report lists, and outputs that are long or not in Latin letters."""
    project = Project(tmp_path_factory.mktemp("many"))
    long = "The policy says many things. " * 180
    texts = {
        "a-long": (f"{long}14 days", f"{long}30 days"),
        "a-chinese": ("退款期限是十四天，请尽快申请。", "退款期限是三十天，请尽快申请。"),
        "a-arabic": ({"answer": "لا"}, {"answer": "iPhone يمكن إرجاعه خلال شهر"}),
    }
    answers = {id: old["answer"] if isinstance(old, dict) else old for id, (old, _) in texts.items()}
    cases = yes_cases(1100)
    project.define([*cases, *({"id": id, "question": "q", "answers": [answer]} for id, answer in answers.items())])
    for place, (name, said) in enumerate((("old", "yes"), ("new", "no"))):
        project.record(name, {case["id"]: said for case in cases} | {id: pair[place] for id, pair in texts.items()})
    return _published(project, "new", "old")
