"""A stand-in for a RAG chat service, which streams its thinking, then prose with [1] markers, then its chunks.

`python service.py [PORT]` serves three releases on loopback, at /1.4/chat, /1.5/chat and /1.6/chat. It needs no model,
key or package, and knows nothing of Passline.
"""

import json
import re
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

CHUNKS = {
    "returns#1": "You can return an item within 14 days of delivery.",
    "returns#2": "A return label costs $6.",
    "returns#3": "A refund reaches your card in 5 business days.",
    "shipping#1": "Standard shipping is free on orders over $50.",
    "shipping#2": "Express delivery costs $12.",
    "warranty#1": "The warranty on every appliance lasts 2 years.",
    "gift-cards#1": "Gift cards never expire.",
}
THINKING_S = {"1.4": 0.05, "1.5": 0.02, "1.6": 1.2}
FRAME_CHARACTERS = 4


def words(text: str) -> set[str]:
    return {word.removesuffix("s") for word in re.findall(r"\w{4,}", text.lower())}


def search(question: str) -> list[str]:
    shared = {chunk: len(words(question) & words(text)) for chunk, text in CHUNKS.items()}
    return sorted(filter(shared.__getitem__, CHUNKS), key=lambda chunk: -shared[chunk])[:3]


def answer(release: str, found: list[str]) -> str:
    if not found:
        return "I could not find that in our policies."
    text = f"{CHUNKS[found[0]].removesuffix('.')} [1]."
    if release == "1.4" and found[0] == "gift-cards#1":  # fixed in 1.5
        return "Gift cards are valid for a year [1]."
    if release == "1.6":  # each of these looks fine to a check that reads the raw stream
        text = text.replace("14 days", "30 days")  # no one frame holds the claim
        text = text.replace("2 years", "a good while")  # only the thinking has the fact
        text = text.replace("$12 [1]", "$12 [4]")  # there is no fourth source
    return text


def events(release: str, question: str) -> Iterator[tuple[str, Any]]:
    found = search(question)
    yield "thinking", {"delta": f"The best passage says: {CHUNKS[found[0]]}" if found else "Nothing matches."}
    time.sleep(THINKING_S[release])
    text = answer(release, found)
    for start in range(0, len(text), FRAME_CHARACTERS):
        yield "token", {"delta": text[start : start + FRAME_CHARACTERS]}
    yield "sources", {"sources": [{"id": chunk, "text": CHUNKS[chunk]} for chunk in found]}
    yield "done", {}


class Chat(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        release = self.path.removeprefix("/").removesuffix("/chat")
        if release not in THINKING_S:
            return self.send_error(404)
        try:
            question = str(json.loads(body)["message"])
        except (ValueError, KeyError, TypeError):
            return self.send_error(400, 'Send {"message": "a question"}')
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for name, data in events(release, question):
            self.wfile.write(f"event: {name}\ndata: {json.dumps(data)}\n\n".encode())

    def log_message(self, format: str, *args: Any) -> None:
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 64  # with the default of 5, further calls at once would wait a second to connect


if __name__ == "__main__":
    with Server(("127.0.0.1", int(sys.argv[1]) if sys.argv[1:] else 8640), Chat) as server, suppress(KeyboardInterrupt):
        print(f"Serving on http://127.0.0.1:{server.server_port}", flush=True)
        server.serve_forever()
