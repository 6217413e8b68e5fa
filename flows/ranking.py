"""The Prefect flows that rank several systems."""

from ._tracking import as_flow
from .plain import ranking as plain

rank = as_flow(plain.rank, "passline-rank")
resume_rank = as_flow(plain.resume_rank, "passline-resume-rank")
dry_rank = as_flow(plain.dry_rank, "passline-dry-rank")
