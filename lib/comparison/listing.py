"""The lists of cases in a comparison, each case with the checks that broke and why."""

from ...schemas.results import MAX_LISTED_CASES, CaseList, Finding, ListedCase, Trials
from ...schemas.suite import Suite
from ...store.workspace import Workspace
from ..display.wording import some
from .tables import NO_CATEGORY, check_names

CHANGED_CHECKS = """
    CASE change
        WHEN 'fix' THEN baseline_failed_checks WHEN 'worsened' THEN further_checks
        WHEN 'undecided' THEN undecided_checks ELSE failed_checks
    END
"""
_LISTS = {
    "regressions": ("change = 'regression'", CHANGED_CHECKS),
    "fixes": ("change = 'fix'", CHANGED_CHECKS),
    "worsened": ("change = 'worsened'", CHANGED_CHECKS),
    "unresolved": ("change = 'unresolved'", CHANGED_CHECKS),
    "undecided": ("change = 'undecided'", CHANGED_CHECKS),
    "uncompared": ("change = 'uncompared'", CHANGED_CHECKS),
    "flaky": ("change = 'flaky' OR (outcome = 'fail' AND passes > 0)", "failed_checks"),
    "failures": ("outcome = 'fail'", "failed_checks"),
    "baseline_lacks": ("$has_baseline AND baseline_outcome IS NULL", "failed_checks"),
}


def case_lists(space: Workspace, suite: Suite, has_baseline: bool, reveal: bool) -> dict[str, CaseList]:
    parameters = {"names": check_names(suite), "has_baseline": has_baseline, "reveal": reveal}
    lists = {}
    for name, (condition, checks) in _LISTS.items():
        members = f"(SELECT *, {checks} AS bits FROM compared WHERE {condition})"
        found = lists[name] = CaseList(count=space.value(f"SELECT count(*) FROM {members}", **parameters))
        if not found.count:
            continue
        by_check = f"SELECT check_name, count(*) FROM {members}, checks WHERE bits & bit > 0 GROUP BY check_name, bit ORDER BY bit"
        found.by_check = dict(space.run(by_check, **parameters))
        space.run(
            f"""
            CREATE OR REPLACE TEMP TABLE listed AS
            SELECT case_id, category, check_names(bits, $names) AS checks, passes, trials, fails_critically
            FROM {members} WHERE split <> 'holdout' OR $reveal
            ORDER BY fails_critically DESC, case_id LIMIT {MAX_LISTED_CASES}
            """,
            **parameters,
        )
        found.cases = _listed_cases(space, "baseline" if name == "fixes" else "candidate")
    return lists


def first_ids(space: Workspace, cases: str, total: int, reveal: bool) -> str:
    """The end of a sentence about those cases: the first few that may be shown, or nothing."""
    shown = f"SELECT case_id FROM ({cases}) WHERE split <> 'holdout' OR $reveal ORDER BY case_id LIMIT 5"
    ids = [case_id for (case_id,) in space.run(shown, reveal=reveal)]
    return f": {some(ids, total)}" if ids else ""


def _listed_cases(space: Workspace, side: str) -> list[ListedCase]:
    findings = {
        (row["case_id"], row["check"]): Finding.model_validate(row)
        for row in space.rows(f"""
            SELECT DISTINCT ON (case_id, check_name) case_id, check_name AS "check", reason, expected, actual
            FROM (SELECT *, false AS is_extra FROM {side}_grades UNION ALL SELECT *, true FROM fresh_candidate_grades)
            SEMI JOIN listed USING (case_id)
            WHERE outcome IN ('fail', 'uncertain', 'error') ORDER BY outcome <> 'fail', is_extra, trial
        """)
    }
    confirmations = {
        row["case_id"]: {
            "baseline": Trials(passed=row["baseline_passes"], total=row["baseline_trials"]),
            "candidate": Trials(passed=row["passes"], total=row["trials"]),
        }
        for row in space.rows("FROM settled SEMI JOIN listed USING (case_id) WHERE trials > 0")
    }
    return [
        ListedCase(
            id=row["case_id"],
            checks=row["checks"],
            category=None if row["category"] == NO_CATEGORY else row["category"],
            findings=[findings[row["case_id"], check] for check in row["checks"]],
            trials=Trials(passed=row["passes"], total=row["trials"]) if row["trials"] > 1 else None,
            confirmation=confirmations.get(row["case_id"]),
        )
        for row in space.rows("FROM listed ORDER BY fails_critically DESC, case_id")
    ]
