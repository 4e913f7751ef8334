"""The late policy, and its record in nbgrader's own columns."""

import math
import sqlite3
from datetime import UTC, datetime, timedelta, tzinfo
from typing import NamedTuple

from grading.assignments.model import Assignment
from grading.common.settings import LatePolicy
from grading.gradebook.database import transaction

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)  # nbgrader stores a length of time as a time after this
HANDED_IN = """
SELECT student_id, handed.id FROM submitted_assignment handed
JOIN assignment ON assignment.id = assignment_id WHERE name = ? ORDER BY student_id
"""
SAVE_TIMES = """
UPDATE submitted_assignment SET timestamp = :time, extension = iif(:due, :extension, extension)
WHERE id = :id
"""
# nbgrader adds up the penalties of a submission's notebooks, so one of them carries it all.
SAVE_PENALTY = """
UPDATE submitted_notebook SET late_submission_penalty = iif(
    id = (SELECT min(id) FROM submitted_notebook WHERE assignment_id = :id), :penalty, NULL)
WHERE assignment_id = :id
"""


class Lateness(NamedTuple):
    time: datetime | None  # when the student handed in
    due: datetime | None  # for this student
    percent: float = 0


def days_late(time: datetime, due: datetime, policy: LatePolicy, zone: tzinfo) -> int:
    """Days begun since the due date. They follow the wall clock, so a clock change adds none."""
    if time.timestamp() <= due.timestamp() + 60 * policy.grace_minutes:
        return 0
    overdue = time.astimezone(zone) - due.astimezone(zone)
    return max(1, math.ceil(overdue / timedelta(days=1)))


def percent_lost(days: int, policy: LatePolicy) -> float:
    return min(policy.percent + days * policy.percent_per_day, policy.max_percent)


def submission_ids(db: sqlite3.Connection, assignment: str) -> dict[str, str]:
    return dict(db.execute(HANDED_IN, [assignment]).fetchall())


def save_lateness(
    db: sqlite3.Connection, assignment: Assignment, due: datetime | None, found: dict[str, Lateness]
) -> None:
    """`found` goes by the id of the submission."""
    rows = []
    for key, late in found.items():
        extra = late.due.astimezone(UTC) - due.astimezone(UTC) if late.due and due else None
        penalty = round(assignment.max_score * late.percent / 100, 6) or None
        row = {"id": key, "due": bool(late.due), "time": _stored(late.time), "penalty": penalty}
        rows.append(row | {"extension": _stored(EPOCH + extra) if extra else None})
    with transaction(db):
        if due:
            query = "UPDATE assignment SET duedate = ? WHERE name = ?"
            db.execute(query, (_stored(due), assignment.name))
        db.executemany(SAVE_TIMES, rows)
        db.executemany(SAVE_PENALTY, rows)


def _stored(time: datetime | None) -> str | None:
    return time.astimezone(UTC).strftime("%Y-%m-%d %H:%M:%S.%f") if time else None
