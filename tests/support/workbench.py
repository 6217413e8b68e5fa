"""The workbench of a project: in this process, or through the installed command."""

import re
import socket
import weakref
from contextlib import contextmanager
from html import unescape
from threading import Thread

import httpx
import uvicorn
from passline.web.app import create_app
from passline.web.guard import Guard
from passline.web.workbench import Workbench


class Visitor(httpx.Client):
    """With a server of its own, on a thread that ends with it."""

    def __init__(self, project, guard=None, **settings):
        app = create_app(Workbench(project.store, **settings), guard or Guard())
        server = uvicorn.Server(uvicorn.Config(app, log_config=None, access_log=False, ws="none", loop="asyncio"))
        listener = socket.create_server(("127.0.0.1", 0))
        Thread(target=server.run, args=[[listener]], daemon=True).start()
        weakref.finalize(self, setattr, server, "should_exit", True)
        root = f"http://127.0.0.1:{listener.getsockname()[1]}"
        super().__init__(base_url=root, follow_redirects=True, timeout=120, headers={"Connection": "close"})

    def html(self, address, status=200):
        response = self.get(address)
        assert response.status_code == status, words(response.text)
        return response.text

    def words(self, address, status=200):
        return words(self.html(address, status))

    def ids(self, address):
        return [unescape(id) for id in re.findall(r'<summary><b class="data">(.*?)</b>', self.html(address), re.S)]

    def total(self, address):
        found = re.search(r" of ([\d,]+) cases?\.", re.search(r'id="total".*?</p>', self.html(address), re.S)[0])
        return int(found[1].replace(",", "")) if found else 0

    def submit(self, address, status=200, name="first", **form):
        response = self.post(address, data={"name": name, **form})
        assert response.status_code == status, words(response.text)
        return response


def words(html):
    """What a reader sees."""
    text = re.sub(
        r"</?(a|b|bdi|span|code|ins|del)\b[^>]*>", "", re.sub(r"<(style|script)>.*?</\1>", "", html, flags=re.S)
    )
    return " ".join(unescape(re.sub(r"<[^>]*>", " ", text)).split())


@contextmanager
def served(project, *arguments, **environment):
    with project.start("view", "--no-browser", "--port", 0, *arguments, **environment) as process:
        try:
            address = re.search(r"http://\S+(?=/)", process.stdout.readline())
            assert address, process.stderr.read()
            yield address[0]
        finally:
            process.terminate()
            process.wait(60)
    assert process.returncode == 0
