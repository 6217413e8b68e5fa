"""Drops that the run's own first asks show beyond chance. No case is excused from one, as flaky or as failing already."""

from collections import Counter, defaultdict

from ...schemas.checks import CALL_CHECK
from ...schemas.losses import Drop
from ..statistics.confirmation import fell
from ..statistics.exact import Counts
from ..statistics.first_asks import ALPHA, alpha_for_a_check, fell_alone, fell_together, shortfall
from .allowances import Allowances, allowances_of
from .history import Records, history_tables
from .tables import Pair, sql

_PASSES = ""
"""The name of the measure that is no one check's."""
_COUNTS = "baseline_passes, baseline_trials, passes, trials"
_IS_EXCUSED = "outcome <> 'pass' AND coalesce(change, '') NOT IN ('regression', 'unresolved', 'uncompared')"


def mark_fallen_cases(pair: Pair, is_confirmed: bool) -> None:
    """A case whose own pass count clearly fell has regressed, though it failed before or did well when asked again."""
    if pair.candidate.graded.run.trials == 1 and not pair.count("baseline_trials > 1"):
        return
    counts = "baseline_passes, baseline_known_trials, passes, trials - undecided_trials"
    excused = f"outcome = 'fail' AND {_IS_EXCUSED} AND baseline_passes > 0"
    could_fall = pair.count("baseline_passes > 0" + ("" if is_confirmed else " AND baseline_outcome = 'fail'"))
    for row in pair.space.run(f"SELECT DISTINCT {counts} FROM {pair.compared} WHERE {excused}"):
        case = Counts(*row)
        if fell_alone(case, could_fall) if is_confirmed else case.collapsed or fell(case, could_fall):
            update = f"UPDATE {pair.compared} SET change = 'regression' WHERE {excused} AND [{counts}] = $row"
            pair.space.run(update, row=list(row))


def find_drops(pair: Pair, records: Records | None) -> list[Drop]:
    """The drops that an excuse would hide. Those of their cases that used to pass become regressions."""
    allowed = allowances_of(pair)
    is_blocked = not allowed.passes and pair.count("change = 'regression'") > allowed.cases
    tested = _tested_cases(pair, allowed, is_blocked)
    may_hide = "change IN ('flaky', 'worsened') OR (undecided_checks > 0 AND baseline_outcome = 'fail')"
    # Once the release is blocked, all that is left to do is to keep a broken case from being called flaky.
    if not is_blocked:
        may_hide += " OR (outcome = 'fail' AND change IS NULL AND trials + baseline_trials > 2)"
    has_excuses = pair.space.value(f"SELECT count(*) FROM {tested} WHERE {may_hide}")
    drops = _against_the_baseline(pair, allowed, tested) if has_excuses else []
    if records and not allowed.passes and not any(drop.certain for drop in drops):
        drops += _against_the_history(pair, allowed, records, is_blocked)
    return drops


def _tested_cases(pair: Pair, allowed: Allowances, is_blocked: bool) -> str:
    """Each condition treats the two sides alike, or takes out only cases that got worse, so the tests stay fair."""
    conditions = ["baseline_outcome IS NOT NULL", "(outcome <> 'pass' OR baseline_outcome <> 'pass')"]
    if allowed.passes:
        conditions.append("passes = 0 AND baseline_passes = 0")
    if allowed.worsened:
        conditions.append("(passes > 0 OR baseline_passes > 0)")
    if is_blocked:  # or cases that broke outright would make flaky ones look guilty by association
        conditions.append("change IS DISTINCT FROM 'regression'")
    pair.space.run(f"CREATE TEMP TABLE tested AS FROM {pair.compared} WHERE {' AND '.join(conditions)}")
    return "tested"


def _against_the_baseline(pair: Pair, allowed: Allowances, tested: str) -> list[Drop]:
    measured, groups = _measure(pair, allowed, tested), defaultdict[tuple[str, str], Counter[Counts]](Counter)
    # The reading `worst` comes last, so a certain drop is the one that is told.
    grouped = f"SELECT measure, reading, count(*), {_COUNTS} FROM {measured} GROUP BY ALL ORDER BY reading, measure"
    for measure, reading, number, *counts in pair.space.run(grouped):
        groups[measure, reading][Counts(*counts)] = number
    drops: dict[str, Drop] = {}
    for (measure, reading), cases in groups.items():
        alpha = ALPHA if measure in (_PASSES, CALL_CHECK) else alpha_for_a_check(len(pair.suite.grading_checks))
        is_allowed = allowed.cases and shortfall(cases) <= allowed.cases
        if measure in drops or is_allowed or not fell_together(cases, alpha):
            continue
        worse = f"""
            SELECT case_id FROM {measured}
            WHERE measure = $measure AND reading = $reading AND passes * baseline_trials < baseline_passes * trials
        """
        which = {"measure": measure, "reading": reading}
        if not pair.space.value(f"SELECT count(*) FROM {tested} WHERE {_IS_EXCUSED} AND case_id IN ({worse})", **which):
            continue
        drops[measure] = Drop(
            check=measure or None,
            against="baseline",
            worse=sum(number for case, number in cases.items() if case.shortfall > 0),
            better=sum(number for case, number in cases.items() if case.shortfall < 0),
            certain=reading != "worst",
        )
        if drops[measure].certain:
            _take_back_excuses(pair, f"case_id IN ({worse})", "baseline_passes > 0", **which)
    return sorted(drops.values(), key=lambda drop: [None, *pair.check_names].index(drop.check))


def _measure(pair: Pair, allowed: Allowances, tested: str) -> str:
    assert pair.baseline
    space = pair.space
    space.run(f"""
        CREATE TEMP TABLE asks AS FROM (
            SELECT *, true AS is_candidate FROM ({allowed.counted_trials(pair.candidate)})
            UNION ALL SELECT *, false FROM ({allowed.counted_trials(pair.baseline)})
        ) SEMI JOIN {tested} USING (case_id);
        CREATE TEMP TABLE measures AS
        SELECT check_name AS measure, bit AS bits FROM {pair.checks}
        WHERE bit & (SELECT bit_or(failed_checks | undecided_checks) FROM asks) > 0
        UNION ALL SELECT '{_PASSES}', -1
    """)
    (present,) = space.run("SELECT true, bool_or(call_failed), bool_or(undecided_checks > 0) FROM asks")
    readings = [name for name, matters in zip(("all", "answered", "worst"), present, strict=True) if matters]
    space.run(sql("measures"), readings=readings)
    return "measured"


def _against_the_history(pair: Pair, allowed: Allowances, records: Records, is_blocked: bool) -> list[Drop]:
    from ..statistics.nights import find_fall  # NumPy is slow to import

    left_out = "change = 'regression'" if is_blocked else "false"
    case_ids, passes, trials = history_tables(pair, records, f"SELECT case_id FROM {pair.compared} WHERE {left_out}")
    if not (fall := find_fall(passes, trials)) or (allowed.cases and fall.shortfall <= allowed.cases):
        return []
    worse = [case_ids[row] for row in fall.worse]
    _take_back_excuses(pair, "case_id IN (SELECT unnest($ids::VARCHAR[]))", "true", ids=worse)
    return [Drop(check=None, against="history" if fall.kind == "drop" else "slide", worse=len(worse), better=None)]


def _take_back_excuses(pair: Pair, worse: str, used_to_pass: str, **parameters: object) -> None:
    pair.space.run(
        f"""
        UPDATE {pair.compared} SET change = if({used_to_pass}, 'regression', 'worsened')
        WHERE outcome = 'fail' AND coalesce(change, '') NOT IN ('regression', 'uncompared') AND {worse}
        """,
        **parameters,
    )
