"""Running the checks' SQL on a few outputs, without the rest of the pipeline."""

import json
import tempfile
from contextlib import contextmanager

import pyarrow as pa
from passline.lib.checks.grader import Grader
from passline.lib.datasets.canonical import stored_case
from passline.schemas.suite import Suite
from passline.schemas.tables.datasets import CASES
from passline.schemas.tables.runs import OUTPUTS
from passline.store.relations import given_rows
from passline.store.store import Store
from passline.store.workspace import Workspace


class Spoken(list):
    """In place of an output: what Passline stored of a model, as a list of messages for each turn."""

    def row(self):
        texts = [last if isinstance(last := messages[-1].get("content"), str) else "" for messages in self]
        entries = [{"output": text, "messages": messages} for text, messages in zip(texts, self, strict=True)]
        return {"output": texts[-1], "transcript": json.dumps(entries)}


def subjects_of(grader, space, outputs, cases):
    tables = (pa.Table.from_pylist(outputs, OUTPUTS.arrow_schema), pa.Table.from_pylist(cases, CASES.arrow_schema))
    return grader.read(space, *(given_rows(space, table) for table in tables))


@contextmanager
def _read(checks, examples, suite_keys):
    suite = Suite.model_validate({"name": "test", "dataset": "unused", "checks": checks, **suite_keys})
    cases = [
        stored_case({"id": str(n), "question": None if "turns" in labels else "?", **labels})
        for n, (labels, _) in enumerate(examples)
    ]
    outputs = [
        {
            "case_id": case["case_id"],
            "input_hash": case["input_hash"],
            "trial": 1,
            "status": "timeout" if output is None else "ok",
            "output": output if isinstance(output, str | None) else json.dumps(output),
        }
        | (output.row() if isinstance(output, Spoken) else {})
        for case, (_, output) in zip(cases, examples, strict=True)
    ]
    with tempfile.TemporaryDirectory() as folder, Workspace(Store(folder)) as space:
        grader = Grader(suite)
        yield grader, subjects_of(grader, space, outputs, cases)


def notes_on(checks, examples, **suite_keys):
    with _read(checks, examples, suite_keys) as (grader, subjects):
        return grader.notes(subjects)


def steps_of(labels, outputs, **suite_keys):
    """For each output, its rows of the `steps` table."""
    with _read([{"type": "steps", "max": 1}], [(labels, output) for output in outputs], suite_keys) as (_, subjects):
        rows = subjects.space.rows(f"FROM {subjects.steps} ORDER BY position")
    return [[row for row in rows if row["case_id"] == str(n)] for n in range(len(outputs))]


def grade_all(checks, examples, **suite_keys):
    """For each (labels, output) pair, its grades by check name. An output of None is a failed call."""
    with _read(checks, examples, suite_keys) as (grader, subjects):
        batches = list(grader.grades(subjects))
    graded = [{} for _ in examples]
    for batch in batches:
        for row in batch.to_pylist():
            assert row["check_name"] not in graded[int(row["case_id"])]
            graded[int(row["case_id"])][row["check_name"]] = row
    return graded


def grade(check, labels, output, **suite_keys):
    return grade_all([check], [(labels, output)], **suite_keys)[0][check.get("name", check["type"])]


def assert_outcomes(check, table, **suite_keys):
    """Each row is (labels, output, outcome), and optionally a part of the reason."""
    graded = grade_all([check], [row[:2] for row in table], **suite_keys)
    wrong = []
    for (labels, output, outcome, *reason), grades in zip(table, graded, strict=True):
        found = grades[check.get("name", check["type"])]
        explained = outcome in ("pass", "scored") or found["reason"]
        if found["outcome"] != outcome or not explained or not all(part in found["reason"] for part in reason):
            wrong.append(
                f"{labels!r}, {output!r:.200}: wanted {outcome} {reason}, got {found['outcome']}: {found['reason']}"
            )
    assert not wrong, "\n".join(wrong)
