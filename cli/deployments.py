"""The prefect.yaml that `init` writes beside a suite, and that `up` deploys."""

import json
from pathlib import Path
from string import Template

from ..schemas.errors import InputError


def prefect_file(suite: str, candidate: str) -> str:
    """A nightly deployment of the suite's `candidate`, and the one that answers release events."""
    template = Template(Path(__file__).with_name("prefect-template.yaml").read_text("utf-8"))
    return template.substitute(suite=suite, candidate=json.dumps(candidate))


def check_candidates(path: Path) -> None:
    """Refuse a deployment whose suite is here and lacks its candidate, which would else show only in the night."""
    from ..lib.readers.settings import read_mapping
    from ..lib.suites.loading import check_system_name

    for deployment in read_mapping(str(path), "a Prefect file")[0].get("deployments") or []:
        match deployment:
            # Prefect fills in whatever stands in braces.
            case {"parameters": {"suite": str(suite), "candidate": str(candidate)}} if "{{" not in candidate:
                try:
                    check_system_name(suite, candidate)
                except InputError as error:
                    raise InputError(f"{path}, the candidate of '{deployment.get('name')}': {error}") from error
