"""Write grades as plain CSV or into the LMS's own sheet, and zip the feedback for upload."""

import io
import sqlite3
import zipfile
from collections import Counter, defaultdict
from pathlib import Path

from grading.assignments.load import load_assignment
from grading.common.errors import LadderError
from grading.common.files import write_whole
from grading.common.paths import Course
from grading.common.settings import load_settings
from grading.common.wording import some
from grading.gradebook.database import open_gradebook
from grading.gradebook.people import People, class_records
from grading.gradebook.records import Record, Status
from grading.gradebook.structure import is_registered
from grading.lms.attempts import read_receipt
from grading.lms.fill import could_be_ours, fill, find_column, spelled, titles
from grading.lms.roster import persons_in, read_sheet
from grading.lms.standing import update_standing
from grading.lms.systems import system_called, system_of
from grading.lms.table import Column, Table, as_text
from grading.pages.feedback import feedback_files

Grades = dict[str, list[Record]]  # by assignment
HEADER = "student name email assignment status auto_score score max_score late_penalty problem"


def export(
    course: Course,
    assignments: list[str],
    output: Path,
    *,
    lms: str | None = None,
    sheet: Path | None = None,
    column: str | None = None,
    feedback: Path | None = None,
) -> list[str]:
    """Export these assignments, leaving out any that has not been graded."""
    names = [course.find(name) for name in assignments]
    _check_request(names, output, bool(lms or sheet), column, feedback)
    if not course.gradebook.exists():
        raise LadderError("There are no grades yet. Run `ladder grade ASSIGNMENT DOWNLOAD` first.")
    with open_gradebook(course, or_copy=True) as db:
        grades, notes = _read_grades(course, names, db)
        if lms or sheet:
            people = People(db)
            table = _sheet(grades, people, lms, sheet)
            columns = _columns(course, table, grades, column, notes)
            for name, target in columns.items():
                persons = persons_in(table, name)
                replies = _replies(course, name, grades[name])
                system_of(table.header).check(table, persons, list(replies.values()))
                notes += fill(table, target, persons, grades[name], people)
        else:
            table = _plain_table(grades)
        _write(output, table.encode())
        notes.append(f"Wrote {output}.")
        if feedback:
            for name, records in grades.items():
                stem = feedback.stem if len(names) == 1 else f"{feedback.stem}-{name}"
                notes.append(_zip_feedback(course, name, records, feedback.with_stem(stem)))
    return notes


def _check_request(
    names: list[str], output: Path, for_lms: bool, column: str | None, feedback: Path | None
) -> None:
    if output.is_dir() or output.suffix.lower() in (".xlsx", ".ods", ".zip", ".db", ".ipynb"):
        raise LadderError(f"Grades are written as CSV, so {output} will not do. Try grades.csv.")
    if feedback and feedback.suffix.lower() != ".zip":
        raise LadderError(
            f"Feedback is written as a zip, so {feedback} will not do. Try feedback.zip."
        )
    if column and not for_lms:
        raise LadderError(
            "--column names a column of the LMS's grade sheet. Give that with --sheet."
        )
    if column and len(names) > 1:
        raise LadderError("--column is for one assignment. Set each one's `column` in ladder.toml.")


def _read_grades(
    course: Course, names: list[str], db: sqlite3.Connection
) -> tuple[Grades, list[str]]:
    grades, notes = {}, []
    for name in names:
        if not is_registered(db, name):
            continue
        sentences = update_standing(course, load_assignment(course, name), db)
        records = class_records(db, name)
        waiting = defaultdict(list)
        for record in records:
            if record.score is None:
                waiting[record.status].append(record.student.id)
        sentences += [f"No score ({status}): {some(who)}." for status, who in waiting.items()]
        outdated = Counter(record.outdated for record in records if record.outdated)
        sentences += [f"For {how_many} of them: {why}" for why, how_many in outdated.items()]
        if any(record.scores or record.unreadable for record in records):
            grades[name] = records
            notes += [f"{name}: {line}" if len(names) > 1 else line for line in sentences]
    if not grades:
        which = names[0] if len(names) == 1 else "ASSIGNMENT"
        raise LadderError(f"There are no grades to export. Run `ladder grade {which}` first.")
    return grades, notes


def _plain_table(grades: Grades) -> Table:
    rows = [
        [
            *map(as_text, (record.student.id, record.student.name, record.student.email, name)),
            record.status,
            *map(spelled, (record.auto_score, record.score, record.max_score, record.late_penalty)),
            as_text(record.problem),
        ]
        for name, records in grades.items()
        for record in records
    ]
    return Table(HEADER.split(), rows)


def _sheet(grades: Grades, people: People, lms: str | None, path: Path | None) -> Table:
    wanted = system_called(lms) if lms else None
    if path:
        table = read_sheet(path)
        found = system_of(table.header).name
        if found == "plain" or (wanted and found != wanted.name):
            raise LadderError(
                f"{path} is not the grade sheet of {lms or 'a system that Ladder knows'}. "
                "Export the grades from the LMS, and give that file as it is."
            )
        return table
    assert wanted
    students = sorted({record.student.id for records in grades.values() for record in records})
    points = {name: spelled(records[0].max_score) for name, records in grades.items()}
    table = wanted.new_sheet(people, students, points)
    if all(row[0] == "Points Possible" for row in table.rows):
        raise LadderError(
            f"The students' {lms} ids are not known. Export the grades from the LMS, and give "
            "that file with --sheet."
        )
    return table


def _columns(
    course: Course, table: Table, grades: Grades, chosen: str | None, notes: list[str]
) -> dict[str, Column]:
    """Each assignment's column. A sheet's only column serves, unless it is another's."""
    system, settings = system_of(table.header), load_settings(course)
    columns, names = system.columns(table), list(grades)
    found: dict[str, Column] = {}
    if system.name == "moodle":
        if len(names) > 1:
            raise LadderError("A Moodle worksheet holds one assignment. Name it, and export each.")
        return {names[0]: columns[0]}
    for name in names:
        title = chosen or settings.of(name).column
        column = find_column(table, columns, title or name)
        if not column and not title and len(columns) == len(names) == 1:
            taken = any(find_column(table, columns, other) for other in course.assignments())
            fits = could_be_ours(table, columns[0], grades[name][0].max_score)
            column = columns[0] if fits and not taken else None
        if column and column not in found.values():
            found[name] = column
        else:
            notes.append(
                f"{table.name} has no column for {title or name}; it has {titles(table, columns)}. "
                "Name one with --column, or as the assignment's `column` in ladder.toml."
            )
    if not found:
        raise LadderError(notes[-1])
    return found


def _replies(course: Course, name: str, records: list[Record]) -> dict[str, str]:
    students = [record.student.id for record in records if record.status is not Status.MISSING]
    return {student: read_receipt(course.submitted(student, name)).reply_to for student in students}


def _zip_feedback(course: Course, name: str, records: list[Record], path: Path) -> str:
    """Name each page after the file that the student handed in, which is how an LMS places it."""
    assignment, replies = load_assignment(course, name), _replies(course, name, records)
    content, count = io.BytesIO(), 0
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for record in records:
            if (student := record.student.id) in replies:
                count += 1
                for page, html in feedback_files(course, assignment, record).items():
                    archive.writestr(f"{replies[student] or student + '/'}feedback-{page}", html)
    _write(path, content.getvalue())
    return f"Wrote {path}, with feedback for {count} students."


def _write(path: Path, content: bytes) -> None:
    try:
        write_whole(path, content)
    except OSError as error:
        raise LadderError(
            f"{path} cannot be written ({error.strerror}). Close it if it is open, or choose "
            "another place."
        ) from error
