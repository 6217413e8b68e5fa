"""The services of deploy/compose.yaml as processes on loopback, with their own commands, settings and health checks."""

import json
import os
import re
import shutil
import subprocess
from contextlib import ExitStack, contextmanager
from graphlib import TopologicalSorter
from pathlib import Path
from tempfile import TemporaryDirectory

from .services import BIN, free_port, require, running, wait_until

ROOT = Path(__file__).parents[2]


def compose_config(folder, variables):
    """What Compose makes of the file. It needs no engine for that, and is given none."""
    shutil.copy(ROOT / "deploy/compose.yaml", folder)  # away from a developer's own .env
    return subprocess.run(
        [require("docker-compose"), "config", "--format", "json"],
        cwd=folder,
        env={"HOME": str(folder), "DOCKER_HOST": f"unix://{folder}/none", **variables},
        capture_output=True,
        text=True,
    )


class Stack:
    """Stands in for Docker: service names and 0.0.0.0 become loopback, ports free ones, and volumes folders."""

    def __init__(self, folder, variables):
        self.folder, done = folder, compose_config(folder, variables)
        assert done.returncode == 0, done.stderr
        config = json.loads(done.stdout)
        self.services = config["services"]
        for volume in config["volumes"]:
            (folder / volume).mkdir()
        self.ports = {port: str(free_port()) for port in ("4200", "4300", "5432", "9000")}

    def url(self, name):
        return f"http://127.0.0.1:{self.ports[str(self.services[name]['ports'][0]['target'])]}"

    def local(self, name, text):
        text = re.sub(rf"(?<=//)({'|'.join(self.services)})(?=:)|0\.0\.0\.0", "127.0.0.1", text)
        text = re.sub(rf"(?:^|(?<=:))({'|'.join(self.ports)})\b", lambda port: self.ports[port[0]], text)
        for volume in self.services[name].get("volumes", []):
            source = self.folder / volume["source"]
            text = re.sub(rf"(?<![\w/]){volume['target']}\b", str(source), text)
        return text

    def environment(self, name):
        own = {
            key: "127.0.0.1" if key.endswith("_HOST") and value in self.services else self.local(name, value)
            for key, value in self.services[name]["environment"].items()
        }
        (home := self.folder / f"home of {name}").mkdir(exist_ok=True)
        of_the_image = {
            "HOME": str(home),
            "PREFECT_HOME": str(home),
            "PREFECT_SERVER_UI_STATIC_DIRECTORY": f"{home}/ui",
        }
        return of_the_image | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"} | own

    def run(self, name, *command):
        """As `docker compose exec`."""
        return subprocess.run(
            [self.local(name, part) for part in command],
            cwd=self._working_folder(name),
            env=os.environ | self.environment(name),
            capture_output=True,
            text=True,
            timeout=600,
        )

    def log(self, name):
        return (self.folder / f"{name}.log").read_text()

    @contextmanager
    def up(self):
        needs = {name: service.get("depends_on", {}) for name, service in self.services.items()}
        with ExitStack() as stack:
            started = {}
            for name in TopologicalSorter(needs).static_order():
                for needed in needs[name]:
                    self._await_health(needed, started[needed])
                started[name] = stack.enter_context(self._postgres() if name == "postgres" else self._service(name))
            for name, process in started.items():
                if "healthcheck" in self.services[name]:
                    self._await_health(name, process)
            self.processes = started
            yield self

    def _working_folder(self, name):
        return self.local(name, self.services[name].get("working_dir", str(self.folder)))

    def _service(self, name):
        command = [self.local(name, part) for part in self.services[name]["command"]]
        return running(command, self.folder / f"{name}.log", cwd=self._working_folder(name), **self.environment(name))

    def _await_health(self, name, process):
        def is_healthy():
            assert process.poll() is None, self.log(name)
            return self.run(name, *self.services[name]["healthcheck"]["test"][1:]).returncode == 0

        wait_until(is_healthy, f"{name} to be healthy", 300, pause=1)

    @contextmanager
    def _postgres(self):
        """What the image's entry point does with its variables. PostgreSQL refuses to run as root."""
        settings, programs = self.environment("postgres"), Path(require("initdb")).parent
        user = "nobody" if os.geteuid() == 0 else None
        with TemporaryDirectory(prefix="passline-postgres-") as home:  # pytest's folders are closed to other users
            if user:
                shutil.chown(home, user)
            data = Path(home, "data")
            Path(home, "password").write_text(settings["POSTGRES_PASSWORD"])
            making = ["--username", settings["POSTGRES_USER"], "--pwfile=password", "--auth=scram-sha-256", "--no-sync"]
            for command, given in (
                ([programs / "initdb", "-D", data, "--encoding=UTF8", "--no-locale", *making], ""),
                (
                    [programs / "postgres", "--single", "-D", data, "postgres"],
                    f"CREATE DATABASE {settings['POSTGRES_DB']}\n",
                ),
            ):
                done = subprocess.run(command, input=given, user=user, cwd=home, capture_output=True, text=True)
                assert done.returncode == 0, done.stderr
            serving = [programs / "postgres", "-D", data, "-h", "127.0.0.1", "-p", self.ports["5432"], "-k", home, "-F"]
            with running(serving, self.folder / "postgres.log", cwd=home, user=user) as process:
                yield process
