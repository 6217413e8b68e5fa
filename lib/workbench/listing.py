"""Every case of a run or a comparison: filtered, searched and paged in SQL."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pyarrow as pa

from ...schemas.results import CaseList, ListedCase, Trials
from ...schemas.reviews import CaseReview
from ...schemas.tables.judges import PREFERENCES
from ...store.holdout import may_show_sql, revealed_ids
from ...store.relations import Relation
from ...store.reviews import disagree, read_reviews
from ...store.workspace import sql_beside
from ..reports.examples import Example, read_examples
from ..reports.outline import KINDS
from ..reports.room import IN_A_LIST, Room
from ..reports.tables import Tables
from .filters import Filters
from .searching import Search

PAGE_SIZE = 50
_CATEGORIES_OFFERED = 500
_IS_SHOWN = f"({may_show_sql()} OR case_id IN (FROM revealed))"
_RESULTS = {
    "any": "outcome <> 'not_applicable'",
    "undecided": "outcome IN ('uncertain', 'error')",
}

Row = dict[str, Any]


@dataclass(frozen=True)
class Selected:
    rows: list[Row]
    """A page of the table `listed`."""
    total: int
    kinds: dict[str, int]
    """What each kind of change would give, with the other filters as they are."""
    hidden: int
    """Held-out cases that match too, and are in neither count."""


class Listing:
    """Its table is made once, since a grading never changes. Reveals and reviews do, and `refresh` reads them."""

    def __init__(self, tables: Tables) -> None:
        self.tables, self.space, self.shown = tables, tables.space, tables.shown
        self.reviews: dict[str, list[CaseReview]] = {}
        self._reviewed_hashes: set[str] = set()
        self._search = Search(tables)
        candidate, has_baseline = tables.results("stored_grades", "stored_cases"), "baseline" in self.shown.sides
        query = sql_beside(__file__, "listed").format(
            candidate=candidate,
            baseline=tables.results("stored_grades", "stored_cases", "baseline")
            if has_baseline
            else "(SELECT '' AS case_id, '' AS outcome WHERE false)",
            ids=tables.ids,
            category="redact_label(now.category)" if tables.redactor else "now.category",
        )
        kinds = [*KINDS, "passing"]
        self.space.run(
            query,
            kinds=kinds,
            critical_checks=tables.critical_checks,
            is_compared=bool(self.shown.comparison),
            has_baseline=has_baseline,
        )
        self.has_held_out = self.space.value(f"SELECT count(*) > 0 FROM listed WHERE NOT {may_show_sql()}")

    def refresh(self) -> None:
        revealed = revealed_ids(self.space.store, self.shown.suite) if self.has_held_out else []
        self.space.attach_rows("revealed", pa.table({"case_id": pa.array(revealed, pa.string())}))
        of_the_run = read_reviews(self.space, **self.tables.plans["candidate"].key)
        self.reviews = {case_id: reviews for (_, case_id), reviews in of_the_run.items()}
        query = "SELECT content_hash FROM stored_cases WHERE case_id IN (SELECT unnest($ids::TEXT[]))"
        ids = [id for id, own in self.reviews.items() if any(review.finding == "wrong_label" for review in own)]
        self._reviewed_hashes = {content_hash for (content_hash,) in self.space.run(query, ids=ids)} if ids else set()

    @cached_property
    def categories(self) -> list[str]:
        """The largest."""
        query = f"SELECT category FROM listed GROUP BY 1 ORDER BY count(*) DESC, 1 LIMIT {_CATEGORIES_OFFERED}"
        return sorted(name for (name,) in self.space.run(query))

    @cached_property
    def outcomes(self) -> dict[str, dict[str, int]]:
        """By side."""
        columns = {"baseline": "baseline_outcome", "candidate": "outcome"}
        return {
            side: dict(self.space.run(f"SELECT {name}, count(*) FROM listed WHERE {name} NOT NULL GROUP BY 1"))
            for side, name in columns.items()
            if side in self.shown.sides
        }

    def select(self, filters: Filters, page: int) -> Selected:
        matching, values = self._matching(filters.model_copy(update={"change": None}))
        self.space.run(
            f"CREATE OR REPLACE TEMP TABLE selected AS SELECT place, kind, is_shown FROM {matching}", **values
        )
        counts = self.space.run(
            "SELECT kind, count(*) FILTER (is_shown), count(*) FILTER (NOT is_shown) FROM selected GROUP BY 1 ORDER BY min(place)"
        )
        wanted = [row for row in counts if filters.change in (None, row[0])]
        rows = self.space.rows(
            f"""
            FROM listed SEMI JOIN (
                FROM selected WHERE is_shown AND kind = coalesce($kind, kind) ORDER BY place LIMIT {PAGE_SIZE} OFFSET $offset
            ) USING (place) ORDER BY place
            """,
            kind=filters.change,
            offset=(page - 1) * PAGE_SIZE,
        )
        return Selected(
            rows,
            total=sum(shown for _, shown, _ in wanted),
            kinds={kind: shown for kind, shown, _ in counts if shown},
            hidden=sum(hidden for *_, hidden in wanted),
        )

    def hidden_ids(self, filters: Filters) -> list[str]:
        matching, values = self._matching(filters)
        return [id for (id,) in self.space.run(f"SELECT case_id FROM {matching} WHERE NOT is_shown", **values)]

    def find(self, shown_id: str) -> Row | None:
        """A row of `listed`, with `is_shown`."""
        return next(
            iter(self.space.rows(f"SELECT *, {_IS_SHOWN} AS is_shown FROM listed WHERE shown_id = $id", id=shown_id)),
            None,
        )

    def neighbours(self, row: Row, filters: Filters) -> Row:
        """The `previous` and `next` of the cases that match, how many come `before`, and their `total`."""
        matching, values = self._matching(filters)
        query = f"""
            SELECT arg_max(shown_id, place) FILTER (place < $place) AS previous, count(*) FILTER (place < $place) AS before,
                   arg_min(shown_id, place) FILTER (place > $place) AS next, count(*) AS total,
                   count(*) FILTER (place = $place) > 0 AS matches
            FROM {matching} WHERE is_shown
        """
        return self.space.rows(query, place=row["place"], **values)[0]

    def examples(self, rows: list[Row], room: Room = IN_A_LIST, trial: int | None = None) -> Iterator[Example]:
        return read_examples(self.tables, [(row["kind"], self._listed_case(row)) for row in rows], room, trial)

    def _listed_case(self, row: Row) -> ListedCase:
        """As the comparison lists it, if it does, since only it knows of further trials and earlier nights."""
        if known := self._known.get((row["kind"], row["shown_id"])):
            return known
        trials = Trials(passed=row["passes"], total=row["trials"]) if row["trials"] > 1 else None
        category = None if row["category"] == "(none)" else row["category"]
        return ListedCase(id=row["shown_id"], checks=row["checks"] or [], category=category, trials=trials)

    @cached_property
    def _known(self) -> dict[tuple[str, str], ListedCase]:
        lists = {kind: getattr(self.shown.comparison, name, CaseList()) for kind, (name, *_) in KINDS.items()}
        return {(kind, case.id): case for kind, listed in lists.items() for case in listed.cases}

    def _matching(self, filters: Filters) -> tuple[Relation, dict[str, Any]]:
        values = filters.model_dump() | {"result": filters.result or "fail"}
        values["run"] = side.run_id if (side := self.shown.sides.get(filters.side)) else ""
        plain = {
            "change": "kind = $change",
            "category": "category = $category",
            "stage": "stage = $stage",
            "behavior": "behavior = $behavior",
            "outcome": f"{'baseline_outcome' if filters.side == 'baseline' else 'outcome'} = $outcome",
            "critical": "is_critical",
            "flaky": "(kind = 'flaky' OR (outcome = 'fail' AND passes > 0))",
        }
        conditions = [condition for name, condition in plain.items() if values[name]]
        conditions += [f"case_id IN (SELECT case_id FROM {rows})" for rows in self._containing(filters)]
        if filters.review:
            values["reviewed"] = self.reviewed(filters.review)
            conditions.append(f"case_id {'NOT ' * (filters.review == 'none')}IN (SELECT unnest($reviewed::TEXT[]))")
        if filters.reads_text:
            conditions.append(_IS_SHOWN)
        return f"(SELECT *, {_IS_SHOWN} AS is_shown FROM listed WHERE {' AND '.join(conditions) or 'true'})", values

    def reviewed(self, how: str) -> list[str]:
        """The cases that have a review, of those with `disputed` or `objected` only some."""
        return [
            case_id
            for case_id, reviews in self.reviews.items()
            if (how != "disputed" or disagree(reviews))
            and (how != "objected" or any(self._is_an_open_objection(review) for review in reviews))
        ]

    def _is_an_open_objection(self, review: CaseReview) -> bool:
        """Not once the case, or for a check the grader, has changed."""
        if review.finding == "wrong_check":
            return review.grader_version == self.shown.grader_version
        return review.finding == "wrong_label" and review.content_hash in self._reviewed_hashes

    def _containing(self, filters: Filters) -> Iterator[Relation]:
        """Further tables that a case must have a row in."""
        if filters.words:
            yield self._search.find(filters.words)
        if filters.check:
            as_shown = "redact({})" if self.tables.redactor else "{}"
            tests = [_RESULTS.get(filters.result or "", "outcome = $result")]
            tests += [f"{as_shown.format(name)} = ${name}" for name in ("expected", "actual") if getattr(filters, name)]
            yield f"stored_grades WHERE run_id = $run AND check_name = $check AND {' AND '.join(tests)}"
        if filters.status:
            yield "stored_outputs WHERE run_id = $run AND status = $status"
        if filters.retried:
            earlier = "[each.status FOR each IN attempt_log[:-2]]"
            yield f"stored_outputs WHERE run_id = $run AND attempts > 1 AND ($retried = 'any' OR $retried IN {earlier})"
        if filters.reused:
            yield "stored_outputs WHERE run_id = $run AND reused_from NOT NULL"
        if filters.preference:
            self.space.attach("preferences", PREFERENCES, suite=self.shown.suite, comparison_id=self.shown.id)
            is_any = filters.result in (None, "any")
            yield f"preferences WHERE check_name = $preference AND {'true' if is_any else 'result = $result'}"
