"""Graded runs, laid out in a workspace for the rest of this step."""

from functools import partial

import pyarrow as pa

from ...schemas.checks import CALL_CHECK
from ...schemas.errors import InputError
from ...schemas.plans import GradedRun
from ...schemas.suite import Suite
from ...schemas.tables.datasets import CASES
from ...schemas.tables.runs import GRADES
from ...store.workspace import Workspace, sql_beside

NO_CATEGORY = "(none)"


sql = partial(sql_beside, __file__)


def check_names(suite: Suite) -> list[str]:
    """In the order of their bits."""
    return [CALL_CHECK, *(check.name for check in suite.checks)]


def critical_checks(suite: Suite) -> int:
    return sum(1 << bit for bit, check in enumerate(suite.checks, 1) if check.critical)


def load_candidate(space: Workspace, suite: Suite, candidate: GradedRun) -> None:
    """Make `candidate_outputs`, `candidate_grades` and `candidate_cases`, and `labels` for those cases."""
    space.attach_rows("check_list", pa.table({"names": [check_names(suite)]}))
    # A check that is not in this table has no say in any case's outcome.
    space.run(
        """
        CREATE TEMP TABLE checks AS
        FROM (SELECT unnest(names) AS check_name, 1::HUGEINT << (generate_subscripts(names, 1) - 1)::HUGEINT AS bit FROM check_list)
        WHERE NOT list_contains($silent::VARCHAR[], check_name)
        """,
        silent=candidate.silent_checks,
    )
    space.run(sql("macros"))
    space.attach("cases", CASES, dataset_version=candidate.dataset_version)
    load_side(space, "candidate", candidate)
    space.run(
        """
        CREATE TEMP TABLE labels AS
        WITH taken AS (
            SELECT case_id, coalesce(category, $no_category) AS category, split, critical, behavior, case_group
            FROM cases SEMI JOIN candidate_cases USING (case_id)
        ),
        sizes AS (SELECT case_group, count(*) AS size FROM taken WHERE case_group IS NOT NULL GROUP BY ALL)
        SELECT * EXCLUDE (case_group, size), coalesce(size, 1) AS cluster_size,
               hash(case_group IS NULL, coalesce(case_group, case_id)) AS cluster
        FROM taken LEFT JOIN sizes USING (case_group)
        """,
        no_category=NO_CATEGORY,
    )
    if not space.value("SELECT count(*) FROM labels"):
        raise InputError(
            f"Run {candidate.run.run_id} answered none of the cases that the suite '{suite.name}' now has; "
            "use the suite that it was run with, or start a new run"
        )


def load_side(space: Workspace, side: str, graded: GradedRun | None) -> None:
    """Make `{side}_outputs`, `{side}_grades` and `{side}_cases`; with no run, the last two, empty."""
    if graded is None:
        space.attach_rows(f"{side}_grades", GRADES.arrow_schema.empty_table())
    else:
        space.attach(f"{side}_grades", graded.run.tables.grades, **graded.key)
        space.attach(f"{side}_outputs", graded.run.tables.outputs, **graded.run.key)
    space.run(f"CREATE TEMP TABLE {side}_cases AS FROM case_results('{side}_grades')")


def load_pair(space: Workspace, suite: Suite, candidate: GradedRun, baseline: GradedRun | None) -> None:
    """Also make the baseline's tables, and `compared`."""
    load_candidate(space, suite, candidate)
    load_side(space, "baseline", baseline)
    space.run(sql("changes"), has_baseline=baseline is not None, critical_checks=str(critical_checks(suite)))
