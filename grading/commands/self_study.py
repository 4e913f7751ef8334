"""`ladder feedback`: grade a notebook of one's own, apart from any class."""

import shutil
import webbrowser
from collections.abc import Iterator
from pathlib import Path

from grading.assignments.load import load_assignment
from grading.autograde.options import Options
from grading.autograde.pipeline import grade
from grading.common.errors import LadderError
from grading.common.files import write_whole
from grading.common.paths import Course
from grading.pages.feedback import feedback_page
from grading.repair.reading import Unreadable, read_cells
from grading.repair.submission import recognise

STUDENT = "you"


def practise(course: Course, notebook: Path, options: Options, open_browser: bool) -> Iterator[str]:
    name = _assignment_of(course, notebook)
    practice = Course(course.cache / "practice")
    for folder in (practice.source(name), practice.submitted(STUDENT, name)):
        shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(course.source(name), practice.source(name))
    for key, path in course.shared_files().items():
        shutil.copyfile(path, practice.root / key)
    write_whole(practice.submitted(STUDENT, name) / notebook.name, notebook.read_bytes())

    run = grade(practice, name, options=options)
    (record,) = run.records
    for question in run.assignment.questions:
        score = record.scores.get(question.key)
        if score is None or score.points is None:
            yield f"{question.title}: for a person to mark; see the rubric in source/{name}/"
        else:
            yield f"{question.title}: {score.points:g} of {score.max_points:g}. {score.message}"
    page = feedback_page(practice, run.assignment, STUDENT)
    yield from run.messages
    yield f"Your feedback is in {page}"
    if open_browser:
        webbrowser.open(page.as_uri())


def _assignment_of(course: Course, notebook: Path) -> str:
    if not notebook.is_file():
        raise LadderError(f"There is no file {notebook}. Give the path of your .ipynb file.")
    try:
        cells = read_cells(notebook)
    except Unreadable as cause:
        raise LadderError(f"{cause} Save it in JupyterLab, and try again.") from None
    for name in sorted(course.assignments(), key=lambda name: name != notebook.stem):
        if recognise(load_assignment(course, name), cells):
            return name
    raise LadderError(
        f"{notebook} is none of this course's assignments. Name one that you worked on."
    )
