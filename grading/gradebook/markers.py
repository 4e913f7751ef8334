"""The people who mark, each with a link of their own. Only a digest of its token is kept."""

import secrets
import sqlite3
from dataclasses import dataclass

from grading.common.digests import digest_of
from grading.common.errors import LadderError
from grading.gradebook.history import FORMGRADER, INSTRUCTOR, LADDER, SOURCE

COLUMNS = "name, sees_names, edits_rubrics, settles, token IS NOT NULL"


@dataclass(frozen=True)
class Marker:
    name: str
    sees_names: bool = False
    edits_rubrics: bool = False
    settles: bool = False  # holds and regrade requests, which takes seeing names
    has_link: bool = True

    @property
    def is_instructor(self) -> bool:
        return self.name == INSTRUCTOR


THE_INSTRUCTOR = Marker(INSTRUCTOR, True, True, True)


def read_markers(db: sqlite3.Connection) -> list[Marker]:
    return [
        Marker(*row) for row in db.execute(f"SELECT {COLUMNS} FROM ladder_marker ORDER BY name")
    ]


def marker_with(db: sqlite3.Connection, token: str) -> Marker | None:
    rows = db.execute(f"SELECT {COLUMNS} FROM ladder_marker WHERE token = ?", [digest_of(token)])
    return next((Marker(*row) for row in rows.fetchall()), None)


def add_marker(db: sqlite3.Connection, marker: Marker) -> str:
    """Return the token of their link."""
    taken = [INSTRUCTOR, FORMGRADER, LADDER, SOURCE, *(each.name for each in read_markers(db))]
    if not 0 < len(marker.name) <= 60:
        raise LadderError("Give the marker a name of up to 60 characters.")
    if marker.name.casefold() in map(str.casefold, taken):
        raise LadderError(f"The name {marker.name} is taken. Choose another, or renew their link.")
    db.execute("INSERT INTO ladder_marker (name) VALUES (?)", [marker.name])
    save_permissions(db, marker)
    return renew_link(db, marker.name)


def save_permissions(db: sqlite3.Connection, marker: Marker) -> None:
    db.execute(
        "UPDATE ladder_marker SET sees_names = :sees_names OR :settles,"
        " edits_rubrics = :edits_rubrics, settles = :settles WHERE name = :name",
        vars(marker),
    )


def renew_link(db: sqlite3.Connection, name: str) -> str:
    token = secrets.token_urlsafe(24)
    db.execute("UPDATE ladder_marker SET token = ? WHERE name = ?", [digest_of(token), name])
    return token


def revoke_link(db: sqlite3.Connection, name: str) -> None:
    db.execute("UPDATE ladder_marker SET token = NULL WHERE name = ?", [name])
