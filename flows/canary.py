"""The Prefect flow that checks a canary."""

from ..tasks.production.announcing import announce_canary
from ._tracking import as_flow
from .plain import canary as plain

check_canary = as_flow(plain.check_canary, "passline-canary", announce_canary)
