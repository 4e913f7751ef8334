"""Answers drawn to be marked a second time. A second mark changes no score."""

import sqlite3
from collections.abc import Iterable
from typing import NamedTuple

from grading.gradebook import history
from grading.gradebook.history import Deed, Kind, Place
from grading.gradebook.scoring import NO_MARK, Mark, load_mark
from grading.gradebook.slots import Slot

SAMPLE = """
SELECT student, answer, settled, (
    SELECT after FROM ladder_history event WHERE kind = 'second'
    AND (event.student, event.cell, event.answer) IS (drawn.student, drawn.cell, drawn.answer)
    ORDER BY id DESC LIMIT 1)
FROM ladder_sample drawn JOIN ladder_cell ON id = cell
WHERE (assignment, notebook, name) = (?, ?, ?)
"""


class Drawn(NamedTuple):
    answer: str | None
    settled: bool  # whether the instructor has chosen between the two marks
    second: Mark


def add_to_sample(db: sqlite3.Connection, slots: Iterable[Slot]) -> None:
    rows = [(slot.place.cell, slot.place.student, slot.place.answer) for slot in slots]
    db.executemany("REPLACE INTO ladder_sample VALUES (?, ?, ?, 0)", rows)


def read_sample(db: sqlite3.Connection, assignment: str, key: tuple[str, str]) -> dict[str, Drawn]:
    """By student."""
    rows = db.execute(SAMPLE, [assignment, *key])
    return {row[0]: Drawn(row[1], bool(row[2]), load_mark(row[3])) for row in rows}


def second_mark(db: sqlite3.Connection, place: Place) -> Mark:
    events = history.events_at(db, place._replace(kind=Kind.SECOND))
    marks = [load_mark(event.after) for event in events if event.place.answer == place.answer]
    return marks[-1] if marks else NO_MARK


def put_second_mark(db: sqlite3.Connection, slot: Slot, mark: Mark, done: Deed) -> None:
    place, before = slot.place._replace(kind=Kind.SECOND), second_mark(db, slot.place)
    history.append(db, place, done, before.dump(), mark.dump(), slot.rubric.points(mark))
    settle(db, slot, False)


def settle(db: sqlite3.Connection, slot: Slot, settled: bool = True) -> None:
    db.execute(
        "UPDATE ladder_sample SET settled = ? WHERE cell = ? AND student = ?",
        [settled, slot.place.cell, slot.place.student],
    )
