"""Spreading a run's shards over a Dask cluster."""

import logging
from collections.abc import Callable
from typing import Any

from prefect.context import FlowRunContext

from ...lib.display.progress import log
from ...lib.systems.journal import Shard
from ...schemas.errors import InputError, RunStopped

_LOCAL = {"n_workers": 2, "threads_per_worker": 2, "dashboard_address": None, "host": "127.0.0.1"}
_WAIT_FOR_A_WORKER_S = 60


def check_dask(address: str | None) -> None:
    if address is None:
        return
    try:
        import prefect_dask  # noqa: F401
    except ImportError as error:
        raise InputError("--dask needs Passline's extra 'dask': install it with pip install '.[dask]'") from error


def run_shards(address: str, call_shard: Callable[..., None], arguments: dict[str, Any], concurrency: int) -> None:
    """One shard a worker. Dask gives a dead worker's shard to another, which calls only what the journal lacks."""
    from distributed import KilledWorker
    from prefect_dask.task_runners import DaskTaskRunner

    task: Any = call_shard
    local = _LOCAL | {"silence_logs": logging.ERROR}
    with DaskTaskRunner(cluster_kwargs=local) if address == "local" else DaskTaskRunner(address=address) as runner:
        try:
            client: Any = runner.client
            client.wait_for_workers(1, timeout=_WAIT_FOR_A_WORKER_S)
        except (OSError, ValueError) as error:
            raise RunStopped(f"The Dask cluster at {address} has no worker to offer: {error}") from error
        workers = list(client.nthreads())[:concurrency]
        log.info("Sharing the calls among %d Dask workers.", len(workers))
        futures = []
        for index, worker in enumerate(workers):
            parameters = arguments | {"shard": Shard(index, len(workers))}
            if FlowRunContext.get():
                futures.append(runner.submit(task, parameters))
            else:
                futures.append(
                    client.submit(task.fn, **parameters, pure=False, workers=[worker], allow_other_workers=True)
                )
        try:
            for future in futures:
                future.result()
        except KilledWorker as error:
            raise RunStopped(f"Dask gave up on a shard: {error}") from error
