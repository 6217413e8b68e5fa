"""The system under test: it gives a scenario's answers and faults, and numbers each answer that it begins."""

import asyncio
import json
import random
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from multiprocessing.process import BaseProcess
from pathlib import Path

from aiohttp import web

from .scenario import CALL_FAULTS, TIMEOUT_S, Scenario, Stop

_ANSWER_S = 0.2
"""Long enough that a run stores its answers in several files."""
_ENDINGS = {"right": " of delivery.", "wrong": ", or rather 30 days."}


class Service:
    def __init__(self, scenario: Scenario, store: Path) -> None:
        self.answers: dict[str, tuple[str, str]] = {}
        """The system and the case of each answer that was sent whole, by its text."""
        self.met: set[tuple[str, str]] = set()
        self._scenario, self._store = scenario, store
        self._asked: set[tuple[str, str, str]] = set()
        self._serial = self._requests = 0
        self._stop: Stop | None = None

    def expect(self, process: BaseProcess, stop: Stop | None) -> None:
        self._process, self._stop, self._requests = process, stop if stop and stop.at_a_request else None, 0

    @asynccontextmanager
    async def serving(self) -> AsyncIterator[str]:
        runner = web.ServerRunner(web.Server(self._handle, handler_cancellation=True), shutdown_timeout=0.1)
        await runner.setup()
        try:
            await web.TCPSite(runner, "127.0.0.1", 0).start()
            yield f"http://127.0.0.1:{runner.addresses[0][1]}"
        finally:
            await runner.cleanup()

    async def _handle(self, request: web.BaseRequest) -> web.StreamResponse:
        body, scenario = await request.json(), self._scenario
        system, case = request.path.split("/")[1], body.get("question") or body["messages"][-1]["content"]
        stage = "confirming" if (self._store / "extra/suspects").exists() else "calling"
        if self._is_stopped(stage):
            return web.Response(status=(503, 401, 502)[scenario.seed % 7 % 3])

        planted = scenario.planted(system, case, stage)
        fault = planted if planted in CALL_FAULTS else None
        draw = random.Random(f"{scenario.seed} {system} {case} {stage}")
        # One attempt at most, so that the retries always get the planted answer.
        rate = scenario.fault_rate * (3 if case == scenario.case else 1)
        if (system, case, stage) not in self._asked and draw.random() < rate:
            fault = fault or draw.choice(CALL_FAULTS)
        self._asked.add((system, case, stage))
        if fault:
            self.met.add((fault, stage))

        self._serial += 1
        # Cut before its ending, any answer would pass.
        pieces = [f"Answer n{self._serial}: within ", "14 days", _ENDINGS.get(planted, _ENDINGS["wrong"])]
        await asyncio.sleep(_ANSWER_S)
        if not fault:
            self.answers["".join(pieces)] = system, case
        send = self._stream if scenario.protocol.endswith("stream") else self._send_whole
        with suppress(ConnectionError):
            return await send(request, pieces, fault, draw)
        return web.Response()

    def _is_stopped(self, stage: str) -> bool:
        if not self._stop or stage != self._stop.stage:
            return False
        self._requests += 1
        if self._requests == self._stop.nth:
            self.met.add((self._stop.fault, stage))
            if self._stop.fault == "kill -9":
                self._process.kill()
        return self._requests >= self._stop.nth

    async def _send_whole(
        self, request: web.BaseRequest, pieces: list[str], fault: str | None, draw: random.Random
    ) -> web.StreamResponse:
        if fault == "error":
            return web.Response(status=draw.choice((500, 503, 429)))
        text = "".join(pieces)
        if self._scenario.protocol == "openai":
            text = json.dumps({"choices": [{"message": {"content": text}, "finish_reason": "stop"}]})
        if not fault:
            return web.Response(text=text)
        response = web.StreamResponse(headers={"content-type": "text/plain", "content-length": str(len(text))})
        await response.prepare(request)
        await response.write(text[: text.index(pieces[-1])].encode())
        return await _break_off(request, response, fault)

    async def _stream(
        self, request: web.BaseRequest, pieces: list[str], fault: str | None, draw: random.Random
    ) -> web.StreamResponse:
        events: list[dict[str, object]]
        if self._scenario.protocol == "openai stream":
            events = [{"choices": [{"delta": {"content": piece}}]} for piece in pieces]
            events.append({"choices": [{"delta": {}, "finish_reason": "stop"}]})
        else:
            events = [{"delta": piece} for piece in pieces]
        frames = [f"data: {json.dumps(event)}\n\n" for event in events] + ["data: [DONE]\n\n"]
        if fault:
            frames = frames[: draw.choice((0, 2, 2))]
        if fault == "error":
            frames += ['data: {"error": {"message": "overloaded", "code": 503}}\n\n', "data: [DONE]\n\n"]
        response = web.StreamResponse(headers={"content-type": "text/event-stream"})
        await response.prepare(request)
        for frame in frames:
            await response.write(frame.encode())
        # Half the cut streams end as proper HTTP, as behind a gateway.
        if fault == "hang" or (fault == "cut" and draw.random() < 0.5):
            return await _break_off(request, response, fault)
        return response


async def _break_off(request: web.BaseRequest, response: web.StreamResponse, fault: str) -> web.StreamResponse:
    if fault == "hang":
        await asyncio.sleep(TIMEOUT_S * 20)
    if request.transport:
        request.transport.close()
    return response
