"""An application behind HTTP."""

import re

from ...schemas.errors import InputError
from ...schemas.systems import HttpSystem
from ..suites.placeholders import as_filled
from .http_stream import ApplicationStream
from .replies import Draft, Fields, Reply, case_of, parse_reply, reply_from
from .secrets import Secrets
from .templates import json_template
from .transport import Post, Transport

_WRITES_JSON = re.compile(
    r"""
      \A [\s\[]* \{ (?![{%\#])                         # opens an object, and not a tag
    | \A \s* \[ \s* "                                  # opens a list of texts
    | \{ \s* "\w+" \s* :                               # has an object further on
    | \A \s* \{\{ .* \| \s* tojson [^|}]* \}\} \s* \Z  # is one value made JSON
    """,
    re.VERBOSE | re.DOTALL,
)


class HttpClient:
    def __init__(self, settings: HttpSystem, secrets: Secrets, place: str) -> None:
        self._settings, body = settings, secrets.revealed["body"]
        if isinstance(body, str) and _WRITES_JSON.search(as_filled(body)):
            raise InputError(
                f"{place}.body is text, and would be sent as one JSON string. Write it as a mapping, with no tojson: "
                'body: {query: "{{ question }}", documents: "{{ context }}"}'
            )
        self._body = case_of if body is None else json_template(body, f"{place}.body")
        self._reads_paths = bool(settings.output_path or settings.reasoning_path or settings.usage.model_fields_set)
        self._transport = Transport(settings, secrets.revealed["url"], secrets.revealed["headers"], place)

    def request(self, fields: Fields) -> Post:
        return self._transport.request(fields, self._body(fields))

    async def attempt(self, request: Post, draft: Draft) -> Reply:
        stream = ApplicationStream(draft, self._settings) if self._settings.stream else None
        return await self._transport.post(request, self._read, stream)

    async def close(self) -> None:
        await self._transport.close()

    def _read(self, text: str) -> Reply:
        # Taken as an output, a blank body would count as a right abstention.
        if not text or text.isspace():
            return Reply("empty", error="the reply has no body")
        return reply_from(self._settings, parse_reply(text), text) if self._reads_paths else Reply("ok", text)
