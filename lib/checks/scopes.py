"""A check's `when`: the cases that it applies to."""

from collections.abc import Iterator

from ...schemas.base_check import BaseCheck
from ...store.relations import Relation, new_table, over
from .subjects import Subjects, check_sql


def cases_within(subjects: Subjects, check: BaseCheck) -> Relation:
    query = f"SELECT DISTINCT case_id FROM {subjects.cases} WHERE is_within(category, tags, $categories, $tags)"
    return new_table(subjects.space, "scope", query, **check.scope())


def within(subjects: Subjects, check: BaseCheck) -> Subjects:
    """Those that the check applies to, so that neither a judge nor the user's code sees the others."""
    return subjects.where(f"case_id IN (FROM {cases_within(subjects, check)})") if check.when else subjects


def grades_outside(subjects: Subjects, check: BaseCheck) -> Relation:
    """Rows like those of grade.sql, for the other outputs."""
    query = over(check_sql("outside_scope"), subjects=subjects.whole, scope=cases_within(subjects, check))
    return new_table(subjects.space, "outside", query, check_name=check.name)


def idle_values(subjects: Subjects, check: BaseCheck) -> Iterator[str]:
    """What `when` names and no case has."""
    query = f"SELECT list(DISTINCT category), list_distinct(flatten(list(DISTINCT tags))) FROM {subjects.cases}"
    ((categories, tags),) = subjects.space.run(query)
    wanted = check.scope()
    yield from (f"the category '{name}'" for name in wanted["categories"] if name not in (categories or ()))
    yield from (f"the tag '{name}'" for name in wanted["tags"] if name not in (tags or ()))
