"""What gradebook format 1 meant by what it stored. It is released, so none of this may change."""

import sqlite3
from collections.abc import Mapping
from typing import Any

from grading.assignments.model import Assignment
from grading.common.digests import digest_of

VERSION = "0.1.0"
LIMITS = {
    "cell_seconds": 10.0,
    "submission_seconds": 180.0,
    "idle_seconds": 30.0,
    "wall_seconds": 1800.0,
    "memory_bytes": 2 * 2**30,
    "threads": 64,
    "disk_bytes": 128 * 2**20,
    "output_bytes": 2 * 2**20,
    "wire_bytes": 64 * 2**20,
}
NOT_RESTATED = "assignment = :name AND limits IS NULL AND tests IS NOT NULL"


def restate_digests(
    db: sqlite3.Connection, assignment: Assignment, limits: Mapping[str, Any], limits_text: str
) -> None:
    """Where format 1's one digest fits today's tests and limits, record those as format 2 does."""
    values = {"name": assignment.name, "tests": assignment.tests_digest, "limits": limits_text}
    if db.execute(f"SELECT 1 FROM ladder_submission WHERE {NOT_RESTATED}", values).fetchone():
        db.execute(
            "UPDATE ladder_submission SET tests = :tests, limits = :limits"
            f" WHERE {NOT_RESTATED} AND tests = :old",
            values | {"old": _digest(assignment, limits)},
        )


def _digest(assignment: Assignment, limits: Mapping[str, Any]) -> str:
    fields = ", ".join(f"{name}={limits.get(name, usual)!r}" for name, usual in LIMITS.items())
    return digest_of([assignment.tests_digest, f"Limits({fields})", VERSION])
