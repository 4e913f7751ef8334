"""Every kind of download ends up as the right files under the right student."""

import json
import zipfile

import pytest

from grading.common.errors import LadderError
from grading.lms import archive, attempts
from tests.grading.builders import answered
from tests.grading.lms.classroom import zipped

A, B = {"hw.ipynb": "a"}, {"hw.ipynb": "b"}
DOWNLOADS = {
    "canvas": (
        {
            "núñezjosé_11_901_hw.ipynb": "a",
            "smith_jo_LATE_12_902_hw_2_3.ipynb": "b",
            "smith_jo_LATE_12_903_proof-1.jpg": "c",
            "smith_jo_LATE_12_904_proof-2.jpg": "d",
            "smith_jo_13_text.html": "e",
        },
        {
            "11": A,
            "12": {"hw_2_3.ipynb": "b", "proof-1.jpg": "c", "proof-2.jpg": "d"},
            "13": {"text.html": "e"},
        },
    ),
    "canvas, anonymous": (
        {"anon_x7Kq2_901_hw.ipynb": "a", "LATE_anon_55512_902_hw.ipynb": "b"},
        {"x7Kq2": A, "55512": B},
    ),
    "canvas, uploaded twice": (
        {"jo_1_950_hw-1.ipynb": "new", "jo_1_901_hw.ipynb": "old"},
        {"1": {"hw-1.ipynb": "new"}},
    ),
    "moodle, namesakes": (
        {
            "Jo Smith_501_assignsubmission_file/hw.ipynb": "a",
            "Jo Smith_502_assignsubmission_file_/hw.ipynb": "b",
            "Zoë_2_O'Neil_503_assignsubmission_file_hw.ipynb": "a",
        },
        {"501": A, "502": B, "503": A},
    ),
    "blackboard": (
        {
            "HW_1_j_smith_attempt_2027-02-02-09-00-00_hw.ipynb": "a",
            "HW_1_j_smith_attempt_2027-02-01-09-00-00_first.ipynb": "old",
            "HW_1_j_smith_attempt_2027-02-02-09-00-00.txt": "Name: Jo Smith (j_smith)\n",
            "HW_1_k_smith_attempt_2027-02-01-10-00-00_hw.ipynb": "b",
        },
        {"j_smith": A, "k_smith": B},
    ),
    "blackboard, no receipts": (
        {
            "HW_1_j_smith_attempt_2027-02-02-09-00-00_hw.ipynb": "a",
            "HW_1_smith_attempt_2027-02-01-10-00-00_hw.ipynb": "b",
        },
        {"j_smith": A, "smith": B},
    ),
    "brightspace": (
        {
            "71-900 - Jo Smith - Oct 10, 2026 105 PM/hw.ipynb": "a",
            "71-900 - Jo Smith - Oct 10, 2026 1122 AM/first.ipynb": "old",
            "72-900 - Ann Lee - Kay - Oct 9, 2026 1201 AM - hw.ipynb": "b",
            "index.html": "",
        },
        {"71": A, "72": B},
    ),
    "brightspace, dates that cannot be ordered": (
        {
            "71-900 - Jo Roy - 3 févr. 2027 14 h 05/x.ipynb": "a",
            "71-900 - Jo Roy - 30 janv. 2027 9 h 00/y.ipynb": "b",
        },
        {"71": {"x.ipynb": "a", "y.ipynb": "b"}},
    ),
    "exchange": (
        {
            "c/inbound/a+b+tiny+2027-02-01 10:00:00.123456 UTC+k3J_x-9aBcDe/hw.ipynb": "a",
            "c/inbound/a+b+tiny+2027-01-31 10:00:00.123456 UTC+AAAAAAAAAAAA/hw.ipynb": "old",
            "c/inbound/bo+tiny+2027-02-01 10:00:00.123456 UTC/hw.ipynb": "b",
            "c/inbound/cy+second+2027-02-01 10:00:00.123456 UTC/hw.ipynb": "other",
            "c/outbound/tiny/tiny.ipynb": "blank",
        },
        {"a_b": A, "bo": B},
    ),
    "flat": (
        {"ada_tiny.ipynb": "a", "tiny-bo.ipynb": "b", "cy.pdf": "c", "notes.md": ""},
        {"ada": {"ada_tiny.ipynb": "a"}, "bo": {"tiny-bo.ipynb": "b"}, "cy": {"cy.pdf": "c"}},
    ),
    "flat, named as students do": (
        {
            "tiny.ipynb": "other",
            "Tiny (1).ipynb": "other",
            "Copy of tiny - Ada King.ipynb": "a",
            "hw1_bo_tiny_final_v2.ipynb.ipynb": "b",
            "cy_TINY(2).ipynb": "c",
            "cy - Copy.pdf": "d",
            "di_final.ipynb": "e",
        },
        {
            "Ada King": {"Copy of tiny - Ada King.ipynb": "a"},
            "bo": {"hw1_bo_tiny_final_v2.ipynb.ipynb": "b"},
            "cy": {"cy_TINY(2).ipynb": "c", "cy - Copy.pdf": "d"},
            "di_final": {"di_final.ipynb": "e"},
        },
    ),
    "flat, told apart by a number alone": (
        {"hw1.ipynb": "a", "hw2.ipynb": "b"},
        {"hw1": {"hw1.ipynb": "a"}, "hw2": {"hw2.ipynb": "b"}},
    ),
    "a later attempt without a notebook": (
        {
            "HW_al_attempt_2027-02-01-09-00-00_hw.ipynb": "a",
            "HW_al_attempt_2027-02-01-09-05-00_proof.jpg": "c",
            "HW_bo_attempt_2027-02-01-08-00-00_wrong.pdf": "old",
            "HW_bo_attempt_2027-02-01-09-00-00_hw.ipynb": "b",
            "HW_bo_attempt_2027-02-03-09-00-00.txt": "Name: Bo (bo)\nComments: did it arrive?",
        },
        {"al": A | {"proof.jpg": "c"}, "bo": B},
    ),
    "flat, dated like Canvas": (
        {"ada_2027_02_hw.ipynb": "a", "bo_2027_02_hw.ipynb": "b"},
        {
            "ada_2027_02": {"ada_2027_02_hw.ipynb": "a"},
            "bo_2027_02": {"bo_2027_02_hw.ipynb": "b"},
        },
    ),
    "a folder each": ({"ada/hw.ipynb": "a", "bo/hw.ipynb": "b"}, {"ada": A, "bo": B}),
    "a zip each": (
        {"ada.zip": zipped(A), "bo.zip": zipped({"in.zip": zipped(B), "__MACOSX/._x": ""})},
        {"ada": {"ada/hw.ipynb": "a"}, "bo": {"bo/in/hw.ipynb": "b"}},
    ),
    "nbgrader's layout": (
        {"ada/tiny/hw.ipynb": "a", "ada/second/hw.ipynb": "other", "bo/tiny/hw.ipynb": "b"},
        {"ada": A, "bo": B},
    ),
}


@pytest.mark.parametrize("form", ["zip", "wrapped", "zipped again", "folder"])
@pytest.mark.parametrize("system", DOWNLOADS)
def test_a_download_is_recognised_in_any_form(room, system, form):
    files, expected = DOWNLOADS[system]
    source = {
        "zip": files,
        "wrapped": {f"Week 1/{name}": data for name, data in files.items()}
        | {"__MACOSX/Week 1/._hw.ipynb": "", ".DS_Store": ""},
        "zipped again": {"inner.zip": zipped(files)},
        "folder": room.folder / "unzipped",
    }[form]
    for name, data in files.items():
        room.file(f"unzipped/{name}", data)
    notes = room.collect(source)
    assert room.work() == expected
    for name in (name for name, data in files.items() if data in ("old", "other", "blank", "")):
        assert name in notes
    assert room.collect(source) == notes
    assert room.work() == expected
    assert not (room.course.root / "attempts").exists()


@pytest.mark.parametrize(
    ("path", "given", "student"),
    [
        ("ada.ipynb", "ada.ipynb", "ada"),
        ("tiny.ipynb", "tiny.ipynb", "me"),
        ("Copy of tiny (1).ipynb", "Copy of tiny (1).ipynb", "me"),
        ("tiny/tiny.ipynb", "tiny", "me"),
        ("ada/tiny.ipynb", "ada", "ada"),
        ("class/ada/tiny.ipynb", "class", "ada"),
        ("class/ada/tiny/tiny.ipynb", "class", "ada"),
    ],
)
def test_one_students_work(room, path, given, student):
    room.file(path, "a")
    room.collect(room.folder / given)
    assert list(room.work()) == [student]


def test_a_roster_places_a_file_only_if_one_student_fits(room):
    roster = (
        "id,name,email\n20417,Ada King,ak7@x.org\n2,Zoë Wu,zw@x.org\n3,Bo Li,bl3@x.org\n"
        "4,Eve Ng,eve@x.org\n5,Eve Ash,\n6,Jo Roy,\n7,Jo Roy,\n"
    )
    names = ["King_20417_late", "wu_zoe - HW1", "bl3_tiny", "eve", "Jo Roy"]
    notes = room.collect({f"{name}.ipynb": "a" for name in names}, roster)
    assert set(room.work()) == {"20417", "2", "3", "eve", "Jo Roy"}
    assert "not on the roster: Jo Roy, eve." in notes


def test_a_roster_sees_through_a_folder_for_each_section(room):
    files = {"A/ada.ipynb": "a", "A/bo.ipynb.txt": "b", "B/cy/hw.ipynb": "a", "B/di/hw.ipynb": "b"}
    notes = room.collect(files | {"ed/ada.ipynb": "e", "fay.docx": ""}, "id\nada\nbo\ncy\ndi\n")
    work = {student: list(files.values()) for student, files in room.work().items()}
    assert work == {"ada": ["a"], "bo": ["b"], "cy": ["a"], "di": ["b"], "ed": ["e"]}
    assert "fay.docx: not taken, as no student's notebook goes with it" in notes


@pytest.mark.parametrize(("later", "kept"), [("blank", 2), ("cut short", 2), ("changed", 1)])
def test_a_later_canvas_upload_that_answers_less_replaces_nothing(room, later, kept):
    finished = json.dumps(answered(room.course, proof="A proof."))
    versions = {
        "blank": json.dumps(answered(room.course)),
        "cut short": finished[:100],
        "changed": json.dumps(answered(room.course, proof="Another proof.")),
    }
    room.collect({"jo_1_901_tiny.ipynb": finished, "jo_1_902_tiny-1.ipynb": versions[later]})
    assert len(room.work()["1"]) == kept
    assert room.work()["1"]["tiny-1.ipynb"] == versions[later]


def test_a_lone_students_drafts_and_a_similar_folder_are_not_mixed_up(room):
    room.collect({f"ada/{name}.ipynb": "a" for name in ("tiny", "scratch", "old")})
    room.collect({"ada_v2/tiny.ipynb": "b"})
    assert {student: len(files) for student, files in room.work().items()} == {
        "ada": 3,
        "ada_v2": 1,
    }


def test_an_added_file_sets_the_time_and_a_comment_does_not(room):
    room.collect(DOWNLOADS["a later attempt without a notebook"][0])
    times = [attempts.read_time(room.course.submitted(who, "tiny")) for who in ("al", "bo")]
    assert times == ["2027-02-01 09:05:00", "2027-02-01 09:00:00"]


def test_a_notebook_that_names_nobody_is_listed(room):
    notes = room.collect({"tiny.ipynb": "?", "ada/hw.ipynb": "a"})
    assert "tiny.ipynb: not taken, as its name does not say whose" in notes
    assert room.work() == {"ada": A}


def test_folders_that_differ_only_in_case_stay_two_students(room):
    for _ in range(2):
        room.collect({"Al/hw.ipynb": "a", "al/hw.ipynb": "b"})
        assert room.work() == {"Al": A, "al-2": B}


@pytest.mark.parametrize(
    ("names", "days"),
    [
        (["jo_1_901_hw.ipynb", "jo_1_950_hw.ipynb"], [9, 2]),
        (["Jo_1_assignsubmission_file/hw.ipynb"] * 2, [1, 2]),
        ([f"H_1_attempt_2027-02-0{day}-09-00-00_hw.ipynb" for day in (1, 2)], [9, 2]),
    ],
)
@pytest.mark.parametrize("order", [(0, 1, 0), (1, 0)])
def test_an_older_download_never_replaces_newer_work(room, names, days, order):
    for index in order:
        notes = room.collect({names[index]: "ab"[index]}, day=days[index])
    assert room.work() == {"1": B}
    assert "newer work" in notes
    kept = [path.read_text() for path in room.course.root.glob("attempts/1/tiny/1/hw.ipynb")]
    assert kept == (["a"] if order[0] == 0 else [])


def test_undated_work_is_older_if_it_was_replaced_before(room):
    for content in "aba":
        room.collect({"Jo_1_assignsubmission_file/hw.ipynb": content})
    assert room.work() == {"1": B}


def test_a_run_killed_between_two_attempts_is_finished_and_its_old_score_is_not_final(
    room, monkeypatch
):
    room.collect({"jo_1_901_hw.ipynb": "a"})
    room.score({"1": 13})
    move = attempts.shutil.move

    def die(*paths):
        move(*paths)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(attempts.shutil, "move", die)
        room.collect({"jo_1_950_hw.ipynb": "b"})
    room.export()
    assert room.exported("score") == {"1": ""}
    room.collect()
    assert room.work() == {"1": B}


def test_another_assignments_download_replaces_nothing(room):
    room.collect({f"s_{n}_10{n}_hw.ipynb": "a" for n in range(3)})
    with pytest.raises(LadderError, match="looks like the download of second"):
        room.collect({f"s_{n}_20{n}_second.ipynb": "b" for n in range(3)})
    assert list(room.work().values()) == [A] * 3


def test_nothing_leaves_its_folder(room):
    hostile = {"../up.ipynb": "", "/root.ipynb": "", "C:\\drive.ipynb": "", "a\\..\\..\\b": ""}
    inner = zipped(hostile | {"x": "file", "x/y": "folder"})
    notes = room.collect(hostile | {"jo_1_9_hw.zip": inner, "jo_1_8_..": "dots"})
    assert notes.count("leads out of the zip") == 8
    assert sorted(room.work()["1"].values()) == ["dots", "file", "folder"]
    assert {path.name for path in room.folder.iterdir()} == {"my coursé", "download.zip"}


def test_links_are_not_followed(room):
    room.file("class/ada/hw.ipynb", "a")
    (room.folder / "class/ada/key.ipynb").symlink_to(room.course.source("tiny") / "tiny.ipynb")
    assert "ada/key.ipynb: not taken" in room.collect(room.folder / "class")
    assert room.work() == {"ada": A}


def test_a_student_cannot_state_their_own_time(room):
    forged = {"timestamp.txt": "2020-01-01 00:00:00 UTC", "hw.ipynb": "a"}
    room.collect({f"Jo_1_assignsubmission_file/{name}": data for name, data in forged.items()})
    assert attempts.read_time(room.course.submitted("1", "tiny")) == ""


def test_a_download_past_the_limit_is_refused_before_anything_is_written(room):
    with zipfile.ZipFile(room.folder / "big.zip", "w") as big:
        big.writestr("jo_1_9_hw.ipynb", "a")
        big.infolist()[0].file_size = 4001 * 10**6
    with pytest.raises(LadderError, match="limit of 4,000 MB"):
        room.collect(room.folder / "big.zip")
    assert room.work() == {}


def test_one_oversized_or_damaged_submission_spares_the_class(room, monkeypatch):
    monkeypatch.setattr(archive, "SUBMISSION", archive.Limit(megabytes=1, files=10))
    files = {"a_1_7_hw.zip": zipped({"big": "0" * 2 * 10**6}), "b_2_8_hw.zip": "no zip"}
    for _ in range(2):
        assert "limit of 1 MB" in room.collect(files | {"c_3_9_hw.ipynb": "a"})
    work = room.work()
    assert (list(work["1"]), work["2"], work["3"]) == (
        ["not collected.txt"],
        {"hw.zip": "no zip"},
        A,
    )


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "cannot be read"),
        (zipped(A)[:-9], "cannot be read"),
        (zipped({"a.md": ""}), "no work"),
    ],
)
def test_a_useless_download_is_an_error(room, content, cause):
    with pytest.raises(LadderError, match=cause):
        room.collect(room.file("download.zip", content))
