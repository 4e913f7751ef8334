"""Hold nbgrader's own commands, and formgrader's buttons, to Ladder's seal and leak guard.

Stock nbgrader runs a submission with the instructor's rights. Its hooks cannot prevent that
without losing work, since it deletes the graded notebook before the first of them is called. So
Autograde and Generate Feedback run `ladder grade`. Generate and Release do their own work, once
the guard has passed what they would copy. The page of a submission gains the rubric and scans.
"""

import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from nbgrader.converters import Autograde, GenerateAssignment, GenerateFeedback, NbGraderException
from nbgrader.exchange.abc import Exchange, ExchangeReleaseAssignment
from nbgrader.preprocessors import NbGraderPreprocessor
from nbgrader.server_extensions.formgrader.handlers import SubmissionHandler
from nbgrader.utils import find_all_files

from grading.assignments.derive import without_traces
from grading.assignments.load import load_assignment
from grading.authoring.leaks import Guard, refuse, under
from grading.common.errors import LadderError
from grading.common.paths import Course
from grading.gradebook.database import open_gradebook
from grading.gradebook.records import read_records

STOCK_GENERATE = GenerateAssignment.start


def use_ladder() -> None:
    Autograde.start, GenerateFeedback.start = _autograde, _grade
    SubmissionHandler.exporter = property(_exporter)
    GenerateAssignment.start = _generate
    ExchangeReleaseAssignment.start = _release  # which every kind of exchange inherits


class ClearTraces(NbGraderPreprocessor):
    def preprocess(self, notebook: Any, resources: Any) -> tuple[Any, Any]:
        return without_traces(notebook), resources


def _generate(converter: Any) -> None:
    settings = converter.coursedir
    course = Course(Path(settings.root))
    try:
        guard = Guard(course)
        for folder in sorted(course.root.glob(f"source/{settings.assignment_id}/")):
            copied = map(Path, find_all_files(str(folder), [*settings.ignore, "*.ipynb"]))
            files = {path.relative_to(folder).as_posix(): path for path in copied}
            cells = guard.in_cells(load_assignment(course, folder.name))
            refuse(under(folder.name, [*cells, *guard.in_folder(folder, files)]))
    except LadderError as error:
        converter.log.error(str(error))
        raise NbGraderException(str(error)) from None
    converter.preprocessors = [*converter.preprocessors, ClearTraces]
    STOCK_GENERATE(converter)


def _release(exchange: Any) -> None:
    course, name = Course(Path(exchange.coursedir.root)), exchange.coursedir.assignment_id
    try:
        guard = Guard(course)
        has_source = name in course.assignments()
        cells = guard.in_cells(load_assignment(course, name)) if has_source else ()
        refuse(under(name, [*cells, *guard.in_release([name])]))
    except LadderError as error:
        exchange.fail(str(error))
    Exchange.start(exchange)


def _exporter(handler: Any) -> Any:
    """Stands in for nbconvert on the page of one submission."""
    from grading.mark.formgrader_page import submission_page

    course, stock = Course(Path(handler.coursedir.root)), handler.settings["nbgrader_exporter"]
    return SimpleNamespace(
        from_filename=lambda path, resources: (submission_page(course, stock, path, resources), {})
    )


def _autograde(converter: Any) -> None:
    """`ladder grade` succeeds even if the one student who was asked for could not be graded."""
    _grade(converter)
    settings = converter.coursedir
    with open_gradebook(Course(Path(settings.root))) as db:
        records = read_records(db, settings.assignment_id, settings.student_id)
    for record in records:
        if why := record.outdated or record.unreadable:
            converter.log.error(why)
            raise NbGraderException(f"{record.student.id} was not graded. {why}")


def _grade(converter: Any) -> None:
    course = converter.coursedir
    command = [sys.executable, "-X", "utf8", "-m", "grading", "grade", course.assignment_id]
    run = subprocess.run(command, cwd=course.root, capture_output=True, encoding="utf-8")
    if run.returncode:
        converter.log.error(run.stderr)
        raise NbGraderException(run.stderr)
    converter.log.info(run.stdout)
