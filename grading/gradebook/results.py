"""Write what the grader found. A mark stays for as long as the answer that earned it."""

import json
import sqlite3
from collections.abc import Iterable
from dataclasses import dataclass, field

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
            _save_grade(db, copy, cell["id"], assignment, key, result)


def _save_comment_box(db: sqlite3.Connection, copy: str, cell_id: str, blank: bool) -> None:
    db.execute(
        "INSERT INTO comment (id, notebook_id, cell_id, auto_comment) VALUES (?, ?, ?, ?)"
        " ON CONFLICT (cell_id, notebook_id) DO UPDATE SET auto_comment = excluded.auto_comment",
        [new_id(), copy, cell_id, "No response." if blank else None],
    )


def _save_grade(
    db: sqlite3.Connection,
    copy: str,
    cell_id: str,
    assignment: str,
    key: tuple[str, str],
    result: Result,
) -> None:
    verdict, answer, files = result.verdicts[key], result.answers[key], result.files
    known = db.execute(
        "SELECT id, answer, files FROM grade LEFT JOIN ladder_verdict ON grade_id = id"
        " WHERE cell_id = ? AND notebook_id = ?",
        [cell_id, copy],
    ).fetchone()
    grade_id = known["id"] if known else new_id()
    if not known:
        db.execute(
            "INSERT INTO grade (id, notebook_id, cell_id, needs_manual_grade) VALUES (?, ?, ?, 1)",
            [grade_id, copy, cell_id],
        )
    # The same files hold the same answer, even if a newer Ladder gives it another digest.
    changed = known and known["answer"] not in (None, answer) and known["files"] != files
    if changed:
        db.execute(
            KEEP_MARKS + "AND grade.id = :grade",
            {"assignment": assignment, "id": cell_id, "grade": grade_id},
        )
    past = None
    if changed or not known:
        past = db.execute(
            "SELECT manual_score, extra_credit, comment, out_of, rowid FROM ladder_past_mark"
            " WHERE (assignment, student, notebook, cell) = (?, ?, ?, ?)"
            " AND (answer = ? OR files = ?) ORDER BY rowid DESC",
            [assignment, result.student, *key, answer, files],
        ).fetchone()
    if changed or past:
        manual, extra, comment, out_of, row = past or (None, None, "", None, None)
        db.execute("DELETE FROM ladder_past_mark WHERE rowid = ?", [row])
        db.execute(
            "UPDATE grade SET manual_score = ?, extra_credit = ? WHERE id = ?",
            [manual, extra, grade_id],
        )
        save_comment(db, grade_id, comment)
        db.execute(
            "UPDATE ladder_verdict SET out_of = coalesce(?, out_of) WHERE grade_id = ?",
            [out_of, grade_id],
        )
    db.execute(
        "UPDATE grade SET auto_score = :points,"
        " needs_manual_grade = coalesce(manual_score, :points) IS NULL WHERE id = :id",
        {"points": verdict.points, "id": grade_id},
    )
    db.execute(
        """INSERT INTO ladder_verdict (grade_id, answer, files, message, detail, cause, subject)
           VALUES (:id, :answer, :files, :message, :detail, coalesce(:cause, ''), :subject)
           ON CONFLICT (grade_id) DO UPDATE
           SET (answer, files, message, detail, cause, subject)
               = (:answer, :files, :message, :detail, excluded.cause, :subject)""",
        vars(verdict) | {"id": grade_id, "answer": answer, "files": files},
    )
