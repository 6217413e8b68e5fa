"""The Prefect flow that takes in production events."""

from ._tracking import as_flow
from .plain import traffic as plain

ingest_traffic = as_flow(plain.ingest_traffic, "passline-ingest-traffic")
