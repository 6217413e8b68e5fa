"""Sending a suite's or a canary's notifications. Whatever goes wrong here is logged, and changes no verdict."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING
from uuid import uuid4

from ..lib.display.progress import log
from ..lib.notifications.messages import canary_lines, canary_link, text_of, verdict_message
from ..lib.notifications.sending import address_in, failure_of, send_to
from ..schemas.canaries import CanaryDecision
from ..schemas.errors import InputError, PasslineError
from ..schemas.notifications import Audience, Message, Recipient
from ..schemas.results import Comparison
from ..schemas.values import digest
from ..store.notifications import mark_told, record_ending, was_told
from ..store.store import Store
from .step import step

if TYPE_CHECKING:
    from prefect.blocks.abstract import NotificationBlock

_ENDINGS = {"fail": "was blocked", "inconclusive": "was inconclusive", "error": "had no verdict"}


@step
def notify_verdict(store: Store, audience: Audience, comparison: Comparison) -> None:
    now, before, verdict = comparison.candidate, comparison.baseline, comparison.verdict
    news, trouble = digest([now.run_id, before and before.run_id, verdict]), None
    if not now.partial:  # a pass on some of the cases says nothing of the others
        with suppress(PasslineError):
            trouble = record_ending(store, audience, news, now.system, verdict)
    recovered = f"{trouble[0] or 'a run'} {_ENDINGS[trouble[1]]}" if trouble and verdict == "pass" else None
    if waiting := _waiting(store, audience, news, {verdict, "recovered"} if recovered else {verdict}):
        with _reported("No notification was sent"):
            _tell(store, audience, news, waiting, verdict_message(store, comparison, recovered))


@step
def notify_decision(store: Store, audience: Audience, look: CanaryDecision) -> None:
    if waiting := _waiting(store, audience, look.decision, {look.decision}):
        with _reported("No notification was sent"):
            message = Message(look.decision, canary_lines(look), canary_link(store, look))
            _tell(store, audience, look.decision, waiting, message)


def notify_error(location: str | Path | None, audience: Audience, system: str, message: Message) -> None:
    """The store may be what failed, so this does without it if it must."""
    # A canary is looked at every few minutes, and one message a day says enough.
    news, store = f"error-{datetime.now(UTC).date() if audience.kind == 'canaries' else uuid4().hex}", None
    with suppress(PasslineError):
        record_ending(opened := Store(location), audience, news, system, "error")
        store = opened
    _tell(store, audience, news, _waiting(store, audience, news, {"error"}), message)


def notification_block(slug: str) -> "NotificationBlock":
    from prefect.blocks import notifications  # noqa: F401  (registers the types)
    from prefect.blocks.abstract import NotificationBlock
    from prefect.blocks.core import Block
    from prefect.settings import get_current_settings

    if not get_current_settings().api.url:
        raise InputError(f"the block {slug} needs a Prefect server; set PREFECT_API_URL")
    try:
        block = Block.load(slug)
    except ValueError as error:
        raise InputError(f"the Prefect server has no block {slug} that can be loaded here") from error
    if not isinstance(block, NotificationBlock):
        raise InputError(f"the block {slug} is not a notification block")
    return block


def _waiting(store: Store | None, audience: Audience, news: str, occasions: set[str]) -> list[Recipient]:
    waiting = {each.id: each for each in audience.recipients if not occasions.isdisjoint(each.when)}
    with suppress(PasslineError):  # twice is better than never
        return [each for each in waiting.values() if not (store and was_told(store, audience, news, each))]
    return list(waiting.values())


def _tell(store: Store | None, audience: Audience, news: str, recipients: list[Recipient], message: Message) -> None:
    text = text_of(message)
    for recipient in recipients:
        with _reported(f"The notification to notify[{audience.recipients.index(recipient)}] failed"):
            if recipient.block:
                with (block := notification_block(recipient.block)).raise_on_failure():
                    subject, _, body = text.partition("\n")
                    block.notify(body or subject, subject)  # pyright: ignore[reportUnusedCoroutine]
            elif recipient.url:
                send_to(address_in(recipient.url), text, fields_of(audience, message))
            with suppress(PasslineError):
                if store:
                    mark_told(store, audience, news, recipient)


def fields_of(audience: Audience, message: Message) -> dict[str, str | None]:
    """What a webhook gets beside `text`."""
    about = "suite" if audience.kind == "suites" else "canary"
    return {about: audience.name, "outcome": message.outcome, "link": message.link}


@contextmanager
def _reported(what: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        log.warning("%s: %s", what, failure_of(error))
