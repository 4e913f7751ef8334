"""What stock nbgrader recorded of work that it graded: its cells, and the autograded notebook."""

import json
import sqlite3
from collections.abc import Iterable
from pathlib import Path

from grading.assignments.model import Assignment, Role
from grading.common.paths import Course

SOURCE_CELLS = """
SELECT notebook.name, source_cell.name, source FROM source_cell
JOIN notebook ON notebook.id = notebook_id JOIN assignment ON assignment.id = assignment_id
WHERE assignment.name = ?
"""
WITHOUT_DIGEST = """
SELECT student_id, notebook.name, cell.name, grade.id FROM submitted_assignment handed
JOIN submitted_notebook copy ON copy.assignment_id = handed.id
JOIN grade ON grade.notebook_id = copy.id
JOIN base_cell cell ON cell.id = cell_id JOIN notebook ON notebook.id = cell.notebook_id
LEFT JOIN ladder_verdict ON grade_id = grade.id
WHERE handed.assignment_id = (SELECT id FROM assignment WHERE name = ?) AND answer IS NULL
      AND manual_score IS NOT NULL
"""
Key = tuple[str, str]


def changed_answers(course: Course, assignment: Assignment, student: str) -> set[Key]:
    """The answers in submitted/ that are not the ones which nbgrader graded."""
    graded = _texts(course.autograded(student, assignment.name), assignment)
    handed = _texts(course.submitted(student, assignment.name), assignment)
    answers = (
        (book.name, cell.name)
        for book in assignment.notebooks
        for cell in book.cells
        if cell.is_answer
    )
    return {key for key in answers if graded and graded.get(key) != handed.get(key)}


def tests_changed(
    db: sqlite3.Connection, course: Course, assignment: Assignment, student: str
) -> bool:
    """The graded notebook is the better record, since Generate rewrites the gradebook's cells."""
    then = {(book, cell): text for book, cell, text in db.execute(SOURCE_CELLS, [assignment.name])}
    then |= _texts(course.autograded(student, assignment.name), assignment)
    return any(
        then.get((book.name, cell.name), "").strip() != cell.master["source"].strip()
        for book in assignment.notebooks
        for cell in book.cells
        if cell.is_code and cell.role in (Role.TEST, Role.GIVEN)
        if "BEGIN SOLUTION" not in cell.master["source"]
    )


def record_replaced_answers(
    db: sqlite3.Connection, course: Course, assignment: Assignment, students: Iterable[str]
) -> None:
    """Before regrading replaces nbgrader's notebook, note which marks were for other answers."""
    questions = {question.key: question for question in assignment.questions}
    changed: dict[str, set[Key]] = {}
    wanted = set(students)
    for student, book, cell, grade_id in db.execute(WITHOUT_DIGEST, [assignment.name]).fetchall():
        if student in wanted and (question := questions.get((book, cell))):
            if student not in changed:
                changed[student] = changed_answers(course, assignment, student)
            if any((book, answer.name) in changed[student] for answer in question.answers):
                db.execute(
                    "INSERT INTO ladder_verdict (grade_id, answer) VALUES (:id, :id)"
                    " ON CONFLICT (grade_id) DO UPDATE SET answer = :id",
                    {"id": grade_id},
                )


def _texts(folder: Path, assignment: Assignment) -> dict[Key, str]:
    texts = {}
    for book in assignment.notebooks:
        try:
            for cell in json.loads((folder / f"{book.name}.ipynb").read_bytes())["cells"]:
                if name := cell["metadata"].get("nbgrader", {}).get("grade_id"):
                    texts[book.name, name] = "".join(cell["source"])
        except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
            continue  # what cannot be read holds no answer
    return texts
