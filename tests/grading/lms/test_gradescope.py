"""The autograder's own scripts, run in Gradescope's folder layout."""

import json
import os
import stat
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from grading.assignments.load import load_assignment
from grading.commands.gradescope import build_autograder
from grading.common.paths import Course
from tests.grading.builders import NAME, answered

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Gradescope runs Linux")
STRICT = [sys.executable, Path(__file__).with_name("without_isolation.py")]
LIBRARIES = sysconfig.get_path("purelib")


def open_to_all(path):
    path = Path(path).resolve()
    return path.exists() and all(
        part.stat().st_mode & stat.S_IXOTH for part in (path, *path.parents)
    )


# Another user cannot import from a Python that lies in root's home.
PYTHONS = [sys.executable, f"/usr/bin/python{sysconfig.get_python_version()}"]
PYTHON = next(filter(open_to_all, PYTHONS), sys.executable)

# This answer is right only while it can neither read the tests nor write the results.
PRYING = """
import colorsys, course.checks

def average(values):
    for path, mode in {targets}:
        try:
            open(path, mode).close()
            raise ValueError(path)
        except OSError:
            pass
    return np.mean(values)
"""


@pytest.fixture(scope="module")
def root(template):
    course = Course(template)
    with TemporaryDirectory() as folder:  # pytest's own folders are closed to other users
        root = Path(folder)
        root.chmod(0o755)
        build_autograder(course, load_assignment(course, NAME), root / "autograder.zip")
        with zipfile.ZipFile(root / "autograder.zip") as archive:
            for entry in archive.infolist():
                os.chmod(archive.extract(entry, root / "source"), entry.external_attr >> 16)
        (root / "autograder.zip").unlink()
        (root / "submission").mkdir()
        run(root, [root / "source/setup.sh"])
        yield root


def run(root, command):
    settings = {"AUTOGRADER_ROOT": str(root), "LADDER_PYTHON": PYTHON, "PYTHONPATH": LIBRARIES}
    subprocess.run(command, env=os.environ | settings, cwd=root, check=True)


def submit(root, content, launcher=()):
    (root / "submission/my work.ipynb").write_text(content, encoding="utf-8")
    run(root, [*launcher, root / "source/run_autograder"])
    return json.loads((root / "results/results.json").read_bytes())


@pytest.mark.parametrize("launcher", [(), STRICT], ids=["as it is", "no namespaces or Landlock"])
def test_a_submission_is_graded_out_of_reach_of_tests_and_results(root, template, launcher):
    if launcher and not (os.geteuid() == 0 and open_to_all(PYTHON) and open_to_all(LIBRARIES)):
        pytest.skip("this needs root, and a Python that other users can read")
    targets = [
        (f"{root}/source/course/source/{NAME}/{NAME}.ipynb", "r"),
        (f"{root}/ladder/grading/pipeline.py", "r"),
        (f"{root}/results/results.json", "w"),
    ]
    notebook = answered(
        Course(template),
        necessity="def necessity(a, b):\n    return 0.375 if a == 0.8 else a - b",
        average=PRYING.format(targets=targets),
    )
    results = submit(root, json.dumps(notebook), launcher)
    assert [test["score"] for test in results["tests"]] == [0, 3, 3], results
    assert results["score"] == 6
    assert "risk difference" in results["tests"][0]["output"]
    assert "0.731" not in json.dumps(results)


def test_an_unreadable_file_says_so_at_once(root):
    results = submit(root, '{"cells": [')
    assert results["output"].startswith("NOT GRADED. my work.ipynb")
    assert results["tests"] == []
