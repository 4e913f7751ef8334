import shutil

import pytest

from grading.assignments.load import load_assignment
from grading.common.paths import Course
from grading.gradebook.database import open_gradebook
from tests.grading.builders import NAME, write_source
from tests.grading.lms.classroom import Classroom


@pytest.fixture(scope="session")
def template(tmp_path_factory, empty_gradebook):
    course = write_source(tmp_path_factory.mktemp("template"))
    shutil.copytree(course.source(NAME), course.source("second"))
    for name in course.assignments():
        load_assignment(course, name)
    shutil.copy(empty_gradebook, course.gradebook)
    return course.root


@pytest.fixture
def room(template, tmp_path):
    course = Course(shutil.copytree(template, tmp_path / "my coursé"))
    with open_gradebook(course) as db:
        db.execute("PRAGMA synchronous = OFF")
        yield Classroom(course, db, tmp_path)
