"""Real servers on loopback, each stopped by the test that started it."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.request import urlopen

import httpx
import pytest
from tenacity import retry, retry_if_result, stop_after_attempt, wait_fixed

BIN = Path(sys.executable).parent
SHARED_DATA = Path(os.environ.get("PASSLINE_TEST_DATA") or Path(__file__).parents[3] / "shared" / "data")


def require(program):
    """A program's path. Without it a test is skipped, except in CI."""
    if found := shutil.which(program):
        return found
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is not on PATH")


def public_data(name):
    """Without the folder a test is skipped. In CI, a folder that is there or was named must be whole."""
    if not (SHARED_DATA / name).exists():
        if os.environ.get("CI") and (SHARED_DATA.exists() or os.environ.get("PASSLINE_TEST_DATA")):
            pytest.fail(f"the public data set '{name}' is missing from {SHARED_DATA}")
        pytest.skip(f"the public data set '{name}' is not here; set PASSLINE_TEST_DATA to the folder that holds it")
    return SHARED_DATA / name


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition, what, seconds=120, pause=0.05):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(pause)
    return result


def answers(url):
    with suppress(OSError), urlopen(url, timeout=5):
        return True
    return False


@retry(retry=retry_if_result(lambda reply: reply.status_code == 503), wait=wait_fixed(0.5), stop=stop_after_attempt(60))
def _post_until_not_busy(url, body):
    return httpx.post(url, json=body, timeout=120)


def prefect_post(api_url, path, body):
    """Prefect answers 503 while its SQLite file is locked, and its own client tries again too."""
    reply = _post_until_not_busy(f"{api_url}/{path}", body).raise_for_status()
    return reply.json() if reply.content else None


@contextmanager
def running(command, log, ready_url=None, cwd=None, user=None, **environment):
    with Path(log).open("wb") as output:
        process = subprocess.Popen(
            [str(part) for part in command],
            stdout=output,
            stderr=output,
            cwd=cwd,
            env=os.environ | environment,
            user=user,
        )
    try:
        if ready_url:
            wait_until(lambda: process.poll() is not None or answers(ready_url), ready_url, 300)
            assert process.poll() is None, Path(log).read_text()
        yield process
    finally:
        process.terminate()
        try:
            process.wait(20)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()


@contextmanager
def minio(folder, port=None):
    address = f"127.0.0.1:{port or free_port()}"
    with running(
        [require("minio"), "server", folder / "data", "--address", address, "--certs-dir", folder / "certs", "--quiet"],
        folder / "minio.log",
        f"http://{address}/minio/health/cluster",
        MINIO_ROOT_USER=os.environ["AWS_ACCESS_KEY_ID"],
        MINIO_ROOT_PASSWORD=os.environ["AWS_SECRET_ACCESS_KEY"],
        MINIO_UPDATE="off",
        MINIO_BROWSER="off",
        MINIO_CALLHOME_ENABLE="off",
    ):
        yield f"http://{address}"


@contextmanager
def moto(folder):
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    with running([BIN / "moto_server", "-H", "127.0.0.1", "-p", port], folder / "moto.log", url):
        yield url


@contextmanager
def prefect_server(folder):
    port = free_port()
    url = f"http://127.0.0.1:{port}/api"
    with running(
        [BIN / "prefect", "server", "start", "--host", "127.0.0.1", "--port", port, "--no-ui", "--analytics-off"],
        folder / "prefect.log",
        f"{url}/health",
        PREFECT_HOME=str(folder),
        PREFECT_API_URL=url,
    ) as process:
        yield url, process
