"""Whether a score is current: made from today's work, tests, points and limits."""

import json
import sqlite3
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any

from grading.assignments.model import Assignment
from grading.common.digests import digest_files
from grading.common.paths import Course, handed_in
from grading.common.verdict import RETRIED
from grading.common.wording import some
from grading.gradebook import format1, stock
from grading.gradebook.database import transaction
from grading.gradebook.marks import save_students
from grading.gradebook.records import Student
from grading.gradebook.structure import registered_points

UNGRADED = "This work has not been graded yet."
UNFINISHED = "Grading did not finish."
NEW_WORK = "The submitted work has changed since it was graded."
NEW_TESTS = "The tests, or the code or data that go with them, have changed since grading."
NEW_LIMITS = "The limits in ladder.toml have changed since grading."

SUBMISSIONS = """
SELECT student.id AS student, seen.student IS NOT NULL AS by_ladder, files, tests, limits,
       unreadable, timestamp, (
           SELECT count(*) FROM submitted_notebook copy JOIN grade ON grade.notebook_id = copy.id
           WHERE copy.assignment_id = handed.id) AS scores
FROM student
LEFT JOIN ladder_submission seen ON seen.student = student.id AND seen.assignment = :name
LEFT JOIN submitted_assignment handed ON student_id = student.id
      AND assignment_id = (SELECT id FROM assignment WHERE name = :name)
WHERE seen.student IS NOT NULL OR handed.id IS NOT NULL
"""
UNDECIDED = """
SELECT student_id, cause FROM submitted_assignment handed
JOIN submitted_notebook copy ON copy.assignment_id = handed.id
JOIN grade ON grade.notebook_id = copy.id
JOIN base_cell cell ON cell.id = cell_id
LEFT JOIN ladder_verdict ON grade_id = grade.id
WHERE handed.assignment_id = (SELECT id FROM assignment WHERE name = ?)
      AND auto_score IS NULL AND manual_score IS NULL AND cell.type = 'GradeCell'
      AND NOT EXISTS (SELECT 1 FROM base_cell box WHERE box.name = cell.name
                      AND box.notebook_id = cell.notebook_id AND box.type = 'SolutionCell')
"""


@dataclass(frozen=True)
class Today:
    """All that a score depends on, as it is now."""

    course: Course
    assignment: Assignment
    limits: Mapping[str, Any]  # only those that ladder.toml sets, since an upgrade changes the rest
    timestamp: Callable[[str], datetime | None]  # a student's timestamp.txt, as nbgrader reads it

    @cached_property
    def files(self) -> dict[str, str]:
        """The digest of each student's work in submitted/."""
        name = self.assignment.name
        return {each: work_digest(self.course, each, name) for each in self.course.students(name)}

    @cached_property
    def limits_text(self) -> str:
        return json.dumps({key: float(value) for key, value in self.limits.items()}, sort_keys=True)


def work_digest(course: Course, student: str, assignment: str) -> str:
    try:
        return digest_files(handed_in(course.submitted(student, assignment)))
    except OSError as error:  # it will be reported as unreadable, and tried again once it changes
        return repr(error)


def record_outdated(db: sqlite3.Connection, today: Today) -> None:
    """Record for each student what has changed since grading, and the remedy."""
    name, files = today.assignment.name, today.files
    with transaction(db):
        reasons = {}
        for student, change in _changes(db, today).items():
            if student in files:
                reasons[student] = f"{change} Run `ladder grade {name}`."
            else:
                remedy = f"Put it back, and run `ladder grade {name}`."
                reasons[student] = f"{change} This work has left submitted/. {remedy}"
        known = "SELECT student, outdated FROM ladder_standing WHERE assignment = ?"
        before = dict(db.execute(known, [name]).fetchall())
        changed = [each for each in before | reasons if before.get(each) != reasons.get(each)]
        save_students(db, (Student(each) for each in changed if each in reasons))
        db.executemany(
            "INSERT INTO ladder_standing (assignment, student, outdated) VALUES (?, ?, ?)"
            " ON CONFLICT (assignment, student) DO UPDATE SET outdated = excluded.outdated",
            [(name, student, reasons.get(student)) for student in changed],
        )


def to_grade(db: sqlite3.Connection, today: Today) -> list[str]:
    """The students in submitted/ for whom grading could give something new."""
    name, files = today.assignment.name, today.files
    with transaction(db):
        wanted = set(_changes(db, today))
        undecided = db.execute(UNDECIDED, [name]).fetchall()
        rows = db.execute(SUBMISSIONS, {"name": name}).fetchall()
    wanted |= {student for student, cause in undecided if cause is None or cause in RETRIED}
    for row in rows:
        student = row["student"]
        if row["unreadable"]:  # a new source may recognise it
            again = row["tests"] != today.assignment.tests_digest
        else:
            notebooks = today.course.autograded(student, name).glob("*.ipynb")
            again = not row["by_ladder"] or not any(notebooks)
        if again:
            wanted.add(student)
    return [student for student in files if student in wanted]


def _changes(db: sqlite3.Connection, today: Today) -> dict[str, str]:
    assignment = today.assignment
    format1.restate_digests(db, assignment, today.limits, today.limits_text)
    points = _changed_points(db, assignment)
    changes = dict.fromkeys(today.files, UNGRADED)
    for row in db.execute(SUBMISSIONS, {"name": assignment.name}).fetchall():
        if row["by_ladder"]:
            changes[row["student"]] = _change(row, today, points)
        elif row["scores"]:
            changes[row["student"]] = _change_since_stock(db, row, today, points)
    return {student: change for student, change in changes.items() if change}


def _change(row: sqlite3.Row, today: Today, points: str) -> str:
    if row["tests"] is None:
        return UNFINISHED
    if today.files.get(row["student"], row["files"]) != row["files"]:
        return NEW_WORK
    if row["unreadable"]:
        return ""
    if points or row["tests"] != today.assignment.tests_digest:
        return points or NEW_TESTS
    if row["scores"] != len(today.assignment.questions):
        return "Some of its scores are not in the gradebook."
    return NEW_LIMITS if row["limits"] != today.limits_text else ""


def _change_since_stock(db: sqlite3.Connection, row: sqlite3.Row, today: Today, points: str) -> str:
    student, course, assignment = row["student"], today.course, today.assignment
    if student in today.files:
        graded_at = row["timestamp"] and datetime.fromisoformat(row["timestamp"] + "Z")
        if today.timestamp(student) not in (None, graded_at):
            return NEW_WORK
        if stock.changed_answers(course, assignment, student):
            return NEW_WORK
    return points or (NEW_TESTS if stock.tests_changed(db, course, assignment, student) else "")


def _changed_points(db: sqlite3.Connection, assignment: Assignment) -> str:
    then = registered_points(db, assignment.name)
    now = {question.key: question.cell.points for question in assignment.questions}
    changes = []
    for key in now | then:
        if key not in then or key not in now:
            changes.append(f"{key[1]} {'added' if key in now else 'removed'}")
        elif then[key] != now[key]:
            changes.append(f"{key[1]} from {then[key]:g} to {now[key]:g}")
    return f"The points have changed since grading: {some(changes, 4)}." if changes else ""
