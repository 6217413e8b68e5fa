"""A calibration, for the terminal."""

import click

from ..lib.display.text import one_line
from ..lib.display.wording import count, some
from ..lib.judges.calibrations import calibration_figures, confusion_table
from ..lib.judges.figures import with_interval
from ..schemas.judges import Calibration
from .terminal import print_table, styled_verdict

_DISAGREEMENTS_SHOWN = 20


def print_calibration(first: Calibration) -> None:
    judges = [first, *([first.against] if first.against else [])]
    labellers = one_line(some(list(first.labelled_by)))
    click.echo(f"{count(first.examples, 'example')}, {'model-' * first.model_labelled}labelled by {labellers}.\n")
    figures = [calibration_figures(judge) for judge in judges]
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


def _print_details(judge: Calibration) -> None:
    click.echo()
    print_table(*confusion_table(judge))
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
