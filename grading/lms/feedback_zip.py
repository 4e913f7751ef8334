"""Zip the feedback, with each file named and shaped so that the LMS gives it to its student."""

import io
import zipfile
from collections import defaultdict
from pathlib import Path

from grading.assignments.model import Assignment
from grading.common.paths import Course, handed_in
from grading.gradebook.records import Record, Status
from grading.lms.attempts import Receipt, read_receipt
from grading.lms.systems.canvas_names import REPLY
from grading.pages.feedback import feedback_files

NO_NOTEBOOK = "Canvas returns feedback only in place of an uploaded notebook or zip"
DIFFERENT = "Canvas gives a whole group one file, but its members' feedback differs"


def zip_feedback(
    course: Course, assignment: Assignment, records: list[Record]
) -> tuple[bytes, int, list[str]]:
    """The zip, the number of students in it, and a sentence on any who are left out."""
    files: dict[str, bytes] = {}
    left: dict[str, list[str]] = defaultdict(list)
    on_canvas = defaultdict(list)
    present = [record for record in records if record.status is not Status.MISSING]
    for record in present:
        folder = course.submitted(student := record.student.id, assignment.name)
        receipt = read_receipt(folder)
        if reply := REPLY.fullmatch(receipt.reply_to):
            # Members of a group hold the same attachment, even when each is graded alone.
            on_canvas[reply["serial"] or student, receipt.digest].append((record, receipt, folder))
        else:
            start = receipt.reply_to or f"{student}/"
            pages = feedback_files(course, assignment, record)
            files |= {f"{start}feedback-{name}": page for name, page in pages.items()}
    for members in on_canvas.values():
        from grading.pages.notebook import feedback_notebook  # slow to import

        _, receipt, folder = members[0]
        notebook, *others = {feedback_notebook(course, assignment, each[0]) for each in members}
        kind = _returned_as(receipt, folder)
        if others or kind not in (".ipynb", ".zip"):
            left[DIFFERENT if others else NO_NOTEBOOK] += [each[0].student.id for each in members]
        else:
            content = _zipped({"feedback.ipynb": notebook}) if kind == ".zip" else notebook
            files[f"{receipt.reply_to}feedback{kind}"] = content
    notes = [
        f"{why}, so send these their pages from feedback/ yourself: {', '.join(who)}."
        for why, who in left.items()
    ]
    return _zipped(files), len(present) - sum(map(len, left.values())), notes


def _returned_as(receipt: Receipt, folder: Path) -> str:
    """Canvas gives the feedback the name of the upload that it answers, whatever we call it."""
    if receipt.reply_name:
        return Path(receipt.reply_name).suffix.lower()
    # An older receipt does not say which upload that is. A zip was unpacked into a folder.
    names = handed_in(folder) if folder.is_dir() else {}
    kinds = {".zip" if "/" in name else Path(name).suffix.lower() for name in names}
    return kinds.pop() if len(kinds) == 1 else ""


def _zipped(files: dict[str, bytes]) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()
