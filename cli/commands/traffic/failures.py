"""The commands that turn a production failure into a case."""

from typing import TYPE_CHECKING, Any

import click

from ....lib.display.text import one_line
from ...options import json_option, policy_option, store_option
from ...terminal import print_json

if TYPE_CHECKING:
    from ....schemas.privacy import Draft


@click.command()
@click.argument("event")
@click.option("--reason", required=True, help="What went wrong.")
@policy_option
@store_option
@json_option
def draft(event: str, reason: str, policy: str | None, store: str | None, as_json: bool) -> None:
    """Confirm that an EVENT whose text was kept is a failure, which makes it a draft case.

    \b
    Example: passline traffic draft evt-1042 --reason "Quoted last year's refund period"
    """
    from ....lib.redaction.policy import load_policy
    from ....store.store import Store
    from ....tasks.privacy.drafts import add_draft

    (print_json if as_json else _print_draft)(add_draft(Store(store), event, reason, load_policy(policy)))


@click.command()
@store_option
@json_option
def drafts(store: str | None, as_json: bool) -> None:
    """List the draft cases with their redacted text and origin.

    \b
    Example: passline traffic drafts
    """
    from ....store.store import Store
    from ....tasks.privacy.drafts import list_drafts

    found = list_drafts(Store(store))
    if as_json:
        print_json(found)
    elif not found:
        click.echo("There are no drafts; `passline traffic draft EVENT --reason …` makes one.")
    else:
        for each in found:
            _print_draft(each)


def _print_draft(draft: "Draft") -> None:
    origin = f"app {draft.app_version}, {draft.timestamp:%Y-%m-%d %H:%M} UTC, expires on {draft.expires_on}"
    click.secho(one_line(f"{draft.event} ({origin})"), bold=True)
    passages = [(f"passage {passage['id']}", passage["text"]) for passage in draft.context]
    reason = (f"confirmed by {draft.confirmed_by}", draft.reason)
    for name, text in [("question", draft.question), *passages, ("answer", draft.answer), reason]:
        click.echo(f"  {one_line(name)}: {one_line(text or '')}")


@click.command()
@click.argument("reviews")
@click.option("--dataset", required=True, metavar="DATASET", help="What to add them to: a file, a suite or NAME@TAG.")
@click.option("--name", help="The new version's name.  [default: the dataset's]")
@click.option("--tag", "tags", multiple=True, metavar="TAG", help="Move this tag to the new version. May be repeated.")
@store_option
@json_option
def accept(reviews: str, dataset: str, as_json: bool, **options: Any) -> None:
    """Push a dataset version with the drafts whose expected behaviour a reviewer has written in the file REVIEWS.

    \b
    Example: passline traffic accept reviews.yaml --dataset refund@latest
    """
    from ....flows._drafts import accept_drafts
    from ....lib.display.wording import count

    pushed = accept_drafts(reviews, dataset, **options)
    if as_json:
        print_json(pushed)
    else:
        click.echo(f"{pushed['name']}@{pushed['dataset_version']}: {count(pushed['cases'], 'case')}")
        for note in pushed["notes"]:
            click.echo(one_line(note))
