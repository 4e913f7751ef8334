"""The marking pages, in a real browser, against the real server."""

import asyncio
import base64
import re
import subprocess
import sys
import threading
from concurrent.futures import Future
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

import pytest
from nbgrader.api import Gradebook
from playwright.sync_api import expect

from grading.common.errors import LadderError
from grading.common.verdict import Verdict
from grading.gradebook.database import open_gradebook
from grading.gradebook.marks import save_mark
from grading.mark import serve
from grading.mark.server import listening
from grading.mark.session import Session
from grading.pages.feedback import feedback_page
from tests.grading.builders import NAME, answered, source_cells, write_source
from tests.grading.pages.classroom import HOSTILE, PNG, PROOF

fetch = build_opener(ProxyHandler({})).open


@pytest.fixture
def address(room):
    started, stop = Future(), threading.Event()

    async def run():
        with open_gradebook(room.course) as db:
            async with listening(Session(room.course, room.assignment, db)) as address:
                started.set_result(address)
                await asyncio.to_thread(stop.wait)

    server = threading.Thread(target=asyncio.run, args=[run()])
    server.start()
    yield started.result(timeout=60)
    stop.set()
    server.join()


@pytest.fixture
def tab(browser, address, room):
    """Opens a tab on a student's proof, or on a path."""
    context, errors = browser.new_context(), []
    context.on("weberror", errors.append)

    def open_tab(student=None, path="question/tiny/proof"):
        page = context.new_page()
        at = f"&at={room.proof(student).id}" if student else ""
        page.goto(address.replace("?", f"{path}?") + at)
        return page

    yield open_tab
    context.close()
    assert not errors


def settle(page):
    page.wait_for_function("() => document.body.ariaBusy !== 'true'")


def press(page, *keys):
    """Type as fast as can be, waiting only at the end."""
    for key in keys:
        page.keyboard.press(key) if key[0].isupper() and key.isalpha() else page.keyboard.type(key)
    settle(page)


def marks(room, *students):
    return [room.proof(student).points for student in students]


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
    expect(second.get_by_label("Points", exact=True)).to_have_value("4")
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
    page.get_by_role("button", name="Accept").click()
    expect(page.locator(".total")).to_have_text("8 / 13")
    assert "The task was unclear." in room.feedback("zoë #1")
    card.get_by_label("Points").fill("")
    card.get_by_role("button").click()
    expect(page.locator(".total")).to_have_text("6 / 13")


def test_nothing_is_served_or_saved_without_the_token(room, address):
    room.hand_in("ada", proof="A proof.")
    root, score = address.split("?")[0], room.proof("ada")
    assert root.startswith("http://127.0.0.1:")
    change = f"action=full&at={score.id}&answer={score.answer}".encode()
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
    command = [sys.executable, "-m", "grading", "mark", NAME, "--no-browser"]
    score = room.proof("ada")
    with subprocess.Popen(
        command, cwd=room.course.root, stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            address = next(line.strip() for line in server.stdout if "http://" in line)
            change = f"action=full&at={score.id}&answer={score.answer}".encode()
            fetch(address.replace("?", "question/{}/{}?".format(*PROOF)), change)
        finally:
            server.terminate()
            server.wait()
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
