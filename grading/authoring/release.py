"""`ladder release`: the student notebooks, the zip that holds them, and model solutions."""

import json
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from grading.assignments.load import load_assignment
from grading.assignments.model import Assignment, Json, Notebook
from grading.authoring.leaks import stray_markers
from grading.authoring.packaging import SHIPPED, project_files, zip_files
from grading.common.errors import LadderError
from grading.common.files import visible_files, write_whole
from grading.common.paths import Course
from grading.gradebook.database import open_gradebook
from grading.gradebook.records import read_records
from grading.gradebook.structure import register

STUDENT_README = """\
# Ladder

With Python 3.11 or later, run this in this folder. It installs what the course needs into
`.venv`, and opens the start page in JupyterLab. Run it again whenever you want to work.

    python start.py

On macOS type `python3 start.py`, and on Windows `py start.py`.
"""


def release(course: Course, names: list[str]) -> Iterator[str]:
    earlier = [name for name in course.assignments() if course.release(name).is_dir()]
    zipped = [load_assignment(course, name) for name in sorted({*names, *earlier})]
    assignments = [assignment for assignment in zipped if assignment.name in names]
    for assignment in zipped:
        if faults := list(stray_markers(assignment)):
            raise LadderError(
                "\n  ".join([f"{assignment.name} would leak, so nothing was released:", *faults])
            )
    with open_gradebook(course) as db:
        for assignment in assignments:
            # Once there are grades, only regrading may change what they are out of.
            if not any(record.scores for record in read_records(db, assignment.name)):
                register(db, assignment)
    for assignment in assignments:
        files = released_files(assignment)
        folder = course.release(assignment.name)
        yield from _set_work_aside(course, folder, files)
        for key, content in files.items():
            write_whole(folder / key, content)
        yield f"Released {assignment.name}: {assignment.max_score:g} points."
    for key, content in pages(course).items():
        write_whole(course.root / "release" / key, content)
    yield f"Give students {_write_student_zip(course, zipped)}, and never this folder."


def released_files(assignment: Assignment) -> dict[str, bytes]:
    return {key: path.read_bytes() for key, path in assignment.files.items()} | {
        f"{notebook.name}.ipynb": _dump(notebook.with_answers({}))
        for notebook in assignment.notebooks
    }


def pages(course: Course) -> dict[str, bytes]:
    """The start page and the reference, which belong to no assignment."""
    paths = (course.root / "source" / name for name in ("start-here.ipynb", "reference.ipynb"))
    return {path.name: path.read_bytes() for path in paths if path.exists()}


def write_solutions(course: Course, name: str) -> str:
    """The notebooks with their model answers, but neither hidden tests nor rubrics."""
    assignment = load_assignment(course, name)
    files = released_files(assignment) | {
        f"{notebook.name}.ipynb": _dump(_solved(notebook)) for notebook in assignment.notebooks
    }
    path = course.exports / f"{name}-solutions.zip"
    write_whole(path, zip_files(files, f"{name}-solutions"))
    return f"The model solutions, for after the deadline, are in {path}."


def _solved(notebook: Notebook) -> Json:
    solved = notebook.with_answers(notebook.solutions)
    for cell, copy in zip(notebook.cells, solved["cells"], strict=True):
        if cell.is_answer and "attachments" in cell.master:
            copy["attachments"] = cell.master["attachments"]
    return solved


def _write_student_zip(course: Course, assignments: list[Assignment]) -> Path:
    files = project_files() | pages(course)
    files |= {"README.md": STUDENT_README.encode(), "start.py": (SHIPPED / "start.py").read_bytes()}
    for assignment in assignments:
        files |= {f"{assignment.name}/{k}": v for k, v in released_files(assignment).items()}
    path = course.exports / "ladder-student.zip"
    write_whole(path, zip_files(files, "ladder"))
    return path


def _set_work_aside(course: Course, folder: Path, files: dict[str, bytes]) -> Iterator[str]:
    """Someone may have worked in release/, so whatever is replaced or dropped there is kept."""
    kept = course.root / "attempts" / "release" / f"{datetime.now():%Y-%m-%d-%H%M%S}" / folder.name
    for key, path in visible_files(folder).items() if folder.is_dir() else ():
        if (content := path.read_bytes()) != files.get(key):
            write_whole(kept / key, content)
            path.unlink()
    if kept.exists():
        yield f"What release/{folder.name} held before is now in {kept.relative_to(course.root)}."


def _dump(notebook: Json) -> bytes:
    """As Jupyter lays a notebook out, so that diffs stay small."""
    cells = [c | {"source": c["source"].splitlines(keepends=True)} for c in notebook["cells"]]
    text = json.dumps(notebook | {"cells": cells}, indent=1, sort_keys=True, ensure_ascii=False)
    return f"{text}\n".encode()
