"""Write what a person decides, here or in formgrader. Each decision first enters the history."""

import re
import sqlite3
from collections.abc import Iterable
from dataclasses import asdict, replace

from grading.common.errors import LadderError
from grading.gradebook import history
from grading.gradebook.database import transaction
from grading.gradebook.history import (
    FORMGRADER,
    INSTRUCTOR,
    LADDER,
    WHOLE,
    Action,
    Deed,
    Kind,
    Place,
    deed,
)
from grading.gradebook.records import Student
from grading.gradebook.scoring import NO_MARK, Mark, Start, load_mark
from grading.gradebook.slots import Slot, fill_slot, find_slot, item_lines

SAVE_STUDENT = """
INSERT INTO student (id, first_name, last_name, email, lms_user_id)
VALUES (:id, nullif(:first_name, ''), nullif(:last_name, ''), nullif(:email, ''),
        nullif(:lms_user_id, ''))
ON CONFLICT (id) DO UPDATE SET
    first_name = coalesce(excluded.first_name, first_name),
    last_name = coalesce(excluded.last_name, last_name),
    email = coalesce(excluded.email, email),
    lms_user_id = coalesce(excluded.lms_user_id, lms_user_id)
"""


def save_students(db: sqlite3.Connection, students: Iterable[Student]) -> None:
    """Add students, or fill in their details. An empty field keeps what is there."""
    with transaction(db):
        db.executemany(SAVE_STUDENT, map(asdict, students))


def current_slot(db: sqlite3.Connection, score_id: str) -> Slot:
    take_in_formgrader(db)
    if slot := find_slot(db, score_id):
        return slot
    raise LadderError("That answer is no longer in the gradebook. Look again.")


def put_mark(db: sqlite3.Connection, slot: Slot, mark: Mark, done: Deed) -> None:
    with transaction(db):
        history.append(
            db, slot.place, done, slot.mark.dump(), mark.dump(), slot.rubric.points(mark)
        )
        fill_slot(db, slot, mark)


def save_mark(
    db: sqlite3.Connection, score_id: str, points: float | None, who: str = INSTRUCTOR
) -> None:
    """Set the points outright, as formgrader does. None takes the mark back."""
    with transaction(db):
        _set_points(db, current_slot(db, score_id), points, who)


def save_comment(db: sqlite3.Connection, score_id: str, text: str, who: str = INSTRUCTOR) -> None:
    """Comment on an answer, as formgrader does. The student will read it."""
    with transaction(db):
        _set_comment(db, current_slot(db, score_id), text, who)


def take_in_formgrader(db: sqlite3.Connection) -> None:
    """Enter in the history what other programs have written to nbgrader's columns."""
    query = "SELECT row_id, field, value, out_of, at FROM ladder_outside_change ORDER BY id"
    if not db.execute(f"{query} LIMIT 1").fetchall():
        return
    with transaction(db):
        changes = db.execute(query).fetchall()
        db.execute("DELETE FROM ladder_outside_change")
        for row_id, field, value, out_of, at in changes:
            if not (slot := find_slot(db, row_id)):
                continue
            if field == "manual_score":
                _set_points(db, replace(slot, max_points=out_of), value, FORMGRADER, at)
            elif field == "manual_comment":
                _set_comment(db, slot, value or "", FORMGRADER, at)
            else:
                what = f"Gave {value:g} of extra credit" if value else "Took extra credit back"
                done = deed(FORMGRADER, Action.POINTS, what, at)
                put_mark(db, slot, replace(slot.mark, extra=value), done)


def _set_points(
    db: sqlite3.Connection, slot: Slot, points: float | None, who: str, at: str = ""
) -> None:
    mark = replace(
        slot.mark, override=None, reason="", by=who, out_of=slot.max_points, auto=slot.auto
    )
    if points is None:
        mark = replace(mark, start=Start.UNMARKED, items=(), typed=None)
        done = deed(who, Action.POINTS, "Took the mark back", at)
    elif slot.is_decided_test:
        mark = replace(mark, override=points)
        done = deed(who, Action.OVERRIDE, f"Overrode the score with {points:g}", at)
    else:
        mark, done = replace(mark, typed=points), deed(who, Action.POINTS, f"Typed {points:g}", at)
    put_mark(db, slot, mark, done)


def _set_comment(db: sqlite3.Connection, slot: Slot, text: str, who: str, at: str = "") -> None:
    """Formgrader's box also holds the items and the reason that Ladder wrote there."""
    ours = item_lines(slot.mark, slot.rubric).splitlines()
    text = "\n".join(line for line in text.splitlines() if line.strip() not in ours)
    if slot.mark.reason:
        text = re.sub(rf"(?m)^{re.escape(slot.mark.reason)}$\n*", "", text, count=1)
    remark = text.strip()
    what = f"Commented: {remark}" if remark else "Removed the comment"
    put_mark(db, slot, replace(slot.mark, remark=remark), deed(who, Action.COMMENT, what, at))


def follow_answer(db: sqlite3.Connection, slot_id: str, old: tuple[str, str] | None) -> None:
    """After grading: set aside a mark on a replaced answer, and bring back one on this answer.

    `old` holds the digests of the answer and files that the slot had, unless the slot is new.
    """
    slot = find_slot(db, slot_id)
    if not slot or not (events := history.events_at(db, slot.place)):
        return
    was = slot.place._replace(answer=old[0], files=old[1]) if old else events[-1].place
    mark = load_mark(events[-1].after)
    if mark and not was.holds_same_answer(slot.place):
        done = deed(LADDER, Action.SET_ASIDE, "Set the mark aside, as the answer changed")
        history.append(db, was, done, mark.dump(), NO_MARK.dump())
        mark = NO_MARK
    if not mark and (mark := _last_mark_on(slot.place, events)):
        done = deed(LADDER, Action.RESTORE, "Brought back the mark that this answer had")
        history.append(db, slot.place, done, NO_MARK.dump(), mark.dump(), slot.rubric.points(mark))
    fill_slot(db, slot, mark)


def _last_mark_on(place: Place, events: list[history.Event]) -> Mark:
    for event in reversed(events):
        if event.place.answer is not None and event.place.holds_same_answer(place):
            return load_mark(event.before if event.deed.action is Action.SET_ASIDE else event.after)
    return NO_MARK


def submission_mark(db: sqlite3.Connection, assignment: str, student: str) -> tuple[Place, Mark]:
    """What was decided about these files as a whole. It ends when they change."""
    row = db.execute(
        "SELECT files, iif(accepted IS files, mark, NULL) FROM ladder_submission"
        " WHERE assignment = ? AND student = ?",
        [assignment, student],
    ).fetchone()
    files, mark = row or (None, None)
    place = Place(Kind.SUBMISSION, history.cell_id(db, assignment, WHOLE), student, files, files)
    return place, load_mark(mark)


def put_submission_mark(
    db: sqlite3.Connection, assignment: str, student: str, mark: Mark, done: Deed
) -> None:
    with transaction(db):
        place, before = submission_mark(db, assignment, student)
        history.append(db, place, done, before.dump(), mark.dump(), mark.override)
        db.execute(
            "UPDATE ladder_submission SET accepted = files, mark = ?"
            " WHERE assignment = ? AND student = ?",
            [mark.dump(), assignment, student],
        )


def release_hold(
    db: sqlite3.Connection, assignment: str, student: str, who: str = INSTRUCTOR
) -> None:
    """Accept a held submission as it was graded."""
    with transaction(db):
        if not (mark := submission_mark(db, assignment, student)[1]).accepted:
            done = deed(who, Action.ACCEPT, "Accepted the submission as graded")
            put_submission_mark(db, assignment, student, replace(mark, accepted=True), done)
