"""Write what the grader found. A mark stays for as long as the answer that earned it."""

import json
import sqlite3
from collections.abc import Iterable
from dataclasses import dataclass, field

from grading.common.paths import Course
from grading.common.verdict import Verdict
from grading.gradebook.database import find_or_add, new_id, transaction
from grading.gradebook.marks import save_comment, save_students
from grading.gradebook.records import Student
from grading.gradebook.structure import KEEP_MARKS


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


def already_graded(
    db: sqlite3.Connection, assignment: str, course: Course
) -> dict[str, tuple[str, str]]:
    """The digests of the files and tests behind each result, unless part of it was deleted."""
    rows = db.execute(
        """SELECT student, files, tests, unreadable, handed.id FROM ladder_submission
           LEFT JOIN submitted_assignment handed ON student_id = student
                AND assignment_id = (SELECT id FROM assignment WHERE name = :name)
           WHERE assignment = :name""",
        {"name": assignment},
    )
    return {
        student: (files, tests)
        for student, files, tests, unreadable, recorded in rows
        if unreadable or (recorded and any(course.autograded(student, assignment).glob("*.ipynb")))
    }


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
    with transaction(db):
        mark_as_waiting(db, assignment, [result.student])
        db.execute(
            """UPDATE ladder_submission
               SET files = :files, tests = :tests, unreadable = :unreadable,
                   hold = :hold, notes = :notes
               WHERE assignment = :assignment AND student = :student""",
            vars(result) | {"assignment": assignment, "notes": json.dumps(result.notes)},
        )
        if result.unreadable or not result.answers:
            return
        assignment_id = find_or_add(db, "assignment", name=assignment)
        handed = find_or_add(
            db, "submitted_assignment", assignment_id=assignment_id, student_id=result.student
        )
        notebooks = db.execute(
            "SELECT id, name FROM notebook WHERE assignment_id = ?", [assignment_id]
        )
        for notebook_id, notebook in notebooks.fetchall():
            copy = find_or_add(
                db, "submitted_notebook", assignment_id=handed, notebook_id=notebook_id
            )
            flagged = bool(result.hold or result.notes)
            db.execute(
                "UPDATE submitted_notebook SET flagged = coalesce(flagged, 0) OR ? WHERE id = ?",
                [flagged, copy],
            )
            cells = db.execute("SELECT * FROM base_cell WHERE notebook_id = ?", [notebook_id])
            _save_cells(db, copy, cells.fetchall(), (assignment, notebook), result)


def _save_cells(
    db: sqlite3.Connection,
    copy: str,
    cells: list[sqlite3.Row],
    place: tuple[str, str],
    result: Result,
) -> None:
    assignment, notebook = place
    # A grade's comment must exist before a past mark can be put back.
    for cell in sorted(cells, key=lambda cell: cell["type"] == "GradeCell"):
        key = (notebook, cell["name"])
        if cell["type"] != "GradeCell":
            _save_comment_box(db, copy, cell["id"], blank=not result.answers[key])
        if cell["type"] != "SolutionCell":
            owner = [assignment, result.student, *key]
            _save_grade(db, copy, cell["id"], owner, result.verdicts[key], result.answers[key])


def _save_comment_box(db: sqlite3.Connection, copy: str, cell_id: str, blank: bool) -> None:
    db.execute(
        "INSERT INTO comment (id, notebook_id, cell_id, auto_comment) VALUES (?, ?, ?, ?)"
        " ON CONFLICT (cell_id, notebook_id) DO UPDATE SET auto_comment = excluded.auto_comment",
        [new_id(), copy, cell_id, "No response." if blank else None],
    )


def _save_grade(
    db: sqlite3.Connection, copy: str, cell_id: str, owner: list[str], verdict: Verdict, answer: str
) -> None:
    known = db.execute(
        "SELECT id, answer FROM grade LEFT JOIN ladder_verdict ON grade_id = id"
        " WHERE cell_id = ? AND notebook_id = ?",
        [cell_id, copy],
    ).fetchone()
    grade_id = known["id"] if known else new_id()
    if not known:
        db.execute(
            "INSERT INTO grade (id, notebook_id, cell_id, needs_manual_grade) VALUES (?, ?, ?, 1)",
            [grade_id, copy, cell_id],
        )
    changed = known and known["answer"] not in (None, answer)
    if changed:
        db.execute(
            KEEP_MARKS + "AND grade.id = :grade",
            {"assignment": owner[0], "id": cell_id, "grade": grade_id},
        )
    past = db.execute(
        "DELETE FROM ladder_past_mark WHERE (assignment, student, notebook, cell, answer)"
        " = (?, ?, ?, ?, ?) RETURNING manual_score, extra_credit, comment",
        [*owner, answer],
    ).fetchall()
    if changed or past:
        manual, extra, comment = past[0] if past else (None, None, "")
        db.execute(
            "UPDATE grade SET manual_score = ?, extra_credit = ? WHERE id = ?",
            [manual, extra, grade_id],
        )
        save_comment(db, grade_id, comment)
    db.execute(
        "UPDATE grade SET auto_score = :points,"
        " needs_manual_grade = coalesce(manual_score, :points) IS NULL WHERE id = :id",
        {"points": verdict.points, "id": grade_id},
    )
    db.execute(
        "INSERT INTO ladder_verdict (grade_id, answer, message, detail) VALUES (?, ?, ?, ?)"
        " ON CONFLICT (grade_id) DO UPDATE"
        " SET answer = excluded.answer, message = excluded.message, detail = excluded.detail",
        [grade_id, answer, verdict.message, verdict.detail],
    )
