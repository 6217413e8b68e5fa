"""What a folder's prefect.yaml deploys of Passline's."""

from pathlib import Path
from typing import Any

import yaml

from ...schemas.errors import InputError
from ...schemas.projects import DEFAULT_PROJECT, project_of

PREFECT_FILE = "prefect.yaml"


def read_deployments(folder: Path) -> list[dict[str, Any]]:
    """As Prefect reads them. A folder without the file has none."""
    if not (path := folder / PREFECT_FILE).is_file():
        return []
    try:
        written = yaml.safe_load(path.read_bytes())
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not valid YAML: {error}") from error
    listed = written.get("deployments") if isinstance(written, dict) else None
    return [each for each in listed if isinstance(each, dict)] if isinstance(listed, list) else []


def pool_in(deployment: dict[str, Any]) -> str | None:
    pool = deployment.get("work_pool")
    return str(pool.get("name")) if isinstance(pool, dict) else None


def projects_in(folder: Path) -> list[str]:
    """Those of the deployments that run Passline's flows, the folder's own first. Prefect fills in what has braces."""
    pools = [pool_in(each) for each in read_deployments(folder) if "passline" in str(each.get("entrypoint"))]
    projects = dict.fromkeys(project_of(pool) for pool in pools if pool and "{{" not in pool)
    return sorted(projects, key=lambda project: project != DEFAULT_PROJECT)


def project_around(folder: Path) -> str | None:
    """That of the folder, or of the nearest one above it that has a project."""
    return next((found[0] for each in (folder, *folder.parents) if (found := projects_in(each))), None)
