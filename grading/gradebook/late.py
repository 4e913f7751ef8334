"""The late policy, and its record in nbgrader's own columns."""

import math
import sqlite3
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo
from typing import NamedTuple

from grading.common.settings import LatePolicy
from grading.gradebook.database import transaction

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)  # nbgrader stores a length of time as a time after this
DUE = """
SELECT assignment.duedate, ours.duedate, penalises, assumed FROM assignment
LEFT JOIN ladder_due ours ON assignment_id = id WHERE name = ?
"""
HANDED_IN = """
SELECT student_id, handed.id, handed.extension, ours.extension, coalesce(penalty, 0),
       (SELECT total(late_submission_penalty) FROM submitted_notebook
        WHERE assignment_id = handed.id)
FROM submitted_assignment handed JOIN assignment ON assignment.id = assignment_id
LEFT JOIN ladder_lateness ours ON submission_id = handed.id WHERE name = ? ORDER BY student_id
"""
# nbgrader adds up the penalties of a submission's notebooks, so one of them carries it all.
SAVE_PENALTY = """
UPDATE submitted_notebook SET late_submission_penalty = iif(
    id = (SELECT min(id) FROM submitted_notebook WHERE assignment_id = :id), :penalty, NULL)
WHERE assignment_id = :id
"""
# Formgrader calls work graded once this column equals its timestamp.txt.
SAVE_TIME = """
UPDATE submitted_assignment SET timestamp = :time
WHERE id = :id AND timestamp IS NOT :time AND student_id IN (
    SELECT student FROM ladder_submission WHERE assignment = :name AND tests IS NOT NULL)
"""


class DueDate(NamedTuple):
    """An assignment's due date in nbgrader's column."""

    time: datetime | None
    is_ours: bool  # whether Ladder wrote it
    penalises: bool  # whether ladder.toml had a late policy for it, when last read
    assumed: bool  # format 1 did not record which dates it wrote


@dataclass(frozen=True)
class Submission:
    """What nbgrader's columns hold on one submission, and which of that Ladder wrote."""

    id: str
    extension: timedelta | None
    extension_is_ours: bool
    penalty: float
    penalty_is_ours: bool


def days_late(time: datetime, due: datetime, policy: LatePolicy, zone: tzinfo) -> int:
    """Days begun since the due date. They follow the wall clock, so a clock change adds none."""
    if time.timestamp() <= due.timestamp() + 60 * policy.grace_minutes:
        return 0
    overdue = time.astimezone(zone) - due.astimezone(zone)
    return max(1, math.ceil(overdue / timedelta(days=1)))


def percent_lost(days: int, policy: LatePolicy) -> float:
    return min(policy.percent + days * policy.percent_per_day, policy.max_percent)


def same_time(one: datetime, other: datetime) -> bool:
    """Formgrader's dialog drops the seconds of a date that it saves again."""
    return abs(one.timestamp() - other.timestamp()) < 60


def read_due(db: sqlite3.Connection, assignment: str) -> DueDate:
    stored, ours, penalises, assumed = db.execute(DUE, [assignment]).fetchone() or [None] * 4
    time, written = _read(stored), _read(ours)
    is_ours = time is None or (written is not None and same_time(time, written))
    return DueDate(time, is_ours, bool(penalises), bool(assumed))


def read_submissions(db: sqlite3.Connection, assignment: str) -> dict[str, Submission]:
    found = {}
    for student, key, extension, ours, our_penalty, penalty in db.execute(HANDED_IN, [assignment]):
        length = end - EPOCH if (end := _read(extension)) else None
        found[student] = Submission(
            key, length, not length or extension == ours, penalty, penalty in (0, our_penalty)
        )
    return found


def save_due(db: sqlite3.Connection, assignment: str, due: DueDate) -> None:
    values = {"name": assignment, "time": _stored(due.time), "ours": due.is_ours}
    db.execute("UPDATE assignment SET duedate = :time WHERE name = :name AND :ours", values)
    db.execute(
        "REPLACE INTO ladder_due SELECT id, iif(:ours, :time, NULL), :penalises, 0"
        " FROM assignment WHERE name = :name",
        values | {"penalises": due.penalises},
    )


def save_submission(db: sqlite3.Connection, submission: Submission) -> None:
    extension = _stored(EPOCH + submission.extension) if submission.extension else None
    values = vars(submission) | {"extension": extension, "penalty": submission.penalty or None}
    db.execute("UPDATE submitted_assignment SET extension = :extension WHERE id = :id", values)
    if submission.penalty_is_ours:
        db.execute(SAVE_PENALTY, values)
    db.execute(
        "REPLACE INTO ladder_lateness VALUES"
        " (:id, iif(:extension_is_ours, :extension, NULL), iif(:penalty_is_ours, :penalty, NULL))",
        values,
    )


def save_times(db: sqlite3.Connection, assignment: str, times: dict[str, datetime | None]) -> None:
    """Record when graded work was handed in, by the id of the submission."""
    rows = [{"name": assignment, "id": key, "time": _stored(time)} for key, time in times.items()]
    db.executemany(SAVE_TIME, rows)


def save_doubts(db: sqlite3.Connection, assignment: str, doubts: dict[str, str]) -> None:
    """Hold these students' scores, each with why the penalty cannot be known, and no others."""
    with transaction(db):
        db.execute(
            "UPDATE ladder_standing SET lateness = NULL WHERE assignment = ? AND lateness NOT NULL",
            [assignment],
        )
        db.executemany(
            "INSERT INTO ladder_standing (assignment, student, lateness) VALUES (?, ?, ?)"
            " ON CONFLICT (assignment, student) DO UPDATE SET lateness = excluded.lateness",
            [(assignment, *doubt) for doubt in doubts.items()],
        )


def _read(stored: str | None) -> datetime | None:
    return datetime.fromisoformat(stored).replace(tzinfo=UTC) if stored else None


def _stored(time: datetime | None) -> str | None:
    return time.astimezone(UTC).strftime("%Y-%m-%d %H:%M:%S.%f") if time else None
