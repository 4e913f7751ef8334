"""Only final scores reach a sheet, each in its own student's cell."""

import re
import zipfile
from datetime import datetime, timedelta

import pytest
from dateutil.parser import parse

from grading.common.errors import LadderError
from tests.grading.lms.classroom import MOODLE_HEADER, rows_of

CANVAS = (
    "Student,ID,SIS Login ID,Section,Quiz (7),Tiny (8),Current Score\n"
    ",,,,,Manual Posting,\n    Points Possible,,,,5.00,13.00,(read only)\n"
    '"Smith, Jo",2,js2,A,1.50,{},30\n"Smith, Jo",1,js1,A,,{},\nUnmarked,3,u,A,,,\n'
    "Unreadable,4,v,A,,,\nMissing,5,w,A,,,\n"
)
MOODLE = (
    "\ufeff"
    + MOODLE_HEADER
    + "".join(
        f"Participant {n},Jo Smith,j{n}@example.org,Submitted,{cell},13.00,Yes,-,-,\n"
        for n, cell in [(2, "{}"), (1, "{}"), (3, ""), (4, ""), (5, "")]
    )
)
GERMAN = (
    "ID;Vollständiger Name;E-Mail-Adresse;Status;Bewertung;Bestwertung;Änderbar;"
    "Zuletzt geändert (Abgabe);Zuletzt geändert (Bewertung)\r\n"
    "Teilnehmer/in2;Jo;a@example.org;;{};13,00;Ja;-;-\r\n"
    "Teilnehmer/in1;Al;b@example.org;;{};13,00;Ja;-;-\r\n"
)
BLACKBOARD = (
    '"Last Name"\t"Username"\t"Total [Total Pts: up to 13] |1"\t"HW [Total Pts: 13 Score] |2"\n'
    '"Smith"\t"2"\t""\t"{}"\n"Smith"\t"1"\t""\t"{}"\n"Núñez"\t"3"\t""\t""\n'
)
BRIGHTSPACE = (
    "OrgDefinedId,Last Name,First Name,Tiny Points Grade <Numeric MaxPoints:13>,"
    "End-of-Line Indicator\n#0092,Two,Jo,{},#\n#0091,One,Jo,{},#\n#0093,Three,Jo,,#\n"
)
DATE = re.compile(r'"?\w+day, \d+ \w+ \d{4}, 12:00 AM"?')
FILES = {
    "canvas": "smithjo_{n}_90{n}_hw.ipynb",
    "moodle": "Jo_Smith_{n}_assignsubmission_file/hw.ipynb",
    "blackboard": "HW_{n}_attempt_2027-02-01-09-00-00_hw.ipynb",
    "brightspace": "{n}-77 - Jo {word} - Feb 1, 2027 900 AM/hw.ipynb",
}


def graded(room, system="canvas", words=("One", "Two", "Three", "Four")):
    room.collect({FILES[system].format(n=n, word=word): "a" for n, word in enumerate(words, 1)})
    room.score({"1": 12.5, "2": 0, "3": None, "4": "It is a PDF."})


def test_plain_csv(room):
    graded(room)
    room.collect(roster='id,name\n1,=1+1 x\n2,"Sam Smith, Jr."\n5,Absent\n')
    room.export()
    assert [
        (r["status"], r["auto_score"], r["score"], r["max_score"]) for r in rows_of(room.output)
    ] == [
        ("graded", "0", "12.5", "13"),
        ("graded", "0", "0", "13"),
        ("needs marking", "0", "", "13"),
        ("unreadable", "", "", "13"),
        ("missing", "", "", "13"),
    ]
    assert list(room.exported("name").values())[:2] == ["'=1+1 x", "Sam Smith, Jr."]


@pytest.mark.parametrize(
    ("system", "sheet", "encoding", "score"),
    [
        ("blackboard", BLACKBOARD, "utf-16", "12.5"),
        ("brightspace", BRIGHTSPACE, "utf-8", "12.5"),
    ],
)
def test_a_sheet_changes_only_in_the_final_grades(room, system, sheet, encoding, score):
    graded(room, system)
    room.export(sheet.format("", "").encode(encoding))
    assert room.output.read_bytes() == sheet.format("0", score).encode(encoding)


def test_a_canvas_upload_holds_no_cell_but_our_final_grades(room):
    """Canvas would offer to undo any grade entered since, in another column or an empty cell."""
    graded(room)
    room.export(CANVAS.format("", ""))
    assert room.output.read_text(encoding="utf-8") == (
        "Student,ID,SIS Login ID,Section,Tiny (8)\n    Points Possible,,,,13.00\n"
        '"Smith, Jo",2,js2,A,0\n"Smith, Jo",1,js1,A,12.5\n'
    )


@pytest.mark.parametrize(("sheet", "score"), [(MOODLE, "12.5"), (GERMAN, "12,5")])
def test_moodle_takes_our_grades_though_its_records_changed_since_the_worksheet(room, sheet, score):
    graded(room, "moodle")
    room.export(sheet.format("", "").encode())
    text = room.output.read_bytes().decode()
    dates = list(DATE.finditer(text))
    assert len(dates) == 2  # the other rows keep the date that protects them
    assert all(parse(date[0].strip('"')) > datetime.now() + timedelta(days=300) for date in dates)
    without_comments = sheet.replace(",Feedback comments", "").replace(",\n", "\n")
    assert DATE.sub("-", text) == without_comments.format("0", score)


def test_a_rearranged_canvas_sheet_goes_back_in_canvass_order(room):
    graded(room)
    room.export("Tiny (8),Section,ID,Student\n,A,1,Jo\n")
    assert room.output.read_text(encoding="utf-8") == "Student,ID,Section,Tiny (8)\nJo,1,A,12.5\n"


def test_comments_in_a_moodle_worksheet_are_kept(room):
    graded(room, "moodle")
    notes = room.export(MOODLE.format("", "").replace(",\n", ",Neat\n", 1))
    assert room.exported("Feedback comments", "Identifier")["Participant 2"] == "Neat"
    assert "'Feedback comments' goes back to Moodle" in notes


def test_scores_are_scaled_to_the_sheets_points(room):
    graded(room, "moodle")
    assert "scaled from 13 points to the sheet's 100" in room.export(
        MOODLE.format("", "").replace("13.00", "100.00")
    )
    assert room.exported("Grade", "Identifier")["Participant 1"] == "96.15"


def test_an_excused_student_stays_excused(room):
    graded(room)
    assert "Left excused: 2" in room.export(CANVAS.format("EX", "3"))
    assert room.exported("Tiny (8)", "ID") == {"": "13.00", "1": "12.5"}


def test_brightspace_namesakes_wait_for_a_roster_with_ids(room):
    graded(room, "brightspace", words=("One", "One", "Three"))
    sheet = BRIGHTSPACE.format("", "").replace("Two", "One")
    assert "enter by hand: 1, 2" in room.export(sheet)
    assert room.output.read_text(encoding="utf-8") == sheet
    room.collect(roster="Brightspace ID,OrgDefinedId\n1,91\n2,92\n")
    room.export(sheet)
    assert [list(row.values())[3] for row in rows_of(room.output)] == ["0", "12.5", ""]


def test_a_username_beside_the_name_tells_brightspace_namesakes_apart(room):
    graded(room, "brightspace", words=("One jone", "One joone"))
    header = "Username,First Name,Last Name,Tiny Points Grade,End-of-Line Indicator\n"
    room.export(header + "#joone,Jo,One,,#\n#jone,Jo,One,,#\n")
    assert room.exported("Tiny Points Grade", "Username") == {"#joone": "0", "#jone": "12.5"}


def test_the_whole_term(room):
    graded(room)
    room.score({"1": 6.5}, "second")
    room.export(assignments=["tiny", "second"])
    assert [row["score"] for row in rows_of(room.output) if row["student"] == "1"] == [
        "12.5",
        "6.5",
    ]
    room.settings('[assignments.second]\ncolumn = "Quiz"')
    notes = room.export(CANVAS.format("", ""), assignments=["tiny", "second"])
    assert "Under 'Quiz (7)', 1 of the cells go back" in notes
    assert [room.exported(title, "ID")["1"] for title in ("Quiz (7)", "Tiny (8)")] == [
        "2.5",
        "12.5",
    ]


def test_a_sheet_made_from_nothing(room):
    graded(room)
    room.export(lms="canvas")
    assert room.exported("tiny", "ID") == {"": "13", "1": "12.5", "2": "0"}


@pytest.mark.parametrize(
    ("system", "options", "cause"),
    [
        ("canvas", {"sheet": CANVAS.replace("Tiny", "Essay")}, "no column for tiny"),
        ("canvas", {"sheet": CANVAS.replace("Quiz", "Tiny")}, "Several columns"),
        ("canvas", {"sheet": CANVAS, "lms": "moodle"}, "not the grade sheet of moodle"),
        ("canvas", {"sheet": "Student,ID,Section,Second (1)\nJo,1,A,\n"}, "no column for tiny"),
        ("canvas", {"sheet": "Student,ID,Section,Tiny (1)\nJo,88,A,\n"}, "Nobody"),
        ("canvas", {"sheet": "Student,ID,Section,Essay (1)\nJo,1,A,7\n"}, "no column for tiny"),
        ("canvas", {"sheet": CANVAS.replace("13.00", "ten")}, "not a number"),
        ("canvas", {"assignments": ["second"]}, "no grades"),
        ("moodle", {"sheet": MOODLE.replace("Participant ", "Participant 6")}, "another Moodle"),
        ("moodle", {"lms": "moodle"}, "--sheet"),
        ("moodle", {"sheet": MOODLE.replace(" (grade)", "")}, "which Moodle needs"),
        ("brightspace", {"lms": "brightspace"}, "--sheet"),
    ],
)
def test_a_doubtful_export_writes_nothing(room, system, options, cause):
    graded(room, system)
    with pytest.raises(LadderError, match=cause):
        room.export(**options)
    assert not room.output.exists()


@pytest.mark.parametrize(
    ("system", "start"),
    [
        ("moodle", "Jo Smith_1_assignsubmission_file_"),
        ("blackboard", "1/"),
        ("brightspace", "1-77 - Jo One - Feb 1, 2027 900 AM/"),
    ],
)
def test_feedback_is_named_as_the_system_takes_it_back(room, system, start):
    graded(room, system)
    room.export(feedback=room.folder / "feedback.zip")
    with zipfile.ZipFile(room.folder / "feedback.zip") as archive:
        assert len(archive.namelist()) == 4
        assert b"12.5" in archive.read(f"{start}feedback-tiny.html")


TEAM_WORK = {
    "Red Blue_3_assignsubmission_file/hw.ipynb": "red",  # the team's number is also Cy's
    "Default group_assignsubmission_file/hw.ipynb": "default",
}
TEAM_ROWS = "".join(
    f"{{0}}{number},{name},Submitted,{team},,13.00,-,-\n"
    for number, (name, team) in enumerate(
        [("Al", "Red_Blue"), ("Bo", "Red_Blue"), ("Cy", "Green"), ("Di", "Default group")], 1
    )
)
TEAM_SHEETS = [
    "Identifier,Full name,Status,Group,Grade,Maximum Grade,Modified (work),Modified (grade)\n"
    + TEAM_ROWS.format("Participant "),
    "ID,Vollständiger Name,Status,Gruppe,Bewertung,Bestwertung,Geändert (Abgabe),Geändert (Note)\n"
    + TEAM_ROWS.format("Teilnehmer/in"),
]


@pytest.mark.parametrize("sheet", TEAM_SHEETS)
def test_each_member_of_a_moodle_team_gets_its_work_grade_and_feedback(room, sheet):
    room.collect(TEAM_WORK, sheet)
    work = {student: files["hw.ipynb"] for student, files in room.work().items()}
    assert work == {"1": "red", "2": "red", "4": "default"}
    room.score({"1": 9, "2": 9, "4": 5})
    room.export(sheet, feedback=room.folder / "feedback.zip")
    assert [list(row.values())[4] for row in rows_of(room.output)] == ["9", "9", "", "5"]
    with zipfile.ZipFile(room.folder / "feedback.zip") as archive:
        assert [name[:5] for name in archive.namelist()] == ["Al_1_", "Bo_2_", "Di_4_"]


def test_a_teams_grade_never_goes_to_the_participant_with_its_number(room):
    room.collect(TEAM_WORK)
    room.score({"3": 9})
    with pytest.raises(LadderError, match="handed in by teams"):
        room.export(TEAM_SHEETS[0])
