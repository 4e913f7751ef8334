"""Several people mark at once, each by a link of their own."""

import re
import shutil
import ssl
import subprocess
from urllib.error import HTTPError
from urllib.request import HTTPSHandler, ProxyHandler, build_opener

import pytest
from playwright.sync_api import expect

from grading.common.errors import LadderError
from grading.common.verdict import undecided
from grading.gradebook.markers import Marker, add_marker
from grading.mark.address import Address
from tests.grading.pages.marking import (
    QUESTION,
    at,
    fetch,
    ladder_mark,
    marks,
    press,
    read,
    settle,
    state_shown,
)


def enrol(room, students):
    for student in students:
        room.hand_in(student, proof=f"By {student}.")


def shown(page):
    """Whose answer is open."""
    return re.fullmatch(r"By (\w+)\.", page.inner_text(".work").strip())[1]


def test_the_instructor_gives_out_a_link_and_revokes_it(room, tab):
    enrol(room, "a")
    page = tab(path="markers")
    page.fill("#name", "<b>Kim</b>")
    page.get_by_role("button", name="Make their link").click()
    kim = tab(link=page.inner_text("#link"))
    press(kim, "1")
    expect(kim.locator(".top")).to_contain_text("<b>Kim</b>")
    page.get_by_role("button", name="Revoke").click()
    settle(page)
    press(kim, "2")
    expect(kim.locator("#notice")).to_contain_text("ask the instructor for a new link")
    assert marks(room, "a") == [3]


def test_a_marker_may_do_only_what_is_allowed(room, link):
    verdicts = {"average-test": undecided("It could not be compared.")}
    room.hand_in("lovelace", verdicts, proof="A proof.", hold="Two versions.")
    plain, names = link("Kim"), link("Lee", sees_names=True)
    assert "lovelace" not in read(plain) + read(at(plain, QUESTION))
    assert "lovelace" in read(at(names, "students"))
    student, answer = "student/lovelace", f"&at={room.proof('lovelace').id}"
    edit = f"action=item&words=New&points=1&seen={state_shown(at(plain, QUESTION))}".encode()
    accept = f"action=accept&seen={state_shown(at(names, student))}".encode()
    closed = ["students", student, "markers", "sample/tiny/proof", "question/tiny/average-test"]
    for request in [
        *((at(plain, path), None) for path in closed),
        (at(plain, QUESTION) + answer, edit),
        (at(names, student), accept),
        (at(names, "markers"), b"action=add&name=Max"),
    ]:
        with pytest.raises(HTTPError, match="403"):
            fetch(*request)
    trusted = link("Max", edits_rubrics=True, settles=True)
    fetch(at(trusted, student), accept)
    fetch(at(trusted, QUESTION) + answer, edit)
    assert not room.record("lovelace").hold and "New" in room.proof("lovelace").rubric
    with pytest.raises(LadderError, match="taken"):
        link("instructor")


def test_two_markers_get_different_answers_and_their_own_means(room, tab, link):
    enrol(room, "abcde")
    kim, lee = tab(link=link("Kim")), tab(link=link("Lee"))
    for _ in range(2):
        assert shown(kim) != shown(lee)
        press(kim, "1n")
        press(lee, "2n")
    expect(lee.locator("h1")).to_have_text("Nothing is left for you")
    press(kim, "fn")
    assert sorted(marks(room, *"abcde")) == [1, 1, 3, 3, 4]
    expect(tab(path="").locator("#means")).to_contain_text(re.compile(r"3.33 \(3\)\s+1 \(2\)"))


def test_an_abandoned_answer_returns_to_the_queue(room, tab, link, monkeypatch):
    enrol(room, "a")
    kim, lee = tab(link=link("Kim")), at(link("Lee"), QUESTION)
    assert "Nothing is left for you" in read(lee)
    kim.get_by_role("link", name="Questions").click()
    settle(kim)
    assert "By a." in read(lee)
    press(kim, "n")
    expect(kim.locator("h1")).to_have_text("Nothing is left for you")
    monkeypatch.setattr("grading.mark.claims.LIFETIME", 0)
    press(kim, "nn")
    assert shown(kim) == "a"


@pytest.mark.parametrize(
    ("first", "second", "stands"), [("1", "2", 3), ("2", "f", 1), ("f", "0", 4)]
)
def test_a_stale_page_changes_nothing_and_says_who_did(room, tab, link, first, second, stands):
    enrol(room, "a")
    kim, lee = tab("a", link=link("Kim")), tab("a", link=link("Lee"))
    expect(lee.locator("#holder")).to_contain_text("Kim")
    press(kim, first)
    press(lee, second, "n")
    expect(lee.locator("#notice")).to_contain_text("Kim changed this mark")
    expect(lee.get_by_label("Points", exact=True)).to_have_value(str(stands))
    assert marks(room, "a") == [stands]


def test_one_rubric_edit_does_not_replace_another(room, tab, link):
    enrol(room, "ab")
    pages = [tab(link=link(name, edits_rubrics=True)) for name in ("Kim", "Lee")]
    for page, points in zip(pages, "12", strict=True):
        page.click("#edit summary")
        page.get_by_label("Uses consistency.").fill(points)
        press(page, "Enter")
    expect(page.locator("#notice")).to_contain_text("Kim changed the rubric")
    assert room.proof("a").rubric["Uses consistency."] == 1


def test_a_sample_is_marked_twice_blind_and_disagreements_are_listed(room, tab, link):
    enrol(room, "ab")
    kim, lee = link("Kim"), link("Lee")
    press(tab(link=kim), "1c", "so says kim.", "Escape", "n1")
    sample = tab(path="sample/tiny/proof")
    sample.get_by_role("button", name="Draw").click()
    expect(sample.locator("#notice")).to_contain_text("Drew 2 answers")
    assert "a second time" not in read(kim)
    for student in "ab":
        assert "so says" not in read(f"{at(lee, QUESTION)}&at={room.proof(student).id}")
    page = tab(path="", link=lee)
    page.get_by_role("link", name="2 to mark a second time").click()
    for keys in ("1n", "f2"):
        settle(page)
        expect(page.get_by_label("Points", exact=True)).to_have_value("")
        assert not re.search("so says|Kim|aria-pressed=.true.>", page.inner_html("main"))
        student = shown(page)
        press(page, keys)
    press(page, "u")
    assert marks(room, *"ab") == [3, 3]
    sample.reload()
    expect(sample.locator("#agreement")).to_contain_text(
        "Marked again: 2. The two markers agree on 1"
    )
    sample.get_by_role("button", name="Take the second").click()
    settle(sample)
    assert marks(room, student) == [4]


def test_a_killed_server_loses_no_mark_and_open_pages_carry_on(room, browser):
    enrol(room, "abc")
    token, context = add_marker(room.db, Marker("Kim")), browser.new_context()
    own, kim = context.new_page(), context.new_page()
    with ladder_mark(room.course) as (server, address):
        own.goto(at(address, QUESTION))
        kim.goto(f"{at(address, QUESTION).partition('=')[0]}={token}")
        press(own, "f")
        press(kim, "1")
        server.kill()
    assert marks(room, shown(own), shown(kim)) == [4, 3]
    press(kim, "c", "unsent.", "Escape")
    expect(kim.locator("#notice")).to_contain_text("open the new address")
    with ladder_mark(room.course):
        student = shown(kim)
        assert "<b>12</b>" in room.page(student)
        press(kim, "Escape", "n")
        press(own, "0")
        expect(own.locator("#notice")).to_contain_text("open the new address")
    assert room.proof(student).mark.remark == "unsent." and marks(room, shown(own)) == [4]
    context.close()


def test_a_network_is_served_only_under_tls(room, tmp_path):
    with pytest.raises(LadderError, match="never served over a network unencrypted"):
        Address(host="marking.invalid").encryption()
    with pytest.raises(LadderError, match="PEM"):
        Address(certificate=tmp_path / "absent.pem").encryption()
    if not shutil.which("openssl"):
        pytest.skip("Install openssl.")
    enrol(room, "a")
    make = (
        "openssl req -x509 -newkey rsa:2048 -nodes -days 180 -keyout key.pem -out cert.pem"
        " -subj /CN=localhost -addext subjectAltName=DNS:localhost"
    )
    subprocess.run(make.split(), cwd=tmp_path, check=True, capture_output=True)
    files = "--certificate", tmp_path / "cert.pem", "--key", tmp_path / "key.pem"
    trust = HTTPSHandler(context=ssl.create_default_context(cafile=tmp_path / "cert.pem"))
    with ladder_mark(room.course, "--host", "localhost", *files) as (_, address):
        send = build_opener(ProxyHandler({}), trust).open
        page = send(at(address, "markers"), b"action=add&name=Kim").read().decode()
        kim = re.search(r"https://localhost:\d+/\?token=[\w-]+", page)[0]
        assert b"By a." in send(at(kim, QUESTION)).read()
        with pytest.raises(OSError):
            fetch(kim.replace("https", "http"))
