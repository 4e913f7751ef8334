"""What an instructor stored with an earlier release opens whole.

fixtures/format-1.zip is a synthetic class that commit e6e48e9 graded and marked. It holds the
script that did so, and that commit's own export, grades.csv. Never make it again.
"""

import csv
import json
import shutil
from pathlib import Path

import pytest

from grading.assignments.load import load_assignment
from grading.common.paths import Course
from grading.gradebook.database import open_gradebook
from grading.gradebook.rubrics import read_rubric
from tests.grading.builders import NAME

SAID = {
    "101": ["Uses consistency.", "Concludes.", "Neat:"],
    "102": ["Uses consistency.", "Why is it one?"],
    "103": ["Uses consistency.", "Skips a step."],
    "104": ["Right but for the division.", "risk difference"],
    "105": ["Concludes.", "A second try"],
    "106": ["Handed in late", "2.6 points"],
    "107": ["Marked from the scan."],
    "111": ["Half of it.", "0.25 points of extra credit"],
}


@pytest.fixture
def stored(tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("fixtures") / "format-1.zip", tmp_path)
    return Course(tmp_path)


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def page(course, student):
    return (course.feedback(student, NAME) / "tiny.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("regraded", [False, True])
def test_every_score_and_comment_is_as_it_was(stored, ladder, regraded):
    if regraded:
        ladder("grade", NAME, "--force", cwd=stored.root)
    ladder("export", "--output", "now.csv", "--feedback", "feedback.zip", cwd=stored.root)
    assert rows(stored.root / "now.csv") == rows(stored.root / "grades.csv")
    for student, texts in SAID.items():
        assert all(text in page(stored, student) for text in texts), student


def test_the_rubric_keeps_its_edits(stored):
    proof = load_assignment(stored, NAME).questions[-1]
    with open_gradebook(stored) as db:
        rubric = read_rubric(db, NAME, proof)
    assert rubric == {"Uses consistency.": 2.5, "Concludes.": 1, "Skips a step.": -0.5}


def test_a_replaced_answer_still_brings_its_mark_back(stored, ladder):
    first = stored.root / "attempts" / "105" / NAME / "1" / "tiny.ipynb"
    assert "A first try." in json.dumps(json.loads(first.read_bytes()))
    shutil.copy(first, stored.submitted("105", NAME))
    assert "1 checked now, 10 unchanged" in ladder("grade", NAME, cwd=stored.root)
    ladder("export", "--output", "now.csv", cwd=stored.root)
    assert rows(stored.root / "now.csv")[4]["score"] == "8.5"
    assert "Finish it." in page(stored, "105")
