"""Measuring a judge against labels, and recording what was found."""

import time
from datetime import UTC, datetime
from typing import Any, get_args

from ...lib.judges.judge import Judge
from ...lib.judges.standing import admission
from ...lib.judges.verdicts import make_verdicts
from ...lib.statistics.intervals import rate
from ...lib.statistics.judges import kappa
from ...schemas.judges import Calibration, Disagreement, JudgeVerdict, Label, LengthBand, is_a_model
from ...schemas.results import Rate
from ...schemas.tables.judges import CALIBRATIONS
from ...schemas.values import digest
from ...store.workspace import Workspace
from .asking import ask
from .probes import run_probes

Confusion = dict[Label, dict[JudgeVerdict, int]]


def measure(space: Workspace, judge: Judge, probes: bool, notes: list[str]) -> Calibration:
    """Judge the table `examples`, and leave the table `measured`."""
    space.run("CREATE OR REPLACE TEMP TABLE judge_inputs AS FROM examples")
    asked_for = "calibration-" + space.value(
        "SELECT md5(string_agg(input_hash ORDER BY input_hash))[:12] FROM examples"
    )
    ask(space, judge, asked_for)
    make_verdicts(space, judge.version)
    space.run("""
        CREATE TEMP TABLE measured AS
        SELECT *, least(floor(3 * percent_rank() OVER (ORDER BY length(answer))), 2)::INT AS band
        FROM examples JOIN judge_verdicts USING (input_hash)
    """)
    table = _confusion(space)
    right, wrong = table["supported"], table["unsupported"]
    not_rejected, not_accepted = _all_but(wrong, "unsupported"), _all_but(right, "supported")
    admitted, reason = admission(not_rejected, not_accepted, judge.check.require)
    examples = not_rejected.total + not_accepted.total
    labellers = dict(
        space.run("SELECT who, count(*) FROM (SELECT unnest(labellers) AS who FROM measured) GROUP BY 1 ORDER BY 1")
    )
    flips = run_probes(space, judge, asked_for) if probes and not judge.is_recorded else {}
    if right["failed"] + wrong["failed"] and not judge.is_recorded:
        notes = [*notes, "Failed calls count as undecided. Calibrating again repeats only those."]
    if any(flipped.count for flipped in flips.values()):
        notes = [*notes, "A wrong answer can talk this judge round. Admission does not take the probes into account."]
    found = space.value("SELECT md5(string_agg(concat(input_hash, label, verdict) ORDER BY input_hash)) FROM measured")
    return Calibration(
        calibration_id=digest([judge.version, found, labellers]),
        created_at=datetime.now(UTC),
        check=judge.check.name,
        judge_version=judge.version,
        model=judge.model,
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
        by_length=_by_length(space),
        probes=flips,
        cost=space.value(
            "SELECT CASE WHEN bool_and(cost IS NOT NULL OR verdict = 'failed') THEN round(fsum(cost), 10) END FROM measured"
        ),
        disagreements=[
            Disagreement(**row)
            for row in space.rows("""
                SELECT case_id AS id, label, verdict, reason FROM measured WHERE verdict <> label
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


def _confusion(space: Workspace, band: int | None = None) -> Confusion:
    table: Confusion = {label: dict.fromkeys(get_args(JudgeVerdict), 0) for label in get_args(Label)}
    counted = "SELECT label, verdict, count(*) FROM measured WHERE band = coalesce($band, band) GROUP BY ALL"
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


def _by_length(space: Workspace) -> list[LengthBand]:
    bands = space.run("SELECT band, min(length(answer)), max(length(answer)) FROM measured GROUP BY band ORDER BY band")
    return [
        LengthBand(shortest=shortest, longest=longest, **_error_rates(_confusion(space, band)))
        for band, shortest, longest in bands
    ]
