import pytest
from passline.flows import InputError
from passline.lib.suites.loading import load_suite
from passline.lib.suites.resolving import resolve_named
from passline.schemas.systems import Versions

HEAD = "name: test\ndataset: cases.jsonl\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEAD + "gate: {}", "line 3: unknown key 'gate'; did you mean 'gates'?"),
        (
            HEAD + "checks:\n  - type: abstention\n  - type: equal",
            "line 5: checks[1]: unknown type 'equal'; did you mean 'equals'?",
        ),
        (
            HEAD + "checks:\n  - type: equals\n    pth: $.a",
            "line 5: checks[0]: unknown key 'pth'; did you mean 'path'?",
        ),
        (HEAD + "checks: [{type: equals, path: answer}]", "checks[0].path: 'answer' is not a path"),
        (HEAD + "checks: [{type: equals}, {type: equals}]", "two checks are named 'equals'"),
        (HEAD + "checks: [{type: equals, name: call}]", "'call' is a built-in check"),
        (HEAD + "gates: {pass_rate: {min: 80}}", "gates.pass_rate.min: should be less than or equal to 1"),
        (HEAD + "gates: {error_rate: {}}", "give 'max'"),
        (HEAD + "gates: {checks: {valeu: {min: 1}}}", "names no check 'valeu'"),
        (HEAD + "gates: {}\ngates: {}", "line 4: not valid YAML: the key 'gates' is given twice"),
        (HEAD + "systems:\n  a:\n    type: http", "line 4: systems.a.url: is missing"),
        (HEAD + "systems:\n  a: {type: http, url: localhost}", "starting with http://"),
        (HEAD + "systems:\n  a: {type: http, url: '${X}', timeout: 1}", "did you mean 'timeout_s'?"),
        ("name: ../../elsewhere\ndataset: x", "line 1: name: use up to 100 letters"),
        ("", "is not a suite"),
        (HEAD + "#" * 2**20, "over the limit"),
    ],
    ids=lambda value: value[-40:],
)
def test_a_mistake_is_refused_with_its_place_and_cause(project, text, message):
    with pytest.raises(InputError) as refusal:
        load_suite(project.write("suite.yaml", text))
    assert str(project.suite) in str(refusal.value)
    assert message in str(refusal.value)


def test_a_version_is_kept_as_it_was_written(project):
    project.write(
        "suite.yaml", HEAD + "systems: {a: {type: recorded, path: x, versions: {app: 1.10, prompt: no, index: 007}}}"
    )
    assert resolve_named(load_suite(project.suite), "a").versions == Versions(app="1.10", prompt="no", index="007")


def test_only_the_system_in_use_needs_its_variables(project, monkeypatch):
    monkeypatch.setenv("WORKERS", "3")
    project.define(
        systems={
            "set": {"type": "http", "url": "http://127.0.0.1:9", "concurrency": "${WORKERS}"},
            "unset": {"type": "http", "url": "${NOT_SET_ANYWHERE}"},
        }
    )
    file = load_suite(project.suite)
    assert resolve_named(file, "set").settings.concurrency == 3
    with pytest.raises(InputError, match=r"systems.unset uses \$\{NOT_SET_ANYWHERE\}"):
        resolve_named(file, "unset")


def test_versions_select_the_model_and_the_prompt(project):
    project.write("prompts/p2.txt", "Two: {{ question }}")
    system = {
        "type": "openai",
        "model": "old",
        "prompt_file": "prompts/${version.prompt}.txt",
        "versions": {"prompt": "p1"},
    }
    project.define(systems={"a": system})
    resolved = resolve_named(load_suite(project.suite), "a", Versions(model="new", prompt="p2"))
    assert (resolved.settings.model, resolved.settings.prompt) == ("new", "Two: {{ question }}")
    assert resolved.versions == Versions(model="new", prompt="p2")


def test_a_prompts_version_follows_its_text(project):
    model = {"type": "openai", "model": "m"}
    project.write("prompt.txt", "A\r\n")
    project.define(systems={"a": model | {"prompt": "A\n"}, "file": model | {"prompt_file": "prompt.txt"}, "b": model})
    a, from_file, b = (resolve_named(load_suite(project.suite), name).versions.prompt for name in ("a", "file", "b"))
    assert a == from_file != b


def test_only_false_turns_the_regressions_gate_off(project):
    gates = [
        load_suite(project.write("suite.yaml", f"{HEAD}gates:\n  regressions: {text}")).suite.gates
        for text in ("", "false")
    ]
    assert [gate.regressions is None for gate in gates] == [False, True]
