"""One POST of JSON, and what each way of failing means."""

import math
import re
import time
from collections.abc import Callable, Mapping
from email.utils import mktime_tz, parsedate_tz
from typing import Any
from urllib.request import getproxies, proxy_bypass

import aiohttp
from pydantic_core import from_json, to_json
from yarl import URL

from ...schemas.errors import InputError
from ...schemas.systems import HttpSystem, ModelSystem
from .replies import Reach, Reply, pick, reach_of

_CONNECT_TIMEOUT_S = 10
_NEVER_MENDS = {501, 505}
_SPENT_QUOTA = {
    "insufficient_quota", "billing_not_active", "billing_error",
    "credit_balance_exhausted", "project_spend_limit_exceeded", "organization_spend_limit_exceeded",
    "organization_usage_limit_exceeded", "enforced_spend_limit_reached",
}  # fmt: skip
"""These only spare the retries. Whether a run stops never depends on a body."""
_CODE_PATHS = ("$.error.code", "$.error.type", "$.error.details.error_code")


class Transport:
    def __init__(self, settings: ModelSystem | HttpSystem, url: str, headers: dict[str, str], place: str) -> None:
        self._settings = settings
        self._headers = {
            name.lower(): value.strip() for name, value in {"content-type": "application/json", **headers}.items()
        }
        for name, value in self._headers.items():
            if not re.fullmatch(r"[\w!#$%&'*+.^`|~-]+", name, re.ASCII) or not value.isprintable():
                raise InputError(f"{place}: the header '{name}' holds a character that HTTP does not allow")
        try:
            self._url = URL(url)
        except ValueError:
            self._url = URL()
        if self._url.scheme not in ("http", "https") or not self._url.host:
            raise InputError(f"{place}: the address is not a full http:// or https:// URL")
        if self._url.user and "authorization" in self._headers:
            raise InputError(f"{place}: give a user in the address or an Authorization header, not both")
        # aiohttp's own `trust_env` looks these up again for every request.
        self._proxy = None if proxy_bypass(self._url.host) else getproxies().get(self._url.scheme)
        self._session: aiohttp.ClientSession | None = None

    async def post(self, body: Any, read: Callable[[str], Reply]) -> Reply:
        """Send the body and hand the text of a successful reply to `read`."""
        self._session = self._session or self._open()
        try:
            # A redirect is never followed, so a key cannot be led to another host.
            async with self._session.post(self._url, data=to_json(body), allow_redirects=False) as response:
                content = bytearray()
                while chunk := await response.content.readany():
                    content += chunk
                    if len(content) > self._settings.max_reply_bytes:
                        break
        except aiohttp.ConnectionTimeoutError:
            # aiohttp's own message has the whole URL, whose query may hold a key.
            cause = f"Cannot connect to host {self._url.host}:{self._url.port} in time"
            return Reply("connection_error", error=cause, retryable=True, reach=Reach.ALL)
        except aiohttp.ClientSSLError as error:
            return Reply("connection_error", error=str(error), reach=Reach.ALL)
        except aiohttp.ClientConnectorError as error:
            cause = f"Cannot connect to host {error.host}:{error.port} ({error.strerror}); see that it is running there"
            return Reply("connection_error", error=cause, retryable=True, reach=Reach.ALL)
        except aiohttp.ClientResponseError as error:
            return Reply("malformed", error=f"the reply is not HTTP: {error.message}", reach=Reach.MAYBE_ALL)
        except (aiohttp.ClientError, aiohttp.http.HttpProcessingError, OSError) as error:
            cause = str(error).replace(self._url.raw_query_string or "\0", "")
            return Reply(
                "connection_error", error=f"{type(error).__name__}: {cause}", retryable=True, reach=Reach.MAYBE_ALL
            )
        reply = self._interpret(response, content, read)
        reply.http_status = response.status
        if reply.status == "http_error" and reply.reach is Reach.CASE and isinstance(self._settings, ModelSystem):
            reply.reach = Reach.MAYBE_ALL  # a 500 is an application's own fault, but a provider is not under test
        return reply

    async def close(self) -> None:
        if self._session:
            await self._session.close()

    def _open(self) -> aiohttp.ClientSession:
        return aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0),
            headers=self._headers,
            proxy=self._proxy,
            # Shorter than the attempt's own limit, so that a dead host is told from a slow answer.
            timeout=aiohttp.ClientTimeout(sock_connect=min(_CONNECT_TIMEOUT_S, self._settings.timeout_s * 0.9)),
            # A cookie would carry one case's state into the next.
            cookie_jar=aiohttp.DummyCookieJar(),
        )

    def _interpret(self, response: aiohttp.ClientResponse, content: bytearray, read: Callable[[str], Reply]) -> Reply:
        if not 200 <= response.status < 300:
            return error_reply(response.status, content.decode(errors="replace"), response.headers)
        if len(content) > self._settings.max_reply_bytes:
            return too_large(self._settings.max_reply_bytes)
        try:
            text = content.decode(response.charset or "utf-8").removeprefix("\ufeff")
        except (ValueError, LookupError) as error:
            return Reply("malformed", content.decode(errors="backslashreplace"), f"the reply is not text: {error}")
        return read(text)


def too_large(limit: int) -> Reply:
    return Reply("too_large", error=f"the reply is over the limit of {limit:,} bytes (max_reply_bytes)")


def parse_reply(text: str) -> Any:
    """The reply's JSON, or None."""
    try:
        return from_json(text, allow_inf_nan=False)
    except (ValueError, TypeError):
        return None


def error_reply(status: int, body: str, headers: Mapping[str, str]) -> Reply:
    document = parse_reply(body)
    message = pick(document, "$.error.message") or body.strip()
    codes = {str(pick(document, path)) for path in _CODE_PATHS}
    reply = Reply("rate_limited" if status == 429 else "http_error", error=f"HTTP {status}: {message}".rstrip(": "))
    reply.reach = reach_of(status)
    if status < 400:
        reply.error = f"HTTP {status}: a redirect, which is not followed; give the final address"
    elif status in (408, 409, 429) or (status >= 500 and status not in _NEVER_MENDS):
        reply.retryable = headers.get("x-should-retry") != "false" and not codes & _SPENT_QUOTA
        reply.retry_after_s = _retry_after_s(headers)
    return reply


def _retry_after_s(headers: Mapping[str, str]) -> float | None:
    for name, per_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        value = headers.get(name, "")
        try:
            seconds = float(value) / per_second
        except ValueError:
            try:
                seconds = mktime_tz(date) - time.time() if (date := parsedate_tz(value)) else math.nan
            except (ValueError, OverflowError):
                continue
        if 0 < seconds < math.inf:
            return seconds
    return None
