"""Grading a seeded sample of the text that was kept."""

from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from typing import NamedTuple

import pyarrow as pa

from ...schemas.errors import InputError
from ...schemas.monitoring import GradedSample, SampledCheck
from ...schemas.suite import Suite
from ...schemas.tables.datasets import CASES
from ...schemas.tables.runs import OUTPUTS
from ...schemas.tables.samples import TRAFFIC_GRADES
from ...store.relations import Relation, given_rows, new_name, new_table, new_view, over
from ...store.store import Store
from ...store.traffic import attach_events, attach_keys, attach_text, has_expired
from ...store.traffic_log import new_ingest_id
from ...store.workspace import Workspace, sql_beside
from ..judges.judge import judges_of
from ..judges.standing import latest_calibration, standing_of
from ..statistics.intervals import rate

Grade = Callable[[Workspace, Relation, Relation], Iterator[pa.RecordBatch]]
"""Gives rows of the `grades` table for rows of the `outputs` and `cases` tables."""

_FAILURES_LISTED = 3


class Draw(NamedTuple):
    size: int
    """For each app version."""
    seed: int
    since: datetime | None
    until: datetime | None


def usable_checks(store: Store, suite: Suite) -> tuple[Suite, dict[str, str]]:
    """The suite with the checks that can grade an event, and why each of the others cannot."""
    left_out = {
        check.name: "it may read labels" if check.labels is None else "it needs labels"
        for check in suite.checks
        if check.labels != ()
    }
    left_out |= {check.name: "an event keeps no tool calls" for check in suite.checks if check.stage == "Tools"}
    left_out |= {check.name: "its `when` is for a dataset's cases" for check in suite.checks if check.when}
    for name, judge in judges_of(suite).items():
        standing = standing_of(judge, latest_calibration(store, judge))
        if judge.form.pairwise:
            left_out[name] = "it compares two runs"
        elif judge.rubric.sources == "references":
            left_out[name] = "its rubric needs reference answers"
        elif judge.rubric.sources == "case":
            left_out[name] = "an event has no rubric of its own"
        elif judge.rubric.sources == "transcript":
            left_out[name] = "an event keeps no tool calls"
        elif standing.standing != "admitted":
            left_out[name] = f"its judge is not admitted: {standing.reason}"
    if not (checks := [check for check in suite.checks if check.name not in left_out]):
        reasons = "".join(f"\n  {name}: {why}" for name, why in left_out.items())
        raise InputError(
            f"No check of the suite '{suite.name}' can grade production text; "
            f"add one of type structure, json_schema or regex, or an admitted judge{reasons}"
        )
    return suite.model_copy(update={"checks": checks}), left_out


def graded_sample(store: Store, suite: str, version: str, grade: Grade, draw: Draw) -> GradedSample:
    """Events that this grader version has graded without trouble are not graded again."""
    with Workspace(store) as space:
        events, kept = new_name("events"), new_name("kept")
        attach_events(space, events, draw.since, draw.until)
        attach_text(space, kept, draw.since, draw.until)
        with_text = f"""
            SELECT {kept}.*, app_version, coalesce(status, 'ok') AS status FROM {kept} JOIN {events} USING (id)
            WHERE answer IS NOT NULL OR status <> 'ok'
        """
        gradable = new_view(space, "gradable", with_text)
        drawn = f"""
            SELECT id, app_version FROM {gradable}
            QUALIFY row_number() OVER (PARTITION BY app_version ORDER BY md5($seed || ':' || id)) <= $size
        """
        sample = new_table(space, "sample", drawn, seed=str(draw.seed), size=draw.size)
        counted = {"events": events, "with_text": gradable, "sampled": sample}
        counts = {name: space.value(f"SELECT count(*) FROM {rows}") for name, rows in counted.items()}
        grades = _stored_grades(space, sample, version)
        pending = space.db.sql(f"""
            FROM {gradable} SEMI JOIN {sample} USING (id)
            WHERE id NOT IN (SELECT id FROM {grades} GROUP BY id HAVING NOT bool_or(outcome = 'error'))
        """).to_arrow_table()
        if len(pending):
            _store_grades(space, _graded(space, pending, grade), version, draw)
            grades = _stored_grades(space, sample, version)
        checks = _tally(space, grades)
    return GradedSample(suite=suite, grader_version=version, seed=draw.seed, checks=checks, left_out={}, **counts)


def _stored_grades(space: Workspace, sample: Relation, version: str) -> Relation:
    keys = [key for key in space.store.keys(TRAFFIC_GRADES) if not has_expired(key)]
    attach_keys(space, stored := new_name("stored"), TRAFFIC_GRADES, keys)
    newest = f"""
        SELECT id, app_version, check_name, outcome FROM {stored} JOIN {sample} USING (id)
        WHERE grader_version = $version
        QUALIFY row_number() OVER (PARTITION BY id, check_name ORDER BY graded_at DESC) = 1
    """
    return new_table(space, "grades", newest, version=version)


def _graded(space: Workspace, pending: pa.Table, grade: Grade) -> Relation:
    """In a store that goes with the workspace, since judges keep their replies where erasure would not find them."""
    with Workspace(Store(space.folder / "scratch")) as scratch:
        events, made = given_rows(scratch, pending), []
        for table in (OUTPUTS, CASES):
            made.append(new_table(scratch, table.name, f"FROM {given_rows(scratch, table.arrow_schema.empty_table())}"))
            scratch.run(f"INSERT INTO {made[-1]} BY NAME {over(sql_beside(__file__, table.name), events=events)}")
        schema = pa.schema(list(TRAFFIC_GRADES.arrow_schema)[3:]).append(pa.field("case_id", pa.string()))
        batches = [batch.select(schema.names).cast(schema) for batch in grade(scratch, *made)]
    return given_rows(space, pa.Table.from_batches(batches, schema))


def _store_grades(space: Workspace, grades: Relation, version: str, draw: Draw) -> None:
    # Read anew: a person may have been erased while the judges were at work.
    attach_text(space, kept := new_name("kept"), draw.since, draw.until)
    stamped = f"""
        SELECT {grades}.*, id, day, expires_on, $version AS grader_version, $now::TIMESTAMPTZ AS graded_at
        FROM {grades} JOIN {kept} ON id = case_id
    """
    to_store = new_table(space, "to_store", stamped, version=version, now=datetime.now(UTC).isoformat())
    name = new_ingest_id()
    for partition in space.rows(f"SELECT DISTINCT day, expires_on FROM {to_store}"):
        rows = space.batches(f"FROM {to_store} WHERE day = $day AND expires_on = $expires_on", **partition)
        space.store.write(TRAFFIC_GRADES, rows, name, **partition)


def _tally(space: Workspace, grades: Relation) -> list[SampledCheck]:
    rows = space.rows(f"""
        SELECT app_version, check_name AS check, count(*) FILTER (outcome = 'pass') AS passes,
               count(*) FILTER (outcome <> 'not_applicable') AS total,
               count(*) FILTER (outcome IN ('uncertain', 'error')) AS undecided,
               coalesce(min(id, {_FAILURES_LISTED}) FILTER (outcome = 'fail'), []) AS failed_ids
        FROM {grades} GROUP BY app_version, check_name ORDER BY app_version, check_name
    """)
    return [SampledCheck(passed=rate(row["passes"], row["total"]), **row) for row in rows]
