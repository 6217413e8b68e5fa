"""Sending to an address. It is a secret, so no error repeats it."""

import logging
from typing import Any

import httpx
from tenacity import retry, retry_if_exception, stop_after_attempt, wait_exponential

from ...schemas.errors import PasslineError
from ..suites.placeholders import fill

_TIMEOUT_S = 10


def address_in(written: str) -> str:
    return fill(written, "its url").strip()


def is_a_webhook(address: str) -> bool:
    return address.lower().startswith(("http://", "https://"))


def send_to(address: str, text: str, fields: dict[str, Any]) -> None:
    if is_a_webhook(address):
        _post(address, {"text": text, **fields})
        return
    from apprise import Apprise

    logging.getLogger("apprise").propagate = False  # it quotes the address
    if not (service := Apprise()).add(address):
        raise PasslineError("its url is neither a webhook nor one that Apprise knows")
    if not service.notify(text):
        raise PasslineError("Apprise could not deliver it")


def failure_of(error: Exception) -> str:
    if isinstance(error, httpx.HTTPStatusError):
        return f"HTTP {error.response.status_code}"
    return str(error) if isinstance(error, PasslineError) else type(error).__name__


def _was_not_taken(error: BaseException) -> bool:
    """A message whose reply is late may have arrived, and is not sent again."""
    if isinstance(error, httpx.HTTPStatusError):
        return error.response.status_code == 429 or error.response.is_server_error
    return isinstance(error, httpx.ConnectError | httpx.ConnectTimeout)


@retry(retry=retry_if_exception(_was_not_taken), stop=stop_after_attempt(3), wait=wait_exponential(), reraise=True)
def _post(address: str, body: dict[str, Any]) -> None:
    httpx.post(address, json=body, timeout=_TIMEOUT_S).raise_for_status()
