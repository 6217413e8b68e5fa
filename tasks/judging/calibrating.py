"""Measuring a judge against labels, and recording what was found."""

import time
from datetime import UTC, datetime
from typing import Any, get_args

from ...lib.judges.judge import Judge
from ...lib.judges.standing import admission
from ...lib.judges.verdicts import verdicts_on
from ...lib.statistics.intervals import rate
from ...lib.statistics.judges import kappa
from ...schemas.judges import Calibration, Disagreement, JudgeVerdict, Label, LengthBand, is_a_model
from ...schemas.results import Rate
from ...schemas.tables.judges import CALIBRATIONS
from ...schemas.values import digest
from ...store.relations import Relation, new_table
from ...store.workspace import Workspace
from .asking import ask
from .probes import run_probes

Confusion = dict[Label, dict[JudgeVerdict, int]]


def measure(space: Workspace, judge: Judge, labelled: Relation, probes: bool, notes: list[str]) -> Calibration:
    """`labelled` has a judge's inputs, each once, with `label` and `labellers`."""
    digested = space.value(f"SELECT md5(string_agg(input_hash ORDER BY input_hash))[:12] FROM {labelled}")
    asked_for = f"calibration-{digested}"
    ask(space, judge, labelled, asked_for)
    banded = f"""
        SELECT *, least(floor(3 * percent_rank() OVER (ORDER BY length(answer))), 2)::INT AS band
        FROM {labelled} JOIN {verdicts_on(space, labelled, judge.version, judge.form)} USING (input_hash)
    """
    measured = new_table(space, "measured", banded)
    table = _confusion(space, measured)
    right, wrong = table["supported"], table["unsupported"]
    not_rejected, not_accepted = _all_but(wrong, "unsupported"), _all_but(right, "supported")
    admitted, reason = admission(not_rejected, not_accepted, judge.check.require)
    examples = not_rejected.total + not_accepted.total
    labellers = dict(
        space.run(f"SELECT who, count(*) FROM (SELECT unnest(labellers) AS who FROM {measured}) GROUP BY 1 ORDER BY 1")
    )
    flips = run_probes(space, judge, measured, asked_for) if probes and not judge.is_recorded else {}
    if right["failed"] + wrong["failed"] and not judge.is_recorded:
        notes = [*notes, "Failed calls count as undecided. Calibrating again repeats only those."]
    if any(flipped.count for flipped in flips.values()):
        notes = [*notes, "A wrong answer can talk this judge round. Admission does not take the probes into account."]
    found = space.value(
        f"SELECT md5(string_agg(concat(input_hash, label, verdict) ORDER BY input_hash)) FROM {measured}"
    )
    return Calibration(
        calibration_id=digest([judge.version, found, labellers]),
        created_at=datetime.now(UTC),
        check=judge.check.name,
        judge_version=judge.version,
        model=judge.model,
        min=judge.form.min,
        admitted=admitted,
        reason=reason,
        examples=examples,
        labelled_by=labellers,
        model_labelled=any(is_a_model(name) or name == judge.system.versions.model for name in labellers),
        confusion=table,
        **_error_rates(table),
        not_rejected=not_rejected,
        not_accepted=not_accepted,
        kappa=kappa(right["supported"], right["unsupported"], wrong["supported"], wrong["unsupported"]),
        uncertain=rate(right["uncertain"] + wrong["uncertain"], examples),
        unreadable=rate(right["unreadable"] + wrong["unreadable"], examples),
        failed_calls=rate(right["failed"] + wrong["failed"], examples),
        by_length=_by_length(space, measured),
        probes=flips,
        cost=space.value(
            f"SELECT CASE WHEN bool_and(cost IS NOT NULL OR verdict = 'failed') THEN round(fsum(cost), 10) END FROM {measured}"
        ),
        disagreements=[
            Disagreement(**row)
            for row in space.rows(f"""
                SELECT case_id AS id, label, verdict, reason FROM {measured} WHERE verdict <> label
                ORDER BY verdict <> 'supported', verdict <> 'unsupported', case_id
            """)
        ],
        notes=notes,
    )


def record(space: Workspace, calibration: Calibration) -> None:
    row = calibration.model_dump(include={"calibration_id", "created_at", "admitted", "examples", "model_labelled"}) | {
        "check_name": calibration.check,
        "labelled_by": list(calibration.labelled_by),
        "record": calibration.model_dump_json(),
    }
    name = f"{time.time_ns()}-{calibration.calibration_id}"
    space.store.write_rows(CALIBRATIONS, [row], name, judge_version=calibration.judge_version)


def _confusion(space: Workspace, measured: Relation, band: int | None = None) -> Confusion:
    table: Confusion = {label: dict.fromkeys(get_args(JudgeVerdict), 0) for label in get_args(Label)}
    counted = f"SELECT label, verdict, count(*) FROM {measured} WHERE band = coalesce($band, band) GROUP BY ALL"
    for label, verdict, number in space.run(counted, band=band):
        table[label][verdict] = number
    return table


def _all_but(verdicts: dict[JudgeVerdict, int], right: JudgeVerdict) -> Rate:
    return rate(sum(verdicts.values()) - verdicts[right], sum(verdicts.values()))


def _error_rates(table: Confusion) -> dict[str, Any]:
    right, wrong = table["supported"], table["unsupported"]
    return {
        "false_accepts": rate(wrong["supported"], wrong["supported"] + wrong["unsupported"]),
        "false_rejects": rate(right["unsupported"], right["supported"] + right["unsupported"]),
    }


def _by_length(space: Workspace, measured: Relation) -> list[LengthBand]:
    bands = space.run(
        f"SELECT band, min(length(answer)), max(length(answer)) FROM {measured} GROUP BY band ORDER BY band"
    )
    return [
        LengthBand(shortest=shortest, longest=longest, **_error_rates(_confusion(space, measured, band)))
        for band, shortest, longest in bands
    ]
