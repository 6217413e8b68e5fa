"""Testing a grader: it must fail outputs that were made wrong, and agree with the suite's own examples."""

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from functools import partial
from typing import Any

import pyarrow as pa

from ...lib.checks.answer_corruptions import of_number, of_option
from ...lib.checks.call_corruptions import COLUMNS as CALL_COLUMNS
from ...lib.checks.call_corruptions import call_corruptions, shown_calls
from ...lib.checks.corruptions import COLUMNS, Corruption, corruptions, reworded
from ...lib.checks.grader import grader_of
from ...lib.checks.transcripts import GIVEN_STEPS
from ...lib.datasets.selection import attach_selected
from ...schemas.answer_checks import Choice, FinalAnswer
from ...schemas.audits import CorruptionResult, GraderAudit, MissedOutput, WrongExample
from ...schemas.errors import InputError
from ...schemas.examples import Example, FailingExample
from ...schemas.plans import GradedRun, Selection
from ...schemas.suite import Suite
from ...schemas.tables.datasets import CASES
from ...schemas.tables.runs import OUTPUTS
from ...schemas.values import as_output
from ...store.holdout import may_show
from ...store.relations import given_rows, new_table, stored_rows
from ...store.store import Store
from ...store.workspace import Workspace

_MAX_CORRUPTED_OUTPUTS = 1000
_MAX_LISTED = 3
_MAX_SHOWN_CHARACTERS = 2000

Row = dict[str, Any]


def _examples(suite: Suite) -> dict[str, Example]:
    examples: dict[str, Example] = {
        f"examples.{key}[{number}]": example for key, listed in suite.examples for number, example in enumerate(listed)
    }
    # An example for a judge, which is left out, has no check here to fail it.
    present = {None, *(check.name for check in suite.checks)}
    return {place: each for place, each in examples.items() if getattr(each, "check", None) in present}


def wrong_examples(store: Store, suite: Suite, dataset_version: str) -> list[WrongExample]:
    examples = _examples(suite)
    with Workspace(store) as space:
        whole = stored_rows(space, CASES, dataset_version=dataset_version)
        named = f"SELECT case_id, input_hash, split FROM {whole} WHERE case_id IN (SELECT unnest($ids::VARCHAR[]))"
        cases = {row["case_id"]: row for row in space.rows(named, ids=[example.case for example in examples.values()])}
    for place, example in examples.items():
        if example.case not in cases:
            raise InputError(f"{place}: the dataset has no case '{example.case}'; give the id of one that it has")
        if not may_show(cases[example.case]["split"]):
            raise InputError(f"{place}: '{example.case}' is a held-out case; write the example for another")
    outputs = [cases[example.case] | {"output": as_output(example.output)} for example in examples.values()]
    graded = _objections(store, suite, dataset_version, outputs)
    return [
        WrongExample(place=place, case_id=example.case, reason=reason)
        for (place, example), objections in zip(examples.items(), graded, strict=True)
        if (reason := _fault(example, objections))
    ]


def _fault(example: Example, objections: list[Row]) -> str | None:
    if not isinstance(example, FailingExample):
        return "; ".join(f"{row['check_name']} rejects it: {row['reason']}" for row in objections) or None
    failed = [row["check_name"] for row in objections if row["outcome"] == "fail"]
    if not failed:
        return "no check fails it"
    if example.check and example.check not in failed:
        return f"{example.check} does not fail it, only {', '.join(failed)}"
    return None


def audit(
    store: Store,
    suite: Suite,
    graded: GradedRun,
    selection: Selection,
    ignore: Collection[str],
    wrong: list[WrongExample],
) -> GraderAudit:
    cases, passing, subjects = _passing_outputs(store, suite, graded, selection)
    made = [
        (subject, corruption)
        for subject in subjects
        for corruption in _corruptions(subject, suite)
        if corruption.kind not in ignore and f"{corruption.kind}:{corruption.path}" not in ignore
    ]
    outputs = [_corrupted(subject, corruption) for subject, corruption in made]
    results: dict[tuple[str, str], CorruptionResult] = {}
    for (subject, (kind, path, output, steps)), objections in zip(
        made, _objections(store, suite, graded.dataset_version, outputs, graded.run.keeps_calls), strict=True
    ):
        result = results.setdefault((kind, path), CorruptionResult(kind=kind, path=path))
        failed = {row["check_name"] for row in objections if row["outcome"] == "fail"}
        result.tried += 1
        result.caught += bool(failed)
        result.caught_by = sorted({*result.caught_by, *failed})
        if not failed and may_show(subject["split"]) and len(result.missed) < _MAX_LISTED:
            texts = (
                (subject["output"], output) if steps is None else map(shown_calls, (subject["transcript"] or [], steps))
            )
            original, corrupted = (text[:_MAX_SHOWN_CHARACTERS] for text in texts)
            result.missed.append(MissedOutput(case_id=subject["case_id"], original=original, corrupted=corrupted))
    uncaught = sum(result.tried - result.caught for result in results.values())
    return GraderAudit(
        verdict="fail" if uncaught or wrong else "pass" if made else "inconclusive",
        suite=suite.name,
        run_id=graded.run.run_id,
        dataset_version=graded.dataset_version,
        grader_version=graded.grader_version,
        cases=cases,
        passing=passing,
        corrupted=len({subject["case_id"] for subject, _ in made}),
        uncaught=uncaught,
        corruptions=[results[key] for key in sorted(results)],
        examples=len(_examples(suite)),
        wrong_examples=wrong,
    )


def _corruptions(subject: Row, suite: Suite) -> Iterator[Corruption]:
    expects_steps = grader_of(suite).expects_steps or subject["stored_transcript"] is not None
    yield from corruptions(subject, suite.output, expects_steps)
    for check in suite.checks:
        if isinstance(check, FinalAnswer) and (grade := subject["passes"].get(check.name)):
            near_misses = partial(of_option, check=check, **grade) if isinstance(check, Choice) else of_number
            yield from reworded(subject, suite.output, check.path, near_misses)
    if expects_steps:
        yield from call_corruptions(subject)


def _corrupted(subject: Row, corruption: Corruption) -> Row:
    """In a conversation, the output is the last reply."""
    if (transcript := subject["stored_transcript"]) and corruption.steps is None:
        *earlier, last = json.loads(transcript)
        transcript = json.dumps([*earlier, last | {"output": corruption.output}])
    return subject | {"output": corruption.output, "transcript": transcript, "steps": corruption.steps}


def _passing_outputs(store: Store, suite: Suite, graded: GradedRun, selection: Selection) -> tuple[int, int, list[Row]]:
    """How many selected cases have an output, how many have a passing one, and a sample of those outputs."""
    with Workspace(store) as space:
        cases = attach_selected(space, suite.name, graded.dataset_version, selection)
        stored = stored_rows(space, graded.run.tables.outputs, **graded.run.key)
        grades = (
            f"{stored_rows(space, graded.run.tables.grades, **graded.key)} SEMI JOIN {cases.selected} USING (case_id)"
        )
        first_passes = f"""
            SELECT case_id, min(trial) AS trial FROM (
                SELECT case_id, trial FROM {grades}
                GROUP BY ALL HAVING outcome_of(check_name, outcome, false) = 'pass'
            ) GROUP BY case_id
        """
        passing = new_table(space, "passing", first_passes)
        drawn = f"FROM {passing} ORDER BY md5(case_id) LIMIT {_MAX_CORRUPTED_OUTPUTS}"
        outputs = new_table(space, "drawn", f"FROM {stored} SEMI JOIN ({drawn}) USING (case_id, trial)")
        columns = [
            *COLUMNS,
            *CALL_COLUMNS,
            "input_hash",
            "latency_ms",
            "input_tokens",
            "output_tokens",
            "cost",
            "split",
        ]
        subjects = grader_of(suite).read(space, outputs, cases.whole, columns, graded.run.keeps_calls)
        raw = f"(SELECT case_id, transcript AS stored_transcript FROM {outputs})"
        # For each check that an output passes: the option that it gave, and those that the other cases expect.
        passes = f"""
            SELECT case_id, trial, map(list(check_name), list({{given: actual, classes: classes}})) AS passes
            FROM {grades} SEMI JOIN {outputs} USING (case_id, trial) JOIN (
                SELECT check_name, min(DISTINCT expected, 10) FILTER (outcome = 'pass') AS classes FROM {grades} GROUP BY ALL
            ) USING (check_name)
            WHERE outcome = 'pass' GROUP BY ALL
        """
        return (
            space.value(f"SELECT count(DISTINCT case_id) FROM {grades}"),
            space.value(f"SELECT count(*) FROM {passing}"),
            space.rows(f"""
                SELECT {", ".join(columns)}, stored_transcript, passes
                FROM {subjects.graded} JOIN {raw} USING (case_id) JOIN ({passes}) USING (case_id, trial) ORDER BY case_id
            """),
        )


def _objections(
    store: Store, suite: Suite, dataset_version: str, outputs: list[Row], keeps_calls: bool = False
) -> list[list[Row]]:
    """For each output, the grades that keep it from passing. Nothing is stored."""
    # A case's outputs go in as its trials, unless a user's query, which sees them all, might hold one against another.
    one_a_case = any(check.compares_outputs for check in suite.checks)
    rounds: dict[int, dict[tuple[str, int], int]] = defaultdict(dict)
    seen: Counter[str] = Counter()
    for position, output in enumerate(outputs):
        seen[output["case_id"]] += 1
        round, trial = (seen[output["case_id"]], 1) if one_a_case else (1, seen[output["case_id"]])
        rounds[round][output["case_id"], trial] = position
    grader, objections = grader_of(suite), [[] for _ in outputs]
    for positions in rounds.values():
        rows = [outputs[position] | {"trial": trial, "status": "ok"} for (_, trial), position in positions.items()]
        with Workspace(store) as space:
            cases = stored_rows(space, CASES, dataset_version=dataset_version)
            made = given_rows(space, pa.Table.from_pylist(rows, OUTPUTS.arrow_schema))
            changed = [row for row in rows if row.get("steps") is not None]
            steps = given_rows(space, pa.Table.from_pylist(changed, GIVEN_STEPS)) if changed else None
            for batch in grader.grades(grader.read(space, made, cases, keeps_calls=keeps_calls, given_steps=steps)):
                for grade in batch.to_pylist():
                    if grade["outcome"] in ("fail", "error", "uncertain"):
                        objections[positions[grade["case_id"], grade["trial"]]].append(grade)
    return objections
