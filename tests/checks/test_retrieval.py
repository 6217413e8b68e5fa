import random

import pytest
import pytrec_eval

from support.grading import assert_outcomes, grade_all

MEASURES = ("recall", "precision", "reciprocal_rank", "average_precision", "ndcg")


def scores(examples, **settings):
    checks = [{"type": type, **settings} for type in MEASURES]
    graded = grade_all(checks, [({"relevant_ids": relevant}, output) for relevant, output in examples])
    return [[grades[type]["score"] for type in MEASURES] for grades in graded]


def test_known_rankings_get_their_known_scores():
    second, short, repeated, empty, no_results, irrelevant = scores(
        [
            (["a", "b"], {"retrieved": ["x", "a", "y"]}),
            (["a", "b", "c"], {"retrieved": ["a"]}),
            (["a"], {"retrieved": ["x", "x", "x", "a", "a"]}),
            (["a"], {"retrieved": []}),
            (["a"], None),
            ({"a": 0}, {"retrieved": ["a"]}),
        ],
        k=3,
    )

    assert second[:4] == pytest.approx([1 / 2, 1 / 3, 1 / 2, 1 / 4])
    assert short == pytest.approx([1 / 3, 1 / 3, 1, 1 / 3, 0.4693], abs=5e-5)
    assert repeated[:3] == pytest.approx([1, 1 / 3, 1 / 2])
    assert empty == no_results == [0] * 5
    assert irrelevant == [None] * 5


def test_a_failure_says_what_was_not_retrieved():
    labels = {"relevant_ids": ["a", "b"]}
    assert_outcomes(
        {"type": "recall", "k": 2, "min": 1},
        [
            (labels, {"retrieved": [{"id": "b"}, {"id": "a"}]}, "pass"),
            (labels, {"retrieved": ["a", "x", "b"]}, "fail", "did not retrieve b in the first 2"),
        ],
    )


def test_an_unreadable_ranking_fails_even_without_a_minimum():
    labels = {"relevant_ids": ["a"]}
    outputs = [{"retrieved": "a"}, {"retrieved": ["a", None]}, {"retrieved": {"a": 1}}, {"answer": "a"}, "a"]
    assert_outcomes({"type": "ndcg"}, [(labels, output, "fail") for output in outputs])


@pytest.mark.parametrize(("k", "min_grade"), [(None, 1), (1, 1), (5, 1), (10, 2), (None, 3)])
def test_scores_agree_with_pytrec_eval_on_random_rankings(k, min_grade):
    rng = random.Random(f"{k} {min_grade}")
    documents = [f"d{number}" for number in range(25)]
    qrels = {str(n): {id: rng.randint(0, 3) for id in rng.sample(documents, rng.randint(1, 12))} for n in range(400)}
    rankings = {query: rng.choices(documents, k=rng.randint(1, 20)) for query in qrels}
    run = {
        query: {id: -rank for rank, id in enumerate(list(dict.fromkeys(ids))[:k])} for query, ids in rankings.items()
    }
    names = ["set_recall", f"P_{k}" if k else "set_P", "recip_rank", "map", f"ndcg_cut_{k}" if k else "ndcg"]
    theirs = pytrec_eval.RelevanceEvaluator(qrels, names, relevance_level=min_grade).evaluate(run)

    ours = scores([(qrels[query], {"retrieved": rankings[query]}) for query in qrels], k=k, min_grade=min_grade)

    for query, found in zip(qrels, ours, strict=True):
        if max(qrels[query].values()) < min_grade:
            assert found == [None] * 5
        else:
            assert found == pytest.approx([theirs[query][name] for name in names]), (qrels[query], rankings[query])


def test_a_negative_grade_is_no_gain_and_no_loss():
    negative, unjudged = scores([({"a": 1, "x": -2}, {"retrieved": ["x", "a"]}), (["a"], {"retrieved": ["x", "a"]})])
    assert negative == unjudged
