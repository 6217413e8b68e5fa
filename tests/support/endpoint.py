"""An HTTP server on loopback whose replies a test scripts."""

import asyncio
import inspect
import json
import time
from collections import Counter
from dataclasses import dataclass
from threading import Thread
from urllib.parse import parse_qsl

from aiohttp import web


@dataclass
class Received:
    path: str
    headers: dict
    body: object
    at: float
    raw: web.BaseRequest
    nth: int
    """How many requests have had this body, this one included."""


def completion(content, finish_reason="stop", **message):
    """A reply in OpenAI's chat protocol."""
    return {
        "model": "served-model",
        "choices": [{"message": {"role": "assistant", "content": content, **message}, "finish_reason": finish_reason}],
        "usage": {"prompt_tokens": 100, "completion_tokens": 10},
    }


def frames(*events):
    """Server-sent events. Each is its data, or a pair of its name and its data; data that is not text becomes JSON."""
    pairs = (event if isinstance(event, tuple) else (None, event) for event in events)
    return "".join(
        (f"event: {name}\n" if name else "") + f"data: {data if isinstance(data, str) else json.dumps(data)}\n\n"
        for name, data in pairs
    )


def streamed(*steps, content_type="text/event-stream", cut=False):
    """A reply that sends each text and sleeps for each number. With `cut`, the connection is then dropped."""

    async def reply(request):
        response = web.StreamResponse(headers={"content-type": content_type})
        await response.prepare(request.raw)
        for step in steps:
            await (asyncio.sleep(step) if isinstance(step, int | float) else response.write(step.encode()))
        if cut:
            request.raw.transport.close()
        return response

    return reply


class Endpoint:
    """Set `reply` to a function of a `Received`, sync or async, that returns text, JSON or an aiohttp response."""

    def __init__(self, port=0):
        self.port = port
        self.reply = lambda request: "yes"
        self.requests = []
        self.in_flight = self.most_in_flight = 0
        self._seen = Counter()

    def __enter__(self):
        self._loop = asyncio.new_event_loop()
        self._thread = Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        asyncio.run_coroutine_threadsafe(self._start(), self._loop).result()
        return self

    def __exit__(self, *_):
        asyncio.run_coroutine_threadsafe(self._runner.cleanup(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _start(self):
        self._runner = web.ServerRunner(web.Server(self._handle, handler_cancellation=True), shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", self.port).start()
        self.port = self._runner.addresses[0][1]
        self.url = f"http://127.0.0.1:{self.port}"

    async def _handle(self, raw):
        content = b"" if raw.method == "CONNECT" else await raw.content.read()
        self._seen[content] += 1
        headers = {name.lower(): value for name, value in raw.headers.items()}
        is_a_form = raw.content_type == "application/x-www-form-urlencoded"
        body = dict(parse_qsl(content.decode())) if is_a_form else json.loads(content or "null")
        request = Received(raw.path_qs, headers, body, time.monotonic(), raw, self._seen[content])
        self.requests.append(request)
        self.in_flight += 1
        self.most_in_flight = max(self.most_in_flight, self.in_flight)
        try:
            reply = self.reply(request)
            reply = await reply if inspect.isawaitable(reply) else reply
        finally:
            self.in_flight -= 1
        if isinstance(reply, web.StreamResponse):
            return reply
        return web.Response(text=reply) if isinstance(reply, str) else web.json_response(reply)
