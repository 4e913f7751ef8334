"""The notebooks themselves, for code that reads or runs one. None holds a hidden test."""

import json
from functools import cache

from grading.assignments.model import Assignment, Json, as_notebook
from grading.repair.rebuilt import Rebuilt


def submitted_files(assignment: Assignment, notebooks: list[Rebuilt]) -> dict[str, bytes]:
    if not solved_files(assignment):
        return {}
    return {f"{each.notebook.name}.ipynb": json.dumps(_plain(each)).encode() for each in notebooks}


@cache
def solved_files(assignment: Assignment) -> dict[str, bytes]:
    """Nothing, unless the author's code speaks of a notebook."""
    cells = (cell for notebook in assignment.notebooks for cell in notebook.cells)
    if not any(cell.is_code and "ipynb" in cell.master["source"] for cell in cells):
        return {}
    return {
        f"{notebook.name}.ipynb": json.dumps(notebook.with_answers(notebook.solutions)).encode()
        for notebook in assignment.notebooks
    }


def _plain(rebuilt: Rebuilt) -> Json:
    cells = []
    for cell in rebuilt.cells:
        plain = dict(cell.source.released) if cell.source else {"id": cell.name, "metadata": {}}
        if cell.content.cell_type == "code":
            plain |= {"outputs": [], "execution_count": None}
        cells.append(plain | {"cell_type": cell.content.cell_type, "source": cell.content.text})
    return as_notebook(rebuilt.notebook.metadata, cells)
