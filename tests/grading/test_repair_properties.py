"""Whatever is done to a notebook's structure, its answers are found and nothing breaks."""

import json

import nbformat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grading.assignments.load import load_assignment
from grading.autograde.graded import graded_notebook
from grading.autograde.plan import plan
from grading.common.verdict import Verdict
from grading.repair.reading import Unreadable
from grading.repair.submission import read_submission
from grading.sandbox.job import Outcome
from tests.grading.builders import NAME, RIGHT, answered, hand_in, write_source

PROOF = "By consistency."
KEYS = st.sampled_from(["nbgrader", "grade_id", "locked", "grade", "points", "data", "text/html"])
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters(), max_size=9),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=6,
)
quick = settings(derandomize=True, deadline=None, max_examples=100)


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return write_source(tmp_path_factory.mktemp("course"))


def repaired(course, notebook):
    path = hand_in(course, "ada", notebook)
    return read_submission(load_assignment(course, NAME), {path.name: path}).notebooks[0]


@quick
@given(st.randoms(use_true_random=True), st.booleans(), st.booleans())
def test_answers_survive_deleting_copying_moving_and_stripping(course, chance, strip, shuffle):
    notebook = answered(course, proof=PROOF)
    cells = [
        cell | ({"metadata": {}} if strip else {})
        for cell in notebook["cells"]
        for _ in range(chance.choice([1, 2] if cell["id"] in [*RIGHT, "proof"] else [0, 1, 1, 2]))
    ]
    if shuffle:
        chance.shuffle(cells)
    rebuilt = repaired(course, notebook | {"cells": cells})
    found = {cell.name: cell.content.text for cell in rebuilt.cells}
    assert found.items() >= (RIGHT | {"proof": PROOF}).items()


@quick
@given(
    st.lists(
        st.tuples(
            st.integers(0, 14),
            st.sampled_from(["id", "source", "metadata", "cell_type", "outputs", "attachments"]),
            JSON,
        ),
        max_size=8,
    )
)
def test_any_json_gives_a_valid_notebook_or_a_cause(course, damage):
    notebook = answered(course)
    for index, key, value in damage:
        notebook["cells"][index][key] = value
    try:
        rebuilt = repaired(course, notebook)
    except Unreadable as cause:
        assert "tiny.ipynb" in str(cause)
        return
    outcome = Outcome({step.name: Verdict(0) for step in plan(rebuilt)})
    graded = json.dumps(graded_notebook(rebuilt, outcome), ensure_ascii=False).encode()
    nbformat.validate(json.loads(graded))
