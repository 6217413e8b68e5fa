"""Production events, ingested and decided on by a canary plan."""

import json
import random
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import UUID

from .measuring import PASSLINE, Usage, measure, print_header, print_row

_START = datetime(2025, 12, 1, tzinfo=UTC)
_HOURS = 48
_PLAN = f"""
name: benchmark
control: "1.4"
canary: "1.5"
rollback_to: "1.4"
window: {{start: "{_START.isoformat()}", hours: {_HOURS}}}
stop:
  completion_rate: {{max_drop: 0.03}}
  timeout_rate: {{max: 0.02}}
  latency_p95_ms: {{max_ratio: 1.25}}
"""


def write_events(path: Path, events: int, seed: int = 0) -> None:
    """Synthetic, with a canary that takes a fifth of them and completes ten points fewer."""
    seeded = random.Random(seed)
    with path.open("w") as file:
        for number in range(events):
            is_canary, timed_out = seeded.random() < 0.2, seeded.random() < 0.005
            event = {
                "id": str(UUID(int=seeded.getrandbits(128))),
                "timestamp": (_START + timedelta(hours=_HOURS * number / events)).isoformat(),
                "app_version": "1.5" if is_canary else "1.4",
                "model": "model-1",
                "category": seeded.choice(["refund", "shipping", "account", "billing"]),
                "status": "timeout" if timed_out else "ok",
                "completed": not timed_out and seeded.random() < (0.75 if is_canary else 0.85),
                "latency_ms": round(seeded.lognormvariate(6.5, 0.4), 1),
                "input_tokens": seeded.randrange(200, 2000),
                "output_tokens": seeded.randrange(20, 300),
                "cost": round(seeded.random() / 1000, 6),
                "user_id": f"user-{seeded.randrange(events // 10)}",
                "question": "How long do I have to send an order back?",
                "answer": "You can send it back within 14 days of delivery.",
            }
            file.write(json.dumps(event) + "\n")


def ingest_and_decide(events: int) -> tuple[Usage, Usage]:
    with TemporaryDirectory(prefix="passline-benchmark-") as name:
        folder, options = Path(name), ("--untracked", "--json")
        write_events(folder / "events.jsonl", events)
        (folder / "plan.yaml").write_text(_PLAN)
        ingest = measure(
            PASSLINE, "traffic", "ingest", "events.jsonl", *options, cwd=folder, PASSLINE_USER_KEY="benchmark"
        )
        if (accepted := json.loads(ingest.stdout)["accepted"]) != events:
            raise RuntimeError(f"Only {accepted:,} of {events:,} events were stored")
        return ingest, measure(PASSLINE, "canary", "plan.yaml", *options, cwd=folder, exit_code=1)


def main() -> None:
    print_header("Events", "`traffic ingest`", "`canary`", "Together", "Against 100,000")
    first = None
    for events in (100_000, 1_000_000):
        ingest, canary = ingest_and_decide(events)
        seconds = ingest.seconds + canary.seconds
        first = first or seconds
        print_row(f"{events:,}", ingest, canary, f"{seconds:.1f} s", f"{seconds / first:.1f} times")
