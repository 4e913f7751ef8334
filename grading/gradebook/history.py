"""The history of marks: who did what to which answer, and when. Nothing in it ever changes."""

import sqlite3
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import StrEnum
from typing import NamedTuple
from uuid import uuid4

from grading.gradebook.scoring import Rubric, load_rubric

INSTRUCTOR, FORMGRADER, LADDER, SOURCE = "Instructor", "Formgrader", "Ladder", "The source"
WHOLE = ("", "")  # in place of a notebook and a cell, for a submission as a whole


class Kind(StrEnum):
    """What an event changed. The latest event of a kind holds its current state."""

    MARK = "mark"
    SECOND = "second"  # a second marker's, which counts for nothing
    SUBMISSION = "submission"
    RUBRIC = "rubric"


class Action(StrEnum):
    TICK = "tick"
    POINTS = "points"
    OVERRIDE = "override"
    COMMENT = "comment"
    CONFIRM = "confirm"
    ACCEPT = "accept"
    EDIT = "edit"  # of a rubric
    UNDO = "undo"
    # Nobody did the rest to this answer, so they are not undone here.
    IMPORT = "import"
    REPRICE = "reprice"
    SET_ASIDE = "set aside"
    RESTORE = "restore"


AUTOMATIC = {Action.IMPORT, Action.REPRICE, Action.SET_ASIDE, Action.RESTORE}


class Place(NamedTuple):
    """What a mark is on."""

    kind: Kind
    cell: int  # in ladder_cell, which outlasts a renaming
    student: str = ""
    answer: str | None = None  # digests; None for work that stock nbgrader graded
    files: str | None = None

    def holds_same_answer(self, other: "Place") -> bool:
        """The same files hold the same answer, even if a newer Ladder gives it another digest."""
        same_files = self.files is not None and self.files == other.files
        return self.answer in (None, other.answer) or same_files


class Deed(NamedTuple):
    """One thing that someone did, perhaps to several identical answers."""

    who: str
    action: Action
    what: str  # in words
    at: str
    id: str
    undoes: str | None = None


def deed(who: str, action: Action, what: str, at: str = "", undoes: str | None = None) -> Deed:
    now = f"{datetime.now(UTC):%Y-%m-%d %H:%M:%S}"
    return Deed(who, action, what, at or now, uuid4().hex, undoes)


@dataclass(frozen=True)
class Event:
    id: int
    place: Place
    deed: Deed
    before: str  # a dumped Mark or Rubric
    after: str
    points: float | None
    key: tuple[str, str]  # the notebook and cell, as they are called now

    @property
    def time(self) -> datetime:
        return datetime.fromisoformat(self.deed.at).replace(tzinfo=UTC)

    @property
    def can_be_undone(self) -> bool:
        return self.deed.action not in AUTOMATIC and self.deed.who != SOURCE


EVENTS = """
SELECT event.id, kind, cell, student, answer, files, who, action, what, at, deed, undoes,
       before, after, points, notebook, name
FROM ladder_history event JOIN ladder_cell ON ladder_cell.id = cell WHERE {} ORDER BY event.id
"""


def cell_id(db: sqlite3.Connection, assignment: str, key: tuple[str, str]) -> int:
    columns, values = "(assignment, notebook, name)", [assignment, *key]
    known = db.execute(f"SELECT id FROM ladder_cell WHERE {columns} = (?, ?, ?)", values).fetchone()
    if known:
        return known[0]
    return db.execute(f"INSERT INTO ladder_cell {columns} VALUES (?, ?, ?)", values).lastrowid or 0


def append(
    db: sqlite3.Connection,
    place: Place,
    done: Deed,
    before: str,
    after: str,
    points: float | None = None,
) -> None:
    db.execute(
        "INSERT INTO ladder_history (kind, cell, student, answer, files, who, action, what, at,"
        " deed, undoes, before, after, points) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        [*place, *done, before, after, points],
    )


def events_at(db: sqlite3.Connection, place: Place) -> list[Event]:
    """Those on earlier answers to the same question too, oldest first."""
    return _events(db, "(kind, cell, student) = (?, ?, ?)", *place[:3])


def events_of_student(db: sqlite3.Connection, assignment: str, student: str) -> list[Event]:
    return _events(db, "student = ? AND assignment = ?", student, assignment)


def events_of_deed(db: sqlite3.Connection, deed_id: str) -> list[Event]:
    return _events(db, "deed = ?", deed_id)


def last_event(db: sqlite3.Connection) -> int:
    return db.execute("SELECT coalesce(max(id), 0) FROM ladder_history").fetchone()[0]


def students_changed(db: sqlite3.Connection, since: int) -> set[str]:
    """Whose marks later events touched. A rubric's events count as the student ""."""
    rows = db.execute("SELECT student FROM ladder_history WHERE id > ?", [since])
    return {student for (student,) in rows}


def stored_rubric(db: sqlite3.Connection, cell: int) -> Rubric:
    latest = db.execute(
        "SELECT after, id FROM ladder_history WHERE (student, cell, kind) = ('', ?, 'rubric')"
        " ORDER BY id DESC LIMIT 1",
        [cell],
    ).fetchone()
    return load_rubric(*latest) if latest else Rubric()


def stored_rubrics(db: sqlite3.Connection, assignment: str) -> dict[tuple[str, str], Rubric]:
    rows = db.execute(
        "SELECT notebook, name, after, max(event.id) FROM ladder_history event"
        " JOIN ladder_cell ON ladder_cell.id = cell"
        " WHERE student = '' AND assignment = ? GROUP BY cell",
        [assignment],
    )
    return {(book, name): load_rubric(after, revision) for book, name, after, revision in rows}


def _events(db: sqlite3.Connection, condition: str, *values: object) -> list[Event]:
    return [
        Event(
            row[0],
            Place(Kind(row[1]), *row[2:6]),
            Deed(row[6], Action(row[7]), *row[8:12]),
            row[12],
            row[13],
            row[14],
            (row[15], row[16]),
        )
        for row in db.execute(EVENTS.format(condition), values)
    ]
