"""Open gradebook.db, and say plainly when it cannot be used."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from uuid import uuid4

from grading.common.errors import LadderError
from grading.common.paths import Course
from grading.gradebook.migrations import FORMAT, format_of, migrate

RESTORE = (
    "Restore it from a backup, or move it away and grade again, which loses the marks given by "
    "hand."
)
REMEDIES = {
    sqlite3.SQLITE_BUSY: "Another program is writing to it. Try again when that has finished.",
    sqlite3.SQLITE_FULL: "Make room on the disk, and try again.",
    sqlite3.SQLITE_IOERR: "Check that the disk is connected and has room, and try again.",
    sqlite3.SQLITE_READONLY: "Make it and its folder writable, or work in a copy of the course.",
    sqlite3.SQLITE_CANTOPEN: "Check that you may read it, and write to its folder.",
}


@contextmanager
def open_gradebook(course: Course, *, or_copy: bool = False) -> Iterator[sqlite3.Connection]:
    """Connect, creating or migrating the gradebook if need be. Group writes with `transaction`.

    With `or_copy`, a gradebook that cannot be written is copied into memory.
    """
    path = course.gradebook
    if not path.exists():
        from grading.gradebook.creation import create_gradebook

        create_gradebook(course)
    in_memory = or_copy and not all(os.access(each, os.W_OK) for each in (path, course.root))
    try:
        with closing(_copy(path) if in_memory else connect(path)) as db:
            if format_of(db) > FORMAT:
                raise LadderError(f"{path} is from a newer Ladder. Upgrade to open it.")
            # Damage can also make rows vanish without an error, and writing would spread it.
            if db.execute("PRAGMA quick_check(1)").fetchone()[0] != "ok":
                raise sqlite3.DatabaseError("it is damaged")
            if format_of(db) < FORMAT:
                migrate(db, None if in_memory else path)
            yield db
    except sqlite3.ProgrammingError:
        raise
    except sqlite3.DatabaseError as error:
        raise LadderError(explain(path, error)) from error


def explain(path: Path, error: sqlite3.DatabaseError) -> str:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF  # the rest is a finer kind of the same
    return f"{path} cannot be used: {error}. {REMEDIES.get(code, RESTORE)}"


def connect(path: Path | str) -> sqlite3.Connection:
    db = sqlite3.connect(path, timeout=60, isolation_level=None)
    db.row_factory = sqlite3.Row
    return db


def _copy(path: Path) -> sqlite3.Connection:
    copy = connect(":memory:")
    with closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)) as source:
        source.backup(copy)
    return copy


@contextmanager
def transaction(db: sqlite3.Connection) -> Iterator[None]:
    """Write all or nothing, one writer at a time. An inner transaction joins the outer one."""
    if db.in_transaction:
        yield
        return
    db.execute("BEGIN IMMEDIATE")
    with db:
        yield


def new_id() -> str:
    return uuid4().hex


def find_or_add(db: sqlite3.Connection, table: str, **columns: object) -> str:
    """Return the id of the row with these values, adding it if there is none."""
    values = list(columns.values())
    where = " AND ".join(f"{name} = ?" for name in columns)
    if row := db.execute(f"SELECT id FROM {table} WHERE {where}", values).fetchone():
        return row[0]
    row_id, blanks = new_id(), ", ?" * len(values)
    db.execute(
        f"INSERT INTO {table} (id, {', '.join(columns)}) VALUES (?{blanks})", [row_id, *values]
    )
    return row_id
