"""Refuse another assignment's download, and take one back that was collected in error.

It would replace everyone's work, and then count as newer than the right download.
"""

import sqlite3
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from grading.common.errors import LadderError
from grading.common.paths import Course
from grading.common.wording import some
from grading.gradebook.moves import forget_submission
from grading.gradebook.results import mark_as_waiting
from grading.lms.archive import File, is_work, list_folder
from grading.lms.attempts import earlier_attempts, is_collected, take_back
from grading.lms.systems.base import Claim, Download

Files = dict[str, File]  # one student's, by name
FEW = 2  # students who hand in the wrong file, however small the class
SAMPLE = 9


def refuse_another_week(attempts: list[list[Claim]], download: Download, source: Path) -> None:
    name = download.assignment.name
    wrong = _wrong([{claim.name: claim.file for claim in each} for each in attempts], download)
    if 2 * len(wrong) > len(attempts):
        ((other, _),) = Counter(wrong.values()).most_common(1)
        advice = f"Grade it as {other}, or give" if other else "Give"
        raise LadderError(
            f"{source} looks like the download of {other or 'another assignment'}: {len(wrong)} "
            f"of {len(attempts)} students' files are not {name}. Nothing was changed. {advice} "
            f"the download for {name}."
        )


def take_back_another_week(
    course: Course, db: sqlite3.Connection, attempts: list[list[Claim]], download: Download
) -> list[str]:
    """Where half of what is in submitted/ is not this assignment, put back what was there."""
    name = download.assignment.name
    folders = [course.submitted(student, name) for student in course.students(name)]
    wrong = [folders[index] for index in _wrong(list(map(_files, folders)), download)]
    if 2 * len(wrong) < len(folders):
        return []
    # A student's own mistake is in the right download too.
    wrong = [folder for folder in wrong if not is_collected(folder, attempts)]
    students = [folder.parent.name for folder in wrong]
    mark_as_waiting(db, name, students)
    for folder, student in zip(wrong, students, strict=True):
        earlier = earlier_attempts(folder)
        right = next((each for each in earlier if _owner(_files(each), download) == name), None)
        if right is None:
            forget_submission(db, name, student)
        take_back(folder, right)
    said = f"Work for another assignment was moved from submitted/ to attempts/: {some(students)}."
    return [said] if students else []


def _files(folder: Path) -> Files:
    return {file.path: file for file in list_folder(folder).files}


def _wrong(work: Sequence[Files], download: Download) -> dict[int, str]:
    """By index, the assignment that each is for instead. Empty if that is true of only a few."""
    fine = (None, download.assignment.name)
    sample = work[:: max(1, len(work) // SAMPLE)]  # so that a large class is not read twice
    if 4 * sum(_owner(files, download) not in fine for files in sample) < len(sample):
        return {}
    owners = [_owner(files, download) for files in work]
    wrong = {index: owner or "" for index, owner in enumerate(owners) if owner not in fine}
    return wrong if len(wrong) > (FEW if download.assignment.name in owners else 1) else {}


def _owner(files: Files, download: Download) -> str | None:
    """By content, or by name where no notebook can be read."""
    if (owner := download.uploads.assignment_of(files)) is not None:
        return owner
    names, ours = list(filter(is_work, files)), download.assignment.name
    for other in download.other_assignments if names else ():
        if all(other in name and ours not in name for name in names):
            return other
    return None
