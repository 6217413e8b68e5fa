import json

import pytest
import yaml
from passline.lib.promptfoo.converting import convert
from passline.lib.suites.loading import load_suite

from support.endpoint import completion


def converted(project, **configuration):
    """The suite, its cases and the account, without writing them."""
    files = convert(project.write("old/promptfooconfig.yaml", yaml.safe_dump(configuration))).files
    cases = [json.loads(line) for line in files["cases.jsonl"].splitlines()]
    return yaml.safe_load(files["suite.yaml"]), cases, files["FROM_PROMPTFOO.md"]


def init(project, endpoint, **configuration):
    """A suite whose system `m` says what it is asked."""
    endpoint.reply = lambda request: completion(request.body["messages"][-1]["content"])
    provider = {"id": "openai:chat:m", "config": {"apiBaseUrl": endpoint.url, "apiKeyRequired": False}}
    written = {"prompts": ["{{say}}"], "providers": [provider]} | configuration
    project.write("old/promptfooconfig.yaml", json.dumps(written))
    done = project.command("init", "--from", "old/promptfooconfig.yaml")
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_each_assertion_passes_and_fails_what_it_does_in_promptfoo(project, endpoint):
    table = [
        ("equals", "Yarr", "Yarr", "Yarr "),
        ("equals", {"a": [1]}, '{"a":[1]}', '{"a": ["1"]}'),
        ("contains", "echo", "echoes", "Echo"),
        ("contains", 14, "114", "1 4"),
        ("contains", "to {{who}}", "to O'Neil", "to {who}"),
        ("not-contains", "30", '{"answer": "no"}', '{"answer": "no", "note": "130"}'),
        ("icontains", "ÉCHO", "un écho", "echo"),
        ("not-icontains-any", ["sorry", "apolog"], "No.", "I Apologise"),
        ("contains-all", "a, b", "ba", "a"),
        ("starts-with", "Ahoy", "Ahoy!", " Ahoy"),
        ("regex", r"^\d+\.$", "14.", "14!"),
        ("is-json", "maximum: 0.5", "0.5", "0.6"),
        ("is-json", None, "[1]", "{a: 1}"),
        ("is-json", {"properties": {"a": {"enum": ["1e3"]}}}, '{"a": "1e3"}', '{"a": 1000}'),
    ]
    tests = [
        {
            "description": f"{outcome} {number}",
            "vars": {"say": say, "who": "O'Neil"},
            "assert": [{"type": type, "value": value}],
        }
        for number, (type, value, *says) in enumerate(table)
        for outcome, say in zip(("pass", "fail"), says, strict=True)
    ]
    tests += [
        {"description": name, "vars": {"say": "x"}, "assert": [{"type": type, "threshold": threshold}]}
        for name, type, threshold in [("pass t", "latency", 1e6), ("fail t", "latency", 0), ("error c", "cost", 1)]
    ]
    assert "Not carried over" not in init(project, endpoint, tests=tests)
    project.evaluate("m")
    found = project.sql(
        "SELECT case_id, outcome FROM grades WHERE check_name <> 'call' AND outcome <> 'not_applicable'"
    )
    assert sorted(found) == sorted(
        (test["description"].replace(" ", "-"), test["description"].split()[0]) for test in tests
    )


def test_a_suite_that_lost_an_assertion_cannot_pass_even_against_itself(project, endpoint):
    project.write("old/check.py", "open('ran', 'w')")
    kept, code = {"type": "contains", "value": "yes"}, {"type": "python", "value": "file://check.py"}
    tests = [{"vars": {"say": "yes"}, "assert": [kept]}] * 3 + [{"vars": {"say": "yes"}, "assert": [kept, code]}]
    shown = init(project, endpoint, tests=tests)

    for account in (shown, (project.folder / "FROM_PROMPTFOO.md").read_text()):
        assert "The assertion 'python'. It is code" in account
        assert "tests[3].assert[1]" in account
    result = project.evaluate("m", "m")
    assert (result.verdict, result.candidate.passed, result.candidate.undecided) == ("inconclusive", 3, 1)
    assert not list(project.folder.rglob("ran"))
    assert "exists already" in project.command("init", "--from", "old/promptfooconfig.yaml").stderr


@pytest.mark.parametrize(
    "test",
    [
        {"assert": [{"type": "not-is-json"}]},
        {"assert": [{"type": "contains", "value": "x", "transform": "output.a"}]},
        {"assert": [{"type": "contains", "value": "x"}], "options": {"transform": "output.a"}},
        {"assert": [{"type": "contains", "value": "file://value.js"}]},
        {"assert": [{"type": "not-contains", "value": "{{ a | upper }}"}]},
        {"assert": [{"type": "contains-any", "value": ","}]},
        {"assert": [{"type": "regex", "value": "a(?!b)"}]},
        {"assert": [{"type": "assert-set", "assert": [{"type": "similar", "value": "x"}]}]},
        {"assert": [{"$ref": "#/absent"}]},
        {"assert": [{"$ref": "#/tests/0/assert"}]},
        {"assert": ["contains: x"]},
        {"asserts": [{"type": "contains", "value": "x"}]},
        {"vars": {"a": "file://absent.md"}},
        {"options": {"suffix": "!"}},
    ],
)
def test_whatever_a_test_loses_is_listed_and_blocks(project, test):
    suite, (case,), account = converted(project, tests=[test])
    assert (case["tags"], suite["checks"][-1]["critical"]) == (["not_carried_over"], True)
    assert "tests[0]" in account.partition("## To do")[0]


@pytest.mark.parametrize(
    "lost",
    [
        {"tests": [{}, "file://absent.yaml"]},
        {"tests": [{}, "file://make.py:tests"]},
        {"tests": [{}, "https://sheets.invalid/x"]},
        {"tests": [{}], "defaultTest": "file://absent.yaml"},
        {"tests": [{}], "extensions": ["file://hooks.js:before"]},
    ],
)
def test_tests_that_were_lost_whole_block_every_case(project, lost):
    (check,) = converted(project, **lost)[0]["checks"]
    assert (check["name"], check.get("when")) == ("not_carried_over", None)


def test_tests_are_gathered_from_files_defaults_scenarios_and_lists_of_values(project):
    project.write(
        "old/more/a.yaml",
        "- vars: ../common.yaml\n  assert: [$ref: '#/shared/polite', {type: llm-rubric, value: Brief}]",
    )
    project.write("old/common.yaml", "doc: file://doc.md")
    project.write("old/doc.md", "Text\n")
    _, cases, account = converted(
        project,
        shared={"polite": {"type": "llm-rubric", "value": "Polite"}},
        defaultTest={"vars": {"to": "all"}, "assert": [{"type": "contains", "value": "{{to}}"}]},
        tests=["file://more/*.yaml", {"vars": {"to": ["a", "b"]}}],
        scenarios=[{"config": [{"vars": {"to": "c"}}], "tests": [{"assert": [{"type": "contains", "value": "!"}]}]}],
    )
    assert [(case["id"], case["vars"], case["expected"]["contains"]) for case in cases] == [
        ("test-1", {"to": "all", "doc": "Text"}, ["all"]),
        ("test-2", {"to": "a"}, ["a"]),
        ("test-2-2", {"to": "b"}, ["b"]),
        ("test-3", {"to": "c"}, ["c", "!"]),
    ]
    assert cases[0]["rubric"].endswith("\n- Polite\n- Brief")
    assert "Not carried over" not in account


def test_a_sheet_of_assertions_is_no_dataset_and_its_refusal_leads_to_its_checks(project):
    rows = "When?,,contains: 14 days,not-icontains-any:a;b\nHi,1,Hello,\n"
    project.write(
        "tests.csv",
        "question,Tier,__expected1,__expected2\n" + rows,
    )
    for flags in ([], ["--column", "question=question", "--column", "answers=__expected1", "--ignore", "__expected2"]):
        assert "passline init DIR --from FILE" in project.command("dataset", "check", "tests.csv", *flags).stderr
    assert project.command("init", "new", "--from", "tests.csv").returncode == 0
    cases = [json.loads(line) for line in (project.folder / "new/cases.jsonl").read_text().splitlines()]
    assert [(case["vars"], case["expected"]) for case in cases] == [
        ({"question": "When?", "Tier": ""}, {"contains": ["14 days"], "not_icontains_any": [["a;b"]]}),
        ({"question": "Hi", "Tier": "1"}, {"equals": ["Hello"]}),
    ]
    assert [check.name for check in load_suite(project.folder / "new").suite.checks] == [
        "contains",
        "not_icontains_any",
        "equals",
    ]


def test_prompts_are_sent_as_promptfoo_sends_them(project, endpoint):
    system = (
        "{% for x in items %}{{ x.n }}{% endfor %} ${HOME} {{ absent }}{{ tone | default('dry') }} {{ items | dump }}"
    )
    chat = json.dumps([{"role": "system", "content": system}, {"role": "user", "content": "{{ question }} {{ id }}"}])
    project.write("old/prompts.txt", f"{chat}\n---\n{{{{ question | shout }}}}\n")
    tests = [{"vars": {"items": [{"n": 1}], "question": 'Say "hi"', "id": 7}}]
    assert "No filter named 'shout'" in init(project, endpoint, prompts=["file://prompts.txt"], tests=tests)
    project.evaluate("m-prompt1")
    (request,) = endpoint.requests
    assert [message["content"] for message in request.body["messages"]] == ['1 ${HOME} dry [{"n": 1}]', 'Say "hi" 7']
    assert (request.body["temperature"], request.body["max_tokens"]) == (0, 1024)


def test_no_secret_is_copied_and_the_named_variables_stand_for_them(project, endpoint, monkeypatch):
    config = {
        "headers": {"Authorization": "Bearer hunter-1", "X-Tenant": "hunter-2"},
        "body": {"q": "Q: {{prompt}}", "password": "hunter-3"},
        "transformResponse": "json.choices[0].message.content",
    }
    providers = [
        {"id": f"{endpoint.url}/ask?sig=hunter-4", "config": config},
        {"id": "anthropic:messages:c", "config": {"apiKey": "hunter-5"}},
        "exec: ./ask --token hunter-6",
    ]
    tests = [
        {"vars": {"say": "yes"}, "assert": [{"type": "equals", "value": "yes"}]},
        {"vars": {"say": "x"}, "assert": [{"type": "not-contains", "value": "hunter-7"}]},
        {"vars": {"say": "sk-hunter" + "a1" * 20, "api_key": "hunter-7"}},
    ]
    shown = init(project, endpoint, providers=providers, tests=tests, env={"OPENAI_API_KEY": "hunter-8"})
    written = [path.read_text() for path in project.folder.rglob("*") if path.is_file() and path.parent.name != "old"]
    assert "hunter" not in f"{shown}{written}"

    values = {"AUTHORIZATION": "Bearer one", "X_TENANT": "two-2", "PASSWORD": "three", "SECRET_URL": endpoint.url}
    for name, value in values.items():
        assert f"variable APP_{name} " in shown
        monkeypatch.setenv(f"APP_{name}", value)
    endpoint.reply = lambda request: completion("yes")
    run = project.evaluate("app").candidate
    assert (run.passed, run.undecided) == (1, 2)
    assert {"q": "Q: yes", "password": "three"} in [request.body for request in endpoint.requests]
    assert endpoint.requests[0].headers["authorization"] == "Bearer one"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("c.js", "module.exports = {}", "is code, which is not run"),
        ("c.yaml", "tests: [", "c.yaml, line 1: not valid YAML"),
        ("c.yaml", "name: x", "is not a promptfoo configuration"),
        ("c.yaml", "tests: file://absent.csv", "There is no file absent.csv"),
    ],
)
def test_what_is_no_configuration_is_refused_and_nothing_is_written(project, name, content, message):
    project.write(name, content)
    done = project.command("init", "new", "--from", name)
    assert (done.returncode, (project.folder / "new").exists()) == (2, False)
    assert message in done.stderr
