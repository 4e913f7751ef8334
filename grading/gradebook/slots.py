"""Where one student's mark on one cell is kept in nbgrader's tables, and how it is put there."""

import sqlite3
from dataclasses import dataclass

from grading.gradebook.history import Kind, Place, cell_id, stored_rubric
from grading.gradebook.scoring import Mark, Rubric, load_mark

# An autograded answer has a comment but no grade, and a test has a grade but no comment.
SLOT = """
WITH named(copy, cell) AS (
    SELECT notebook_id, cell_id FROM grade WHERE id = :id
    UNION ALL SELECT notebook_id, cell_id FROM comment WHERE id = :id)
SELECT assignment.name, notebook.name, cell.name, student_id, answer, files, verdict.mark,
       grade.id, comment.id, coalesce(test.max_score, task.max_score), auto_score
FROM named
JOIN base_cell cell ON cell.id = named.cell
JOIN notebook ON notebook.id = cell.notebook_id
JOIN assignment ON assignment.id = notebook.assignment_id
JOIN submitted_notebook copy ON copy.id = named.copy
JOIN submitted_assignment handed ON handed.id = copy.assignment_id
LEFT JOIN base_cell graded
       ON (graded.name, graded.notebook_id) = (cell.name, notebook.id)
       AND graded.type != 'SolutionCell'
LEFT JOIN base_cell box
       ON (box.name, box.notebook_id) = (cell.name, notebook.id) AND box.type != 'GradeCell'
LEFT JOIN grade ON grade.cell_id = graded.id AND grade.notebook_id = copy.id
LEFT JOIN comment ON comment.cell_id = box.id AND comment.notebook_id = copy.id
LEFT JOIN grade_cells test ON test.id = graded.id
LEFT JOIN task_cells task ON task.id = graded.id
LEFT JOIN ladder_verdict verdict ON verdict.grade_id = coalesce(grade.id, comment.id)
"""


@dataclass(frozen=True)
class Slot:
    place: Place
    mark: Mark
    rubric: Rubric
    grade_id: str | None
    comment_id: str | None
    max_points: float | None
    auto: float | None

    @property
    def id(self) -> str:
        return self.grade_id or self.comment_id or ""

    @property
    def is_decided_test(self) -> bool:
        return self.comment_id is None and self.auto is not None


def find_slot(db: sqlite3.Connection, row_id: str) -> Slot | None:
    """Given the id of its grade or of its comment."""
    if not (row := db.execute(SLOT, {"id": row_id}).fetchone()):
        return None
    assignment, notebook, name, student, answer, files, mark, *rest = row
    cell = cell_id(db, assignment, (notebook, name))
    place = Place(Kind.MARK, cell, student, answer, files)
    return Slot(place, load_mark(mark), stored_rubric(db, cell), *rest)


def fill_slot(db: sqlite3.Connection, slot: Slot, mark: Mark) -> None:
    """Write a mark to nbgrader's columns, so that formgrader agrees."""
    (waiting,) = db.execute("SELECT coalesce(max(id), 0) FROM ladder_outside_change").fetchone()
    text = "\n\n".join(filter(None, [item_lines(mark, slot.rubric), mark.remark, mark.reason]))
    db.execute(
        "UPDATE grade SET manual_score = :points, extra_credit = :extra,"
        " needs_manual_grade = coalesce(:points, auto_score) IS NULL WHERE id = :id",
        {"points": slot.rubric.points(mark), "extra": mark.extra, "id": slot.grade_id},
    )
    db.execute(
        "UPDATE comment SET manual_comment = ? WHERE id = ?", [text or None, slot.comment_id]
    )
    keep_mark(db, slot.id, mark)
    db.execute("DELETE FROM ladder_outside_change WHERE id > ?", [waiting])  # these were our own


def keep_mark(db: sqlite3.Connection, slot_id: str, mark: Mark) -> None:
    db.execute(
        "INSERT INTO ladder_verdict (grade_id, mark) VALUES (?, ?)"
        " ON CONFLICT (grade_id) DO UPDATE SET mark = excluded.mark",
        [slot_id, mark.dump()],
    )


def item_lines(mark: Mark, rubric: Rubric) -> str:
    """For formgrader to show. No tick is ever read back from them."""
    return "\n".join(f"✓ ({item.points:+g}) {item.words}" for item in rubric.given(mark))
