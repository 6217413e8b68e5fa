"""The model of `endpoint.py`, streaming its answer as Chat Completions does, in `FRAMES` pieces.

Run as `python streaming_endpoint.py DELAY_SECONDS GAP_SECONDS`. It sends the headers at once, the first piece after the
delay, and another after each gap; with no gap, all in one write. It names as its model the milliseconds that it took to
the first piece. It prints its port, and ends when its standard input closes.
"""

import asyncio
import json
import random
import re
import sys
import time
from functools import cache

import uvloop

FRAMES = 100
_LENGTH = re.compile(rb"(?i)content-length: *(\d+)")
_POLICY = re.compile(rb"(policy-\d+).*?within (\d+) days")
_HEAD = b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nTransfer-Encoding: chunked\r\n\r\n"
_FIXED = {"id": "chatcmpl-" + "0" * 29, "object": "chat.completion.chunk", "created": 1800000000, "model": "m"}
_USAGE = {"prompt_tokens": 60, "completion_tokens": FRAMES, "total_tokens": 60 + FRAMES}


def _frame(data: str) -> bytes:
    event = f"data: {data}\n\n".encode()
    return b"%x\r\n%s\r\n" % (len(event), event)


def _chunk(delta: dict[str, str], finish_reason: str | None = None) -> bytes:
    choice = {"index": 0, "delta": delta, "logprobs": None, "finish_reason": finish_reason}
    return _frame(json.dumps(_FIXED | {"choices": [choice], "usage": None}, separators=(",", ":")))


@cache
def _piece(text: str) -> bytes:
    return _chunk({"content": text})


_OPENING, _STOP = _HEAD + _chunk({"role": "assistant", "content": ""}), _chunk({}, "stop")


class _Model(asyncio.Protocol):
    def __init__(self, delay_s: float, gap_s: float) -> None:
        self._delay_s, self._gap_s, self._received = delay_s, gap_s, b""
        self._loop = asyncio.get_running_loop()

    def connection_made(self, transport: asyncio.Transport) -> None:
        self._transport = transport

    def data_received(self, data: bytes) -> None:
        self._received += data
        head, ended, body = self._received.partition(b"\r\n\r\n")
        if not ended or len(body) < int(_LENGTH.search(head)[1]):
            return
        asked, self._received = time.perf_counter(), b""
        policy, days = map(bytes.decode, _POLICY.search(body).groups())
        answer = json.dumps({"refund_days": int(days), "citations": [policy], "abstain": False}).ljust(FRAMES)
        self._transport.write(_OPENING)
        # Calls that all took the same time would stay in step, as no real ones do.
        self._loop.call_later(self._delay_s * random.uniform(0.5, 1.5), self._begin, list(map(_piece, answer)), asked)

    def _begin(self, frames: list[bytes], asked: float) -> None:
        last = _FIXED | {"model": f"{(time.perf_counter() - asked) * 1000:.3f}", "choices": [], "usage": _USAGE}
        frames[-1] += _STOP + _frame(json.dumps(last)) + _frame("[DONE]") + b"0\r\n\r\n"
        self._send(frames[::-1] if self._gap_s else [b"".join(frames)])

    def _send(self, frames: list[bytes]) -> None:
        self._transport.write(frames.pop())
        if frames:
            self._loop.call_later(self._gap_s, self._send, frames)


async def _serve(delay_s: float, gap_s: float) -> None:
    loop = asyncio.get_running_loop()
    server = await loop.create_server(lambda: _Model(delay_s, gap_s), "127.0.0.1", 0, backlog=1024)
    print(server.sockets[0].getsockname()[1], flush=True)
    await asyncio.to_thread(sys.stdin.read)


if __name__ == "__main__":
    random.seed(0)
    uvloop.run(_serve(*map(float, sys.argv[1:])))
