"""`structure` and `equals`."""

from support.grading import assert_outcomes, grade_all

FIELDS = {"days": "int?", "ids": "list[str]", "ok": "bool"}
RIGHT = {"days": 14, "ids": ["a"], "ok": True}


def test_structure_takes_the_declared_fields_and_types_and_no_others():
    assert_outcomes(
        {"type": "structure", "fields": FIELDS},
        [
            ({}, RIGHT, "pass"),
            ({}, {"days": None, "ids": [], "ok": False}, "pass"),
            ({}, RIGHT | {"days": -(10**30)}, "pass"),
            ({}, RIGHT | {"ids": ["NaN, Infinity,]", ':NaN,}\\"']}, "pass"),
            *[({}, RIGHT | {"days": days}, "fail", "days should be int?") for days in (True, "14", 14.0, [14], 1e30)],
            *[({}, RIGHT | {"ids": ids}, "fail", "ids should be") for ids in ("a", None, [1], ["a", None], [["a"]])],
            *[({}, RIGHT | {"ok": ok}, "fail", "ok should be bool") for ok in (1, "true", None)],
            ({}, {"ids": [], "ok": True}, "fail", "days is missing"),
            ({}, {"Days": 1, "ids": [], "ok": True}, "fail", "days is missing", "Days is not a declared field"),
            ({}, RIGHT | {"": 1}, "fail", "is not a declared field"),
            ({}, [RIGHT], "fail", "list, not a JSON object"),
            ({}, "null", "fail", "not a JSON object"),
        ],
    )


def test_structure_refuses_what_a_strict_parser_would():
    broken = ["", "text", '{"a": 1,}', '{"a": [1, ]}', '{"a": 1} x', '{"a": 1}{"a": 2}', "{'a': 1}", '{"a": 01}']
    broken += [
        f'{{"a": {value}}}' for value in ("NaN", "-NaN", "nan", "Infinity", "[1, -inf]", "/* x */ 1", '"\n"', "+1")
    ]
    assert_outcomes(
        {"type": "structure", "fields": {"a": "any"}},
        [
            *[({}, text, "fail", "not valid JSON") for text in broken],
            ({}, '{"a": 1, "a": 1}', "fail", "a more than once"),
            ({}, '{"a": 1, "\\u0061": 2}', "fail", "a more than once"),
            ({}, '{"a": [{"b": 1, "b": 2}]}', "fail", "b more than once"),
            ({}, '{"a": [{"b": 1}, {"b": 2, "a": {"b": 3}}]}', "pass"),
            ({}, '{"a": {"b.c": 1, "b": {"c": 2}}}', "pass"),
            ({}, '[{"b": 1, "b": 2}]', "fail", "b more than once"),
            ({}, '{"a": ' + "[{}, " * 5000 + "1" + "]" * 5000 + "}", "pass"),
            ({}, ' \n{"a": null}\n', "pass"),
        ],
    )


def test_structure_reads_any_field_name_and_can_allow_others():
    assert_outcomes(
        {"type": "structure", "fields": {"a/b": "float", "c.d": "list[float]", "~0": "dict"}, "allow_extra": True},
        [
            ({}, {"a/b": 1, "c.d": [1, 2.5], "~0": {}, "more": 1}, "pass"),
            ({}, {"a": {"b": 1}, "c.d": [], "~0": {}}, "fail", "a/b is missing"),
            ({}, {"a/b": 1, "c.d": [True], "~0": {}}, "fail", "c.d should be"),
        ],
    )


def test_equals_compares_values_with_their_types():
    same = [
        (0, 0),
        (False, False),
        ("", ""),
        (None, None),
        (14, 14.0),
        ({"a": 1, "b": [2]}, {"b": [2.0], "a": 1}),
        ("é", "é"),
    ]
    different = [(1, True), (0, False), (14, "14"), (None, "null"), (None, ""), (0, None), (14, 14.05), (14, 140)]
    different += [("1.0", "1"), ([1, 2], [2, 1]), ("a", "A"), ({"a": 1}, {"a": 1, "b": None}), ([], {})]
    different += [(10**30, 10**30 + 1), (2**53, 2**53 + 1), (0.1, 0.10000000000000002), ("a\0b", "a\0c"), (1e-7, 1e-70)]
    assert_outcomes(
        {"type": "equals", "path": "$.v"},
        [
            *[({"expected": {"v": wanted}}, {"v": given}, "pass") for wanted, given in same],
            *[({"expected": {"v": wanted}}, {"v": given}, "fail", "should be") for wanted, given in different],
            ({"expected": {"v": 100}}, '{"v": 1e2}', "pass"),
            ({"expected": {"v": None}}, {}, "fail", "nothing at $.v"),
            ({"expected": {"v": None}}, "text", "fail", "not valid JSON"),
            ({"expected": {"v": 1}}, '{"v": 1, "v": 2}', "fail", "more than once"),
            ({"expected": {"w": 1}}, {"v": 1}, "not_applicable"),
            ({}, {"v": 1}, "not_applicable"),
        ],
    )


def test_equals_takes_the_whole_output_by_default():
    assert_outcomes(
        {"type": "equals"},
        [
            ({"expected": "Paris"}, "Paris", "pass"),
            ({"expected": "Paris"}, '"Paris"', "pass"),
            ({"expected": "Paris"}, "Paris.", "fail"),
            ({"expected": ""}, "", "pass"),
            ({"expected": None}, "null", "pass"),
            ({"expected": None}, "", "fail"),
            ({"expected": 1}, "true", "fail"),
            ({"expected": [1]}, "[1,]", "fail"),
        ],
    )


def test_an_expected_path_that_no_case_has_is_an_error():
    assert_outcomes({"type": "equals", "path": "$.dys"}, [({"expected": {"days": 1}}, {"days": 1}, "error", "$.dys")])


def test_white_space_around_a_reply_does_not_count_and_in_other_fields_it_does():
    positive = {"expected": "positive"}
    table = [(positive, text, "pass") for text in ("positive\n", "\xa0 positive", '"positive\\n"')]
    table += [({"expected": "14"}, "14\n", "pass"), (positive, "posi tive", "fail"), (positive, "Positive", "fail")]
    assert_outcomes({"type": "equals"}, table)
    assert_outcomes(
        {"type": "equals", "path": "$.answer", "expected": "$"}, [(positive, {"answer": "positive\n"}, "pass")]
    )
    assert_outcomes({"type": "equals", "path": "$.id", "expected": "$"}, [(positive, {"id": "positive\n"}, "fail")])


def test_each_leniency_allows_its_own_difference_and_no_other():
    leniencies = {"case": {"ignore_case": True}, "near": {"tolerance": 0.1}, "order": {"unordered": True}}
    leniencies["all"] = {key: value for own in leniencies.values() for key, value in own.items()}
    pairs = [
        (["Straße"], ["STRASSE"], {"case", "all"}),
        ({"n": 1}, {"n": 1.1}, {"near", "all"}),
        ([[1, 2], [3]], [[3], [2, 1]], {"order", "all"}),
        ([{"a": "x", "n": 1.0}, {"a": "x", "n": 1.1}], [{"a": "X", "n": 1.1}, {"a": "x", "n": 0.9}], {"all"}),
        *(
            (wanted, given, set())
            for wanted, given in [([1, 1, 2], [1, 2, 2]), ([1], [True]), (1, "1"), (1, 1.11), ({"a": 1}, {"A": 1})]
        ),
        (10**400, 1.0, set()),
    ]
    checks = [
        {"type": kind, "name": f"{kind}-{name}", **own}
        for kind in ("equals", "fields")
        for name, own in leniencies.items()
    ]
    graded = grade_all(checks, [({"expected": {"v": wanted}}, {"v": given}) for wanted, given, _ in pairs])
    for kind in ("equals", "fields"):
        passing = [{name for name in leniencies if grades[f"{kind}-{name}"]["outcome"] == "pass"} for grades in graded]
        assert passing == [allowed for *_, allowed in pairs]


def test_fields_is_the_share_of_right_fields_and_an_invented_one_is_wrong():
    wanted = {"name": "Ada", "items": [1, 2], "address": {"city": "Paris", "zip": None}}
    outputs = [
        (dict(reversed(wanted.items())), 1, None),
        (wanted | {"items": [1]}, 3 / 4, "$.items should be [1, 2] but is [1]"),
        (wanted | {"address": {"city": "Paris"}}, 3 / 4, "$.address.zip is missing"),
        (wanted | {"address": "Paris"}, 2 / 4, "$.address.city is missing"),
        (wanted | {"phone": None}, 4 / 5, "$.phone is invented"),
        ({}, 0, "$.name is missing"),
        ("Ada of Paris", 0, "not valid JSON"),
    ]
    checks = [{"type": "fields"}, {"type": "fields", "name": "most", "min": 0.75}]
    graded = grade_all(checks, [({"expected": wanted}, output) for output, *_ in outputs])
    for (_, share, reason), grades in zip(outputs, graded, strict=True):
        assert grades["fields"]["score"] == share
        assert (grades["fields"]["outcome"], grades["most"]["outcome"]) == tuple(
            "pass" if share >= least else "fail" for least in (1, 0.75)
        )
        assert not reason or reason in grades["fields"]["reason"]
    assert_outcomes(
        checks[0],
        [
            ({"expected": 1}, "1", "error", "not an object"),
            ({}, "{}", "not_applicable"),
            ({"expected": {}}, {}, "pass"),
        ],
    )
