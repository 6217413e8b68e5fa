from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.request import urlopen

import pytest
from botocore.config import Config
from passline.lib.readers.files import read_text
from passline.schemas.errors import StoreError, StoreUnavailable
from passline.store import s3
from passline.store.store import Store

from support.services import free_port


@pytest.fixture
def one_try(monkeypatch):
    monkeypatch.setattr(s3, "_CONFIG", Config(retries={"mode": "standard", "total_max_attempts": 1}))


@pytest.mark.parametrize(
    ("status", "code", "passes"),
    [
        (503, "SlowDown", True),
        (502, "", True),
        (429, "", True),
        (400, "RequestTimeout", True),
        (403, "AccessDenied", False),
        (404, "NoSuchBucket", False),
        (501, "NotImplemented", False),
    ],
)
def test_only_a_fault_that_may_pass_is_an_outage(one_try, monkeypatch, status, code, passes):
    class Refusing(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(status)
            self.end_headers()
            self.wfile.write(f"<Error><Code>{code}</Code></Error>".encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Refusing) as server:
        Thread(target=server.handle_request, daemon=True).start()
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{server.server_port}")
        with pytest.raises(StoreError) as raised:
            Store("s3://bucket")
    assert isinstance(raised.value, StoreUnavailable) == passes


def test_a_server_that_is_down_is_an_outage(one_try, monkeypatch):
    monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{free_port()}")
    with pytest.raises(StoreUnavailable, match="s3://bucket"):
        Store("s3://bucket")
    with pytest.raises(StoreUnavailable):
        read_text("s3://bucket/cases.jsonl")


def test_a_shared_address_opens_without_credentials(minio_bucket):
    store = Store(f"{minio_bucket}/a prefix")
    store.publish("reports/é.html", "<p>é")
    address = store.shared_url("reports/é.html")
    assert "X-Amz-Algorithm=AWS4-HMAC-SHA256" in address
    with urlopen(address) as reply:
        assert (reply.read().decode(), reply.headers.get_content_type()) == ("<p>é", "text/html")


def test_a_folders_shared_address_is_the_path(tmp_path):
    assert Store(tmp_path).shared_url("reports/a.html") == str(tmp_path / "reports" / "a.html")
