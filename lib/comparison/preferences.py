"""The candidate's wins, ties and losses against the baseline, from a judge's stored replies."""

from dataclasses import dataclass

from ...schemas.estimates import Difference, Estimate
from ...schemas.judge_results import LostCase, Preference
from ...schemas.tables.judges import PREFERENCES
from ...store.relations import Relation, new_table, over
from ...store.workspace import sql_text
from ..judges.judge import Judge, judge_sql
from ..judges.pairs import pair_verdicts, pairs_of_runs
from ..judges.standing import latest_calibration
from ..judges.work import work_of
from ..matching.macros import define_matching
from ..statistics.intervals import PairedSums, rate
from .differences import Reading, sums_of
from .tables import Pair, sql

_LOSSES_LISTED = 200


@dataclass(frozen=True)
class Preferred:
    judge: Judge
    rows: Relation
    """As preferences.sql says."""
    summary: Preference


def preferences_on(pair: Pair, judges: dict[str, Judge]) -> dict[str, Preferred]:
    pairwise = {name: judge for name, judge in judges.items() if judge.form.pairwise}
    if pairwise:
        define_matching(pair.space, judge_sql("verdicts") + sql("preferences") + " is_within")
    return {name: _preferred(pair, judge) for name, judge in pairwise.items()}


def net_sums(pair: Pair, rows: Relation, reading: Reading, by_category: bool = False) -> dict[str | None, PairedSums]:
    """Of wins minus losses. A case's trials are averaged, and its paraphrases are one cluster."""
    measured = f"""
        SELECT cluster, category, avg((result = 'win')::INT) AS now, avg((result = 'loss')::INT) AS before,
               avg((result = 'undecided')::INT) AS now_unknown, now_unknown AS before_unknown
        FROM {rows} WHERE result <> 'uncompared' GROUP BY case_id, cluster, category
    """
    return sums_of(pair, measured, reading, by_category)


def store_preferences(pair: Pair, preferred: dict[str, Preferred], comparison_id: str) -> None:
    parts = [f"SELECT {sql_text(name)} AS check_name, * FROM {each.rows}" for name, each in preferred.items()]
    if parts:
        rows = pair.space.batches(
            f"SELECT {', '.join(PREFERENCES.arrow_schema.names)} FROM ({' UNION ALL '.join(parts)})"
        )
        pair.space.store.write(PREFERENCES, rows, suite=pair.suite.name, comparison_id=comparison_id)


def _preferred(pair: Pair, judge: Judge) -> Preferred:
    space, candidate = pair.space, pair.candidate.graded
    pairs, orders = pairs_of_runs(space, judge, candidate, pair.baseline and pair.baseline.graded)
    verdicts = pair_verdicts(space, orders, judge.version, judge.rubric_version, judge.form)
    rows = new_table(space, "preferred", over(sql("preferences"), pairs=pairs, verdicts=verdicts, labels=pair.labels))
    (counts,) = space.rows(f"""
        SELECT count(*) FILTER (result = 'win') AS wins, count(*) FILTER (result = 'tie') AS ties,
               count(*) FILTER (result = 'loss') AS losses, count(*) FILTER (result = 'undecided') AS undecided,
               count(*) FILTER (result = 'uncompared') AS uncompared,
               count(*) FILTER (result = 'tie' AND verdict IS NULL) AS identical, count(*) FILTER (is_contradicted) AS contradicted,
               count(DISTINCT case_id) FILTER (result = 'loss') AS lost_cases,
               count(DISTINCT case_id) FILTER (result = 'loss' AND critical) AS lost_critical_cases
        FROM {rows}
    """)
    ((changed, decided, weight),) = space.run(f"""
        SELECT coalesce(sum(changed), 0)::BIGINT, coalesce(sum(size), 0)::BIGINT, sum(size * size)::DOUBLE FROM (
            SELECT count(*) FILTER (baseline_first <> candidate_first) AS changed, count(*) AS size
            FROM {rows} WHERE verdict IN ('a', 'b', 'tie') GROUP BY cluster
        )
    """)
    lost = space.rows(f"""
        SELECT case_id AS id, reason, baseline_answer AS baseline, candidate_answer AS candidate FROM {rows}
        WHERE result = 'loss' AND is_shown QUALIFY row_number() OVER (PARTITION BY case_id ORDER BY trial) = 1
        ORDER BY NOT critical, case_id LIMIT {_LOSSES_LISTED}
    """)
    sums = net_sums(pair, rows, "observed").get(None)
    net = sums.difference() if sums else Difference()
    settled, calibration = f"(FROM {rows} WHERE settled_as IS NOT NULL)", latest_calibration(space.store, judge)
    unlabelled = f"""
        SELECT count(*) FROM {pair.dataset} SEMI JOIN {pair.labels} USING (case_id) ANTI JOIN {rows} USING (case_id)
        WHERE is_within(category, tags, $categories, $tags)
    """
    summary = Preference(
        **work_of(space, judge, calibration, candidate.run.run_id, rows, settled, orders),
        **counts,
        unlabelled=space.value(unlabelled, **judge.check.scope()) if pair.baseline else 0,
        net=net,
        win_rate=Estimate(**{end: (1 + getattr(net, end)) / 2 for end in Estimate.model_fields if sums}),
        order_changed=rate(changed, decided, weight),
        lost=[LostCase(**row) for row in lost],
    )
    return Preferred(judge, rows, summary)
