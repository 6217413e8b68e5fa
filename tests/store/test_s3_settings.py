"""S3 as companies reach it: through proxies and gateways, under their own certificates."""

import ssl
import subprocess
from contextlib import contextmanager
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import urlsplit

import pytest
from passline.schemas.errors import StoreError
from passline.schemas.tables.comparisons import GATES
from passline.store import connect
from passline.store.store import Store

from support.services import free_port, require

GATE = {"name": "regressions", "verdict": "pass", "reason": "none"}


@contextmanager
def gateway(moto_url, path_of=lambda host, path: path, drops="", certificate=None):
    """Hands each request on to moto, which checks no signature. Gives its port."""

    class Forwarding(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def forward(self):
            asked = urlsplit(self.path)
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            headers = {
                name: value for name, value in self.headers.items() if name.lower() not in ("host", "expect", drops)
            }
            upstream = HTTPConnection(urlsplit(moto_url).netloc)
            upstream.request(self.command, f"{path_of(self.headers['Host'], asked.path)}?{asked.query}", body, headers)
            reply = upstream.getresponse()
            self.send_response_only(reply.status)
            for header in reply.getheaders():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(reply.read())
            upstream.close()

        do_GET = do_HEAD = do_PUT = do_POST = forward

    with ThreadingHTTPServer(("127.0.0.1", 0), Forwarding) as server:
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate)
            server.socket = context.wrap_socket(server.socket, server_side=True)
        Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server.server_port
        finally:
            server.shutdown()


@pytest.fixture
def written(moto_bucket):
    Store(moto_bucket).write_rows(GATES, [GATE], suite="s", comparison_id="c")
    return moto_bucket


def assert_both_read(location):
    assert [row["name"] for row in Store(location).read_rows(GATES)] == ["regressions"]
    with connect(location, ["gates"]) as db:
        assert db.sql("SELECT name FROM stored_gates").fetchall() == [("regressions",)]


def test_sql_keeps_the_path_of_an_endpoint(written, moto_url, monkeypatch):
    with gateway(moto_url, lambda _, path: path.partition("/storage/v1")[2] or "/nowhere/x") as port:
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{port}/storage/v1")
        assert_both_read(written)


def test_sql_goes_through_the_proxy_with_virtual_addressing(written, moto_url, monkeypatch, project):
    monkeypatch.setenv("AWS_CONFIG_FILE", str(project.write("aws", "[default]\ns3 =\n  addressing_style = virtual\n")))
    monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://localhost:{free_port()}")
    with gateway(moto_url, lambda host, path: f"/{host.partition('.')[0]}{path}") as port:
        for name in ("NO_PROXY", "no_proxy"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{port}")
        assert_both_read(written)


def test_sql_trusts_the_profiles_ca_bundle(written, moto_url, monkeypatch, project):
    pem = project.folder / "own.pem"
    making = (
        "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=own -addext subjectAltName=IP:127.0.0.1"
    )
    subprocess.run([require("openssl"), *making.split(), "-keyout", pem, "-out", pem], check=True, capture_output=True)
    monkeypatch.setenv("AWS_CONFIG_FILE", str(project.write("aws", f"[default]\nca_bundle = {pem}\n")))
    with gateway(moto_url, certificate=pem) as port:
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"https://127.0.0.1:{port}")
        assert_both_read(written)


def test_a_server_that_ignores_if_none_match_gets_no_store(moto_bucket, moto_url, monkeypatch):
    with gateway(moto_url, drops="if-none-match") as port:
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{port}")
        store = Store(moto_bucket)
        for _ in range(2):
            with pytest.raises(StoreError, match="ignores If-None-Match"):
                store.write_rows(GATES, [GATE], suite="s", comparison_id="c")
        assert store.backend.keys("") == []
