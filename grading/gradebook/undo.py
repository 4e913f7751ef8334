"""Undo one change, and leave what was done since. The undoing enters the history too."""

import sqlite3
from dataclasses import replace

from grading.common.errors import LadderError
from grading.gradebook import history
from grading.gradebook.history import Action, Event, Kind, deed
from grading.gradebook.marks import current_slot, put_mark, put_submission_mark, submission_mark
from grading.gradebook.records import read_records
from grading.gradebook.rubrics import put_rubric, with_item
from grading.gradebook.samples import put_second_mark, second_mark
from grading.gradebook.scoring import Mark, Rubric, load_mark, load_rubric

CHANGED_SINCE = "That has been changed again since. Undo the later change first."
REPLACED = "That was done to work which has since been replaced, so there is nothing to undo."
DECISIONS = ("start", "typed", "remark", "override", "reason", "extra", "accepted")
CIRCUMSTANCES = ("by", "out_of", "auto")


def undo(db: sqlite3.Connection, assignment: str, events: list[Event], who: str) -> None:
    """Undo these events of one deed. The caller holds a transaction."""
    if not events or not events[0].can_be_undone:
        raise LadderError("There is nothing to undo.")
    done = deed(who, Action.UNDO, f"Undid “{events[0].deed.what}”", undoes=events[0].deed.id)
    for event in events:
        kind, student = event.place.kind, event.place.student
        if kind is Kind.RUBRIC:
            now = history.stored_rubric(db, event.place.cell)
            put_rubric(db, assignment, event.key, _rubric_without(event, now), done)
        elif kind is Kind.SUBMISSION:
            place, mark = submission_mark(db, assignment, student)
            put_submission_mark(db, assignment, student, _without(event, place, mark), done)
        else:
            slot = current_slot(db, _slot_id(db, assignment, event))
            if kind is Kind.SECOND:
                mark = _without(event, slot.place, second_mark(db, slot.place))
                put_second_mark(db, slot, mark, done)
            else:
                put_mark(db, slot, _without(event, slot.place, slot.mark), done)


def undone(events: list[Event]) -> set[str]:
    """The deeds among these that stand undone."""
    found: set[str] = set()
    for event in reversed(events):
        if event.deed.undoes and event.deed.id not in found:
            found.add(event.deed.undoes)
    return found


def _slot_id(db: sqlite3.Connection, assignment: str, event: Event) -> str:
    for record in read_records(db, assignment, event.place.student):
        if found := record.scores.get(event.key) or record.comments.get(event.key):
            return found.id
    raise LadderError(REPLACED)


def _without(event: Event, place: history.Place, now: Mark) -> Mark:
    if not event.place.holds_same_answer(place):
        raise LadderError(REPLACED)
    before, after, back = load_mark(event.before), load_mark(event.after), {}
    for name in DECISIONS + CIRCUMSTANCES:
        if getattr(before, name) != getattr(after, name):
            if getattr(now, name) == getattr(after, name):
                back[name] = getattr(before, name)
            elif name in DECISIONS:
                raise LadderError(CHANGED_SINCE)
    given, taken = set(after.items) - set(before.items), set(before.items) - set(after.items)
    if not given <= set(now.items) or taken & set(now.items):
        raise LadderError(CHANGED_SINCE)
    if replace(now, remark="") != replace(after, remark=""):  # later points keep their marker
        back = {name: value for name, value in back.items() if name in DECISIONS}
    return replace(now, items=tuple(sorted(set(now.items) - given | taken)), **back)


def _rubric_without(event: Event, now: Rubric) -> Rubric:
    before = load_rubric(event.before)
    for item in load_rubric(event.after).entries:
        if (was := before.item(item.key)) != item:
            if now.item(item.key) != item:
                raise LadderError(CHANGED_SINCE)
            now = with_item(now, was or replace(item, removed=True))
    return now
