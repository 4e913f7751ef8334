"""Correct whose work is whose: join two ids of one student, or forget work collected in error."""

import sqlite3

from grading.gradebook.database import transaction
from grading.gradebook.person import PARTICIPANT

TABLES_OF_STUDENTS = """
SELECT tables.name FROM sqlite_master tables JOIN pragma_table_info(tables.name) columns
WHERE tables.type = 'table' AND tables.name GLOB 'ladder_*' AND columns.name = 'student'
"""
GRADED = """
SELECT name FROM submitted_assignment JOIN assignment ON assignment.id = assignment_id
WHERE student_id = :student
"""
SEEN = "SELECT assignment FROM ladder_submission WHERE student = :student"


def assignments_of(db: sqlite3.Connection, student: str) -> set[str]:
    return {name for (name,) in db.execute(f"{GRADED} UNION {SEEN}", {"student": student})}


def merge_students(db: sqlite3.Connection, old: str, new: str) -> None:
    """Give all that is recorded of `old` to `new`. They have no assignment in common."""
    ids = {"old": old, "new": new}
    with transaction(db):
        db.execute("UPDATE submitted_assignment SET student_id = :new WHERE student_id = :old", ids)
        for (table,) in db.execute(TABLES_OF_STUDENTS).fetchall():
            db.execute(f"UPDATE OR REPLACE {table} SET student = :new WHERE student = :old", ids)
        db.execute("DELETE FROM student WHERE id = :old", ids)


def forget_submission(db: sqlite3.Connection, assignment: str, student: str) -> None:
    """Make a student missing again. Scores are never deleted, so one who has some is left."""
    values = {"assignment": assignment, "student": student, "here": PARTICIPANT + assignment}
    with transaction(db):
        if any(name == assignment for (name,) in db.execute(GRADED, values)):
            return
        db.execute(
            "DELETE FROM ladder_submission WHERE assignment = :assignment AND student = :student",
            values,
        )
        kinds = db.execute("SELECT kind FROM ladder_student_key WHERE student = :student", values)
        # Another assignment's participant number stands for nobody here.
        if {kind for (kind,) in kinds} == {values["here"]} and not assignments_of(db, student):
            db.execute("DELETE FROM ladder_student_key WHERE student = :student", values)
            db.execute("DELETE FROM student WHERE id = :student", values)
