"""Bring an assignment's standing up to date. Whatever shows or exports a score calls this first."""

import sqlite3

from grading.assignments.model import Assignment
from grading.common.paths import Course
from grading.common.settings import load_settings
from grading.gradebook.outdated import Today, record_outdated
from grading.lms.attempts import read_time
from grading.lms.deadlines import apply_deadlines
from grading.lms.times import read_stamp
from grading.pages.feedback import refresh_feedback


def update_standing(
    course: Course, assignment: Assignment, db: sqlite3.Connection, graded: Today | None = None
) -> list[str]:
    """Find which scores are current, apply the late policy, and rewrite stale feedback pages.

    It returns what the instructor should be told. Only `ladder grade` gives `graded`, which also
    lets formgrader know that the work was graded.
    """
    record_outdated(db, graded or look(course, assignment))
    notes = apply_deadlines(course, assignment, db, graded=bool(graded))
    try:
        refresh_feedback(course, assignment, db)
    except OSError as error:
        notes.append(f"The pages in feedback/ could not be brought up to date: {error.strerror}.")
    return notes


def look(course: Course, assignment: Assignment) -> Today:
    return Today(
        course,
        assignment,
        load_settings(course).limits,
        lambda student: read_stamp(read_time(course.submitted(student, assignment.name))),
    )
