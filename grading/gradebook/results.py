"""Write what the grader found. A mark stays for as long as the answer that earned it."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from grading.common.verdict import Verdict
from grading.gradebook.database import find_or_add, new_id, transaction
from grading.gradebook.history import events_of_student
from grading.gradebook.marks import follow_answer, save_students, take_in_formgrader
from grading.gradebook.records import Student

SAVE_GRADE = """
INSERT INTO grade (id, notebook_id, cell_id, auto_score, needs_manual_grade)
VALUES (:id, :copy, :cell, :points, :points IS NULL)
ON CONFLICT (cell_id, notebook_id) DO UPDATE
SET auto_score = :points, needs_manual_grade = coalesce(manual_score, :points) IS NULL
"""
SAVE_VERDICT = """
INSERT INTO ladder_verdict (grade_id, answer, files, message, detail, cause, subject)
VALUES (:id, :answer, :files, :message, :detail, coalesce(:cause, ''), :subject)
ON CONFLICT (grade_id) DO UPDATE SET (answer, files, message, detail, cause, subject)
    = (:answer, :files, :message, :detail, excluded.cause, :subject)
"""


@dataclass
class Result:
    """What grading one submission came to. With no verdicts, earlier scores are left alone."""

    student: str
    files: str = ""  # digests of what was graded,
    tests: str = ""  # and of what graded it
    verdicts: dict[tuple[str, str], Verdict] = field(default_factory=dict)  # by `Question.key`
    answers: dict[tuple[str, str], str] = field(default_factory=dict)  # see `Score.answer`
    notes: list[str] = field(default_factory=list)
    packages: list[str] = field(default_factory=list)  # imported, but not installed here
    unreadable: str = ""
    hold: str = ""
    limits: str = "{}"  # `Today.limits_text`


def mark_as_waiting(db: sqlite3.Connection, assignment: str, students: Iterable[str]) -> None:
    """Keep outdated scores from being exported as final, should this run be cut short."""
    with transaction(db):
        save_students(db, map(Student, students := list(students)))
        db.executemany(
            "INSERT INTO ladder_submission (assignment, student) VALUES (?, ?)"
            " ON CONFLICT (assignment, student) DO UPDATE SET tests = NULL",
            [(assignment, student) for student in students],
        )


def save_result(db: sqlite3.Connection, assignment: str, result: Result) -> None:
    lists = {"notes": json.dumps(result.notes), "packages": json.dumps(result.packages)}
    values = vars(result) | lists | {"assignment": assignment}
    with transaction(db):
        mark_as_waiting(db, assignment, [result.student])
        db.execute(
            """UPDATE ladder_submission
               SET files = :files, tests = :tests, unreadable = :unreadable,
                   hold = :hold, notes = :notes, limits = :limits, packages = :packages
               WHERE assignment = :assignment AND student = :student""",
            values,
        )
        db.execute(
            "UPDATE ladder_standing SET outdated = NULL"
            " WHERE assignment = :assignment AND student = :student",
            values,
        )
        if result.unreadable or not result.answers:
            return
        take_in_formgrader(db)
        marked = {event.key for event in events_of_student(db, assignment, result.student)}
        for notebook, (notebook_id, copy) in add_submission(db, assignment, result.student).items():
            db.execute(
                "UPDATE submitted_notebook SET flagged = coalesce(flagged, 0) OR ? WHERE id = ?",
                [bool(result.hold or result.notes), copy],
            )
            cells: dict[str, dict[str, str]] = defaultdict(dict)
            query = "SELECT name, type, id FROM base_cell WHERE notebook_id = ?"
            for name, kind, cell_id in db.execute(query, [notebook_id]).fetchall():
                cells[name][kind] = cell_id
            for name, ids in cells.items():
                key = (notebook, name)
                _save_cell(db, copy, ids, key, result, key in marked)


def add_submission(
    db: sqlite3.Connection, assignment: str, student: str
) -> dict[str, tuple[str, str]]:
    """Make nbgrader's rows. For each notebook, return its id and that of the student's copy."""
    assignment_id = find_or_add(db, "assignment", name=assignment)
    handed = find_or_add(
        db, "submitted_assignment", assignment_id=assignment_id, student_id=student
    )
    notebooks = db.execute("SELECT name, id FROM notebook WHERE assignment_id = ?", [assignment_id])
    return {
        name: (key, find_or_add(db, "submitted_notebook", assignment_id=handed, notebook_id=key))
        for name, key in notebooks.fetchall()
    }


def _save_cell(
    db: sqlite3.Connection,
    copy: str,
    ids: dict[str, str],
    key: tuple[str, str],
    result: Result,
    was_marked: bool,
) -> None:
    """`ids` holds the cell's id under each of nbgrader's types that it has."""
    answer, verdict, slot = result.answers[key], Verdict(None), ""
    if box := ids.get("SolutionCell") or ids.get("TaskCell"):
        slot = find_or_add(db, "comment", cell_id=box, notebook_id=copy)
        blank = None if answer else "No response."
        db.execute("UPDATE comment SET auto_comment = ? WHERE id = ?", [blank, slot])
    if graded := ids.get("GradeCell") or ids.get("TaskCell"):
        verdict, where = result.verdicts[key], {"cell": graded, "copy": copy}
        db.execute(SAVE_GRADE, where | {"id": new_id(), "points": verdict.points})
        query = "SELECT id FROM grade WHERE cell_id = :cell AND notebook_id = :copy"
        (slot,) = db.execute(query, where).fetchone()
    query = "SELECT answer, files FROM ladder_verdict WHERE grade_id = ?"
    old = db.execute(query, [slot]).fetchone() if was_marked else None
    db.execute(SAVE_VERDICT, vars(verdict) | {"id": slot, "answer": answer, "files": result.files})
    if was_marked:
        follow_answer(db, slot, old)
