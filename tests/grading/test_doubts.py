"""A student loses points only for their answer. The rest is marks, or a hold with its cause."""

import copy
import shutil

import nbformat
import pytest

from grading.assignments.load import load_assignment
from grading.autograde.pipeline import grade
from grading.autograde.summary import summarise
from grading.common.verdict import Cause
from grading.gradebook.records import Status
from tests.grading.builders import NAME, RIGHT, answered, cell, hand_in, source_cells, write_source
from tests.grading.test_submissions import WRONG, Editor

GOOD, BAD = RIGHT["necessity"], WRONG["necessity"]
HEAD = "def necessity(a, b):\n    "
HELPED = HEAD + "return 1 - ratio(a, b)"
RATIO = "def ratio(a, b):\n    return operator.truediv(b, a)"
# The answer, cells added below other cells, and its points or else why it is held.
CODE = {
    "unused import": (f"import absent as ab\n{GOOD}", {}, 3),
    "styling by a missing package": (f"import absent\nabsent.set_theme()\n{GOOD}", {}, 3),
    "unused import and wrong": (f"import absent\n{BAD}", {}, 0),
    "missing package elsewhere and wrong": (BAD, {"setup": "import absent\nabsent.set()"}, 0),
    "uses a missing package": (f"import absent\n{HEAD}return absent.f(a, b)", {}, Cause.PACKAGE),
    "imports it in the function": (f"{HEAD}from absent import f", {}, Cause.PACKAGE),
    "imports all of it": (f"{HEAD}return f(a)", {"setup": "from absent import *"}, Cause.PACKAGE),
    "removed from numpy": (f"{HEAD}return np.float_(1 - b / a)", {}, Cause.VERSION),
    "subprocess": (f"import subprocess\n{HEAD}subprocess.run(['true'])", {}, Cause.SEAL),
    "pool": (f"import multiprocessing\n{HEAD}multiprocessing.Pool(2)", {}, Cause.SEAL),
    "shell line": (f"one = !echo 1\n{HEAD}return int(one[0]) - b / a", {}, Cause.SEAL),
    "file from a shell line": (f"{HEAD}open('one')", {"setup": "!echo 1 > one"}, Cause.SEAL),
    "path of their own": (f"ONE = open('C:/me/one').read()\n{HEAD}return ONE", {}, Cause.SEAL),
    "pip and wrong": (f"!pip install nothing-at-all\n{BAD}", {}, 0),
    "shell line elsewhere and wrong": (BAD, {"setup": "!ls"}, 0),
    "misspelt file": (f"{HEAD}open('one')", {}, 0),
    "slow demonstration": (f"{GOOD}\n\nwhile True: necessity(1, 1)", {}, 3),
    "helper below": (HELPED, {"end": RATIO, "average": "import operator"}, 3),
    "import below": (f"{HEAD}return math.fsum([1, -b / a])", {"sufficiency": "import math"}, 3),
    "wrong with a helper below": (HELPED, {"end": "def ratio(a, b): return 0"}, 0),
    "corrected below": (BAD, {"necessity-test": GOOD}, Cause.ORDER),
    "helper corrected below": (
        f"def ratio(a, b): return 0\n{HELPED}",
        {"necessity-test": f"import operator\n{RATIO}"},
        Cause.ORDER,
    ),
    "corrected in place": (
        f"share = {{'of': 0}}\n{HEAD}return share['of'] - b / a",
        {"necessity-test": "share['of'] = 1"},
        Cause.ORDER,
    ),
    "called above its definition": (f"print(necessity(1, 1))\n{GOOD}", {}, Cause.ORDER),
    "unused file of their own": (f"open('notes.csv')\n{GOOD}", {}, Cause.ORDER),
    "an error and wrong": (f"open('notes.csv')\n{BAD}", {}, 0),
    "module not handed in": ("from absent import necessity", {}, Cause.PACKAGE),
    "old pandas": (f"import pandas\n{HEAD}pandas.DataFrame().iteritems()", {}, Cause.VERSION),
    "looks around and wrong": (f"!ls -l\n{BAD}", {}, 0),
    "spoilt below": (GOOD, {"necessity-test": BAD}, 3),
    "wrong twice": (BAD, {"necessity-test": BAD + "0"}, 0),
    "kills itself": (f"import os\n{HEAD}os.kill(os.getpid(), 9)", {}, Cause.MACHINE),
}
PROOF = "By consistency, whoever is treated shows their treated outcome."


def typed_into(name, template):
    return lambda nb: nb.type({name: template.format(nb[name]["source"], PROOF)})


# Each leaves the proof's box blank, and may return further files.
STRAYS = {
    "inside the question": lambda nb: nb.type(
        {"proof-task": nb["proof-task"]["source"].replace("\n\n", f"\n\n{PROOF}\n\n")}
    ),
    "over the question": typed_into("proof-task", "{1}"),
    "next prose": typed_into("end", "{1}\n\n{0}"),
    "top": lambda nb: nb.cells.insert(0, {"cell_type": "markdown", "source": PROOF}),
    "raw cell": lambda nb: nb.add(PROOF, "setup", "raw"),
    "comment": typed_into("average", "{0}\n\n# {1}"),
    "comment in a test": typed_into("average-test", "{0}\n# {1}"),
    "labelled comment": typed_into("average", "{0}  # Task 4: By consistency"),
    "string": lambda nb: nb.add(f'"""{PROOF}"""', "end"),
    "prose as code": lambda nb: nb.add(PROOF, "end"),
    "text file": lambda nb: {"answers.txt": PROOF.encode("utf-16")},
    "markdown file": lambda nb: {"notes/proof.md": PROOF.encode()},
    "pointer": lambda nb: nb.type({"proof": "See my file."}) or {"a.txt": PROOF.encode()},
}
BLANKS = {
    "name": lambda nb: nb.cells.insert(0, {"cell_type": "markdown", "source": "Synthetic Student"}),
    "details": lambda nb: nb.add("**Name:** A B C\nStudent ID: 12\nDate: 1 May", "setup", "raw"),
    "note on code": typed_into("average", "# the mean\n{0}  # NumPy adds these up and divides"),
    "old code": typed_into("average", "{0}\n# total = sum(value for value in values if value)"),
    "data": lambda nb: {"mine.csv": b"1,2", "requirements.txt": b"numpy"},
}


@pytest.fixture(scope="module")
def run(tmp_path_factory, empty_gradebook):
    course = write_source(tmp_path_factory.mktemp("doubts"))
    shutil.copy(empty_gradebook, course.gradebook)
    (course.root / "ladder.toml").write_text("[limits]\ncell_seconds = 1.5", encoding="utf-8")
    for student, (code, added, _) in CODE.items():
        editor = Editor(course)
        editor.type({"necessity": code})
        for below, text in added.items():
            editor.add(text, below)
        hand_in(course, student, editor.notebook)
    for student, edit in (STRAYS | BLANKS).items():
        editor = Editor(course)
        for name, content in ((edit(editor) or {}) | {"tiny.ipynb": editor.notebook}).items():
            hand_in(course, student, content, name)
    return grade(course, NAME)


def record_of(run, student):
    return next(record for record in run.records if record.student.id == student)


def page(run, student):
    return (run.course.feedback(student, NAME) / "tiny.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("student", CODE)
def test_code_gets_its_marks_or_a_hold(run, student):
    record, due = record_of(run, student), CODE[student][2]
    score = record.scores[NAME, "necessity-test"]
    if isinstance(due, Cause):
        assert (score.auto, score.cause, record.score) == (None, due, None), score
        assert record.auto_score == 6
    else:
        assert record.score == 6 + due, score


def test_the_marker_sees_the_evidence(run):
    for student, evidence in {"corrected below": "1 - b / a", "shell line": "!echo 1"}.items():
        assert evidence in record_of(run, student).scores[NAME, "necessity-test"].detail


def test_the_summary_groups_holds_by_cause(run):
    summary = summarise(run)
    assert "4 students: the code needs absent. Install it, and grade again." in summary
    assert "8 students import absent" in summary
    assert "5 students: the answer passes only with code from below" in summary
    assert "Needs your attention" not in summary


@pytest.mark.parametrize("student", STRAYS)
def test_stray_writing_stands_beside_its_question(run, student):
    assert record_of(run, student).status is Status.NEEDS_MARKING
    assert "By consistency" in page(run, student).split('id="q4"')[1]


@pytest.mark.parametrize("student", BLANKS)
def test_a_plain_blank_is_final(run, student):
    assert record_of(run, student).score == 9


@pytest.mark.parametrize("name", ["proof.pptx", "answers.ipynb"])
def test_a_blank_beside_a_file_that_cannot_be_shown_is_held(tiny, name):
    hand_in(tiny, "ada", answered(tiny))
    hand_in(tiny, "ada", {"cells": [{"cell_type": "markdown", "source": PROOF}]}, name)
    assert f"may be in {name}" in grade(tiny, NAME).records[0].problem


def test_installing_the_package_is_enough(tiny, tmp_path, monkeypatch):
    code = f"import absent\n{HEAD}return absent.ONE - b / a"
    hand_in(tiny, "ada", answered(tiny, necessity=code))
    hand_in(tiny, "bo", answered(tiny))
    assert grade(tiny, NAME).records[0].score is None
    (library := tmp_path / "library").mkdir()
    (library / "absent.py").write_text("ONE = 1", encoding="utf-8")
    monkeypatch.setenv("PYTHONPATH", str(library))
    run = grade(tiny, NAME)
    assert (run.graded, run.records[0].score) == (["ada"], 9) and "absent" not in summarise(run)


def test_a_test_that_only_the_sandbox_fails_is_held(tiny):
    unusual = "import sys\nassert 'course' not in sys.modules and necessity(1, 0) == 1"
    write_source(tiny.root, [source_cells()[4], cell("pure", unusual, points=1)])
    hand_in(tiny, "ada", answered(tiny))
    hand_in(tiny, "blank", answered(tiny, {}))
    ada, blank = grade(tiny, NAME).records
    assert (ada.scores[NAME, "pure"].cause, ada.score, blank.score) == (Cause.SOLUTION, None, 0)


@pytest.mark.parametrize("name", ["helpers-1.py", "helpers (2).py"])
def test_a_renamed_upload_keeps_its_first_name(tiny, name):
    hand_in(tiny, "ada", answered(tiny, necessity="from helpers import necessity"))
    hand_in(tiny, "ada", GOOD.encode(), name)
    assert grade(tiny, NAME).records[0].score == 9


def test_notebooks_from_one_template_are_each_graded_as_themselves(tiny):
    first = nbformat.read(tiny.source(NAME) / "tiny.ipynb", 4)
    second = copy.deepcopy(first)
    for each in second.cells[3:]:
        each.source = each.source.replace("necessity", "need").replace("average", "mean")
        each.source = each.source.replace("sufficiency", "enough")
    nbformat.write(second, tiny.source(NAME) / "second.ipynb")
    for book in load_assignment(tiny, NAME).notebooks:
        work = book.with_answers({key: book.solutions[key] for key in RIGHT})
        hand_in(tiny, "named", work, f"{book.name}.ipynb")
        hand_in(tiny, "swapped", work, "tiny.ipynb" if book.name == "second" else "second.ipynb")
    assert [record.score for record in grade(tiny, NAME).records] == [18, 18]


@pytest.mark.parametrize(("count", "score"), [(1, None), (None, 6)])
def test_syntax_that_ran_for_the_student_is_held(tiny, count, score):
    editor = Editor(tiny)
    editor["necessity"].update(source=f"{GOOD}\nnew syntax", execution_count=count)
    hand_in(tiny, "ada", editor.notebook)
    assert grade(tiny, NAME).records[0].score == score
