"""Have nbgrader make a new gradebook. Importing it takes seconds, so nothing else here does."""

import os
import sqlite3
from contextlib import closing
from unittest import mock
from uuid import uuid4

from alembic.script import ScriptDirectory
from filelock import FileLock
from nbgrader.api import Gradebook
from nbgrader.dbutil import ALEMBIC_DIR
from sqlalchemy import URL

from grading.common.paths import Course
from grading.gradebook.migrations import migrate


def create_gradebook(course: Course) -> None:
    course.cache.mkdir(exist_ok=True)
    partial = course.cache / f"{uuid4().hex}.db"
    # nbgrader would start `alembic` by name: that is slow, and needs an activated environment.
    version = ScriptDirectory(ALEMBIC_DIR).get_current_head()
    with FileLock(course.cache / "gradebook.lock"):
        if not course.gradebook.exists():
            with mock.patch("nbgrader.api.get_alembic_version", return_value=version):
                Gradebook(URL.create("sqlite", database=str(partial))).close()
            with closing(sqlite3.connect(partial, isolation_level=None)) as db:
                migrate(db)
            os.replace(partial, course.gradebook)
