"""Reading the event that announces a release."""

from pydantic import ValidationError

from ...lib.readers.problems import explain
from ...schemas.errors import InputError
from ...schemas.releases import Release


def read_release(event: str, payload: str) -> Release:
    try:
        return Release.model_validate_json(payload)
    except ValidationError as error:
        causes = "; ".join(map(explain, error.errors()))
        example = '{"suite": "suite.yaml", "candidate": "next", "versions": {"model": "m-2"}}'
        raise InputError(f"The payload of {event} is wrong: {causes}. Write one like {example}") from error
