"""`structure` and `equals`."""

from support.grading import assert_outcomes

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
