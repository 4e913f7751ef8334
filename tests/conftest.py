import os
import shutil
import subprocess
import sys
import sysconfig

import pytest
from playwright.sync_api import sync_playwright

from grading.common.paths import Course
from grading.gradebook.database import open_gradebook
from tests.grading.builders import write_source

# nbgrader and Jupyter start their tools by name.
os.environ["PATH"] = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]
os.environ["OPENBLAS_NUM_THREADS"] = "1"


@pytest.fixture(scope="session")
def empty_gradebook(tmp_path_factory):
    course = Course(tmp_path_factory.mktemp("empty"))
    with open_gradebook(course):
        return course.gradebook


@pytest.fixture
def tiny(tmp_path, empty_gradebook):
    """The course of `builders`, on a path with a space and an accent."""
    course = write_source(tmp_path / "my café")
    shutil.copy(empty_gradebook, course.gradebook)
    return course


@pytest.fixture(scope="session")
def ladder():
    """Run the command as a user does, and return what it printed."""

    def run(*arguments, cwd, fails=False):
        command = [sys.executable, "-m", "grading", *map(str, arguments)]
        done = subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8")
        assert bool(done.returncode) == fails, done.stdout + done.stderr
        assert "Traceback" not in done.stderr, done.stderr
        return done.stdout + done.stderr

    return run


@pytest.fixture(scope="module")
def browser():
    """Headless Chromium. CI must have it; elsewhere the tests that need it are skipped."""
    names = ("chromium", "chromium-browser", "google-chrome")
    path = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, names)), None)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Install Chromium, or set CHROMIUM.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)
