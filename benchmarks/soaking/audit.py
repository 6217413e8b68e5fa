"""Holding a store's files against what the service sent. They are read as plain Parquet, without Passline."""

import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq

from .scenario import CASES, Scenario


def audit(folder: Path, scenario: Scenario, answers: dict[str, tuple[str, str]], older: set[str]) -> Counter[str]:
    """Count the answers that were stored, lost, doubled or altered. `older` are the runs that the store began with."""
    store = folder / ".passline"
    runs = {run["run_id"]: run for run in _rows(store, "runs", "extra/runs") if run["run_id"] not in older}
    rows = [row for row in _rows(store, "outputs", "extra/outputs") if row["run_id"] in runs]
    # A kill may fall between keeping a file and deleting it, so that it is in both places.
    journal = {
        (row["file"], *_call(row)): row
        for root in (store, folder / "deleted")
        for row in _rows(root, "unfinished/outputs")
    }.values()
    final = {_call(row): row for row in rows}
    planned = {
        (run_id, case, trial)
        for run_id, run in runs.items()
        for case in (CASES if run["table"] == "runs" else [scenario.case])
        for trial in range(1, run["trials"] + 1)
    }
    texts = [(_text(row), row) for row in rows if row["status"] == "ok"]
    found = Counter(stored=len(rows), unused=len(answers.keys() - {text for text, _ in texts}))

    found["lost"] += len(planned - final.keys())
    found["lost"] += sum(_call(row) not in final or final[_call(row)]["output"] != row["output"] for row in journal)
    found["doubled"] += len(rows) - len(final.keys() & planned)
    found["doubled"] += len(journal) - len(set(map(_call, journal)))
    found["doubled"] += len(texts) - len({text for text, _ in texts})
    for row in rows:
        run = runs[row["run_id"]]
        planted = scenario.planted(run["system"], row["case_id"], "calling" if run["table"] == "runs" else "confirming")
        if row["status"] == "ok":
            found["altered"] += answers.get(_text(row)) != (run["system"], row["case_id"])
        else:
            found["lost"] += planted in ("right", "wrong")
    return found


def stored_verdicts(folder: Path, older: set[str]) -> list[str]:
    rows = _rows(folder / ".passline", "comparisons")
    return [row["verdict"] for row in rows if row["candidate_run_id"] not in older]


def _rows(root: Path, *tables: str) -> Iterator[dict[str, Any]]:
    for table in tables:
        for path in (root / table).rglob("*.parquet"):
            place = {"table": table, "file": path.name, "run_id": path.parent.name.removeprefix("run_id=")}
            yield from (place | row for row in pq.ParquetFile(path).read(use_threads=False).to_pylist())


def _call(row: dict[str, Any]) -> tuple[str, str, int]:
    return row["run_id"], row["case_id"], row["trial"]


def _text(row: dict[str, Any]) -> str:
    return json.loads(row["output"])["answer"] if row["output"].startswith("{") else row["output"]
