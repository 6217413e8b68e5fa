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
from ...store.store import Store
from ...store.traffic import attach_events, attach_keys, attach_text, has_expired
from ...store.traffic_log import new_ingest_id
from ...store.workspace import Workspace
from ..judges.judge import judges_of
from ..judges.standing import latest_calibration, standing_of
from ..statistics.intervals import rate

Grade = Callable[[Workspace], Iterator[pa.RecordBatch]]
"""Gives rows of the `grades` table for a workspace's `cases` and `outputs`."""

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
        check.name: "its query may read labels" if check.labels is None else "it needs labels"
        for check in suite.checks
        if check.labels != ()
    }
    for name, judge in judges_of(suite).items():
        standing = standing_of(judge, latest_calibration(store, judge))
        if judge.rubric.sources == "references":
            left_out[name] = "its rubric needs reference answers"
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
        attach_events(space, "events", draw.since, draw.until)
        attach_text(space, "kept", draw.since, draw.until)
        space.run("""
            CREATE TEMP VIEW gradable AS
            SELECT kept.*, app_version, coalesce(status, 'ok') AS status FROM kept JOIN events USING (id)
            WHERE answer IS NOT NULL OR status <> 'ok'
        """)
        space.run(
            """
            CREATE TEMP TABLE sample AS
            SELECT id, app_version FROM gradable
            QUALIFY row_number() OVER (PARTITION BY app_version ORDER BY md5($seed || ':' || id)) <= $size
            """,
            seed=str(draw.seed),
            size=draw.size,
        )
        events, with_text, sampled = (
            space.value(f"SELECT count(*) FROM {of}") for of in ("events", "gradable", "sample")
        )
        _read_grades(space, version)
        if space.value("""
            CREATE TEMP TABLE pending AS FROM gradable SEMI JOIN sample USING (id)
            WHERE id NOT IN (SELECT id FROM grades GROUP BY id HAVING NOT bool_or(outcome = 'error'))
        """):
            _grade_pending(space, grade)
            _store_grades(space, version, draw)
            _read_grades(space, version)
        checks = _tally(space)
    counts = {"events": events, "with_text": with_text, "sampled": sampled}
    return GradedSample(suite=suite, grader_version=version, seed=draw.seed, checks=checks, left_out={}, **counts)


def _read_grades(space: Workspace, version: str) -> None:
    keys = [key for key in space.store.keys(TRAFFIC_GRADES) if not has_expired(key)]
    attach_keys(space, "stored_grades", TRAFFIC_GRADES, keys)
    space.run(
        """
        CREATE OR REPLACE TEMP TABLE grades AS
        SELECT id, app_version, check_name, outcome FROM stored_grades JOIN sample USING (id)
        WHERE grader_version = $version
        QUALIFY row_number() OVER (PARTITION BY id, check_name ORDER BY graded_at DESC) = 1
        """,
        version=version,
    )


def _grade_pending(space: Workspace, grade: Grade) -> None:
    """In a store that goes with the workspace, since judges keep their replies where erasure would not find them."""
    pending = space.db.sql("FROM pending").to_arrow_table()
    with Workspace(Store(space.folder / "scratch")) as scratch:
        scratch.attach_rows("pending", pending)
        for name, table, columns in (
            ("cases", CASES, "coalesce(question, '') AS question, context, 'answer' AS behavior"),
            ("outputs", OUTPUTS, "1 AS trial, status, answer AS output"),
        ):
            scratch.attach_rows(f"no_{name}", table.arrow_schema.empty_table())
            scratch.run(f"""
                CREATE TEMP TABLE {name} AS FROM no_{name};
                INSERT INTO {name} BY NAME SELECT id AS case_id, id AS input_hash, {columns} FROM pending
            """)
        schema = pa.schema(list(TRAFFIC_GRADES.arrow_schema)[3:]).append(pa.field("case_id", pa.string()))
        batches = [batch.select(schema.names).cast(schema) for batch in grade(scratch)]
    space.attach_rows("fresh", pa.Table.from_batches(batches, schema))


def _store_grades(space: Workspace, version: str, draw: Draw) -> None:
    # Read anew: a person may have been erased while the judges were at work.
    attach_text(space, "still_kept", draw.since, draw.until)
    space.run(
        """
        CREATE TEMP TABLE to_store AS
        SELECT fresh.*, id, day, expires_on, $version AS grader_version, $now::TIMESTAMPTZ AS graded_at
        FROM fresh JOIN still_kept ON id = case_id
        """,
        version=version,
        now=datetime.now(UTC).isoformat(),
    )
    name = new_ingest_id()
    for partition in space.rows("SELECT DISTINCT day, expires_on FROM to_store"):
        rows = space.batches("FROM to_store WHERE day = $day AND expires_on = $expires_on", **partition)
        space.store.write(TRAFFIC_GRADES, rows, name, **partition)


def _tally(space: Workspace) -> list[SampledCheck]:
    rows = space.rows(f"""
        SELECT app_version, check_name AS check, count(*) FILTER (outcome = 'pass') AS passes,
               count(*) FILTER (outcome <> 'not_applicable') AS total,
               count(*) FILTER (outcome IN ('uncertain', 'error')) AS undecided,
               coalesce(min(id, {_FAILURES_LISTED}) FILTER (outcome = 'fail'), []) AS failed_ids
        FROM grades GROUP BY app_version, check_name ORDER BY app_version, check_name
    """)
    return [SampledCheck(passed=rate(row["passes"], row["total"]), **row) for row in rows]
