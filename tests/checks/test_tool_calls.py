"""The checks on tool calls."""

import random
from itertools import permutations

import pytest
from passline.lib.matching.calls import largest_matching
from passline.schemas.errors import InputError

from support.calls import call, made, says
from support.grading import assert_outcomes, grade_all, notes_on

FIND, REFUND = call("find", order=7), call("refund", order=7)


def expects(*calls):
    return {"expected_tools": list(calls)}


def test_a_reason_names_the_call_and_the_argument():
    nested, long_id = call("book", legs=[{"to": "SEA"}]), 10**25
    assert_outcomes(
        {"type": "tool_calls"},
        [
            (expects(FIND, REFUND), made(REFUND, FIND), "pass"),
            (expects("find"), made(FIND), "pass"),
            (expects(), made(), "pass"),
            (expects(call("a", x=1, y=2)), made(call("a", y=2.0, x=1)), "pass"),
            ({}, made(REFUND), "not_applicable"),
            (expects(), "No call was needed.", "fail", "does not tell which tools"),
            (expects(), made(FIND), "fail", 'the extra call find({"order": 7}) (step 1)'),
            (expects(FIND, REFUND), made(FIND), "fail", 'does not call refund({"order": 7})'),
            (expects(REFUND), made(REFUND, REFUND), "fail", "extra call refund", "step 2"),
            (expects(REFUND, REFUND), made(REFUND), "fail", "does not call refund"),
            (expects(REFUND), made(call("refund", order=8)), "fail", "refund (step 1) with order 8, which should be 7"),
            (expects(REFUND), made(call("refund", order="7")), "fail", 'order "7"'),
            (expects(REFUND), made("refund"), "fail", "without order"),
            (expects(REFUND), made(call("refund", order=7, all=True)), "fail", "the extra argument all"),
            (expects(call("a", x=1)), made(call("a", x=True)), "fail", "x true"),
            (expects(call("a", x=None)), made("a"), "fail", "without x"),
            (expects(call("a", x=long_id)), made(call("a", x=long_id + 1)), "fail", str(long_id + 1)),
            (expects(nested), made(call("book", legs=[{"to": "SFO"}])), "fail", 'legs[0].to "SFO"'),
        ],
    )


def test_each_setting_loosens_or_tightens_one_thing():
    failed = call("refund", order=8) | {"result": "Error: no such order"}
    settings = {
        "plain": {},
        "listed": {"order": "listed"},
        "extra": {"extra_calls": "allow"},
        "among": {"extra_calls": "allow", "order": "listed"},
        "subset": {"arguments": "subset"},
        "ignore": {"arguments": "ignore"},
        "only": {"only": ["ref*"]},
        "failed": {"failed_when": "^Error"},
    }
    both = expects(FIND, REFUND)
    table = [
        (both, made(FIND, REFUND), set(settings)),
        (both, made(REFUND, FIND), set(settings) - {"listed", "among"}),
        (both, made(REFUND, FIND, REFUND), {"extra", "among"}),
        (both, made(FIND, "think", REFUND), {"extra", "among", "only"}),
        (both, made(FIND, call("refund", order=7, why="late")), {"subset", "ignore"}),
        (both, made(FIND, call("refund", order=8)), {"ignore"}),
        (both, made(FIND, failed, REFUND), {"extra", "among", "failed"}),
        (both, made(FIND, REFUND | {"result": "Error"}), set(settings) - {"failed"}),
        (both, made(REFUND), {"only"}),
        (expects(FIND), made(FIND, REFUND), {"extra", "among"}),
        (expects(), made(REFUND), set()),
        (expects(call("refund", of=[{"n": 1}])), made(call("refund", of=[{"n": 1, "m": 2}])), {"subset", "ignore"}),
        (expects(call("refund", of=[1])), made(call("refund", of=[1, 2])), {"ignore"}),
        # First fit would give the first call to the expectation that any call meets.
        (
            expects("refund", REFUND),
            made(REFUND, call("refund", order=8)),
            set(settings) - {"listed", "among"} | {"ignore"},
        ),
    ]
    checks = [{"name": name, "type": "tool_calls", **each} for name, each in settings.items()]
    for (_, output, passing), grades in zip(table, grade_all(checks, [row[:2] for row in table]), strict=True):
        assert {name for name in settings if grades[name]["outcome"] == "pass"} == passing, output


def test_the_matching_is_as_large_as_any():
    chance = random.Random(0)
    for _ in range(300):
        candidates = [[at for at in range(5) if chance.random() < 0.35] for _ in range(5)]
        pairs = largest_matching(candidates)
        best = max(sum(at in candidates[want] for want, at in enumerate(each)) for each in permutations(range(5)))
        assert len(set(pairs.values())) == len(pairs) == best
        assert all(at in candidates[want] for want, at in pairs.items())


def test_a_check_that_would_see_no_call_is_refused_or_reported():
    with pytest.raises(InputError, match="matches any result"):
        grade_all([{"type": "tool_calls", "failed_when": "Error|"}], [])
    check = {"type": "tool_calls", "only": ["refnd*", "find", "cancel"]}
    case = {"turns": [{"say": "Hi.", **expects("find")}, "Bye."], **expects("cancel", REFUND)}
    no_calls, idle, left_out = notes_on([check, {"type": "forbidden_tools"}], [(case, [made(), made()])])
    assert no_calls.startswith("No output of this run shows a tool call")
    assert idle.endswith("matches no call, made or expected: refnd*.")
    assert left_out == "In 1 case `only` leaves out an expected call, so nothing checks that it is made: refund."


def test_forbidden_calls_and_steps_count_even_in_vain():
    forbids = {"forbidden_tools": ["refund", "delete_*"]}
    checks = [{"type": "forbidden_tools"}, {"type": "steps", "max": 2}]
    outputs = [made(FIND, FIND), made(FIND, REFUND | {"result": "Error"}, "delete_user"), {"messages": [says("No.")]}]
    fine, bad, none, silent = grade_all(checks, [(forbids, output) for output in (*outputs, "No.")])

    assert {grade["outcome"] for grade in (*fine.values(), *none.values())} == {"pass"}
    assert bad["forbidden_tools"]["reason"] == "calls the forbidden tool refund (step 2), delete_user (step 3)"
    assert bad["steps"]["reason"] == "makes 3 tool calls, and the limit is 2"
    assert silent["steps"]["cause"] == silent["forbidden_tools"]["cause"] == "missing_part"
