"""A user's folder: a suite, its files and a store, driven through the flows or the installed command."""

import json
import os
import shutil
import subprocess
from contextlib import chdir
from pathlib import Path

import yaml
from click.testing import CliRunner

from .services import BIN

EXAMPLES = Path(__file__).parents[2] / "datasets"


def yes_cases(count, **fields):
    """Cases c000, c001, … whose right answer is "yes"."""
    return [{"id": f"c{n:03}", "question": f"question {n}", "answers": ["yes"], **fields} for n in range(count)]


class Project:
    def __init__(self, folder):
        self.folder = folder
        self.suite = folder / "suite.yaml"
        self.store = str(folder / "store")

    def write(self, name, content):
        """Bytes or text as they are; a list as JSON lines."""
        if isinstance(content, list):
            content = "".join(json.dumps(row) + "\n" for row in content)
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def copy_example(self, name):
        shutil.copytree(EXAMPLES / name, self.folder, dirs_exist_ok=True)

    def define(self, cases=None, systems=None, **keys):
        """Write the suite, or change it. By default its one check is `exact_match`."""
        suite = {"name": "test", "dataset": "cases.jsonl", "systems": {}, "checks": [{"type": "exact_match"}]}
        if self.suite.exists():
            suite = yaml.safe_load(self.suite.read_text())
        if cases is not None:
            self.write("cases.jsonl", cases)
        suite["systems"] |= systems or {}
        self.write("suite.yaml", yaml.safe_dump(suite | keys, sort_keys=False))

    def record(self, name, outputs, **settings):
        """Add a recorded system, from rows or from a dict of id → output."""
        rows = (
            [{"id": id, "output": output} for id, output in outputs.items()] if isinstance(outputs, dict) else outputs
        )
        self.write(f"{name}.jsonl", rows)
        self.define(systems={name: {"type": "recorded", "path": f"{name}.jsonl", **settings}})

    def evaluate(self, candidate, baseline=None, **options):
        from passline.flows.plain.evaluate import evaluate

        return evaluate(self.suite, candidate, baseline, store=self.store, **options)

    def sql(self, query):
        from passline.store import connect

        with connect(self.store) as db:
            return db.execute(query).fetchall()

    def environment(self, **more):
        return os.environ | {"PASSLINE_STORE": self.store} | more

    def start(self, *arguments, **environment):
        """Start the installed command in this folder."""
        return subprocess.Popen(
            [BIN / "passline", *map(str, arguments)],
            cwd=self.folder,
            env=self.environment(**environment),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def cli(self, *arguments, **environment):
        with self.start(*arguments, **environment) as process:
            try:
                stdout, stderr = process.communicate(timeout=600)
            finally:
                process.kill()
        return subprocess.CompletedProcess(arguments, process.returncode, stdout, stderr)

    def command(self, *arguments, **environment):
        """As `cli`, but in this process, which saves the imports. Log lines go to `caplog`."""
        from passline.cli.main import _run

        with chdir(self.folder), CliRunner().isolation(env=self.environment(**environment)) as (stdout, stderr, _):
            code = _run(list(map(str, arguments)))
            return subprocess.CompletedProcess(arguments, code, stdout.getvalue().decode(), stderr.getvalue().decode())

    def stored_text(self):
        """Every file of a folder store, decoded, for checking that something never reached it."""
        import pyarrow.parquet as pq

        files = [path for path in Path(self.store).rglob("*") if path.is_file()]
        return "\n".join(
            str(pq.ParquetFile(path).read().to_pylist()) if path.suffix == ".parquet" else path.read_text()
            for path in files
        )
