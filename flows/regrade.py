"""The Prefect flows that work on stored runs."""

from ..tasks.publishing.announcing import announce
from ._tracking import as_flow
from .plain import regrade as plain

grade = as_flow(plain.grade, "passline-grade")
compare = as_flow(plain.compare, "passline-compare", announce)
