"""Look inside an upload, for `lms`, which knows only the names of files."""

from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from grading.assignments.model import Assignment
from grading.lms.archive import DAMAGED, SUBMISSION, File, TooLarge
from grading.repair.reading import Unreadable
from grading.repair.submission import read_submission


def answers_in(assignment: Assignment, file: File) -> int:
    with suppress(Unreadable, TooLarge, *DAMAGED), TemporaryDirectory() as folder:
        SUBMISSION.check(file.size, 1, file.path)
        path = Path(folder, "upload.ipynb")
        path.write_bytes(file.read())
        notebooks = read_submission(assignment, {path.name: path}).notebooks
        return sum(bool(answer) for each in notebooks for answer in each.work().values())
    return 0
