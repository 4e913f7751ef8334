"""Once a worksheet says who a participant is, move their work to the id that they already have."""

import sqlite3
from contextlib import suppress
from pathlib import Path

from grading.common.paths import Course
from grading.common.wording import some
from grading.gradebook.moves import assignments_of, merge_students
from grading.gradebook.people import People

PLACES = ("submitted", "autograded", "feedback", "attempts")


def merge_linked(course: Course, db: sqlite3.Connection) -> list[str]:
    """Folders move first. If this is cut short, calling it again finishes it."""
    merged = []
    for passing, lasting in People(db).second_ids().items():
        moves = {
            folder: course.root / place / lasting / folder.name
            for place in PLACES
            for folder in _children(course.root / place / passing)
        }
        in_both = assignments_of(db, passing) & assignments_of(db, lasting)
        if in_both or any(map(Path.exists, moves.values())):
            continue  # which work counts is for the instructor to say, and export lists them
        for folder, target in moves.items():
            target.parent.mkdir(parents=True, exist_ok=True)
            folder.rename(target)
            with suppress(OSError):  # until it is empty
                folder.parent.rmdir()
        merge_students(db, passing, lasting)
        merged.append(f"{passing} is {lasting}")
    return [f"Work and marks moved to each student's usual id: {some(merged)}."] if merged else []


def _children(folder: Path) -> list[Path]:
    return [path for path in sorted(folder.glob("*")) if path.is_dir()]
