"""Open gradebook.db, and add to nbgrader's tables what they have no column for."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from uuid import uuid4

from grading.common.errors import LadderError
from grading.common.paths import Course

FORMAT = 1
SCHEMA = """
CREATE TABLE IF NOT EXISTS ladder_submission (
    assignment TEXT, student TEXT,
    files TEXT,       -- digest of what was handed in
    tests TEXT,       -- digest of what graded it; NULL while it waits to be graded
    accepted TEXT,    -- `files` when the instructor released a hold
    unreadable TEXT,  -- the cause, if nothing could be graded
    hold TEXT,        -- why the instructor must look before the score is final
    notes TEXT,       -- JSON list of repairs, told to the student too
    PRIMARY KEY (assignment, student)
);
CREATE TABLE IF NOT EXISTS ladder_verdict (
    grade_id TEXT PRIMARY KEY,
    answer TEXT,      -- digest of the student's answer, empty for a blank
    message TEXT, detail TEXT,
    comment TEXT      -- on a test cell, which has no row in nbgrader's `comment`
);
CREATE TABLE IF NOT EXISTS ladder_past_mark (  -- marks on answers or cells since replaced
    assignment TEXT, student TEXT, notebook TEXT, cell TEXT, answer TEXT,
    manual_score REAL, extra_credit REAL, comment TEXT,
    PRIMARY KEY (assignment, student, notebook, cell, answer)
);
CREATE TABLE IF NOT EXISTS ladder_rubric (  -- items changed or added while marking
    assignment TEXT, notebook TEXT, cell TEXT, words TEXT,
    points REAL,
    source_points REAL,  -- what the source said at the time; NULL for an added item
    PRIMARY KEY (assignment, notebook, cell, words)
);
CREATE TABLE IF NOT EXISTS ladder_student_key (  -- every id that a student is known by
    student TEXT, kind TEXT, value TEXT, PRIMARY KEY (student, kind, value)
);
CREATE INDEX IF NOT EXISTS ladder_grade_notebook ON grade (notebook_id);
CREATE INDEX IF NOT EXISTS ladder_comment_notebook ON comment (notebook_id);
CREATE INDEX IF NOT EXISTS ladder_notebook_assignment ON submitted_notebook (assignment_id);
"""


@contextmanager
def open_gradebook(course: Course) -> Iterator[sqlite3.Connection]:
    """Connect, creating the gradebook if need be. Group writes with `transaction`."""
    if not course.gradebook.exists():
        from grading.gradebook.creation import create_gradebook

        create_gradebook(course)
    with closing(sqlite3.connect(course.gradebook, timeout=60, isolation_level=None)) as db:
        db.row_factory = sqlite3.Row
        try:
            (version,) = db.execute("PRAGMA user_version").fetchone()
            if version <= FORMAT:  # this writes only if a table is missing
                db.executescript(SCHEMA)
            if version < FORMAT:
                db.execute(f"PRAGMA user_version = {FORMAT}")
        except sqlite3.DatabaseError as error:
            raise LadderError(
                f"{course.gradebook} cannot be used: {error}. Restore it from a backup, or move "
                "it away and grade again, which loses the marks given by hand."
            ) from error
        if version > FORMAT:
            raise LadderError(f"{course.gradebook} is from a newer Ladder. Upgrade to open it.")
        yield db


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
