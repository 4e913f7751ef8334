"""A question's rubric: the source's items, with the changes and additions made while marking."""

import difflib
import sqlite3
from dataclasses import replace
from typing import NamedTuple

from grading.assignments.model import Assignment, Question
from grading.gradebook import history
from grading.gradebook.database import transaction
from grading.gradebook.history import SOURCE, Action, Deed, Kind, Place, deed
from grading.gradebook.marks import current_slot, put_mark, take_in_formgrader
from grading.gradebook.records import read_scores
from grading.gradebook.scoring import Item, Rubric
from grading.gradebook.slots import fill_slot
from grading.gradebook.structure import registered_points

REWORDED = 0.8  # how alike two wordings must be to count as one item


class Repricing(NamedTuple):
    changed: int  # marks that followed the rubric
    kept: int  # typed or regraded ones that have a changed item


def read_rubric(db: sqlite3.Connection, assignment: str, question: Question) -> Rubric:
    """Of a change made here and a change to the source, the later counts."""
    stored = history.stored_rubrics(db, assignment).get(question.key, Rubric())
    wanted = {words: points for points, words in question.rubric}
    left, items = list(stored.entries), []
    for words, points in wanted.items():
        label = question.labels.get(words, "")
        new = Item(words, words, points, label, (points, label))
        if old := _same_item(new, left, wanted):
            left.remove(old)
            was_points, was_label = old.source or (None, None)
            new = replace(
                new,
                key=old.key,
                points=old.points if was_points == points else points,
                label=old.label if was_label == label else label,
            )
        items.append(new)
    items += [replace(item, removed=True) if item.source else item for item in left]
    return Rubric(tuple(items), stored.revision)


def _same_item(new: Item, known: list[Item], wanted: dict[str, float]) -> Item | None:
    """An item is known by its words, or if those were edited by its label or most of them."""
    for item in known:
        if new.words in (item.words, item.key):
            return item
    gone = {item.words: item for item in known if item.source and item.words not in wanted}
    labelled = [w for w, item in gone.items() if item.source and item.source[1] == new.label != ""]
    near = labelled or difflib.get_close_matches(new.words, gone, 1, REWORDED)
    return gone[near[0]] if near else None


def follow_source(db: sqlite3.Connection, assignment: Assignment) -> list[str]:
    """Take in the source's rubrics, and say how many marks that changed."""
    notes, name = [], assignment.name
    with transaction(db):
        take_in_formgrader(db)
        stored, registered = history.stored_rubrics(db, name), registered_points(db, name)
        for question in assignment.questions:
            if question.manual and question.key in registered:
                rubric = read_rubric(db, name, question)
                if rubric.entries != stored.get(question.key, Rubric()).entries:
                    done = deed(SOURCE, Action.EDIT, "Set the rubric")
                    if changed := put_rubric(db, name, question.key, rubric, done).changed:
                        notes.append(
                            f"{question.title}: the rubric in the source changed {changed} of the "
                            "marks."
                        )
    return notes


def put_rubric(
    db: sqlite3.Connection, assignment: str, key: tuple[str, str], rubric: Rubric, done: Deed
) -> Repricing:
    """Save a rubric. Every mark that was made from it follows."""
    changed = kept = 0
    with transaction(db):
        take_in_formgrader(db)
        cell = history.cell_id(db, assignment, key)
        old = history.stored_rubric(db, cell)
        history.append(db, Place(Kind.RUBRIC, cell), done, old.dump(), rubric.dump())
        followed = deed(done.who, Action.REPRICE, f"Changed the rubric: {done.what}")
        for _, score in read_scores(db, assignment, *key):
            mark = score.mark
            if old.given(mark) == rubric.given(mark):
                continue
            slot = current_slot(db, score.id)
            if rubric.points(mark) != score.manual:
                changed += 1
                put_mark(db, slot, mark, followed)
            else:
                kept += mark.typed is not None or mark.override is not None
                fill_slot(db, slot, mark)
    return Repricing(changed, kept)


def with_item(rubric: Rubric, item: Item) -> Rubric:
    entries = {each.key: each for each in (*rubric.entries, item)}
    return Rubric(tuple(entries.values()))
