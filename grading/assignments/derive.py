"""Derive the student version of a source notebook with nbgrader's own preprocessors."""

import copy
from collections.abc import Callable
from contextlib import chdir
from functools import partial
from pathlib import Path
from typing import Any

import nbformat
from nbgrader import preprocessors as steps
from traitlets.config import Config, PyFileConfigLoader

from grading.assignments.model import Json
from grading.assignments.secrets import shown_attachments
from grading.common.errors import LadderError
from grading.common.paths import Course

# generate_assignment's steps, split where the solutions leave, and without the gradebook.
TO_MASTER = [steps.IncludeHeaderFooter, steps.InstantiateTests, steps.LockCells]
TO_RELEASE = [
    steps.ClearSolutions,
    steps.ClearOutput,
    steps.CheckCellMetadata,
    steps.ClearHiddenTests,
    steps.ClearMarkScheme,
    steps.ComputeChecksums,
]


def derive(course: Course, assignment: str, path: Path) -> tuple[Json, Json]:
    """Return the notebook with AUTOTEST directives expanded, and the same without its secrets."""
    config = load_config(course)
    resources = {
        "nbgrader": {"assignment": assignment, "notebook": path.stem},
        "metadata": {"path": str(path.parent)},
    }
    try:
        with chdir(course.root):  # where nbgrader looks for autotests.yml
            master = apply(TO_MASTER, nbformat.read(path, as_version=4), config, resources)
        if (
            language := master.metadata.get("kernelspec", {}).get("language", "python")
        ) != "python":
            raise ValueError(f"its kernel runs {language}, and Ladder grades only Python")
        _number_cells(master)
        return master, without_traces(apply(TO_RELEASE, copy.deepcopy(master), config, resources))
    except Exception as error:  # nbgrader reports faults in a notebook with many types
        raise LadderError(
            f"{path.relative_to(course.root)} is not a sound nbgrader notebook: {error}\n"
            "Correct it in JupyterLab, with the Create Assignment panel open."
        ) from error


def without_traces(released: nbformat.NotebookNode) -> nbformat.NotebookNode:
    """Drop what nbgrader leaves of the solutions: their pictures, and the state of widgets."""
    released.metadata.pop("widgets", None)
    for cell in released.cells:
        if attachments := cell.get("attachments"):
            cell.attachments = shown_attachments(attachments, cell.source)
    return released


def _number_cells(notebook: nbformat.NotebookNode) -> None:
    """Older notebooks have no cell ids, and nbformat would draw new ones every time."""
    notebook.nbformat_minor = max(notebook.nbformat_minor, 5)
    for index, cell in enumerate(notebook.cells):
        cell.setdefault("id", f"cell-{index}")


def apply(
    preprocessors: list[type], notebook: nbformat.NotebookNode, config: Config, resources: Json
) -> nbformat.NotebookNode:
    for preprocessor in preprocessors:
        step = preprocessor(config=config)
        if preprocessor in (steps.ClearSolutions, steps.ClearHiddenTests):
            step.preprocess_cell = partial(_naming_the_cell, step.preprocess_cell)
        notebook, _ = step.preprocess(notebook, resources)
    return notebook


def _naming_the_cell(preprocess: Callable, cell: nbformat.NotebookNode, *rest: Any) -> Any:
    try:
        return preprocess(cell, *rest)
    except RuntimeError as error:
        name = cell.metadata.get("nbgrader", {}).get("grade_id", cell.id)
        raise RuntimeError(f"{name}: {error}") from error


def load_config(course: Course) -> Config:
    path = course.root / "nbgrader_config.py"
    config = PyFileConfigLoader(str(path)).load_config() if path.exists() else Config()
    config.CourseDirectory.root = str(course.root)
    return config
