"""Canvas's groups, and feedback that opens under the name Canvas gives it. All are synthetic."""

import io
import json
import zipfile

import nbformat
import pytest

from grading.autograde.pipeline import grade
from grading.common.errors import LadderError
from grading.gradebook.marks import save_comment, save_mark
from grading.gradebook.records import read_records
from tests.grading.builders import NAME, answered
from tests.grading.lms.classroom import zipped

GROUPS = (
    "name,canvas_user_id,user_id,login_id,sections,group_name,canvas_group_id,group_id\n"
    '"Ash, Al",101,s1,al,A,team_2,7,\n"Bay, Bo",102,s2,bo,A,team_2,7,\n'
    '"Cox, Cy",2,s3,cy,A,Red Team!,8,\n"Day, Di",104,s4,di,A,Red Team!,8,\n'
    '"Eck, Ed",105,s5,ed,A,,,\n"Fox, Fay",106,s6,fay,A,Idle,9,\n'
)
SHEET = "Student,ID,Section,Tiny (8)\n" + "".join(
    ",".join(line.split(",")[:3]) + ",A,\n" for line in GROUPS.splitlines()[1:]
)
DOWNLOAD = {
    "team_2_101_901_hw.ipynb": "two",
    "redteam_LATE_104_902_hw.ipynb": "red",
    "edeck_105_903_hw.ipynb": "alone",
}


def work(room):
    return {student: "".join(files.values()) for student, files in room.work().items()}


def returned(room):
    """By user and attachment, as Canvas reads them: the first two numbers in a file's name."""
    notes = room.export(feedback=room.folder / "feedback.zip")
    with zipfile.ZipFile(room.folder / "feedback.zip") as archive:
        return notes, {
            tuple(filter(str.isdecimal, name.split("_")))[:2]: archive.read(name)
            for name in archive.namelist()
        }


def opened(content):
    notebook = nbformat.reads(content.decode(), as_version=4)
    nbformat.validate(notebook)
    return "\n".join(cell.source for cell in notebook.cells)


def test_each_member_gets_the_groups_work_and_grade_and_the_group_one_feedback(room):
    assert room.collect(DOWNLOAD, GROUPS) == ""
    assert work(room) == {"101": "two", "102": "two", "104": "red", "2": "red", "105": "alone"}
    scores = {"101": 9, "102": 9, "104": 5, "2": 5, "105": 1}
    room.score(scores)
    assert "group assignment" not in room.export(SHEET)
    assert room.exported("Tiny (8)", "ID") == {user: str(score) for user, score in scores.items()}
    assert room.names()["101"] == "Al Ash"
    assert returned(room)[1].keys() == {("101", "901"), ("104", "902"), ("105", "903")}
    room.score({"2": 4})
    notes, files = returned(room)
    assert ("104", "902") not in files and "yourself: 104, 2." in notes


def test_a_groups_resubmission_reaches_every_member_without_the_roster(room):
    room.collect(DOWNLOAD, GROUPS)
    room.collect({"team_2_102_950_hw.ipynb": "better"})
    assert [work(room)[user] for user in ("101", "102", "2")] == ["better", "better", "red"]


def test_a_groups_name_fits_however_its_accents_are_encoded(room):
    room.collect({"\xe9quipe_101_901_hw.ipynb": "a"}, GROUPS.replace("team_2", "E\u0301quipe"))
    assert work(room) == {"101": "a", "102": "a"}


def test_work_handed_in_alone_is_not_shared_with_a_group(room):
    room.collect({"ashal_101_901_hw.ipynb": "own"}, GROUPS)
    assert work(room) == {"101": "own"}


def test_unknown_groups_are_asked_for(room):
    assert "--roster GROUPS.csv" in room.collect(DOWNLOAD, SHEET)
    assert work(room) == {"101": "two", "104": "red", "105": "alone"}
    room.score({"101": 9})
    assert "--roster GROUPS.csv" in room.export(SHEET)
    with pytest.raises(LadderError, match="not the grade sheet"):
        room.export(GROUPS)
    assert room.collect(DOWNLOAD, GROUPS) == "" and len(work(room)) == 5


@pytest.mark.parametrize(
    ("name", "user", "attachment", "file"),
    [
        ("team_2_4412_88123_hw.ipynb", "4412", "88123", "hw.ipynb"),
        ("team_2_LATE_41_900_hw.ipynb", "41", "900", "hw.ipynb"),
        ("2_3_4412_88123_1_hw.ipynb", "4412", "88123", "1_hw.ipynb"),
        ("smithjo_4412_88123_20417123_hw.ipynb", "4412", "88123", "20417123_hw.ipynb"),
        ("smithjo_12_902_01_hw.ipynb", "12", "902", "01_hw.ipynb"),
    ],
)
def test_a_number_in_a_name_is_no_user(room, name, user, attachment, file):
    room.collect({name: "a"})
    assert room.work() == {user: {file: "a"}}
    room.score({user: 1})
    assert list(returned(room)[1]) == [(user, attachment)]


def test_feedback_opens_as_the_kind_of_file_that_was_handed_in(room):
    wrong = "def necessity(a, b):\n    return 0.375 if a == 0.8 else a - b"
    text = json.dumps(answered(room.course, necessity=wrong, proof="Since $b > 0$."))
    uploads = {
        "al_1_901_hw.ipynb": text,
        "al_1_902_photo.jpg": "",
        "bo_2_903_work.zip": zipped({"hw.ipynb": text + " "}),
        "cy_3_904_hw.pdf": "%PDF",
        "di_4_905_hw.ipynb": text[:50],
    }
    grade(room.course, NAME, room.file("download.zip", zipped(uploads)))
    proof = read_records(room.db, NAME, "1")[0].scores[NAME, "proof"]
    save_mark(room.db, proof.id, 3)
    save_comment(room.db, proof.id, "Say why.")
    notes, files = returned(room)
    assert files.keys() == {("1", "901"), ("2", "903"), ("4", "905")} and "yourself: 3." in notes
    page = opened(files["1", "901"])
    for shown in ("Score: 9 / 13", "necessity: 0 / 3", "risk difference", "Say why.", "$b > 0$"):
        assert shown in page
    assert not any(secret in files["1", "901"] for secret in (b"0.731", b"Because", b"Concludes"))
    with zipfile.ZipFile(io.BytesIO(files["2", "903"])) as archive:
        assert "still to be marked" in opened(archive.read("feedback.ipynb"))
    assert "could not be read" in opened(files["4", "905"])


def test_a_receipt_from_before_names_were_kept_still_gives_feedback_that_opens(room):
    room.collect({"al_1_901_hw.ipynb": "a", "bo_2_902_hw.ipynb": "b", "bo_2_903_a.jpg": "c"})
    for path in room.course.root.glob("submitted/*/*/.receipt.json"):
        receipt = json.loads(path.read_bytes())
        del receipt["reply_name"], receipt["group"]
        path.write_text(json.dumps(receipt), encoding="utf-8")
    room.score({"1": 9, "2": 9})
    assert ["9 / 13" in opened(each) for each in returned(room)[1].values()] == [True]
