"""The Prefect flow that calibrates a judge."""

from ._tracking import as_flow
from .plain import calibration as plain

calibrate = as_flow(plain.calibrate, "passline-calibrate")
