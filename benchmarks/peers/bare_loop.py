"""The floor: aiohttp on uvloop, with no timeout, retry or resume."""

import asyncio
import json
import sys
from pathlib import Path

import aiohttp
import uvloop
from refund_job import checks, labels, prompt, read_cases


async def _streamed_text(reply: aiohttp.ClientResponse) -> str:
    pieces, unended = [], b""
    async for chunk in reply.content.iter_any():
        *lines, unended = (unended + chunk).split(b"\n")
        for line in lines:
            if line.startswith(b"data: {") and (choices := json.loads(line[6:].decode())["choices"]):
                pieces.append(choices[0]["delta"].get("content", ""))
    return "".join(pieces)


async def _run(url: str, concurrency: int, streams: bool) -> int:
    cases = read_cases()

    async def work() -> int:
        passed = 0
        for case in cases:
            body = {"model": "m", "messages": [{"role": "user", "content": prompt(case)}]}
            if streams:
                body["stream"] = True
            async with session.post(f"{url}/chat/completions", json=body) as reply:
                if streams:
                    text = await _streamed_text(reply)
                else:
                    text = (await reply.json())["choices"][0]["message"]["content"]
            graded = checks(text, labels(case))
            results.write(json.dumps({"id": case["id"], "output": text, **graded}) + "\n")
            passed += all(graded.values())
        return passed

    with Path("bare.jsonl").open("w") as results:
        async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as session:
            return sum(await asyncio.gather(*(work() for _ in range(concurrency))))


if __name__ == "__main__":
    print(uvloop.run(_run(sys.argv[1], int(sys.argv[2]), "stream" in sys.argv[3:])))
