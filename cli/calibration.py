"""A calibration, for the terminal."""

import click

from ..lib.display.text import one_line
from ..lib.display.wording import count, some
from ..lib.judges.figures import with_interval
from ..schemas.judges import Calibration
from .terminal import print_table, styled_verdict

_DISAGREEMENTS_SHOWN = 20


def print_calibration(first: Calibration) -> None:
    judges = [first, *([first.against] if first.against else [])]
    labellers = one_line(some(list(first.labelled_by)))
    click.echo(f"{count(first.examples, 'example')}, {'model-' * first.model_labelled}labelled by {labellers}.\n")
    figures = [_figures(judge) for judge in judges]
    labels = dict.fromkeys(label for each in figures for label in each)
    print_table(
        ["", *(judge.check for judge in judges)], ([label, *(each.get(label) for each in figures)] for label in labels)
    )
    if first.against and (contrast := first.contrast):
        click.echo(
            f"\nOnly {first.check} is right on {count(contrast.only_first_right, 'example')}, and only "
            f"{first.against.check} on {contrast.only_second_right:,} (p = {contrast.p_value:.2g})."
        )
    for judge in judges:
        _print_details(judge)
    click.echo()
    for judge in judges:
        standing = styled_verdict("pass", "ADMITTED") if judge.admitted else styled_verdict("fail", "REFUSED")
        click.echo(f"{standing}  {judge.check}: {judge.reason}")


def _figures(judge: Calibration) -> dict[str, str]:
    return {
        "version": judge.judge_version,
        "false accepts": with_interval(judge.false_accepts),
        "false rejects": with_interval(judge.false_rejects),
        **_synthetic(judge),
        **_pairs(judge),
        "kappa": "no figure" if judge.kappa is None else f"{judge.kappa:z.2f}",
        "uncertain": with_interval(judge.uncertain),
        "unreadable": with_interval(judge.unreadable),
        "failed calls": with_interval(judge.failed_calls),
        **{f"flipped by {name}": with_interval(flips) for name, flips in judge.probes.items()},
        "cost": "unknown" if judge.cost is None else f"{judge.cost:.4g}",
    }


def _synthetic(judge: Calibration) -> dict[str, str]:
    if not (made := judge.synthetic):
        return {}
    kinds = {f"  {one_line(kind, 40)}": with_interval(missed) for kind, missed in made.by_kind.items()}
    harmless = {"  labelled right, and left out": f"{made.harmless:,}"} if made.harmless else {}
    return {"synthetic errors missed": with_interval(made.not_rejected), **kinds, **harmless}


def _pairs(judge: Calibration) -> dict[str, str]:
    if not (pairs := judge.pairs):
        return {}
    return {
        "right in the given order": with_interval(pairs.right_in_order),
        "right when swapped": with_interval(pairs.right_swapped),
        "right in both": with_interval(pairs.right_in_both),
        "the orders agree": with_interval(pairs.orders_agree),
        "labelled tie, and left out": f"{pairs.labelled_ties:,}",
    }


def _print_details(judge: Calibration) -> None:
    click.echo()
    said = {"supported": "wins or ties", "unsupported": "loses"} if judge.pairs else {}
    labelled = {"supported": "better", "unsupported": "worse"} if judge.pairs else {}
    print_table(
        [f"{judge.check} says", *(said.get(verdict, verdict) for verdict in judge.confusion["supported"])],
        ([f"labelled {labelled.get(label, label)}", *row.values()] for label, row in judge.confusion.items()),
    )
    click.echo()
    print_table(
        ["answer's characters", "false accepts", "false rejects"],
        (
            [
                f"{band.shortest:,} to {band.longest:,}",
                with_interval(band.false_accepts),
                with_interval(band.false_rejects),
            ]
            for band in judge.by_length
        ),
    )
    if judge.disagreements:
        click.secho(f"\nDisagreements: {len(judge.disagreements):,}", bold=True)
    for each in judge.disagreements[:_DISAGREEMENTS_SHOWN]:
        click.echo(f"  {one_line(each.id, 60)}, labelled {each.label}: {one_line(each.reason or each.verdict, 160)}")
    if rest := judge.disagreements[_DISAGREEMENTS_SHOWN:]:
        click.echo(f"  and {len(rest):,} more; --json lists them all")
    for note in judge.notes:
        click.echo(f"Note: {note}")
