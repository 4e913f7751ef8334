"""nbgrader's own examples, from the installed package, score as they do in one stock kernel."""

import shutil
from pathlib import Path

import nbgrader
import pytest

from grading.assignments.derive import derive
from grading.common.paths import Course
from tests.grading.sandbox.cells import answer, hidden, solved

GUIDE = Path(nbgrader.__file__).parent / "docs" / "source" / "user_guide"
CHANGES = {
    "right": ("", ""),
    "off by one": ("n + 1)]", "n)]"),
    "no error": ("n < 1", "False"),
    "own sum": ("sum(squares(n))", "sum(i * i for i in range(n + 1))"),
    "a tuple": ("return [i ** 2 for i in range(1, n + 1)]", "return (*(i**2 for i in range(n)),)"),
}


@pytest.fixture(scope="module", params=["ps1", "ps1_autotest"])
def cells(request, tmp_path_factory):
    root = tmp_path_factory.mktemp("guide")
    folder = shutil.copytree(GUIDE / "source" / request.param, root / "source" / request.param)
    shutil.copy(GUIDE / "autotests.yml", folder)
    master, _ = derive(Course(root), request.param, folder / "problem1.ipynb")
    return [cell for cell in master.cells if cell.cell_type == "code"]


def in_one_namespace(steps):
    names, points = {}, []
    for step in steps:
        try:
            exec(step.code, names)
            points += [step.points] if step.points else []
        except Exception:
            points += [0] if step.points else []
    return points


@pytest.mark.parametrize("change", CHANGES)
def test_each_cell_gets_the_stock_score(grade, cells, change):
    steps = []
    for cell in cells:
        kind = cell.metadata.get("nbgrader", {})
        if kind.get("grade") and not kind.get("solution"):
            steps.append(hidden(cell.source))
        else:
            steps.append(answer(cell.source.replace(*CHANGES[change]), solution=cell.source))
    expected = in_one_namespace(steps)
    assert all(expected) == (change == "right")
    assert grade(*steps, solved=solved(steps)).points == expected
