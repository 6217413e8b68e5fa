"""Deployments on a real Prefect server."""

from datetime import UTC, datetime, timedelta


def schedule_now(api, deployment):
    """A schedule that fires once, since the cron's hour may be a day away."""
    soon = datetime.now(UTC) + timedelta(seconds=3)
    once = {"rrule": f"DTSTART:{soon:%Y%m%dT%H%M%S}\nRRULE:FREQ=DAILY;COUNT=1", "timezone": "UTC"}
    api(f"deployments/{deployment['id']}/schedules", [{"schedule": once, "active": True}])
    api(f"deployments/{deployment['id']}/schedule", {"start_time": (soon - timedelta(minutes=1)).isoformat()})


def deployment_named(api, name):
    (deployment,) = api("deployments/filter", {"deployments": {"name": {"any_": [name]}}})
    return deployment


def runs_of(api, name):
    """The deployment's flow runs that a worker has taken."""
    runs = api("flow_runs/filter", {"deployments": {"name": {"any_": [name]}}})
    return [run for run in runs if run["run_count"]]
