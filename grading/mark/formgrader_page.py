"""Add to formgrader's page what only markers may see, so that none of it is in autograded/."""

import base64
import secrets
from pathlib import Path
from typing import Any

import nbformat

from grading.assignments.load import load_assignment
from grading.assignments.model import Json, Question
from grading.common.errors import LadderError
from grading.common.paths import Course
from grading.gradebook.database import open_gradebook
from grading.gradebook.marks import take_in_formgrader
from grading.gradebook.records import Score, read_records
from grading.mark.files import other_files
from grading.pages.render import render

PICTURES = {".jpg": "jpeg", ".jpeg": "jpeg", ".png": "png", ".gif": "gif", ".webp": "webp"}


def submission_page(course: Course, exporter: Any, filename: str, resources: Json) -> str:
    notebook = nbformat.read(filename, as_version=4)
    for cell in notebook.cells:
        # Format 1 put the author's outputs under read-only cells, and did not write `beside`.
        labels, own = cell.metadata.get("nbgrader", {}), cell.metadata.get("ladder")
        is_given = labels.get("locked") and not labels.get("grade") and cell.cell_type == "code"
        if is_given and own is not None and "beside" not in own:
            cell.outputs = []
    try:
        notes = _notes(course, notebook, resources)
    except LadderError as error:
        notes = {0: render("mark/formgrader.html", trouble=str(error))}
    # Each note goes in after nbconvert has run, which would otherwise read it as Markdown.
    places = {secrets.token_hex(): note for note in notes.items()}
    for token, (index, _) in sorted(places.items(), key=lambda place: -place[1][0]):
        notebook.cells.insert(index, nbformat.v4.new_markdown_cell(token))
    html, _ = exporter.from_notebook_node(notebook, resources=resources)
    for token, (_, note) in places.items():
        html = html.replace(f"<p>{token}</p>", note.decode())
    return html


def _notes(course: Course, notebook: Any, resources: Json) -> dict[int, bytes]:
    """By where each goes. This also puts the hidden part of each test back."""
    assignment, student = load_assignment(course, resources["assignment_id"]), resources["student"]
    with open_gradebook(course) as db:
        take_in_formgrader(db)
        (record,) = read_records(db, assignment.name, student)
    labels = [cell.metadata.get("nbgrader", {}).get("grade_id") for cell in notebook.cells]
    notes = {0: render("mark/formgrader.html", trouble=record.problem)} if record.problem else {}
    files_shown = False
    for question in assignment.questions:
        score = record.scores.get(question.key)
        if question.notebook != resources["notebook_id"] or not score:
            continue
        if question.cell.name not in labels:
            continue
        index, files = labels.index(question.cell.name), []
        if not question.manual:
            notebook.cells[index].source = question.cell.master["source"]
        elif paths := other_files(course, assignment, student, score):
            is_blank = score.auto is not None  # the files are all there is to mark
            files = _embedded(paths) if is_blank or not files_shown else []
            files_shown = True
        if question.manual or score.detail:
            notes[_end_of(question, notebook, index)] = _note(question, score, files)
    return notes


def _end_of(question: Question, notebook: Any, index: int) -> int:
    """Past the cells that the student added to the answer."""
    own = [
        place
        for place, cell in enumerate(notebook.cells)
        if cell.metadata.get("ladder", {}).get("answers") == question.cell.name
    ]
    return max(index, *own, 0) + 1


def _note(question: Question, score: Score, files: list[tuple[str, str]]) -> bytes:
    return render("mark/formgrader.html", trouble="", question=question, score=score, files=files)


def _embedded(paths: list[Path]) -> list[tuple[str, str]]:
    """The ending and address of each. Only a picture gets a type that a browser would show."""
    found = []
    for path in paths:
        ending = path.suffix.lower()
        kind = f"image/{PICTURES[ending]}" if ending in PICTURES else "application/octet-stream"
        found.append((ending, f"data:{kind};base64,{base64.b64encode(path.read_bytes()).decode()}"))
    return found
