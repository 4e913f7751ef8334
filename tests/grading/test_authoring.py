"""`ladder check` names each fault's cell, and `ladder release` neither leaks nor loses."""

import zipfile

import pytest

from grading.authoring.check import check
from grading.authoring.release import release, write_solutions
from grading.autograde.pipeline import grade
from grading.common.errors import LadderError
from grading.gradebook.database import open_gradebook
from grading.gradebook.records import read_records
from tests.grading.builders import NAME, answered, cell, hand_in, source_cells, write_source


def test_check_finds_every_kind_of_fault(tiny):
    cells = source_cells()
    cells[4].source = cells[4].source.replace("(a - b) / a", "a - b")
    cells[-2].metadata.nbgrader.points = 5
    long = "total = sum(number * number for number in range(100))"
    spy = "assert average([1, 3]) == 2 and type(average) is type(lambda: 0)"
    cells += [
        cell("free", "assert True", points=1),
        cell("worthless", "assert average([1]) == 1", points=0),
        cell("total", f"### BEGIN SOLUTION\n{long}\n### END SOLUTION", solution=True),
        cell("spoiler", long),
        cell("peeks", spy, points=1),
        cell("opened", spy, points=1, tags=["open-test"]),
        cell("leans", "average([1])", tags=["illustration"]),
        cell("untested", "### BEGIN SOLUTION\nx = 1\n### END SOLUTION", solution=True),
    ]
    write_source(tiny.root, cells)
    (tiny.source(NAME) / "solutions.txt").write_text("42", encoding="utf-8")
    notes = []
    faults = dict(fault.split(": ", 1) for fault in check(tiny, NAME, notes=notes))
    assert "cannot confirm passes of opened, peeks." in notes[0]
    expected = {
        "necessity-test": "the solution earns 0 of 3",
        "proof": "adds up to 4, not 5",
        "free": "a blank earns 1 of 1",
        "worthless": "no points",
        "total": "also stands in the cell spoiler",
        "leans": "before anything is answered",
        "untested": "nothing grades",
        "solutions.txt": "Move it out",
    }
    assert faults.keys() == expected.keys(), faults
    assert all(expected[name] in fault for name, fault in faults.items()), faults


@pytest.mark.parametrize(
    ("index", "old", "new"),
    [
        (5, "HIDDEN TESTS", "HIDDEN TEST"),
        (5, "HIDDEN TESTS", "hidden tests"),
        (5, "### END HIDDEN TESTS", ""),
        (1, "CERTAIN = 1", "### BEGIN SOLUTION\nCERTAIN = 1\n### END SOLUTION"),
        (-2, "**Rubric**", "=== END SOLUTION ===\n**Rubric**"),
    ],
)
def test_a_misplaced_marker_stops_the_release(tiny, index, old, new):
    cells = source_cells()
    cells[index].source = cells[index].source.replace(old, new)
    write_source(tiny.root, cells)
    with pytest.raises(LadderError, match=cells[index].id):
        list(release(tiny, [NAME]))
    assert not tiny.release(NAME).exists()


def test_work_done_in_the_release_folder_is_kept(tiny):
    list(release(tiny, [NAME]))
    path = tiny.release(NAME) / "tiny.ipynb"
    clean = path.read_bytes()
    path.write_bytes(clean.replace(b"YOUR ANSWER HERE", b"An evening's work"))
    list(release(tiny, [NAME]))
    (kept,) = tiny.root.glob("attempts/release/*/tiny/tiny.ipynb")
    assert b"An evening's work" in kept.read_bytes() and path.read_bytes() == clean


def test_model_solutions_hold_no_hidden_test_or_rubric(tiny):
    write_solutions(tiny, NAME)
    with zipfile.ZipFile(tiny.exports / "tiny-solutions.zip") as archive:
        text = archive.read("tiny-solutions/tiny.ipynb").decode()
    assert "return (a - b) / a" in text and "Because" in text
    assert not any(secret in text for secret in ("0.731", "Concludes", "SOLUTION"))


@pytest.mark.parametrize("graded_by", ["ladder", "nbgrader"])
def test_a_release_never_changes_what_existing_grades_are_out_of(tiny, graded_by):
    hand_in(tiny, "ada", answered(tiny))
    grade(tiny, NAME)
    write_source(tiny.root, [*source_cells(), cell("extra", "assert average([1])", points=1)])
    with open_gradebook(tiny) as db:
        if graded_by == "nbgrader":  # which fills only its own tables
            db.executescript("DELETE FROM ladder_submission; DELETE FROM ladder_verdict;")
        list(release(tiny, [NAME]))
        (record,) = read_records(db, NAME)
    assert (record.score, record.max_score) == (9, 13)
