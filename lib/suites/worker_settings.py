"""What a worker's environment says about retries and time."""

import os
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, Field

from ..readers.settings import validated

_Seconds = Annotated[float, Field(ge=0, le=30 * 24 * 3600)]


def _listed(text: str) -> list[str]:
    return [] if text == "none" else text.split(",")


class WorkerSettings(BaseModel):
    retry_delays_s: Annotated[list[_Seconds], BeforeValidator(_listed)] = Field(
        default=[60, 300, 1800], alias="PASSLINE_RETRY_DELAYS_S"
    )
    time_limit_s: _Seconds = Field(default=6 * 3600, gt=0, alias="PASSLINE_TIME_LIMIT_S")
    """For each try."""
    late_after_s: _Seconds = Field(default=900, ge=10, alias="PASSLINE_LATE_AFTER_S")


def worker_settings() -> WorkerSettings:
    names = (str(field.alias) for field in WorkerSettings.model_fields.values())
    return validated(WorkerSettings, **{name: value for name in names if (value := os.environ.get(name, "").strip())})
