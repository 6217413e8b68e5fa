"""The Prefect flow that tests a grader."""

from ._tracking import as_flow
from .plain import audit as plain

audit_grader = as_flow(plain.audit_grader, "passline-test-grader")
