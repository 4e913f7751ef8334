"""Write grades as plain CSV or into the LMS's own sheet, and zip the feedback for upload."""

import sqlite3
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
from grading.gradebook.records import Record
from grading.gradebook.structure import is_registered
from grading.lms.feedback_zip import zip_feedback
from grading.lms.fill import could_be_ours, fill, find_column, spelled, titles
from grading.lms.groups import unshared_work
from grading.lms.remarks import keep_remarks
from grading.lms.roster import persons_in, read_sheet
from grading.lms.standing import update_standing
from grading.lms.systems import system_called, system_of
from grading.lms.table import Column, Table, as_text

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
        given = _read_sheet(sheet, lms) if sheet else None
        notes = []
        if given and len(names) == 1 and system_of(given.header).name == "moodle":
            notes += keep_remarks(course, names[0], db, given, as_roster=False)
        grades = _read_grades(course, names, db, notes)
        if lms or given:
            people = People(db)
            table = given or _new_sheet(grades, people, lms or "")
            system, filled = system_of(table.header), {}
            for name, target in _columns(course, table, grades, column, notes).items():
                persons = persons_in(table, name)
                filled[target], sentences = fill(table, target, persons, grades[name], people)
                notes += sentences + unshared_work(course, name, people)
            table, sentences = system.for_upload(table, filled)
            notes += sentences
        else:
            table = _plain_table(grades)
        _write(output, table.encode())
        notes.append(f"Wrote {output}.")
        if feedback:
            for name, records in grades.items():
                stem = feedback.stem if len(names) == 1 else f"{feedback.stem}-{name}"
                content, count, left = zip_feedback(course, load_assignment(course, name), records)
                _write(path := feedback.with_stem(stem), content)
                notes += [f"Wrote {path}, with feedback for {count} students.", *left]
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
    course: Course, names: list[str], db: sqlite3.Connection, notes: list[str]
) -> Grades:
    grades = {}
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
    return grades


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


def _read_sheet(path: Path, lms: str | None) -> Table:
    wanted, table = system_called(lms) if lms else None, read_sheet(path)
    found = system_of(table.header).name
    if found == "plain" or (wanted and found != wanted.name):
        raise LadderError(
            f"{path} is not the grade sheet of {lms or 'a system that Ladder knows'}. "
            "Export the grades from the LMS, and give that file as it is."
        )
    return table


def _new_sheet(grades: Grades, people: People, lms: str) -> Table:
    students = sorted({record.student.id for records in grades.values() for record in records})
    points = {name: spelled(records[0].max_score) for name, records in grades.items()}
    table = system_called(lms).new_sheet(people, students, points)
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


def _write(path: Path, content: bytes) -> None:
    try:
        write_whole(path, content)
    except OSError as error:
        raise LadderError(
            f"{path} cannot be written ({error.strerror}). Close it if it is open, or choose "
            "another place."
        ) from error
