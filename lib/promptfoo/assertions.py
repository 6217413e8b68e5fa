"""promptfoo's assertions as a case's labels, and the checks that read those."""

import csv
import json
from dataclasses import dataclass, field
from pathlib import Path
from string import Template
from typing import Any

from ...schemas.errors import InputError
from ...schemas.values import canonical_json, digest
from ..checks.preparations.pattern import matches_empty_text
from ..readers.documents import parse_yaml
from ..suites.placeholders import map_texts
from .account import Account, NoEquivalent
from .files import Configuration, is_code, is_file, matching, text_in
from .templates import as_printed, filled

_TEXT, _TEXTS, _NUMBER = '"VARCHAR"', '["VARCHAR"]', '"DOUBLE"'
# The built-in checks match whole words and set case aside, so they would pass what these fail, and the reverse.
_RULES = {
    "equals": (_TEXT, "output = item"),
    "contains": (_TEXT, "contains(output, item)"),
    "icontains": (_TEXT, "contains(lower(output), lower(item))"),
    "contains-any": (_TEXTS, "list_bool_or([contains(output, text) FOR text IN item])"),
    "contains-all": (_TEXTS, "list_bool_and([contains(output, text) FOR text IN item])"),
    "icontains-any": (_TEXTS, "list_bool_or([contains(lower(output), lower(text)) FOR text IN item])"),
    "icontains-all": (_TEXTS, "list_bool_and([contains(lower(output), lower(text)) FOR text IN item])"),
    "starts-with": (_TEXT, "starts_with(output, item)"),
    "regex": (_TEXT, "regexp_matches(output, item)"),
    "latency": (_NUMBER, "latency_ms <= item"),
    "cost": (_NUMBER, "cost <= item"),
}
_JUDGED = {"llm-rubric": "case", "model-graded-closedqa": "case", "factuality": "reference_agreement"}
_CODE = ("javascript", "python", "ruby", "webhook", "code")
_KNOWN_KEYS = {"type", "value", "threshold", "weight", "metric", "provider", "rubricPrompt", "description"}
_ANY_JSON = {"type": ["object", "array", "string", "number", "boolean", "null"]}
_THEIR_DRAFT = {"$schema": "http://json-schema.org/draft-07/schema#"}
_MOST_SCHEMAS = 50  # each is a check, and a suite's checks are limited


@dataclass
class Labels:
    expected: dict[str, Any] = field(default_factory=dict)
    tags: list[str] = field(default_factory=list)
    rubrics: list[str] = field(default_factory=list)
    answers: list[str] = field(default_factory=list)

    def of_a_case(self) -> dict[str, Any]:
        rubrics = list(dict.fromkeys(self.rubrics))
        rubric = "\n- ".join(["The answer meets every one of these:", *rubrics]) if rubrics[1:] else "".join(rubrics)
        labels = {"expected": self.expected, "answers": self.answers, "rubric": rubric, "tags": sorted(set(self.tags))}
        return {name: label for name, label in labels.items() if label}


class Assertions:
    """One check serves every assertion of a type, so there may be any number of tests."""

    def __init__(self, configuration: Configuration, account: Account) -> None:
        self._configuration, self._account = configuration, account
        self.checks: dict[str, dict[str, Any]] = {}
        """By name. A judge's lacks its `judge`."""
        self.files: dict[str, str] = {}
        self.graders: list[tuple[Any, str]] = []
        """The providers that assertions name for grading, each with its place."""

    def add(self, assertion: dict[str, Any], variables: dict[str, Any], labels: Labels, place: str) -> None:
        type = str(assertion.get("type"))
        if type.removeprefix("not-") in _CODE:
            raise NoEquivalent("It is code, which is not run; write it as a 'python' or 'sql' check.")
        if type.removeprefix("not-") not in _RULES and type not in (*_JUDGED, "is-json"):
            raise NoEquivalent("No check does the same.")
        if unknown := sorted(assertion.keys() - _KNOWN_KEYS):
            raise NoEquivalent(f"Its '{unknown[0]}' has no equivalent.")
        value = self._value(assertion.get("value"), variables)
        if type == "is-json":
            self._add_schema(value, labels)
        elif type in _JUDGED:
            self._add_judged(type, value, labels, place)
            self.graders += [(assertion["provider"], place)] if assertion.get("provider") else []
        elif type == "equals" and isinstance(value, dict | list):
            if labels.expected.setdefault("equals_json", value) != value:
                raise NoEquivalent("The test expects another object too.")
            self.checks["equals_json"] = {"type": "equals", "expected": "$.equals_json"}
        else:
            self._add_rule(type, value, assertion.get("threshold"), labels, place)

    def _value(self, value: Any, variables: dict[str, Any]) -> Any:
        def loaded(text: str, _: str) -> Any:
            if not (is_file(text) or (text.startswith("package:") and is_code(text))):
                return filled(text, variables)
            found = self._configuration.followed(text)
            return text_in(matching(self._configuration.folder, text)[0]).strip() if found is text else found

        is_a_reference = isinstance(value, dict) and list(value) == ["$ref"]
        return map_texts(self._configuration.followed(value) if is_a_reference else value, loaded)

    def _add_rule(self, type: str, value: Any, threshold: Any, labels: Labels, place: str) -> None:
        positive, name = type.removeprefix("not-"), type.replace("-", "_")
        shape, rule = _RULES[positive]
        if shape == _NUMBER:
            if isinstance(item := threshold, bool) or not isinstance(item, int | float):
                raise NoEquivalent("It has no threshold.")
        elif shape == _TEXTS:
            if isinstance(value, str):
                value = [text.strip() for row in csv.reader(value.splitlines(), skipinitialspace=True) for text in row]
            if not isinstance(value, list) or not (item := [_text(text) for text in value if text != ""]):
                raise NoEquivalent("Its value should be a list.")
        else:
            item = value if value == "" and positive == "equals" else _text(value)
        if positive == "regex":
            _check_pattern(str(item))
            if "\\s" in str(item).lower():
                self._account.differ(place, "In a regex, \\s is now ASCII white space only.")
        if positive == "cost":
            self._account.ask(
                place, "Give each system a 'price'. Until then, no case with a cost assertion is decided."
            )
        labels.expected.setdefault(name, []).append(item)
        if name not in self.checks:
            self.checks[name] = {"type": "sql", "file": f"checks/{name}.sql"}
            query = Template(Path(__file__).with_name("assertion.sql").read_text("utf-8"))
            rule = rule if type == positive else f"NOT ({rule})"
            self.files[f"checks/{name}.sql"] = query.substitute(type=type, name=name, shape=shape, rule=rule)

    def _add_schema(self, schema: Any, labels: Labels) -> None:
        try:
            schema = parse_yaml(schema, "Its schema")[0] if isinstance(schema, str) else schema
            schema = json.loads(canonical_json(schema))
        except (InputError, TypeError, ValueError) as error:
            raise NoEquivalent("Its value is not a JSON Schema.") from error
        if schema and not isinstance(schema, dict):
            raise NoEquivalent("Its value is not a JSON Schema.")
        name = f"is_json_{digest(schema, 6)}" if schema else "is_json"
        if name not in self.checks and sum("schema" in check for check in self.checks.values()) >= _MOST_SCHEMAS:
            raise NoEquivalent(f"Only {_MOST_SCHEMAS} different schemas are carried over.")
        schema = _THEIR_DRAFT | schema if schema else _ANY_JSON
        self.checks[name] = {"type": "json_schema", "schema": schema, "when": {"tags": [name]}}
        labels.tags.append(name)

    def _add_judged(self, type: str, value: Any, labels: Labels, place: str) -> None:
        if type == "factuality":
            if labels.answers:
                raise NoEquivalent("A judge holds an answer to one reference, and the test has another.")
            labels.answers.append(_text(value))
            labels.tags.append(type)
            self.checks[type] = {"type": "judge", "rubric": _JUDGED[type], "when": {"tags": [type]}}
        else:
            labels.rubrics.append(_text(value))
            self.checks["rubric"] = {"type": "judge", "rubric": _JUDGED[type]}
        self._account.differ(
            place,
            f"{type} is a judge with Passline's own prompt. It says yes or no, so no threshold applies, "
            "and the verdict is inconclusive until it is calibrated.",
        )


def _text(value: Any) -> str:
    if value is None or value == "" or isinstance(value, dict | list):
        raise NoEquivalent("Its value should be text.")
    return as_printed(value)


def _check_pattern(pattern: str) -> None:
    try:
        matches_empty_text(pattern, "The pattern")
    except InputError as error:
        raise NoEquivalent("RE2 does not read its pattern; it has no look-around and no back-references.") from error
