"""A question's rubric: the source's items, with the changes and additions made while marking."""

import sqlite3
from collections.abc import Iterable

from grading.assignments.model import Question

Rubric = dict[str, float]
"""Each item's points, by its words."""

ITEMS_OF = "FROM ladder_rubric WHERE (assignment, notebook, cell) = (?, ?, ?)"


def read_rubric(db: sqlite3.Connection, assignment: str, question: Question) -> Rubric:
    """Of a change made here and a change to the source, the later counts."""
    rubric = source_rubric(question)
    changes = db.execute(
        f"SELECT words, points, source_points {ITEMS_OF} ORDER BY rowid",
        [assignment, *question.key],
    )
    return rubric | {words: points for words, points, was in changes if was == rubric.get(words)}


def source_rubric(question: Question) -> Rubric:
    return {words: points for points, words in question.rubric}


def save_item(
    db: sqlite3.Connection, assignment: str, question: Question, words: str, points: float
) -> None:
    db.execute(
        "INSERT INTO ladder_rubric VALUES (?, ?, ?, ?, ?, ?)"
        " ON CONFLICT (assignment, notebook, cell, words)"
        " DO UPDATE SET points = excluded.points, source_points = excluded.source_points",
        [assignment, *question.key, words, points, source_rubric(question).get(words)],
    )


def remove_item(db: sqlite3.Connection, assignment: str, question: Question, words: str) -> None:
    """Answers that were given the item keep it."""
    db.execute(f"DELETE {ITEMS_OF} AND words = ?", [assignment, *question.key, words])


def total(items: Iterable[tuple[float, str]], most: float) -> float:
    """
    >>> total([(3, "Sound."), (2, "Neat.")], most=4), total([(-1, "No reasons.")], most=4)
    (4, 0)
    """
    return min(most, max(0, round(sum(points for points, _ in items), 6)))
