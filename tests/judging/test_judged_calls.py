import json

import pytest
from passline.schemas.errors import InputError

from support.calls import calls, returns, says, user
from support.endpoint import completion


def refunding(result, answer="Refunded."):
    return [user("Refund 7."), calls("refund", order=7), returns(result), says(answer)]


def test_a_judge_reads_the_calls_of_a_run_as_it_read_those_of_its_examples(court):
    prompts = []

    def reply(request):
        prompts.append(prompt := request.body["messages"][-1]["content"])
        evidence = [{"answer_excerpt": "Refunded", "source_id": "tool-2", "source_excerpt": "returned: ok"}]
        verdict = (
            {"verdict": "supported", "evidence": evidence} if "returned: ok" in prompt else {"verdict": "unsupported"}
        )
        return completion(json.dumps(verdict))

    court.endpoint.reply = reply
    court.define(rubric="transcript_support")
    examples = [
        {"id": f"{result}{n}", "question": "Refund 7.", "answer": "Refunded.", "label": label, "labelled_by": "us"}
        | {"messages": refunding(f"{result} {n}")}
        for result, label in (("ok", "supported"), ("Error", "unsupported"))
        for n in range(16)
    ]
    with pytest.raises(InputError, match="line 1: the check's rubric needs 'messages'"):
        court.calibrate([examples[0] | {"messages": None}])
    assert court.calibrate(examples).admitted

    cases = [{"id": id, "question": "Refund 7."} for id in "ab"]
    court.project.define([*cases, {"id": "c", "turns": ["Hi.", "Refund 7."]}])
    talk = [user("Hi."), says("Hello."), *refunding("Error")]
    court.answers("app", {"messages": refunding("ok 0")}, "Refunded.", {"messages": talk})
    court.project.evaluate("app")

    assert court.project.sql(
        "SELECT outcome, reason[:42] FROM grades WHERE check_name = 'support' ORDER BY case_id"
    ) == [
        ("pass", None),
        ("fail", "the output has nothing at $.messages or $."),
        ("fail", "turn 2: the judge says unsupported"),
    ]
    (asked,) = prompts[len(examples) :]
    assert "user: Hi.\nassistant: Hello.\nuser: Refund 7.\n" in asked
    assert 'refund({"order":7}) returned: Error' in asked
    assert asked.count("Refunded.") == 1
