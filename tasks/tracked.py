"""A step as a Prefect task, and what it leaves on its flow run."""

import logging
import re
from collections.abc import Callable
from functools import cache
from typing import Any

from prefect import Task
from prefect.artifacts import create_markdown_artifact
from prefect.cache_policies import NO_CACHE
from prefect.context import FlowRunContext
from prefect.logging.handlers import APILogHandler

from ..lib.display.progress import log

# Within a flow run, Passline's own log lines go to Prefect too.
_to_prefect = APILogHandler()
_to_prefect.addFilter(lambda _: FlowRunContext.get() is not None)
log.addHandler(_to_prefect)
log.setLevel(log.level or logging.INFO)


class _Step(Task[..., Any]):
    """A Dask worker that unpickles one imports this module, and so sends its log lines too."""


@cache
def as_task(function: Callable[..., Any]) -> Any:
    # The store is the only cache: Prefect's would serve a stale result for a file that changed.
    return _Step(function, name=function.__name__.replace("_", "-"), cache_policy=NO_CACHE, persist_result=False)


def attach_report(subject: str, markdown: str, description: str) -> None:
    # An artifact's key takes only lower-case letters, digits and dashes.
    key = "passline-" + re.sub(r"[^a-z0-9]", "-", subject.lower())
    create_markdown_artifact(markdown, key=key, description=description)
