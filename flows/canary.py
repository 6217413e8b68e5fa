"""The Prefect flow that checks a canary."""

from ..tasks.production.announcing import announce_canary
from . import plain_function
from ._tracking import as_flow

check_canary = as_flow(plain_function("check_canary"), "passline-canary", announce_canary)
