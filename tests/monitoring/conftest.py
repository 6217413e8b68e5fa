from datetime import UTC, datetime, timedelta
from itertools import count

import pyarrow as pa
import pytest
import yaml
from passline.lib.monitoring.looks import look
from passline.lib.monitoring.plans import read_canary_plan
from passline.schemas.tables.traffic import EVENTS, INGESTS
from passline.store.store import Store

START = datetime(2026, 1, 5, tzinfo=UTC)
PLAN = {
    "name": "trial",
    "control": "old",
    "canary": "new",
    "rollback_to": "old",
    "window": {"start": "2026-01-05T00:00:00Z", "hours": 24},
    "stop": {"completion_rate": {"max_drop": 0.05}},
}


class Trial:
    """Events put straight into a store, and a plan for them. Each `look` at other terms is under a new name."""

    def __init__(self, project):
        self.project, self.store = project, Store(project.store)
        self.start, self._rows, self._numbers = START, [], count()

    def add(self, version, events, completion=0.9, hours=(0, 24), **fields):
        """Evenly spread in time. A field may be a function of the event's number."""
        for n in range(events):
            row = {"status": "ok", "latency_ms": 100 + n % 100, "cost": 0.01, "category": "faq", "retries": 0}
            row["completed"] = None if completion is None else n % 100 < round(completion * 100)
            row["timestamp"] = START + timedelta(hours=hours[0] + (hours[1] - hours[0]) * n / events)
            row |= {name: value(n) if callable(value) else value for name, value in fields.items()}
            self._rows.append(row | {"id": f"e{next(self._numbers)}", "app_version": version})
        return self

    def ingest(self, rejected=0):
        rows, self._rows, name = self._rows, [], f"i{next(self._numbers)}"
        for day in {row["timestamp"].date() for row in rows}:
            of_day = [row | {"ingest_id": name} for row in rows if row["timestamp"].date() == day]
            self.store.write(EVENTS, [pa.RecordBatch.from_pylist(of_day, EVENTS.arrow_schema)], name, day=str(day))
        if rows:
            marker = {"ingest_id": name, "ingested_at": START, "events": len(rows), "repeats": 0, "rejected": rejected}
            self.store.write_rows(INGESTS, [marker], name)

    def plan(self, **keys):
        return self.project.write("plan.yaml", yaml.safe_dump(PLAN | keys, sort_keys=False))

    def look(self, hour=48, name=None, **keys):
        self.ingest()
        plan = read_canary_plan(self.plan(name=name or f"plan{next(self._numbers)}", **keys))
        return look(self.store, plan, START + timedelta(hours=hour))


@pytest.fixture
def trial(project):
    return Trial(project)
