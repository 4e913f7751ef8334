"""One self-contained page for each student, kept in step with the gradebook."""

import hashlib
import sqlite3
from pathlib import Path

from grading.assignments.model import Assignment, Json
from grading.common.files import write_whole
from grading.common.paths import EXCHANGE_FILES, Course
from grading.gradebook.records import Record, Status, read_records

LAYOUT = 2  # raise it when the page changes, so that pages already written count as stale
OPENING = b"<!DOCTYPE html><!-- Ladder feedback "


def feedback_page(course: Course, assignment: Assignment, student: str) -> Path:
    """The page covers every notebook. nbgrader's exchange needs it named after one of them."""
    return course.feedback(student, assignment.name) / f"{assignment.notebooks[0].name}.html"


def feedback_files(course: Course, assignment: Assignment, record: Record) -> dict[str, bytes]:
    """A student's current feedback by file name, even if feedback/ cannot be written."""
    page = feedback_page(course, assignment, record.student.id)
    current = _begins(page, _stamp(course, assignment, record))
    return {page.name: page.read_bytes() if current else _render(course, assignment, record)}


def _render(
    course: Course, assignment: Assignment, record: Record, graded: dict[str, Json] | None = None
) -> bytes:
    # Imported here, since a run that finds every page current has no use for them.
    from grading.pages.questions import Work
    from grading.pages.render import render

    work = Work(course, assignment.name, record.student.id, graded)
    html = render("feedback.html", assignment=assignment, record=record, work=work)
    return _stamp(course, assignment, record) + html


def write_feedback(
    course: Course, assignment: Assignment, record: Record, graded: dict[str, Json] | None = None
) -> Path:
    """Write a student's page. `graded` holds their graded notebooks by name, if at hand."""
    student = record.student.id
    page = feedback_page(course, assignment, student)
    for name, content in _exchange_files(course, assignment, student).items():
        write_whole(page.with_name(name), content)
    write_whole(page, _render(course, assignment, record, graded))
    for other in page.parent.glob("*.html"):  # left by a notebook since renamed
        if other != page and _begins(other, OPENING):
            other.unlink(missing_ok=True)
    return page


def refresh_feedback(course: Course, assignment: Assignment, db: sqlite3.Connection) -> int:
    """Write the pages that are missing or stale, and return how many they were."""
    stale = [
        record
        for record in read_records(db, assignment.name)
        if record.status is not Status.MISSING
        and not _begins(
            feedback_page(course, assignment, record.student.id), _stamp(course, assignment, record)
        )
    ]
    for record in stale:
        write_feedback(course, assignment, record)
    return len(stale)


def _exchange_files(course: Course, assignment: Assignment, student: str) -> dict[str, bytes]:
    """nbgrader's release_feedback looks for these beside the page."""
    folder = course.submitted(student, assignment.name)
    return {name: path.read_bytes() for name in EXCHANGE_FILES if (path := folder / name).is_file()}


def _stamp(course: Course, assignment: Assignment, record: Record) -> bytes:
    """A page's first line: a digest of all that it was made from."""
    scores = [
        (key, score.auto, score.manual, score.extra_credit, score.answer, score.message)
        + (score.comment, score.max_points, score.needs_confirming)
        for key, score in sorted(record.scores.items())
    ]
    exchange = _exchange_files(course, assignment, record.student.id)
    facts = (LAYOUT, assignment.digest, exchange, vars(record) | {"scores": scores})
    return OPENING + hashlib.sha256(ascii(facts).encode()).hexdigest().encode() + b" -->\n"


def _begins(path: Path, opening: bytes) -> bool:
    try:
        with path.open("rb", buffering=0) as file:
            return file.read(len(opening)) == opening
    except FileNotFoundError:
        return False
