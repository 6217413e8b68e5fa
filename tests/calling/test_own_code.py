"""A `python` system runs its own folder's present code, whatever the process has imported."""

import builtins
import importlib
import os
import py_compile
import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from passline.lib.systems.importing import import_function
from passline.lib.systems.releases import own_code

from support.project import Project, yes_cases

LAZY = "import time\ndef answer(case):\n    time.sleep(0.05)\n    import helper\n    return helper.WORD"
WAYS = {
    "at the top": ("helper.py", "from helper import WORD\ndef answer(case): return WORD"),
    "lazily": ("helper.py", LAZY),
    "by name": ("helper.py", "import importlib\ndef answer(case): return importlib.import_module('helper').WORD"),
    "in a pickle": ("helper.py", "import pickle\ndef answer(case): return pickle.loads(b'chelper\\nWORD\\n.')"),
    "in a package": ("helper/words.py", "def answer(case):\n    from helper.words import WORD\n    return WORD"),
    "from a folder that it adds": (
        "../lib-{}/helper.py",
        "import os, sys\ndef answer(case):\n    here = os.path.dirname(__file__)\n"
        "    sys.path.append(f'{here}/../lib-{os.path.basename(here)}')\n    import helper\n    return helper.WORD",
    ),
}


@pytest.fixture
def callers_helper(project, monkeypatch):
    monkeypatch.syspath_prepend(project.write("callers/helper.py", "WORD = 'mine'").parent)
    yield importlib.import_module("helper")
    del sys.modules["helper"]


def edit(file, text):
    """Within the same second and at the same size, with bytecode cached."""
    py_compile.compile(file)
    before = file.stat()
    file.write_text(text)
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert file.stat().st_size == before.st_size


def answer_of(folder, reading=None):
    with own_code(folder, reading):
        return import_function("app:answer", folder, "app", reading)({})


@pytest.mark.parametrize("way", WAYS)
def test_a_helper_is_the_folders_present_one_and_the_callers_is_left(project, callers_helper, way):
    name, app = WAYS[way]
    before = (list(sys.path), list(sys.meta_path), builtins.__import__)
    for release in ("v1", "v2"):
        project.write(f"{release}/app.py", app)
        helper = project.write(f"{release}/{name.format(release)}", f"WORD = '{release}'")
    assert [answer_of(project.folder / release) for release in ("v1", "v2", "v1")] == ["v1", "v2", "v1"]
    edit(helper, "WORD = 'v3'")
    assert answer_of(project.folder / "v2") == "v3"
    assert (sys.modules["helper"], callers_helper.WORD) == (callers_helper, "mine")
    assert {"app", "helper.words"}.isdisjoint(sys.modules)
    assert (sys.path, sys.meta_path, builtins.__import__) == before


def test_the_callers_copy_of_the_folders_own_module_is_not_trusted(project, callers_helper):
    project.write("callers/app.py", LAZY)
    edit(project.folder / "callers/helper.py", "WORD = 'next'")
    assert (answer_of(project.folder / "callers"), callers_helper.WORD) == ("next", "mine")


def test_a_module_that_the_folder_lacks_is_shared_and_so_is_a_library_within_it(project, callers_helper, monkeypatch):
    library = project.write("v1/.venv/site-packages/installed_here.py", "")
    monkeypatch.syspath_prepend(library.parent)
    project.write("v1/app.py", "import helper, installed_here\ndef answer(case): return helper, installed_here")
    assert answer_of(project.folder / "v1") == (callers_helper, sys.modules.pop("installed_here"))


def test_an_evaluation_loads_once_and_the_next_sees_an_edit_even_of_a_file_that_is_only_read(project):
    app = project.write(
        "app.py",
        "from pathlib import Path\nHERE = Path(__file__).parent\nWORD = (HERE / 'word.txt').read_text()\n"
        "with open(HERE / 'loads.txt', 'a') as loads: loads.write('x')\ndef answer(case): return WORD[:3]",
    )
    project.write("word.txt", "yes")
    project.define(yes_cases(1), {"app": {"type": "python", "function": "app:answer"}})
    assert project.evaluate("app", "app").candidate.passed == 1
    assert (project.folder / "loads.txt").read_text() == "x"
    project.write("word.txt", "yes!")
    edit(app, app.read_text().replace("[:3]", "[:2]"))
    assert project.evaluate("app").candidate.passed == 0
    project.write("word.txt", "no")
    project.evaluate("app")
    assert sorted(project.sql("SELECT output FROM outputs")) == [("no",), ("ye",), ("yes",), ("yes",)]


def test_two_threads_each_run_their_own_folder(tmp_path, callers_helper):
    together = Barrier(2, timeout=60)

    def outputs_of(word):
        project = Project(tmp_path / word)
        project.write("app.py", LAZY)
        project.write("helper.py", f"WORD = '{word}'")
        project.define(yes_cases(8), {"app": {"type": "python", "function": "app:answer", "concurrency": 1}})
        together.wait()
        project.evaluate("app")
        return project.sql("SELECT output, count(*) FROM outputs GROUP BY ALL")

    with ThreadPoolExecutor(2) as threads:
        assert list(threads.map(outputs_of, ["yes", "no"])) == [[("yes", 8)], [("no", 8)]]
    assert sys.modules["helper"] is callers_helper
