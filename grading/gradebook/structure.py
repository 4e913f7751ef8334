"""Keep the gradebook's picture of an assignment in step with the source."""

import json
import sqlite3

from grading.assignments.model import Assignment, Cell, Notebook, Role
from grading.gradebook.database import find_or_add, new_id, transaction
from grading.gradebook.history import cell_id
from grading.gradebook.marks import take_in_formgrader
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


def registered_cells(db: sqlite3.Connection, assignment: str) -> set[tuple[str, str]]:
    """The answers and tests in the gradebook, each by its notebook and name."""
    rows = db.execute(
        """SELECT notebook.name, base_cell.name FROM base_cell
           JOIN notebook ON notebook.id = notebook_id
           JOIN assignment ON assignment.id = assignment_id WHERE assignment.name = ?""",
        [assignment],
    )
    return {(notebook, cell) for notebook, cell in rows}


def register(db: sqlite3.Connection, assignment: Assignment) -> None:
    """Unlike nbgrader, this allows cells to be added and removed after grading."""
    with transaction(db):
        take_in_formgrader(db)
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
            notebook = notebooks.get(name, Notebook(name, {}, ()))
            _note_added_cells(db, assignment.name, notebook_id, notebook)
            _register_cells(db, notebook_id, notebook)
            if name not in notebooks:
                db.execute("DELETE FROM submitted_notebook WHERE notebook_id = ?", [notebook_id])
                db.execute("DELETE FROM notebook WHERE id = ?", [notebook_id])


def _note_added_cells(
    db: sqlite3.Connection, assignment: str, notebook_id: str, notebook: Notebook
) -> None:
    rows = db.execute("SELECT name FROM source_cell WHERE notebook_id = ?", [notebook_id])
    if known := {name for (name,) in rows}:
        for cell in notebook.cells:
            if "checksum" in cell.nbgrader and cell.name not in known:
                added = cell_id(db, assignment, (notebook.name, cell.name))
                db.execute("UPDATE ladder_cell SET added = 1 WHERE id = ?", [added])


def _register_cells(db: sqlite3.Connection, notebook_id: str, notebook: Notebook) -> None:
    kernelspec = json.dumps(notebook.metadata.get("kernelspec", {}))
    db.execute("UPDATE notebook SET kernelspec = ? WHERE id = ?", [kernelspec, notebook_id])
    current = {
        _register_cell(db, notebook_id, cell, kind)
        for cell in notebook.cells
        for kind in TYPES.get(cell.role, [])
    }
    known = db.execute("SELECT id FROM base_cell WHERE notebook_id = ?", [notebook_id]).fetchall()
    removed = [{"id": id} for (id,) in known if id not in current]
    for table in ("grade", "comment"):
        rows = f"SELECT id FROM {table} WHERE cell_id = :id"
        db.executemany(f"DELETE FROM ladder_verdict WHERE grade_id IN ({rows})", removed)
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
    key = find_or_add(db, "base_cell", name=cell.name, notebook_id=notebook_id, type=kind)
    if kind == "SolutionCell":
        db.execute("INSERT OR IGNORE INTO solution_cells (id) VALUES (?)", [key])
    else:
        db.execute(
            f"REPLACE INTO {TABLES[kind]} (id, max_score, cell_type) VALUES (?, ?, ?)",
            [key, cell.points, cell.released["cell_type"]],
        )
    return key
