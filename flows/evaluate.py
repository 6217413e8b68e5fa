"""The Prefect flows of the main job."""

from ..schemas.releases import RELEASE_FLOW
from ..tasks.publishing.announcing import announce
from ._tracking import as_flow
from .plain import evaluate as plain

EVALUATE_FLOW = "passline-evaluate"

evaluate = as_flow(plain.evaluate, EVALUATE_FLOW, announce)
release = as_flow(plain.release, RELEASE_FLOW, announce)
resume = as_flow(plain.resume, "passline-resume", announce)
dry_run = as_flow(plain.dry_run, "passline-dry-run")
