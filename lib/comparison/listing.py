"""The lists of cases in a comparison, each case with the checks that broke and why."""

from dataclasses import dataclass, field

from ...schemas.results import MAX_LISTED_CASES, CaseList, Finding, ListedCase, Trials
from ..display.wording import some
from ..statistics.confirmation import Suspect
from .tables import NO_CATEGORY, Pair, Scope

CHANGED_CHECKS = """
    CASE change
        WHEN 'fix' THEN baseline_failed_checks WHEN 'undecided' THEN undecided_checks
        WHEN 'worsened' THEN if(further_checks > 0, further_checks, failed_checks) ELSE failed_checks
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
    "not_applicable": ("lapsed_checks > 0", "lapsed_checks"),
}


@dataclass(frozen=True)
class Evidence:
    """What is known of cases besides the two runs."""

    asked_again: dict[str, Suspect] = field(default_factory=dict)
    further_grades: list[str] = field(default_factory=list)
    """The tables of the candidate's further trials."""
    records: str | None = None
    """A table of `case_id`, `runs_passed` and `runs`, over the history."""


def case_lists(pair: Pair, evidence: Evidence) -> dict[str, CaseList]:
    space, parameters = pair.space, {"names": pair.check_names, "has_baseline": pair.baseline is not None}
    counting = ", ".join(f"count(*) FILTER ({condition})" for condition, _ in _LISTS.values())
    (counts,) = space.run(f"SELECT {counting} FROM {pair.compared}", **parameters)
    lists = {name: CaseList(count=number) for name, number in zip(_LISTS, counts, strict=True)}
    for name, (condition, checks) in _LISTS.items():
        if not lists[name].count:
            continue
        members = f"(SELECT *, {checks} AS bits FROM {pair.compared} WHERE {condition})"
        by_check = f"""
            SELECT check_name, count(*) FROM {members}, {pair.checks} WHERE bits & bit > 0 GROUP BY check_name, bit ORDER BY bit
        """
        lists[name].by_check = dict(space.run(by_check, **parameters))
        space.run(
            f"""
            CREATE OR REPLACE TEMP TABLE listed AS
            SELECT case_id, category, check_names(bits, $names) AS checks, passes, trials, fails_critically
            FROM {members} WHERE is_shown ORDER BY fails_critically DESC, case_id LIMIT {MAX_LISTED_CASES}
            """,
            **parameters,
        )
        side = pair.baseline if pair.baseline and name == "fixes" else pair.candidate
        lists[name].cases = _listed_cases(pair, "listed", [side.grades, *evidence.further_grades], evidence)
    return lists


def first_ids(scope: Scope, cases: str, total: int) -> str:
    """The end of a sentence about those cases: the first few that may be shown, or nothing."""
    shown = scope.space.run(f"SELECT case_id FROM ({cases}) WHERE is_shown ORDER BY case_id LIMIT 5")
    return f": {some([case_id for (case_id,) in shown], total)}" if shown else ""


def _listed_cases(pair: Pair, listed: str, grades: list[str], evidence: Evidence) -> list[ListedCase]:
    graded = " UNION ALL ".join(f"SELECT *, {place} AS place FROM {table}" for place, table in enumerate(grades))
    findings = {
        (row["case_id"], row["check"]): Finding.model_validate(row)
        for row in pair.space.rows(f"""
            SELECT DISTINCT ON (case_id, check_name) case_id, check_name AS "check", reason, expected, actual
            FROM ({graded}) JOIN {listed} USING (case_id) WHERE list_contains(checks, check_name)
            ORDER BY outcome <> 'fail', outcome NOT IN ('uncertain', 'error'), place, trial
        """)
    }
    records = f"LEFT JOIN {evidence.records} USING (case_id)" if evidence.records else ""
    return [
        ListedCase(
            id=row["case_id"],
            checks=row["checks"],
            category=None if row["category"] == NO_CATEGORY else row["category"],
            findings=[findings[row["case_id"], check] for check in row["checks"]],
            trials=Trials(passed=row["passes"], total=row["trials"]) if row["trials"] > 1 else None,
            confirmation=_confirmation(evidence.asked_again.get(row["case_id"])),
            history=Trials(passed=row["runs_passed"], total=row["runs"]) if row.get("runs") else None,
        )
        for row in pair.space.rows(f"FROM {listed} {records} ORDER BY fails_critically DESC, case_id")
    ]


def _confirmation(suspect: Suspect | None) -> dict[str, Trials] | None:
    if not suspect or not suspect.trials:
        return None
    counts = suspect.against_record
    return {
        "baseline": Trials(passed=counts.baseline_passes, total=counts.baseline_trials),
        "candidate": Trials(passed=counts.passes, total=counts.trials),
    }
