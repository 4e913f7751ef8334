"""Know a cell, a notebook or an assignment again after it was renamed, so that its marks stay."""

import json
import re
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from grading.assignments.model import Assignment, Cell, Json, Past, Role
from grading.common.digests import digest_of
from grading.common.paths import Course
from grading.gradebook.database import transaction
from grading.gradebook.history import cell_id
from grading.gradebook.outdated import work_digest
from grading.gradebook.person import PARTICIPANT
from grading.gradebook.structure import register, registered_cells

Key = tuple[str, str]
MARKED_ROLES = (Role.ANSWER, Role.WRITTEN, Role.TASK, Role.TEST)
NUMBERED = re.compile(r"cell-\d+")  # an id that says only where the cell stands
GRADED = "SELECT name FROM assignment WHERE id IN (SELECT assignment_id FROM submitted_assignment)"
UNUSED = "(assignment, notebook, name) = (?, ?, ?) AND id NOT IN (SELECT cell FROM ladder_history)"
FOLDERS = ("submitted", "attempts", "autograded", "feedback")


class Clues(NamedTuple):
    """What tells a cell from the others, apart from its name."""

    role: str
    jupyter_id: str
    text: str  # digests of the author's text,
    prompt: str  # and of the prose above it


def record_clues(db: sqlite3.Connection, assignment: Assignment) -> None:
    """For the cells that the gradebook has under their present names."""
    registered = registered_cells(db, assignment.name)
    with transaction(db):
        for key, clues in _clues_in(assignment).items():
            if key in registered:
                db.execute(
                    "UPDATE ladder_cell SET clues = :clues WHERE id = :id AND clues IS NOT :clues",
                    {"clues": json.dumps(clues), "id": cell_id(db, assignment.name, key)},
                )


def follow_cells(db: sqlite3.Connection, course: Course, assignment: Assignment) -> list[str]:
    """Register the source as it is now, and say which marks moved or were set aside."""
    name, now, notes = assignment.name, _clues_in(assignment), []
    with transaction(db):
        registered = registered_cells(db, name)
        known = _known_clues(db, course, name)
        gone = {key: clues for key, clues in known.items() if key not in now}
        pairs = _pairs(gone, {key: clues for key, clues in now.items() if key not in known})
        books = {old[0]: new[0] for old, new in pairs.items()}
        for old_book in books.keys() - {notebook.name for notebook in assignment.notebooks}:
            notes.append(f"{old_book}.ipynb is now {books[old_book]}.ipynb. Its marks stay.")
            db.execute(
                "UPDATE OR IGNORE notebook SET name = ?"
                " WHERE name = ? AND assignment_id = (SELECT id FROM assignment WHERE name = ?)",
                [books[old_book], old_book, name],
            )
        for old, new in pairs.items():
            cell = cell_id(db, name, old)
            (former,) = db.execute("SELECT former FROM ladder_cell WHERE id = ?", [cell]).fetchone()
            db.execute("DELETE FROM ladder_cell WHERE " + UNUSED, [name, *new])
            db.execute(
                "UPDATE OR IGNORE ladder_cell SET notebook = ?, name = ?, former = ? WHERE id = ?",
                [*new, json.dumps([*json.loads(former or "[]"), old]), cell],
            )
            if old[1] != new[1]:
                notes.append(f"The cell {old[1]} is now {new[1]}. Its marks stay.")
        for key in sorted(registered - now.keys() - pairs.keys()):
            if marked := _students_marked(db, cell_id(db, name, key)):
                notes.append(
                    f"The cell {key[1]} has left the source. Its marks for {marked} of the "
                    "students no longer count, and return if it does."
                )
        register(db, assignment)
        record_clues(db, assignment)
    return notes


def with_past(db: sqlite3.Connection, assignment: Assignment) -> Assignment:
    """So that repair knows work that was made from an earlier release."""
    notebooks = []
    for notebook in assignment.notebooks:
        rows = db.execute(
            "SELECT name, former, added FROM ladder_cell WHERE assignment = ? AND notebook = ?",
            [assignment.name, notebook.name],
        ).fetchall()
        present = {cell.name for cell in notebook.cells}
        former = [(*old, name) for name, olds, _ in rows for old in json.loads(olds or "[]")]
        past = Past(
            tuple({book for book, _, _ in former}),
            {old: name for _, old, name in former if name in present},
            frozenset(name for name, _, added in rows if added),
        )
        notebooks.append(notebook if past == notebook.past else replace(notebook, past=past))
    return replace(assignment, notebooks=tuple(notebooks))


def follow_assignment(db: sqlite3.Connection, course: Course, assignment: Assignment) -> list[str]:
    """Take over the records and folders of an assignment whose source now has this name."""
    new = assignment.name
    graded = {name for (name,) in db.execute(GRADED)}
    orphans = [] if new in graded else sorted(graded - set(course.assignments()))
    fitting = [old for old in orphans if _is_renamed(db, course, old, assignment)]
    if len(fitting) != 1:
        return []
    (old,) = fitting
    # Folders first: if this is cut short, the next run still finds the old name to finish with.
    for top in FOLDERS:
        for student in (course.root / top).glob("*"):
            if (student / old).is_dir() and not (student / new).exists():
                (student / old).rename(student / new)
    with transaction(db):
        register(db, Assignment(new, (), {}, ""))  # it may have been released under the new name
        db.execute("DELETE FROM assignment WHERE name = ?", [new])
        db.execute("UPDATE assignment SET name = ? WHERE name = ?", [new, old])
        for table in ("ladder_submission", "ladder_standing", "ladder_cell"):
            db.execute(f"DELETE FROM {table} WHERE assignment = ?", [new])
            db.execute(f"UPDATE {table} SET assignment = ? WHERE assignment = ?", [new, old])
        db.execute(
            "UPDATE OR REPLACE ladder_student_key SET kind = ? WHERE kind = ?",
            [PARTICIPANT + new, PARTICIPANT + old],
        )
    return [f"{old} is now {new}. Its marks stay, and the students' folders have the new name."]


def _is_renamed(db: sqlite3.Connection, course: Course, old: str, assignment: Assignment) -> bool:
    """Ids are copied from week to week, so most of the text must be the same, and all the work."""
    new, now = assignment.name, _clues_in(assignment).values()
    texts = {digest for clues in now for digest in (clues.text, clues.prompt) if digest}
    known = _known_clues(db, course, old, new)
    then = [known[key] for key in registered_cells(db, old) & known.keys()]
    same = sum((clues.text or clues.prompt) in texts for clues in then)
    both = set(course.students(old)) & set(course.students(new))
    return 3 * same > 2 * len(then) and all(
        work_digest(course, student, old) == work_digest(course, student, new) for student in both
    )


def _pairs(gone: dict[Key, Clues], new: dict[Key, Clues]) -> dict[Key, Key]:
    """Pair cells that share a clue with each other, and with no other cell."""
    readers: list[Callable[[Key, Clues], str]] = [
        lambda key, clues: key[1],
        lambda key, clues: clues.text,
        lambda key, clues: clues.jupyter_id,
        lambda key, clues: clues.prompt,
    ]
    pairs: dict[Key, Key] = {}
    for read in readers:
        sharing: dict[tuple[str, str], tuple[list[Key], list[Key]]] = defaultdict(lambda: ([], []))
        for side, cells in enumerate((gone, new)):
            for key, clues in cells.items():
                if read(key, clues) and key not in pairs and key not in pairs.values():
                    sharing[clues.role, read(key, clues)][side].append(key)
        pairs |= {old[0]: now[0] for old, now in sharing.values() if len(old) == len(now) == 1}
    return pairs


def _known_clues(db: sqlite3.Connection, course: Course, *names: str) -> dict[Key, Clues]:
    """An older gradebook recorded none, but its graded notebooks hold some."""
    rows = db.execute(
        "SELECT notebook, name, clues FROM ladder_cell WHERE assignment = ? AND clues NOT NULL",
        names[:1],
    )
    known = {(notebook, name): Clues(*json.loads(clues)) for notebook, name, clues in rows}
    missing = registered_cells(db, names[0]) - known.keys()
    for book in {notebook for notebook, _ in missing}:
        paths = (
            path
            for student in sorted(course.root.glob("autograded/*"))
            for name in names
            if (path := student / name / f"{book}.ipynb").is_file()
        )
        with suppress(StopIteration, OSError, ValueError, LookupError):
            found = _clues(book, _graded_cells(json.loads(next(paths).read_bytes())))
            known |= {key: found[key]._replace(text="") for key in missing & found.keys()}
    return known


def _graded_cells(notebook: Json) -> Iterable[Cell]:
    for cell in notebook["cells"]:
        whole = {"id": ""} | cell | {"source": "".join(cell["source"])}
        if not whole["id"].startswith("added-"):
            yield Cell(whole, whole)


def _clues_in(assignment: Assignment) -> dict[Key, Clues]:
    books = assignment.notebooks
    return {key: each for book in books for key, each in _clues(book.name, book.cells).items()}


def _clues(notebook: str, cells: Iterable[Cell]) -> dict[Key, Clues]:
    found, prompt = {}, ""
    for cell in cells:
        if cell.role in (Role.PROSE, Role.TASK):
            prompt = digest_of(cell.released["source"])
        if cell.role in MARKED_ROLES:
            own_id = "" if NUMBERED.fullmatch(cell.released["id"]) else cell.released["id"]
            text = digest_of([prompt if cell.is_answer else "", cell.master["source"]])
            found[notebook, cell.name] = Clues(cell.role, own_id, text, prompt)
    return found


def _students_marked(db: sqlite3.Connection, cell: int) -> int:
    query = "SELECT count(DISTINCT student) FROM ladder_history WHERE cell = ? AND kind = 'mark'"
    return db.execute(query, [cell]).fetchone()[0]
