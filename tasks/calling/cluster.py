"""Spreading a run's shards over a Dask cluster."""

import logging
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from importlib.util import find_spec
from inspect import unwrap
from typing import Any

from ...lib.display.progress import log
from ...lib.systems.journal import Shard
from ...schemas.errors import InputError, RunStopped
from ..step import flow_run_context

_Submit = Callable[[dict[str, Any], str], Any]
"""Starts a shard with these parameters, preferably on that worker, and gives its future."""

_LOCAL: dict[str, Any] = {
    "n_workers": 2,
    "threads_per_worker": 2,
    "dashboard_address": None,
    "host": "127.0.0.1",
    "silence_logs": logging.ERROR,
}
_WAIT_FOR_A_WORKER_S = 60


def check_dask(address: str | None) -> None:
    if address is not None and not find_spec("prefect_dask"):
        raise InputError("--dask needs Passline's extra 'dask': install it with pip install '.[dask]'")


def run_shards(address: str, call_shard: Callable[..., None], arguments: dict[str, Any], concurrency: int) -> None:
    """One shard a worker. Dask gives a dead worker's shard to another, which calls only what the journal lacks."""
    from distributed import KilledWorker

    with ExitStack() as stack:
        try:
            client, submit = stack.enter_context((_tracked if flow_run_context() else _plain)(address, call_shard))
            client.wait_for_workers(1, timeout=_WAIT_FOR_A_WORKER_S)
        except (OSError, ValueError) as error:
            raise RunStopped(f"The Dask cluster at {address} has no worker to offer: {error}") from error
        workers = list(client.nthreads())[:concurrency]
        log.info("Sharing the calls among %d Dask workers.", len(workers))
        futures = [
            submit(arguments | {"shard": Shard(index, len(workers))}, worker) for index, worker in enumerate(workers)
        ]
        try:
            for future in futures:
                future.result()
        except KilledWorker as error:
            raise RunStopped(f"Dask gave up on a shard: {error}") from error


@contextmanager
def _tracked(address: str, call_shard: Callable[..., None]) -> Iterator[tuple[Any, _Submit]]:
    from prefect_dask.task_runners import DaskTaskRunner

    from ..tracked import as_task

    task = as_task(unwrap(call_shard))
    with DaskTaskRunner(cluster_kwargs=_LOCAL) if address == "local" else DaskTaskRunner(address=address) as runner:
        yield runner.client, lambda parameters, _: runner.submit(task, parameters)


@contextmanager
def _plain(address: str, call_shard: Callable[..., None]) -> Iterator[tuple[Any, _Submit]]:
    from distributed import Client

    with Client(**_LOCAL) if address == "local" else Client(address) as client:

        def submit(parameters: dict[str, Any], worker: str) -> Any:
            return client.submit(call_shard, **parameters, pure=False, workers=[worker], allow_other_workers=True)

        yield client, submit
