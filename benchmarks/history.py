"""A year of nightly runs: how long analysts' queries take, and whether the history slows a new run."""

import json
import os
import shutil
import socket
import subprocess
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from urllib.request import urlopen

import boto3
import pyarrow as pa
import pyarrow.parquet as pq
from passline.flows import evaluate
from passline.store.promotions import promote
from passline.store.store import Store

from .measuring import PASSLINE, measure, print_header, print_row

NIGHTS, CASES, REPEATS = 365, 1000, 3

SUITE = """
name: nightly
dataset: cases.jsonl
systems: {app: {type: recorded, path: outputs.jsonl}}
checks: [{type: exact_match}, {type: token_f1, min: 0.5}, {type: abstention}, {type: regex, pattern: days}]
gates: {pass_rate: {min: 0.5}}
"""
TREND = "SELECT night, check_name, sum(passed) / sum(total) FROM check_scores GROUP BY ALL ORDER BY ALL"
COMMANDS = {
    "Pass rate by night and check": ["sql", TREND, "--json"],
    "Results by category, from every grade": ["sql", "SELECT category, outcome, count(*) FROM results GROUP BY ALL"],
    "`passline runs`": ["runs"],
}


def main() -> None:
    with TemporaryDirectory(prefix="passline-history-") as scratch, _minio(Path(scratch)) as has_minio:
        folder = Path(scratch)
        write_suite(folder)
        night = evaluate.fn(folder, "app", store=folder / "one")
        promote(Store(folder / "one"), night.candidate.run_id)
        repeat_night(folder / "one", folder / "year", night.candidate.run_id, night.comparison_id)
        places = {"Folder": [str(folder / "one"), str(folder / "year")]}
        if has_minio:
            places["MinIO"] = [_upload(folder / "one"), _upload(folder / "year")]

        def seconds(store: str, *arguments: str) -> float:
            return measure(PASSLINE, *arguments, "--store", store, cwd=folder).seconds

        for _, year in places.values():
            trend = measure(PASSLINE, "sql", TREND, "--json", "--store", year, cwd=folder).stdout
            assert len(json.loads(trend)) == NIGHTS * len(night.candidate.checks)
        print(f"{NIGHTS} nights of {CASES:,} cases. Whole command, median of {REPEATS}.")
        print_header("", *places)
        for name, arguments in COMMANDS.items():
            times = [median(seconds(year, *arguments) for _ in range(REPEATS)) for _, year in places.values()]
            print_row(name, *(f"{each:.1f} s" for each in times))
        run = ["run", "suite.yaml", "--candidate", "app", "--baseline", "promoted", "--untracked"]
        # In turns, so that other load on the machine falls on both alike.
        turns = [[[seconds(store, *run) for store in pair] for _ in range(REPEATS)] for pair in places.values()]
        for side, name in enumerate(["A new run, with only its baseline stored", "A new run, after the year"]):
            print_row(name, *(f"{median(turn[side] for turn in place):.1f} s" for place in turns))


def write_suite(folder: Path) -> None:
    cases = [{"id": n, "question": f"q{n}", "answers": [f"{n} days"], "category": f"c{n % 8}"} for n in range(CASES)]
    outputs = [
        {"id": n, "output": f"{n} days" if n % 20 else "no", "latency_ms": n, "cost": 0.01} for n in range(CASES)
    ]
    for name, rows in (("cases", cases), ("outputs", outputs)):
        (folder / f"{name}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    (folder / "suite.yaml").write_text(SUITE)


def repeat_night(one: Path, year: Path, run_id: str, comparison_id: str) -> None:
    """Copy one real night's files under new ids and earlier times, which is far quicker than running each."""
    shutil.copytree(one, year)
    keys = [path.relative_to(one).as_posix() for path in one.rglob("*.parquet")]
    own = [key for key in keys if run_id in key or comparison_id in key]
    tables = {key: pq.ParquetFile(one / key).read() for key in own}
    index = year / "reports/nightly/index.json"
    points = json.loads(index.read_text())
    for days in range(1, NIGHTS):

        def renamed(text: str, days: int = days) -> str:
            return text.replace(run_id, f"night-{days:03}").replace(comparison_id, f"{days:016x}")

        for key, table in tables.items():
            (year / renamed(key)).parent.mkdir(parents=True)
            if table.num_rows != 1:
                shutil.copyfile(one / key, year / renamed(key))
                continue
            (row,) = table.to_pylist()
            row |= {name: renamed(value) for name, value in row.items() if isinstance(value, str)}
            row |= {name: value - timedelta(days) for name, value in row.items() if name.endswith("_at")}
            pq.write_table(pa.Table.from_pylist([row], table.schema), year / renamed(key), compression="zstd")
            if "started_at" in row:
                started_at = row["started_at"].isoformat()
                points[days:] = [json.loads(renamed(json.dumps(points[0]))) | {"started_at": started_at}]
    index.write_text(json.dumps(points))


def _upload(store: Path) -> str:
    client = boto3.client("s3")
    client.create_bucket(Bucket=store.name)

    def put(path: Path) -> None:
        client.put_object(Bucket=store.name, Key=path.relative_to(store).as_posix(), Body=path.read_bytes())

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(put, filter(Path.is_file, store.rglob("*"))))
    return f"s3://{store.name}"


@contextmanager
def _minio(folder: Path) -> Iterator[bool]:
    if not shutil.which("minio"):
        print("minio is not on PATH, so only a folder is measured.")
        yield False
        return
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    saved, key = dict(os.environ), "passline-benchmark"
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        del os.environ[name]
    os.environ.update(AWS_ACCESS_KEY_ID=key, AWS_SECRET_ACCESS_KEY=key, MINIO_ROOT_USER=key, MINIO_ROOT_PASSWORD=key)
    os.environ.update(AWS_ENDPOINT_URL=f"http://{address}", AWS_DEFAULT_REGION="us-east-1", AWS_CONFIG_FILE=os.devnull)
    os.environ.update(
        AWS_EC2_METADATA_DISABLED="true", MINIO_UPDATE="off", MINIO_BROWSER="off", MINIO_CALLHOME_ENABLE="off"
    )
    command = ["minio", "server", folder / "minio", "--address", address, "--certs-dir", folder / "certs", "--quiet"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            for _ in range(600):
                with suppress(OSError), urlopen(f"http://{address}/minio/health/cluster", timeout=5):
                    break
                time.sleep(0.1)
            yield True
        finally:
            server.terminate()
            os.environ.clear()
            os.environ.update(saved)
