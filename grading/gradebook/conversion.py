"""Begin the history of marks with what format 1 or stock nbgrader stored.

Format 1 kept ticks only as the first lines of a comment, so this is the one place that reads them.
"""

import re
import sqlite3
from collections import defaultdict
from dataclasses import replace

from grading.gradebook.history import LADDER, WHOLE, Action, Kind, Place, append, cell_id, deed
from grading.gradebook.scoring import Item, Mark, Rubric, Start
from grading.gradebook.slots import Slot, find_slot, keep_mark

TICK = re.compile(r"^✓ \(([+-]\d+(?:\.\d+)?)\) ([^\r\n]+)\r?\n?", re.MULTILINE)
MARKED = """
SELECT id FROM grade LEFT JOIN ladder_verdict ON grade_id = id
WHERE coalesce(manual_score, extra_credit, comment) IS NOT NULL
UNION ALL SELECT id FROM comment WHERE manual_comment != ''
"""
COLUMNS = """
SELECT (SELECT manual_score FROM grade WHERE id = :grade_id),
       (SELECT extra_credit FROM grade WHERE id = :grade_id),
       coalesce((SELECT manual_comment FROM comment WHERE id = :comment_id),
                (SELECT comment FROM ladder_verdict WHERE grade_id = :grade_id), '')
"""
PAST = """
SELECT past.*, coalesce(test.max_score, task.max_score) AS max_score FROM ladder_past_mark past
LEFT JOIN assignment ON assignment.name = past.assignment
LEFT JOIN notebook ON notebook.name = past.notebook AND assignment_id = assignment.id
LEFT JOIN base_cell cell
       ON cell.name = past.cell AND notebook_id = notebook.id AND type != 'SolutionCell'
LEFT JOIN grade_cells test ON test.id = cell.id LEFT JOIN task_cells task ON task.id = cell.id
"""
Items = dict[str, Item]


def convert_marks(db: sqlite3.Connection) -> None:
    """nbgrader's columns stay exactly as they are."""
    done = deed(LADDER, Action.IMPORT, "Took this over from an older gradebook")
    aside = deed(LADDER, Action.SET_ASIDE, "Set the mark aside, as the answer changed")
    rubrics: dict[int, Items] = defaultdict(dict)
    for assignment, *key, words, points, was in db.execute(
        "SELECT * FROM ladder_rubric"
    ).fetchall():
        source = None if was is None else (was, "")
        items = rubrics[cell_id(db, assignment, tuple(key))]
        items[words] = Item(words, words, points, source=source)

    slots = (find_slot(db, row_id) for (row_id,) in db.execute(MARKED).fetchall())
    by_id = {slot.id: slot for slot in slots if slot}
    current = [(slot, *_current(db, slot, rubrics[slot.place.cell])) for slot in by_id.values()]
    for row in db.execute(PAST).fetchall():
        cell = cell_id(db, row["assignment"], (row["notebook"], row["cell"]))
        place = Place(Kind.MARK, cell, row["student"], row["answer"])
        given = row["manual_score"], row["extra_credit"], row["comment"] or "", row["max_score"]
        own: Items = {}
        mark = _mark(*given, own)
        rubrics[cell] = own | rubrics[cell]
        append(db, place, done, "{}", mark.dump(), row["manual_score"])
        append(db, place, aside, mark.dump(), "{}")
    for slot, mark, points in current:
        append(db, slot.place, done, "{}", mark.dump(), points)
        keep_mark(db, slot.id, mark)
    for cell, items in rubrics.items():
        if items:
            append(db, Place(Kind.RUBRIC, cell), done, "[]", Rubric(tuple(items.values())).dump())

    accepted = Mark(accepted=True).dump()
    db.execute("UPDATE ladder_submission SET mark = ? WHERE accepted IS NOT NULL", [accepted])
    released = "SELECT assignment, student, accepted FROM ladder_submission WHERE accepted NOT NULL"
    for assignment, student, files in db.execute(released).fetchall():
        place = Place(Kind.SUBMISSION, cell_id(db, assignment, WHOLE), student, files, files)
        append(db, place, deed(LADDER, Action.ACCEPT, "Accepted the submission"), "{}", accepted)
    db.execute("DROP TABLE ladder_past_mark")
    db.execute("DROP TABLE ladder_rubric")


def _current(db: sqlite3.Connection, slot: Slot, items: Items) -> tuple[Mark, float | None]:
    points, extra, comment = db.execute(COLUMNS, vars(slot)).fetchone()
    mark = replace(_mark(points, extra, comment, slot.max_points, items), auto=slot.auto)
    if slot.is_decided_test and points is not None and not mark.items:
        mark = replace(mark, typed=None, override=points, remark="", reason=mark.remark)
    return mark, points


def _mark(
    points: float | None, extra: float | None, comment: str, out_of: float | None, items: Items
) -> Mark:
    """Points that are not what the ticks give were typed. This adds unknown ticks to `items`."""
    ticks = TICK.findall(comment)
    for worth, words in ticks:
        items.setdefault(words, Item(words, words, float(worth), source=(float(worth), "")))
    if points is None:  # any ticks gave no mark, so they stay as text
        return Mark(remark=comment.strip(), extra=extra)
    remark = TICK.sub("", comment).replace("\r\n", "\n").strip()
    keys = tuple(sorted({words for _, words in ticks}))
    mark = Mark(items=keys, remark=remark, extra=extra, out_of=out_of)
    if keys and not any(items[key].points >= 0 for key in keys):
        mark = replace(mark, start=Start.NONE)
    return (
        mark
        if Rubric(tuple(items.values())).points(mark) == points
        else replace(mark, typed=points)
    )
