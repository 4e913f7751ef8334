"""The marking pages, in a real browser, against the real server."""

import base64
import re
from urllib.error import HTTPError

import pytest
from nbgrader.api import Gradebook
from playwright.sync_api import expect

from grading.common.errors import LadderError
from grading.common.verdict import Verdict
from grading.gradebook.marks import save_mark, save_students
from grading.gradebook.outdated import work_digest
from grading.gradebook.records import Student
from grading.gradebook.results import Result, save_result
from grading.mark import serve
from grading.pages.feedback import feedback_page
from grading.pages.report import write_report
from tests.grading.builders import NAME, answered, hand_in, source_cells, write_source
from tests.grading.pages.classroom import HOSTILE, PNG, Classroom
from tests.grading.pages.marking import (
    QUESTION,
    at,
    fetch,
    ladder_mark,
    marks,
    press,
    settle,
    state_shown,
)


def test_a_class_is_marked_by_keys_alone(room, tab):
    for student, proof in {"ada": "Same.", "bob": "Same.", "cyd": "Other.", "dot": None}.items():
        room.hand_in(f"{student}-id", **({"proof": proof} if proof else {}))
    page = tab(path="")
    press(page, "n")
    expect(page.locator("#progress")).to_contain_text("0 of 2 marked")
    assert not re.search("(ada|bob|cyd)-id", page.content() + page.url)
    expect(page.locator("#model")).to_contain_text("Because")
    same_first = "Same." in page.inner_text(".work")
    press(page, "1", "c", "see 2 or n.", "Escape", "n", "122", "2n")
    expect(page.locator("h1")).to_have_text("Every answer is marked")
    same, other = (3, 4) if same_first else (4, 3)
    assert marks(room, "ada-id", "bob-id", "cyd-id", "dot-id") == [same, same, other, 0]
    with Gradebook(f"sqlite:///{room.course.gradebook}") as formgrader:
        first = ("proof", NAME, NAME, "bob-id" if same_first else "cyd-id")
        assert formgrader.find_grade(*first).score == 3
        assert not formgrader.find_grade(*first).needs_manual_grade
        assert formgrader.find_comment(*first).comment == "✓ (+3) Uses consistency.\n\nsee 2 or n."


def test_an_items_points_change_for_everyone_but_typed_marks_stay(room, tab):
    for student in "abcd":
        room.hand_in(student, proof=f"By {student}.")
    page = tab("a")
    press(page, "1", "ArrowRight", "12", "ArrowRight", "2", "ArrowRight", "1", "p", "1,5", "Enter")
    assert sorted(marks(room, *"abcd")) == [1, 1.5, 3, 4]
    page.click("#edit summary")
    page.get_by_label("Uses consistency.").fill("2")
    press(page, "Enter")
    expect(page.locator("#notice")).to_contain_text("2 marks changed with it. 1 mark typed")
    assert sorted(marks(room, *"abcd")) == [1, 1.5, 2, 3]

    page = tab("a")
    page.click("#edit summary")
    page.fill("#new-points", "-0.5")
    page.fill("#new-words", "Skips a step.")
    press(page, "Enter")
    press(page, "3")
    assert marks(room, "a") == [1.5]

    cells = source_cells()
    cells[-2].source = cells[-2].source.replace("(3)", "(2.5)")
    write_source(room.course.root, cells)
    tab(path="")
    assert marks(room, "a") == [2]


def test_two_tabs_lose_nothing(room, tab):
    room.hand_in("ada", proof="A proof.")
    first, second = tab("ada"), tab("ada")
    press(first, "1", "c", "from one.", "Escape")
    second.fill("textarea", "from two.")
    second.click("#item-2")
    expect(second.locator("#notice")).to_contain_text("another tab")
    expect(second.locator("textarea")).to_have_value("from one.\n\nfrom two.")
    assert marks(room, "ada") == [3]
    press(second, "Escape", "2", "n")
    assert room.proof("ada").comment.endswith("Concludes.\n\nfrom one.\n\nfrom two.")
    press(first, "0", "n")
    expect(first.locator("#notice")).to_contain_text("another tab")
    expect(first.get_by_label("Points", exact=True)).to_have_value("4")
    assert marks(room, "ada") == [4]


def test_a_mark_from_formgrader_is_never_overwritten_unseen(room, tab):
    for student in "abc":
        room.hand_in(student, proof="Same.")
    page = tab("a")
    save_mark(room.db, room.proof("b").id, 2.5)
    press(page, "1")
    assert marks(room, *"abc") == [3, 2.5, 3]
    page = tab("b")
    press(page, "2")
    save_mark(room.db, room.proof("b").id, 2)
    press(page, "f")
    assert marks(room, *"abc") == [3, 2, 3]

    room.hand_in("late", proof="Same.")
    press(tab(), "s")
    assert marks(room, "late") == [3]


def test_a_mark_does_not_land_on_work_handed_in_since(room, tab):
    room.hand_in("ada", proof="First try.")
    page = tab("ada")
    room.hand_in("ada", proof="Second try.")
    press(page, "f")
    expect(page.locator(".work")).to_have_text("Second try.")
    for typed in ["5", "-1", "two", "nan"]:
        press(page, "Escape", "p", typed, "Enter")
        expect(page.locator("#notice")).to_contain_text("points")
    assert marks(room, "ada") == [None]


def test_a_comment_is_reused_and_survives_a_lost_connection(room, tab):
    for student in "ab":
        room.hand_in(student, proof=f"By {student}.")
    page = tab("a")
    press(page, "c", "name the lemma.", "Escape", "ArrowRight")
    page.get_by_role("button", name="name the lemma.").click()
    settle(page)
    assert room.proof("b").comment == "name the lemma."
    page.context.set_offline(True)
    press(page, "c", " again.", "Escape", "n")
    expect(page.locator("#state")).to_have_text("Not saved")
    page.context.set_offline(False)
    press(page, "Escape", "n")
    assert room.proof("b").comment == "name the lemma. again."


def test_student_text_is_inert_and_photographs_and_maths_show(room, tab):
    hostile = "\n\n".join(HOSTILE)
    notebook = answered(room.course, proof=f"$$a \\\\ b$$ ![](attachment:p.png)\n\n{hostile}")
    notebook["cells"][-2]["attachments"] = {"p.png": {"image/png": PNG}}
    verdicts = {"average-test": Verdict(0, hostile, hostile)}
    room.hand_in("eve", verdicts, notebook=notebook, notes=[hostile], hold=hostile)
    room.refresh()
    page, requests = tab(path=""), []
    page.on("request", lambda request: requests.append(request.url))
    places = [page.url.replace("?", f"{path}?") for path in ["question/tiny/proof", "student/eve"]]
    places.append(feedback_page(room.course, room.assignment, "eve").as_uri())
    for place in places:
        page.goto(place)
        assert page.evaluate("window.ran") is None
        assert "<script>window.ran" in page.inner_text("main")
        assert page.locator(".work img[src]").evaluate("image => image.naturalWidth") == 1
        top, bottom = (row.bounding_box() for row in page.locator(".work mtr").all())
        assert top["y"] < bottom["y"]
    assert requests == places
    page.goto(places[0])
    page.click(".work img[src]")
    expect(page.locator("img:fullscreen")).to_be_visible()


def test_a_long_formula_wraps_instead_of_running_out_of_sight(room, tab):
    chain = " = ".join([r"\frac{P(Y = 1 \mid X = 1)}{a} \, P(X = 1)"] * 12)
    room.hand_in("ada", proof=f"So ${chain}$ and $${chain}$$")
    prose = tab("ada").locator(".work .prose")
    assert prose.locator("mfrac").count() == 24
    assert prose.evaluate("box => box.scrollWidth <= box.clientWidth")


def test_a_regrade_needs_a_reason_and_a_hold_can_be_accepted(room, tab):
    verdicts = {"average-test": Verdict(0, "A sum.", "average([7331, 7333]) gave 14664, not 7332")}
    verdicts["necessity-test"] = Verdict(None, "It could not be compared.")
    room.hand_in("zoë #1", verdicts, hold="Two versions.")
    page = tab(path="")
    page.get_by_role("link", name="necessity").click()
    press(page, "f")
    page.get_by_role("link", name="Students").click()
    page.get_by_role("link", name="zoë #1").click()
    card = page.locator("details", has_text="gave 14664, not 7332")
    card.get_by_label("Points").fill("2")
    card.get_by_role("button").click()
    expect(page.locator("#notice")).to_contain_text("Give a reason")
    card.get_by_label("Reason").fill("The task was unclear.")
    card.get_by_role("button").click()
    page.get_by_role("button", name="Accept").dblclick()
    settle(page)
    expect(page.locator("#notice")).to_have_text("Accepted as graded.")
    expect(page.locator(".total")).to_have_text("8 / 13")
    assert "The task was unclear." in room.feedback("zoë #1")
    card.get_by_label("Points").fill("")
    card.get_by_role("button").click()
    expect(page.locator(".total")).to_have_text("6 / 13")
    assert "The task was unclear." not in room.feedback("zoë #1")
    page.locator("#history tr", has_text="Accepted").get_by_role("button").click()
    expect(page.locator(".total")).to_have_text("No final score yet")


def test_nothing_is_served_or_saved_without_the_token(room, address):
    room.hand_in("ada", proof="A proof.")
    root, score = address.split("?")[0], room.proof("ada")
    assert root.startswith("http://127.0.0.1:")
    change = f"action=full&at={score.id}&seen={state_shown(at(address, QUESTION))}".encode()
    for path, body in [
        ("", None),
        ("students?token=%C3%A9", None),
        ("question/tiny/proof", change),
    ]:
        with pytest.raises(HTTPError, match="403"):
            fetch(root + path, body)
    assert marks(room, "ada") == [None]


def test_serve_prints_its_address_and_leaves_feedback_current(room):
    with pytest.raises(LadderError, match="nothing to mark"):
        serve(room.course, room.assignment, open_browser=False)
    room.hand_in("ada", proof="A proof.")
    with ladder_mark(room.course) as (server, address):
        page = f"{at(address, QUESTION)}&at={room.proof('ada').id}"
        fetch(page, f"action=full&seen={state_shown(page)}".encode())
    assert server.returncode == 0
    assert "<b>13</b> / 13" in room.page("ada")


def test_a_large_photograph_is_shown_without_being_in_the_page(room, tab):
    photograph = base64.b64encode(base64.b64decode(PNG) + bytes(100_000)).decode()
    room.hand_in("ada", proof=f"![](data:image/png;base64,{photograph})")
    page = tab("ada")
    expect(page.locator(".work img")).to_have_js_property("naturalWidth", 1)
    assert len(page.content()) < len(photograph)


@pytest.mark.parametrize("path", ["question/tiny/proof", "student/ada"])
def test_scans_beside_the_notebook_reach_the_marker(room, tab, path):
    room.hand_in("ada", proof="See the scans.")
    folder = room.course.submitted("ada", NAME)
    (folder / "Lovelace.pdf").write_bytes(b"%PDF proof")
    (folder / "Lovelace.png").write_bytes(base64.b64decode(PNG))
    page = tab(path=path)
    press(page, "d")
    expect(page.locator("#documents img")).to_have_js_property("naturalWidth", 1)
    assert "Lovelace" not in page.content()
    with page.expect_download() as download:
        page.click("#documents a")
    assert download.value.path().read_bytes() == b"%PDF proof"
    with pytest.raises(HTTPError, match="403"):
        fetch(download.value.url.partition("?")[0])


def reprice(page, item, points):
    page.locator("#edit").evaluate("fold => fold.open = true")
    page.get_by_label(item).fill(points)
    press(page, "Enter")


def add_item(page, points, words):
    page.locator("#edit").evaluate("fold => fold.open = true")
    page.fill("#new-points", points)
    page.fill("#new-words", words)
    press(page, "Enter")


def regrade(page, points, reason=None):
    card = page.locator("details.regrade", has_text="A proof")
    card.evaluate("fold => fold.open = true")
    card.get_by_label("Points").fill(points)
    if reason:
        card.get_by_label("Reason").fill(reason)
    card.get_by_role("button").click()
    settle(page)


def test_typed_points_and_regrades_stay_whatever_they_equal(room, tab):
    for student in "abc":
        room.hand_in(student, proof=f"By {student}.")
    press(tab("b"), "p", "1", "Enter", "21")
    press(tab("c"), "1")
    regrade(tab(path="student/c"), "3", "Agreed.")
    page = tab("a")
    press(page, "1", "p", "4", "Enter", "2")
    for item, points in [("Concludes.", "3"), ("Concludes.", "0.5"), ("Uses consistency.", "2")]:
        reprice(page, item, points)
    assert marks(room, *"abc") == [4, 1, 3]

    page = tab(path="student/a")
    regrade(page, "2.5", "On reflection.")
    regrade(page, "")
    assert marks(room, "a") == [4] and "On reflection." not in room.feedback("a")


def test_one_rule_relates_full_marks_items_and_deductions(room, tab):
    for student in "abc":
        room.hand_in(student, proof=f"By {student}.")
    page = tab("a")
    press(page, "f")
    reprice(page, "Concludes.", "0.5")
    expect(page.locator("#sum")).to_contain_text("add up to 3.5, but the question is worth 4")
    add_item(page, "15", "Too much.")
    expect(page.locator("#notice")).to_contain_text("an item cannot be worth 15")
    press(page, "Escape")
    add_item(page, "-1", "A gap.")
    press(page := tab("b"), "f")
    assert marks(room, *"ab") == [4, 4]
    press(page, "3")
    press(page := tab("c"), "3")
    expect(page.locator("#notice")).to_contain_text("A deduction alone is no mark")
    assert marks(room, *"abc") == [4, 3, None]


def test_any_change_is_undone_and_the_students_page_says_who_made_it(room, tab, link):
    for student in "ab":
        room.hand_in(student, proof="Same.")
    page = tab("a", link=link("Kim"))
    press(page, "12", "c", "good.", "Escape", "p", "2", "Enter", "uu")
    assert marks(room, *"ab") == [4, 4] and room.proof("b").mark.remark == ""
    reprice(page := tab("a"), "Concludes.", "0.5")
    assert marks(room, "a") == [3.5]
    page.locator("#edit").get_by_role("button", name="Undo").click()
    settle(page)
    page = tab(path="student/a")
    row = page.locator("#history tr", has_text="Gave (+3) Uses consistency.")
    expect(row).to_contain_text("Kim")
    row.get_by_role("button").click()
    settle(page)
    assert marks(room, *"ab") == [1, 4]


def slow(page):
    """Hold each request until `finish`."""
    page.evaluate(
        """() => {
          const send = fetch, gate = new Promise((open) => { window.finish = open; });
          window.fetch = async (...request) => gate.then(() => send(...request));
        }"""
    )


@pytest.mark.parametrize("first", ["1", "1n"])
def test_text_typed_during_a_slow_save_is_text(room, tab, first):
    for student in "ab":
        room.hand_in(student, proof=f"By {student}.")
    slow(page := tab("a"))
    for key in [
        *first,
        "c",
        *"gax",
        "Backspace",
        "p",
        "Enter",
        *"f 0n",
        "ArrowLeft",
        "!",
        "Escape",
    ]:
        page.keyboard.press(key)
    page.evaluate("finish()")
    settle(page)
    assert room.proof("a" if first == "1" else "b").mark.remark == "gap\nf 0!n"
    assert marks(room, *"ab") == [3, None]


@pytest.mark.parametrize(("button", "points"), [("#item-1", 2), ("#full", 4)])
def test_ones_own_slow_save_is_no_conflict(room, tab, button, points):
    room.hand_in("ada", proof="A proof.")
    slow(page := tab("ada"))
    page.get_by_label("Points", exact=True).fill("2")
    page.click(button)
    page.evaluate("finish()")
    settle(page)
    expect(page.locator("#notice")).to_be_empty()
    assert marks(room, "ada") == [points] and "Uses consistency." in room.proof("ada").comment


def test_going_back_keeps_a_comment(room, tab):
    room.hand_in("ada", proof="A proof.")
    press(page := tab(path=""), "n", "c", "half a thought")
    page.go_back()
    expect(page.locator("#questions")).to_be_visible()
    assert room.proof("ada").comment == "half a thought"


def test_the_marker_is_asked_for_a_comment_where_nothing_explains_a_loss(room, tab):
    room.hand_in("ada", proof="A proof.")
    press(page := tab("ada"), "1")
    expect(page.locator("#ask")).to_have_count(0)
    press(page, "0")
    expect(page.locator("#ask")).to_be_visible()
    press(page, "n", "n")
    page.get_by_role("link", name="1 with no reason").click()
    press(page, "c", "it is circular.", "Escape")
    expect(page.locator("#ask")).to_have_count(0)
    assert room.proof("ada").comment == "it is circular."


def test_marks_out_of_other_points_are_confirmed_singly_or_together(room, tab):
    def grade_all(room):
        for student in "abc":
            room.hand_in(student, proof=f"By {student}.")

    grade_all(room)
    for student, key in zip("abc", "1f2", strict=True):
        press(tab(student), key)
    cells = source_cells()
    cells[-2].metadata.nbgrader.points = 8
    grade_all(room := Classroom(write_source(room.course.root, cells), room.db))
    page = tab(path="")
    expect(page.locator("#questions")).to_contain_text("3 of 3 to mark")
    press(tab("a"), "c", "a comment confirms nothing.", "Escape")
    assert [room.record(student).score for student in "abc"] == [None] * 3
    press(tab("a"), "k")
    (page := tab(path="")).get_by_role("button", name="Confirm 2 marks").click()
    settle(page)
    assert [room.record(student).score for student in "abc"] == [12, 17, 10]


def test_unreadable_work_is_found_without_accents_and_given_a_score(room, tab):
    files = work_digest(room.course, "7", NAME)
    save_result(room.db, NAME, Result("7", files, "t", unreadable="It is a PDF."))
    save_students(room.db, [Student("7", "Synthetic", "Núñez")])
    page = tab(path="")
    page.get_by_role("searchbox").fill("nunez")
    page.keyboard.press("Enter")
    page.get_by_role("link", name="Núñez").click()
    page.get_by_label("Points").fill("6.5")
    page.get_by_label("Reason").fill("Marked from the PDF.")
    page.get_by_role("button", name="Save").click()
    expect(page.locator(".total")).to_have_text("6.5 / 13")
    assert "Marked from the PDF." in room.feedback("7")
    hand_in(room.course, "7", b"{")
    page.reload()
    expect(page.locator(".total")).to_have_text("No final score yet")


def test_pages_fit_a_laptop_and_a_phone(room, tab):
    cells = source_cells()
    items = "".join(f"- (0) Item {n}, {'which is wordy, ' * 9}\n" for n in range(9))
    cells[-2].source = cells[-2].source.replace("- (1)", items + "- (1)")
    room = Classroom(write_source(room.course.root, cells), room.db)
    room.hand_in("ada", proof="A proof.", hold="Two versions.")
    save_students(room.db, [Student("ada", "Synthetic", "Wolfeschlegelsteinhausen" * 2)])
    page = tab(path="")
    page.set_viewport_size({"width": 1280, "height": 800})
    press(page, "n", "1")
    expect(page.locator("textarea")).to_be_in_viewport(ratio=1)
    expect(page.locator("#next")).to_be_in_viewport(ratio=1)
    room.refresh()
    files = [feedback_page(room.course, room.assignment, "ada")]
    files.append(write_report(room.course, room.assignment, room.db))
    page.set_viewport_size({"width": 360, "height": 700})
    for place in [page.url, *(file.as_uri() for file in files)]:
        page.goto(place)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, place
