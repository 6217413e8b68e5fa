"""An application behind HTTP."""

from typing import Any

from ...schemas.systems import HttpSystem
from .http_stream import ApplicationStream
from .replies import Draft, Reply, parse_reply, reply_from
from .secrets import Secrets
from .templates import json_template
from .transport import Transport


class HttpClient:
    def __init__(self, settings: HttpSystem, secrets: Secrets, place: str) -> None:
        self._settings = settings
        self._body = None if settings.body is None else json_template(secrets.revealed["body"], f"{place}.body")
        self._reads_paths = bool(settings.output_path or settings.reasoning_path or settings.usage.model_fields_set)
        self._transport = Transport(settings, secrets.revealed["url"], secrets.revealed["headers"], place)

    def request(self, case: dict[str, Any]) -> dict[str, Any]:
        return self._body(case) if self._body else case

    async def attempt(self, request: dict[str, Any], draft: Draft) -> Reply:
        stream = ApplicationStream(draft, self._settings) if self._settings.stream else None
        return await self._transport.post(request, self._read, stream)

    async def close(self) -> None:
        await self._transport.close()

    def _read(self, text: str) -> Reply:
        # Taken as an output, a blank body would count as a right abstention.
        if not text or text.isspace():
            return Reply("empty", error="the reply has no body")
        return reply_from(self._settings, parse_reply(text), text) if self._reads_paths else Reply("ok", text)
