"""The exit code is the verdict's, and what an application leaves for the end is not lost."""

from support.project import yes_cases

# An object that takes a while to go away holds the shutdown open, so the stuck call is sure to ask for Python's lock in it.
APP = """
import atexit, sys, time, duckdb

class Lingering:
    def __del__(self, sleep=time.sleep):
        sleep(0.3)

sys.lingering = Lingering()
LOG = open("log.txt", "w")
atexit.register(LOG.write, "the handler ran")

def answer(case):
    db = duckdb.connect()
    while case["id"] == "c000":
        db.execute("SELECT 1").fetchall()
    return "yes"
"""


def test_a_call_that_is_still_inside_a_library_at_exit_does_not_abort_the_command(project):
    project.write("app.py", APP)
    project.define(yes_cases(3), {"app": {"type": "python", "function": "app:answer", "timeout_s": 1, "attempts": 1}})
    done = project.cli("run", "suite.yaml", "--candidate", "app")
    assert (done.returncode, "FAIL" in done.stdout) == (1, True), done.stderr
    assert (project.folder / "log.txt").read_text() == "the handler ran"
