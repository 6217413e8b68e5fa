import gc
import os
import signal
import tempfile
from uuid import uuid4

# Before anything imports Prefect or boto3: no telemetry, no cloud look-ups, none of the developer's own settings.
for name in [name for name in os.environ if name.startswith(("PREFECT_", "AWS_", "PASSLINE_"))]:
    if not name.startswith("PASSLINE_TEST_"):
        del os.environ[name]
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or every command would compile the source again
# A shell ignores Ctrl-C in a background job, and the commands that the tests start would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)
gc.set_threshold(50_000, 20, 20)  # as the command does
_home = tempfile.TemporaryDirectory(prefix="passline-tests-")
os.environ.update(
    DO_NOT_TRACK="1",
    PREFECT_HOME=_home.name,
    PREFECT_SERVER_ANALYTICS_ENABLED="false",
    PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY="false",
    AWS_ACCESS_KEY_ID="passline-tests",
    AWS_SECRET_ACCESS_KEY="passline-tests-secret",
    AWS_DEFAULT_REGION="us-east-1",
    AWS_EC2_METADATA_DISABLED="true",
    AWS_ENDPOINT_URL="http://127.0.0.1:9",
    AWS_CONFIG_FILE=os.devnull,
    AWS_SHARED_CREDENTIALS_FILE=os.devnull,
    OPENBLAS_NUM_THREADS="1",  # its idle threads spin, in each process that a test starts
    NO_PROXY="127.0.0.1,localhost",
)

import pytest  # noqa: E402

from support import services  # noqa: E402
from support.endpoint import Endpoint  # noqa: E402
from support.project import Project  # noqa: E402


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A Prefect server is slow to start, so the tests that need one share a worker."""
    for item in items:
        if "prefect_server" in item.fixturenames:
            item.add_marker(pytest.mark.xdist_group("prefect"))


def pytest_collection_finish():
    gc.freeze()  # or every full collection would walk the libraries' objects again


@pytest.fixture
def project(tmp_path):
    """An empty folder with a store of its own."""
    return Project(tmp_path)


@pytest.fixture
def refund(project):
    """A project that holds a copy of the refund example."""
    project.copy_example("refund")
    return project


@pytest.fixture
def endpoint():
    with Endpoint() as started:
        yield started


@pytest.fixture(scope="session")
def minio_url(tmp_path_factory):
    with services.minio(tmp_path_factory.mktemp("minio")) as url:
        yield url


@pytest.fixture(scope="session")
def moto_url(tmp_path_factory):
    with services.moto(tmp_path_factory.mktemp("moto")) as url:
        yield url


@pytest.fixture(scope="session")
def prefect_server(tmp_path_factory):
    with services.prefect_server(tmp_path_factory.mktemp("prefect")) as (url, process):
        yield url, process
        process.send_signal(signal.SIGCONT)


@pytest.fixture
def prefect_url(prefect_server):
    """The API address of a real Prefect server. It is paused between tests, since it polls even when idle."""
    url, process = prefect_server
    process.send_signal(signal.SIGCONT)
    yield url
    process.send_signal(signal.SIGSTOP)


def _new_bucket(url, monkeypatch):
    import boto3

    monkeypatch.setenv("AWS_ENDPOINT_URL", url)
    name = f"test-{uuid4().hex[:12]}"
    boto3.Session().client("s3").create_bucket(Bucket=name)
    return f"s3://{name}"


@pytest.fixture
def minio_bucket(minio_url, monkeypatch):
    return _new_bucket(minio_url, monkeypatch)


@pytest.fixture
def moto_bucket(moto_url, monkeypatch):
    return _new_bucket(moto_url, monkeypatch)
