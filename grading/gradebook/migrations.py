"""Bring a gradebook of stock nbgrader (format 0) or an earlier Ladder to today's format."""

import filecmp
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from itertools import count
from pathlib import Path

from grading.common.errors import LadderError

FORMAT = 2
SCHEMA = Path(__file__).with_name("schema")


def format_of(db: sqlite3.Connection) -> int:
    return db.execute("PRAGMA user_version").fetchone()[0]


def migrate(db: sqlite3.Connection, original: Path | None = None) -> None:
    """Back `original` up, then change everything in one transaction, which a kill undoes."""
    db.execute("BEGIN IMMEDIATE")
    with db:
        if (found := format_of(db)) >= FORMAT:  # another command got there first
            return
        tables = {name for (name,) in db.execute("SELECT name FROM sqlite_master")}
        if "grade" in tables and not {"course", "task_cells"} <= tables:
            raise LadderError("gradebook.db is from an old nbgrader. Run `nbgrader db upgrade`.")
        if original and "grade" in tables:
            _back_up(original, found)
        # Format 1 added its tables as it needed them, so its script runs on it too.
        for version in range(max(found, 1), FORMAT + 1):
            for statement in _statements(SCHEMA / f"{version}.sql"):
                db.execute(statement)
        db.execute(f"PRAGMA user_version = {FORMAT}")


def _back_up(path: Path, version: int) -> None:
    """An earlier backup is never replaced by a different one."""
    partial = path.with_name(f"{path.name}.partial")
    partial.unlink(missing_ok=True)
    with closing(sqlite3.connect(path)) as source, closing(sqlite3.connect(partial)) as copy:
        source.backup(copy)
    partial.chmod(path.stat().st_mode)
    for number in count(1):
        backup = path.with_name(f"{path.name}.format-{version}.backup-{number}")
        if not backup.exists() or filecmp.cmp(backup, partial, shallow=False):
            os.replace(partial, backup)
            return


def _statements(script: Path) -> Iterator[str]:
    """`executescript` would commit the transaction."""
    statement = ""
    for line in script.read_text(encoding="utf-8").splitlines(keepends=True):
        statement += line
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""
