"""Find when each student handed in and when their work was due, and apply the late policy."""

import sqlite3
from collections import defaultdict
from datetime import datetime
from pathlib import Path

from grading.assignments.model import Assignment
from grading.common.errors import LadderError
from grading.common.paths import Course
from grading.common.settings import FILE, Settings, load_settings
from grading.common.wording import some
from grading.gradebook.late import Lateness, days_late, percent_lost, save_lateness, submission_ids
from grading.gradebook.people import People
from grading.lms.attempts import read_receipt, read_time
from grading.lms.times import read_stamp

REMEDY = "Give times under [assignments.{name}.handed_in] in " + FILE + "."
LATE = "Late: {who}."
MARKED = "Canvas marks these late but gives no time, so one day at most counts: {who}. " + REMEDY
UNKNOWN = "No hand-in time is known, so no late penalty applies, for {who}. " + REMEDY
STRANGERS = FILE + (
    ": under [assignments.{name}], no one student in the gradebook is called {who}. Use the id in "
    "the `student` column of `ladder export`, or give a roster with --roster."
)


def apply_deadlines(course: Course, assignment: Assignment, db: sqlite3.Connection) -> list[str]:
    """Bring every submission's time and penalty up to date, and say who was late."""
    settings, name = load_settings(course), assignment.name
    own = settings.of(name)
    extensions, strangers = _by_student(own.extensions, db)
    stated, more_strangers = _by_student(own.handed_in, db)
    found, listed = {}, defaultdict(list)
    for student, key in submission_ids(db, name).items():
        folder = course.submitted(student, name)
        time = stated.get(student) or read_stamp(read_time(folder), settings.timezone)
        due, percent = extensions.get(student, own.due), 0.0
        if due:
            days, remark = _days(time, due, folder, student in extensions, settings)
            percent = percent_lost(days, settings.late) if days else 0
            if days:
                cost = f", -{percent:g}%" if percent else ""
                listed[remark].append(f"{student} ({days} d{cost})")
            elif days is None:
                listed[remark].append(student + (" (perhaps excused)" if remark is MARKED else ""))
        found[key] = Lateness(time, due, percent)
    sentences = [
        remark.format(who=some(who, most or len(who)), name=name)
        for remark, most in ((LATE, 0), (MARKED, 0), (UNKNOWN, 10))
        if (who := listed[remark])
    ]
    if strangers := strangers + more_strangers:
        # Someone with an extension may have handed in nothing yet. But a misspelt id costs points.
        sentences.append(STRANGERS.format(who=", ".join(map(repr, strangers)), name=name))
        if any(late.percent for late in found.values()):
            raise LadderError(sentences[-1])
    save_lateness(db, assignment, own.due, found)
    return sentences


def _days(
    time: datetime | None, due: datetime, folder: Path, extended: bool, settings: Settings
) -> tuple[int | None, str]:
    """The days late, if they are known, and the sentence in which the summary lists them."""
    if time:
        return days_late(time, due, settings.late, settings.timezone), LATE
    if (receipt := read_receipt(folder)).clock != "serial":
        return None, UNKNOWN
    # Canvas says only whether it is late, and late work has begun at least one day.
    may_be_excused = receipt.late and (extended or settings.late.grace_minutes)
    return None if may_be_excused else int(receipt.late), MARKED


def _by_student(
    times: dict[str, datetime], db: sqlite3.Connection
) -> tuple[dict[str, datetime], list[str]]:
    """The times by gradebook id, and the names that fit nobody or several."""
    found: dict[str, datetime] = {}
    strangers: list[str] = []
    if not times:
        return found, strangers
    people = People(db)
    for name, time in times.items():
        students = people.called(name)
        if students and (ids := people.same_person(students[0])).issuperset(students):
            found |= dict.fromkeys(ids, time)
        else:
            strangers.append(name)
    return found, strangers
