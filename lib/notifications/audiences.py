"""Who is to hear of a run that failed, perhaps because the rest of its suite or plan is wrong."""

import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from ...schemas.errors import InputError, PasslineError
from ...schemas.notifications import Audience, CanaryRecipient, Recipient
from ..readers.settings import read_mapping
from ..suites.confinement import check_parameter
from ..suites.loading import locate_suite
from ..suites.placeholders import fill


def audience_of(parameters: Mapping[str, Any]) -> Audience | None:
    """From a flow's parameters. None where they lead to no file that can be read, or to no `notify`."""
    try:
        if plan := parameters.get("plan"):
            check_parameter("plan", str(plan))
            kind, path, model = "canaries", str(plan), CanaryRecipient
        else:
            suite = json.loads(parameters["payload"])["suite"] if "payload" in parameters else parameters["suite"]
            kind, path, model = "suites", str(locate_suite(str(suite), confined=True)), Recipient
        written = read_mapping(path, "a suite or a plan")[0]
    except (PasslineError, OSError, ValueError, TypeError, KeyError):
        return None
    recipients: list[Recipient] = []
    listed = written.get("notify")
    for each in listed if isinstance(listed, list) else []:
        with suppress(ValidationError):  # the others are to hear that this one is wrong
            recipients.append(model.model_validate(each))
    return Audience(kind, _name(written, path), recipients) if recipients else None


def _name(written: dict[str, Any], path: str) -> str:
    try:
        return str(fill(written["name"], path))
    except (InputError, KeyError):
        return Path(path).name
