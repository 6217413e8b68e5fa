"""The Prefect flow that applies retention."""

from ._tracking import as_flow
from .plain import retention as plain

retention = as_flow(plain.retention, "passline-retention")
