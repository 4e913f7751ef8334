import shutil

import pytest

from grading.assignments.load import load_assignment
from grading.commands.init import lay_out
from tests.notebooks.answers import NAMES


@pytest.fixture(scope="session")
def shipped(tmp_path_factory, empty_gradebook):
    """A scratch copy of the real course."""
    course = lay_out(tmp_path_factory.mktemp("shipped"), NAMES)
    shutil.copy(empty_gradebook, course.gradebook)
    return course


@pytest.fixture(params=NAMES)
def assignment(request, shipped):
    return load_assignment(shipped, request.param)
