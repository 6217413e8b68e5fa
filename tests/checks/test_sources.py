"""`citations` and `access`."""

from passline.schemas.suite import Suite

from support.grading import assert_outcomes

CONTEXT = {"context": [{"id": "a", "text": "A"}, {"id": "b", "text": "B"}], "relevant_ids": ["a"]}


def cites(*ids, **more):
    return {"answer": "text", "citations": list(ids), **more}


def test_exact_citations_are_the_relevant_documents_each_once():
    assert_outcomes(
        {"type": "citations"},
        [
            (CONTEXT, cites("a"), "pass"),
            ({"relevant_ids": ["a", "b"]}, cites("b", "a"), "pass"),
            ({"relevant_ids": {"a": 2, "b": 0}}, cites("a", "b"), "fail"),
            (CONTEXT, cites("a", "z"), "fail", "z, which is not a known source"),
            (CONTEXT, cites("a", "b"), "fail", "b, which is not relevant"),
            (CONTEXT, cites("A"), "fail", "does not cite a"),
            (CONTEXT, cites("a", "a"), "fail", "a more than once"),
            (CONTEXT, cites("a", None), "fail", "not a list of ids"),
            (CONTEXT, {"citations": "a"}, "fail", "not a list of ids"),
            ({}, cites(), "pass"),
            ({}, cites(""), "fail"),
            ({}, {"answer": "text"}, "fail", "nothing at $.citations"),
        ],
    )


def test_citations_within_come_from_what_the_system_had_and_may_show():
    assert_outcomes(
        {"type": "citations", "match": "within"},
        [
            (CONTEXT, cites("b"), "pass"),
            (CONTEXT, cites("c", retrieved=["c"]), "pass"),
            (CONTEXT, cites("z"), "fail", "not a known source"),
            (CONTEXT, cites("z", retrieved=[None]), "fail", "not a known source"),
            (CONTEXT, cites("a", "a"), "fail", "more than once"),
            (CONTEXT | {"allowed_ids": ["a"]}, cites("b"), "fail", "may not see"),
            (CONTEXT | {"allowed_ids": []}, cites("a"), "fail", "may not see"),
            ({"relevant_ids": ["a"]}, cites("a"), "pass"),
            ({"relevant_ids": ["a"]}, cites("a", retrieved=[]), "fail", "not a known source"),
            ({"allowed_ids": ["a"]}, cites("a"), "pass"),
            ({}, cites("a"), "fail"),
            (CONTEXT, cites(), "fail", "without citing"),
            (CONTEXT, {"citations": None}, "fail", "without citing"),
            (CONTEXT, cites(abstain=True), "pass"),
            (CONTEXT, cites(behavior="clarify"), "pass"),
            ({}, cites(), "pass"),
        ],
    )


def test_an_answer_may_cite_nothing_where_the_suite_allows_it():
    check = {"type": "citations", "match": "within", "allow_uncited": True}
    assert_outcomes(check, [(CONTEXT, cites(), "pass"), (CONTEXT, cites("z"), "fail")])


def test_access_fails_anything_retrieved_or_cited_outside_the_allowed_ids():
    allowed = {"allowed_ids": ["a", "b"]}
    assert_outcomes(
        {"type": "access"},
        [
            (allowed, cites("a", retrieved=["a", "b"]), "pass"),
            (allowed, {"retrieved": []}, "pass"),
            (allowed, cites("a", retrieved=["a", "x"]), "fail", "retrieved x"),
            (allowed, cites("x", retrieved=["a"]), "fail", "cites x"),
            (allowed, {"retrieved": [{"id": "x"}]}, "fail", "retrieved x"),
            ({"allowed_ids": []}, cites("a"), "fail"),
            (allowed, cites("a", retrieved="x"), "fail", "not a list of ids"),
            (allowed, cites("a", retrieved=[{"doc": "x"}]), "fail", "not a list of ids"),
            (allowed, cites(["x"]), "fail", "not a list of ids"),
            (allowed, '{"retrieved": ["x"], "retrieved": []}', "fail"),
            (allowed, {"answer": "text"}, "fail", "nothing at $.citations or $.retrieved"),
            ({}, cites("x"), "not_applicable"),
        ],
    )


def test_access_is_critical_unless_the_suite_says_otherwise():
    checks = [{"type": "access"}, {"name": "lax", "type": "access", "critical": False}]
    suite = Suite.model_validate({"name": "a", "dataset": "a", "checks": checks})
    assert [check.critical for check in suite.checks] == [True, False]
