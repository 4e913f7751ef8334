import base64
import io
import os
import re

import pytest
from nbgrader.api import Gradebook
from PIL import Image

from grading.common.paths import EXCHANGE_FILES
from grading.common.verdict import Verdict
from grading.gradebook.history import events_of_student
from grading.gradebook.marks import save_comment, save_mark, save_students
from grading.gradebook.records import Student
from grading.gradebook.results import Result, save_result
from grading.pages.feedback import write_feedback
from grading.pages.notebook import feedback_notebook
from tests.grading.builders import NAME, answered, source_cells, write_source
from tests.grading.pages.classroom import FIRST, SECOND, Classroom

WRONG = {"necessity-test": Verdict(0, "That is the risk difference.", "necessity(0.731, 0.2)")}


def test_the_page_explains_and_gives_nothing_away(room):
    room.hand_in("ada", WRONG, proof="My *own* $x_1$.", notes=["A <cell> was put back."])
    room.tick("ada", FIRST)
    save_comment(room.db, room.proof("ada").id, "Now conclude.")
    page = room.feedback("ada")
    for told in [
        "<b>9</b> / 13",
        "0 / 3",
        "risk difference",
        "1 - b / a",
        "<em>own</em>",
        "<msub>",
    ]:
        assert told in page
    for told in ["Uses consistency.", "Now conclude.", "A &lt;cell&gt; was put back."]:
        assert told in page
    for secret in ["0.731", "7332", "Because", "Concludes.", "(a - b) / a", "://"]:
        assert secret not in page


def test_unmarked_held_and_unreadable_work_shows_no_total(room):
    room.hand_in("unmarked", proof="A proof.")
    room.hand_in("held", hold="Looks like a classmate's.")
    save_result(room.db, NAME, Result("broken", "f", "t", unreadable="The file is empty."))
    for student in ["unmarked", "held", "broken"]:
        assert "No final score yet" in room.feedback(student)
    assert "classmate" not in room.page("held")
    assert "The file is empty." in room.page("broken")


def test_only_stale_pages_are_rewritten(room):
    for student in ["ada", "bo"]:
        room.hand_in(student, proof="A proof.")
    save_students(room.db, [Student("absent")])
    write_feedback(room.course, room.assignment, room.record("ada"))
    assert [room.refresh(), room.refresh()] == [1, 0]

    with Gradebook(f"sqlite:///{room.course.gradebook}") as formgrader:
        formgrader.find_grade("proof", NAME, NAME, "ada").manual_score = 2
        formgrader.find_comment("proof", NAME, NAME, "ada").manual_comment = "Half way."
        formgrader.db.commit()
        assert room.refresh() == 1
        assert "<b>11</b>" in room.page("ada") and "Half way." in room.page("ada")
        formgrader.find_submission_notebook(NAME, NAME, "ada").late_submission_penalty = 1.5
        formgrader.db.commit()
    assert room.refresh() == 1
    assert "<b>9.5</b>" in room.page("ada") and "penalty of 1.5 points" in room.page("ada")

    cells = source_cells()
    cells[3].source += " Reworded."
    assert Classroom(write_source(room.course.root, cells), room.db).refresh() == 2
    assert "Reworded." in room.page("bo")


def test_release_feedback_finds_the_secret_of_the_latest_submission(room):
    room.hand_in("ada")
    for secret in ["first", "second"]:
        (room.course.submitted("ada", NAME) / "submission_secret.txt").write_bytes(secret.encode())
        room.refresh()
    folder = room.course.feedback("ada", NAME)
    assert {path.name for path in folder.iterdir()} == {"tiny.html", *EXCHANGE_FILES}
    assert (folder / "submission_secret.txt").read_bytes() == b"second"


def test_several_notebooks_share_one_page(room):
    room.hand_in("ada")
    room.refresh()
    source = room.course.source(NAME)
    other = (source / "tiny.ipynb").read_bytes().replace(b'"grade_id": "', b'"grade_id": "x')
    (source / "extra.ipynb").write_bytes(other)
    room = Classroom(room.course, room.db)
    names = [(book.name, cell.name) for book in room.assignment.notebooks for cell in book.cells]
    verdicts, answers = dict.fromkeys(names, Verdict(1)), dict.fromkeys(names, "an answer")
    save_result(room.db, NAME, Result("ada", "f", "t", verdicts, answers))
    page = room.feedback("ada")
    assert "extra: Task 4" in page and "tiny: Task 4" in page and "<b>8</b> / 26" in page
    assert len(list(room.course.feedback("ada", NAME).glob("*.html"))) == 1


def told(room, student):
    """What the page says of the proof."""
    text = re.sub("<[^>]*>", " ", room.feedback(student).partition('id="q4"')[2])
    return " ".join(text.split())


def test_every_lost_point_is_accounted_for(room):
    for student in "abc":
        room.hand_in(student, proof=f"By {student}.")
    room.tick("a", FIRST)
    room.tick("b", SECOND)
    save_mark(room.db, room.proof("c").id, 0)
    assert "+3 Uses consistency. Where points were lost −1 The last step" in told(room, "a")
    assert "+1 Concludes. Where points were lost −3 Your marker found" in told(room, "b")
    assert "−4 Your marker found" in told(room, "c")
    assert "consistency" not in told(room, "b") and "Concludes" not in told(room, "a")
    assert [room.proof(student).is_unexplained for student in "abc"] == [False, True, True]
    save_comment(room.db, room.proof("c").id, "It is circular.")
    assert "−4 See the comment below. It is circular." in told(room, "c")
    assert not room.proof("c").is_unexplained


def test_a_marked_blank_is_not_called_missing(room):
    room.hand_in("ada")
    assert "No answer was found" in told(room, "ada")
    save_mark(room.db, room.proof("ada").id, 3)
    assert "No answer was found" not in told(room, "ada")


def test_formgraders_comment_on_an_autograded_answer_goes_with_that_answer(room):
    room.hand_in("ada")
    with Gradebook(f"sqlite:///{room.course.gradebook}") as formgrader:
        formgrader.find_comment("average", NAME, NAME, "ada").manual_comment = "Neat code."
        formgrader.db.commit()
    assert room.feedback("ada").count("Neat code.") == 1
    assert [event.deed.who for event in events_of_student(room.db, NAME, "ada")] == ["Formgrader"]
    room.hand_in("ada", average="average = sum")
    assert "Neat code." not in room.feedback("ada")
    room.hand_in("ada")
    assert "Neat code." in room.feedback("ada")


@pytest.mark.parametrize("kind", ["image/png", "application/pdf"])
def test_large_photographs_and_scans_give_a_small_page(room, kind):
    Image.frombytes("RGB", (1200, 900), os.urandom(3_240_000)).save(file := io.BytesIO(), "PNG")
    notebook = answered(room.course, proof="![](attachment:a) ![](attachment:b)")
    photograph = {kind: base64.b64encode(file.getvalue()).decode()}
    notebook["cells"][-2]["attachments"] = {"a": photograph, "b": photograph}
    room.hand_in("ada", notebook=notebook)
    page = room.feedback("ada")
    assert len(page) < 3_100_000
    assert len(feedback_notebook(room.course, room.assignment, room.record("ada"))) < 3_100_000
    shown = re.findall(r'src="data:image/jpeg;base64,([^"]+)"', page)
    sizes = [Image.open(io.BytesIO(base64.b64decode(each))).size for each in shown]
    assert sizes == [(1200, 900)] * 2 if kind == "image/png" else page.count("Too large") == 2
