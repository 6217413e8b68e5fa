"""The bundled service that streams prose, gated from its suite file alone."""

import re
import sys

from support.services import running, wait_until


def test_the_streaming_example_passes_the_better_release_and_names_each_fault_of_the_broken_one(project):
    assert "service.py" in project.command("init", ".", "--example", "streaming").stdout
    log = project.folder / "service.log"
    with running([sys.executable, "-S", "service.py", 0], log, cwd=project.folder):
        url = wait_until(lambda: re.search(r"(http\S+)\n", log.read_text()), "the service")[1]
        project.write("suite.yaml", project.suite.read_text().replace("http://127.0.0.1:8640", url))
        better = project.evaluate("better", "baseline")
        broken = project.evaluate("broken", better.candidate.run_id)

    assert (better.verdict, [case.id for case in better.fixes.cases], better.failures.count) == (
        "pass",
        ["gift-card"],
        0,
    )
    assert {case.id: sorted(case.checks) for case in broken.regressions.cases} == {
        "return-window": ["claims", "facts"],
        "warranty": ["facts"],
        "express": ["citations"],
    }
    failed = {gate.name for gate in broken.gates if gate.verdict == "fail"}
    assert failed == {"critical", "regressions", "first_token_p95_ms"}
    assert project.sql("SELECT DISTINCT contains(reasoning, '2 years') FROM outputs WHERE case_id = 'warranty'") == [
        (True,)
    ]
