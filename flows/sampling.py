"""The Prefect flow that grades production text."""

from ._tracking import as_flow
from .plain import sampling as plain

grade_traffic = as_flow(plain.grade_traffic, "passline-grade-traffic")
