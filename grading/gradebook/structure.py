"""Keep the gradebook's picture of an assignment in step with the source, losing no mark."""

import json
import sqlite3

from grading.assignments.model import Assignment, Cell, Notebook, Role
from grading.gradebook.database import find_or_add, new_id, transaction
from grading.gradebook.records import GRADED_CELLS

TABLES = {"GradeCell": "grade_cells", "SolutionCell": "solution_cells", "TaskCell": "task_cells"}
TYPES = {
    Role.TEST: ["GradeCell"],
    Role.ANSWER: ["SolutionCell"],
    Role.WRITTEN: ["GradeCell", "SolutionCell"],
    Role.TASK: ["TaskCell"],
}


def is_registered(db: sqlite3.Connection, assignment: str) -> bool:
    return bool(db.execute("SELECT 1 FROM assignment WHERE name = ?", [assignment]).fetchone())


def registered_points(db: sqlite3.Connection, assignment: str) -> dict[tuple[str, str], float]:
    """What each question is worth in the gradebook, by `Question.key`."""
    rows = db.execute(
        f"""SELECT notebook.name, base_cell.name, max_score FROM {GRADED_CELLS}
            JOIN base_cell USING (id) JOIN notebook ON notebook.id = notebook_id
            JOIN assignment ON assignment.id = assignment_id WHERE assignment.name = ?""",
        [assignment],
    )
    return {(notebook, cell): points for notebook, cell, points in rows}


def register(db: sqlite3.Connection, assignment: Assignment) -> None:
    """Unlike nbgrader, this allows cells to be added and removed after grading."""
    with transaction(db):
        db.execute(
            "INSERT OR IGNORE INTO assignment (id, name, course_id) VALUES (?, ?, ?)",
            [new_id(), assignment.name, *db.execute("SELECT min(id) FROM course").fetchone()],
        )
        assignment_id = find_or_add(db, "assignment", name=assignment.name)
        notebooks = {notebook.name: notebook for notebook in assignment.notebooks}
        for name in notebooks:
            find_or_add(db, "notebook", name=name, assignment_id=assignment_id)
        known = db.execute("SELECT id, name FROM notebook WHERE assignment_id = ?", [assignment_id])
        for notebook_id, name in known.fetchall():
            _register_cells(
                db, assignment.name, notebook_id, notebooks.get(name, Notebook(name, {}, ()))
            )
            if name not in notebooks:
                db.execute("DELETE FROM submitted_notebook WHERE notebook_id = ?", [notebook_id])
                db.execute("DELETE FROM notebook WHERE id = ?", [notebook_id])


def _register_cells(
    db: sqlite3.Connection, assignment: str, notebook_id: str, notebook: Notebook
) -> None:
    kernelspec = json.dumps(notebook.metadata.get("kernelspec", {}))
    db.execute("UPDATE notebook SET kernelspec = ? WHERE id = ?", [kernelspec, notebook_id])
    current = {
        _register_cell(db, notebook_id, cell, kind)
        for cell in notebook.cells
        for kind in TYPES.get(cell.role, [])
    }
    known = db.execute("SELECT id FROM base_cell WHERE notebook_id = ?", [notebook_id]).fetchall()
    removed = [{"id": id, "assignment": assignment} for (id,) in known if id not in current]
    db.executemany(KEEP_MARKS, removed)
    db.executemany(
        "DELETE FROM ladder_verdict WHERE grade_id IN (SELECT id FROM grade WHERE cell_id = :id)",
        removed,
    )
    for table in ("grade", "comment"):
        db.executemany(f"DELETE FROM {table} WHERE cell_id = :id", removed)
    for table in (*TABLES.values(), "base_cell"):
        db.executemany(f"DELETE FROM {table} WHERE id = :id", removed)

    db.execute("DELETE FROM source_cell WHERE notebook_id = ?", [notebook_id])
    db.executemany(
        "INSERT INTO source_cell (id, name, cell_type, locked, source, checksum, notebook_id)"
        " VALUES (?, ?, ?, ?, ?, ?, ?)",
        [
            (new_id(), cell.name, cell.released["cell_type"], not cell.is_answer)
            + (cell.released["source"], cell.nbgrader["checksum"], notebook_id)
            for cell in notebook.cells
            if "checksum" in cell.nbgrader
        ],
    )


def _register_cell(db: sqlite3.Connection, notebook_id: str, cell: Cell, kind: str) -> str:
    cell_id = find_or_add(db, "base_cell", name=cell.name, notebook_id=notebook_id, type=kind)
    if kind == "SolutionCell":
        db.execute("INSERT OR IGNORE INTO solution_cells (id) VALUES (?)", [cell_id])
    else:
        db.execute(
            f"REPLACE INTO {TABLES[kind]} (id, max_score, cell_type) VALUES (?, ?, ?)",
            [cell_id, cell.points, cell.released["cell_type"]],
        )
    return cell_id


KEEP_MARKS = """
REPLACE INTO ladder_past_mark
SELECT :assignment, handed.student_id, notebook.name, cell.name, coalesce(answer, ''),
       manual_score, extra_credit, coalesce(verdict.comment, (
           SELECT manual_comment FROM comment JOIN base_cell box ON box.id = comment.cell_id
           WHERE comment.notebook_id = copy.id AND box.name = cell.name)) AS remark,
       out_of, files
FROM grade
JOIN base_cell cell ON cell.id = grade.cell_id
JOIN notebook ON notebook.id = cell.notebook_id
JOIN submitted_notebook copy ON copy.id = grade.notebook_id
JOIN submitted_assignment handed ON handed.id = copy.assignment_id
LEFT JOIN ladder_verdict verdict ON verdict.grade_id = grade.id
WHERE cell.id = :id AND coalesce(manual_score, extra_credit, remark) IS NOT NULL
"""
