"""Keep what a grade sheet says of each student's attempt in that attempt's folder."""

import json
import sqlite3
from dataclasses import replace
from pathlib import Path

from grading.common.files import write_whole
from grading.common.paths import Course
from grading.common.wording import some
from grading.gradebook.people import People
from grading.gradebook.results import mark_as_waiting
from grading.lms.attempts import read_receipt, read_time, write_time
from grading.lms.roster import persons_in
from grading.lms.systems import system_of
from grading.lms.systems.base import Remarks
from grading.lms.table import Table
from grading.lms.times import read_stamp

REMARKS = ".remarks.json"
DRAFT = "Moodle shows this work as a draft, which was never submitted."


def read_remarks(folder: Path) -> Remarks:
    try:
        return Remarks(**json.loads((folder / REMARKS).read_bytes()))
    except FileNotFoundError:
        return Remarks()


def hold_for(folder: Path) -> str:
    """Why the instructor must decide whether this work counts, if they must."""
    return DRAFT if read_remarks(folder).draft else ""


def keep_remarks(
    course: Course, assignment: str, db: sqlite3.Connection, table: Table, *, as_roster: bool
) -> list[str]:
    """A roster goes with the download. Any other sheet may be older or newer, so it only adds."""
    people, system = People(db), system_of(table.header)
    folders = {s: course.submitted(s, assignment) for s in course.students(assignment)}
    persons, drafts = persons_in(table, assignment), []
    system.check(table, persons, [read_receipt(folder).reply_to for folder in folders.values()])
    ids = people.enrol(persons.values(), add=False)
    times, remarks = system.times(table), system.remarks(table)
    for row, person in persons.items():
        for student in people.same_person(ids.get(person, "")) & folders.keys():
            folder = folders.pop(student)
            old = read_remarks(folder)
            new = remarks.get(row, old)
            time, known = read_stamp(times[row]), read_stamp(read_time(folder))
            if time and known and time < known:  # the sheet speaks of an earlier attempt
                new = old
            elif as_roster:
                write_time(folder, times[row])
            else:
                new = replace(old, due=max(old.due, new.due), draft=old.draft or new.draft)
            if new.draft != old.draft:
                mark_as_waiting(db, assignment, [student])
                drafts += [student] if new.draft else []
            if new != old:
                write_whole(folder / REMARKS, json.dumps(vars(new)).encode())
    if as_roster:
        unlisted = f"Handed in, but under an id that is not on the roster: {', '.join(folders)}."
        return [unlisted] if folders else []
    return [f"{table.name} shows drafts, which must be held: {some(drafts)}."] if drafts else []
