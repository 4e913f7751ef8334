"""A roster reads the same however it was saved, and links ids without guessing."""

import pytest

from grading.common.errors import LadderError
from tests.grading.lms.classroom import MOODLE_HEADER, zipped

CLEAN = "id,first name,last name\n11,José,Núñez\n12,Jo,Smith\n"
XML = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def workbook(text):
    def cell(value):
        if value.isdigit():
            return f"<c><v>{value}</v></c>"
        return f'<c t="inlineStr"><is><t>{value}</t></is></c>'

    def points_to(kind, target):
        link = f'<Relationship Id="a" Type="{RELATIONS}/{kind}" Target="{target}"/>'
        return f"<Relationships>{link}</Relationships>"

    rows = "".join(f"<row>{''.join(map(cell, row.split(',')))}</row>" for row in text.splitlines())
    sheets = '<sheets><sheet name="Class" sheetId="1" r:id="a"/></sheets>'
    return zipped(
        {
            "_rels/.rels": points_to("officeDocument", "xl/workbook.xml"),
            "xl/workbook.xml": f'<workbook {XML} xmlns:r="{RELATIONS}">{sheets}</workbook>',
            "xl/_rels/workbook.xml.rels": points_to("worksheet", "worksheets/a.xml"),
            "xl/worksheets/a.xml": f"<worksheet {XML}><sheetData>{rows}</sheetData></worksheet>",
        }
    )


SAVED = {
    "clean": CLEAN,
    "Excel in Europe": CLEAN.replace(",", ";").replace("\n", "\r\n").encode("cp1252"),
    "Unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "title and gaps": "\ufeffStudent\n\n" + CLEAN.upper()[:24] + ",,\n" + CLEAN[24:] + "\n,,\n",
    "totals and rules": CLEAN + "---,---,---\nTotal,2,\n,Class average:,71.5%\nTotal: 2 students\n",
    "ids as decimals": CLEAN.replace("11,", "11.0,"),
    "one name column": 'Name,Student ID\n"Núñez, José",0011\nJo Smith,12\n',
    "workbook": workbook(CLEAN),
    "Canvas": "Student,ID,SIS User ID,Section,HW (5)\n    Points Possible,,,,13\n"
    '"Núñez, José",11,12,A,\n"Smith, Jo",12,11,A,\n"Student, Test",99,,A,\n',
}


@pytest.mark.parametrize("roster_first", [True, False])
@pytest.mark.parametrize("saved", SAVED)
def test_a_roster_names_the_class(room, saved, roster_first):
    steps = [{"roster": SAVED[saved]}, {"source": {"nunezjose_11_901_hw.ipynb": "a"}}]
    for step in steps if roster_first else reversed(steps):
        room.collect(**step)
    (student,) = room.work()
    assert sorted(room.names().values()) == ["Jo Smith", "José Núñez"]
    assert room.names()[student] == "José Núñez"


@pytest.mark.parametrize(
    ("roster", "cause"),
    [
        ("name\nJo Smith\n", "no column of student ids"),
        ("\n", "is empty"),
        ("id,name\n", "lists no students"),
        ("id,name\n1,Jo\n,Al\n", "no id for Al"),
        ("id,name\n1,Jo\n1,Al\n", "both Jo and Al"),
        ("id,name\n1.23E+11,Jo\n", "rounded the id"),
        (zipped({"a": ""}), "not a spreadsheet"),
    ],
)
def test_a_doubtful_roster_is_refused(room, roster, cause):
    with pytest.raises(LadderError, match=cause):
        room.collect(roster=roster)
    assert room.names() == {}


def test_a_shared_address_does_not_merge_students(room):
    room.collect(roster="id,name,email\n1,Jo,office@example.org\n")
    room.collect(roster="id,name,email\n1,Jo,office@example.org\n2,Al,office@example.org\n")
    assert room.names() == {"1": "Jo", "2": "Al"}


def worksheet(first):
    return MOODLE_HEADER + "".join(
        f"Participant {first + n},Jo Smith,jo{n}@example.org,,,13.00,Yes,-,-,\n" for n in (0, 1)
    )


def download(first):
    return {f"Jo Smith_{first + n}_assignsubmission_file/hw.ipynb": str(n) for n in (0, 1)}


def test_moodles_worksheets_give_namesakes_lasting_ids(room):
    room.collect(download(501), worksheet(501))
    room.collect(download(502), worksheet(502), assignment="second")
    expected = {f"jo{n}@example.org": {"hw.ipynb": str(n)} for n in (0, 1)}
    assert room.work() == room.work("second") == expected


def test_nobody_is_missing_under_another_assignments_participant_number(room):
    for assignment, first in [("tiny", 501), ("second", 601)]:
        room.collect(download(first), assignment=assignment)
        room.score(dict.fromkeys(room.work(assignment), 1), assignment)
    assert list(room.names("second")) == ["601", "602"]
    room.collect(roster=worksheet(501))
    room.collect(roster=worksheet(601), assignment="second")
    assert list(room.names()) == list(room.names("second")) == ["501", "502"]


def test_another_assignments_worksheet_gives_no_times(room):
    room.collect(download(501), worksheet(501))
    with pytest.raises(LadderError, match="another Moodle assignment"):
        room.collect(roster=worksheet(601).replace("Yes,-", "Yes,2027-03-01 10:00"))
    assert not list(room.course.root.glob("submitted/*/*/timestamp.txt"))


def test_a_forgotten_worksheet_is_asked_for(room):
    assert room.collect(download(501), worksheet(501)) == ""
    assert "--roster" in room.collect(download(601), assignment="second")


def test_first_names_in_a_student_column_are_not_ids(room):
    room.collect(roster="Student,Student ID\nJo,1\nJo,2\n")
    assert room.names() == {"1": "Jo", "2": "Jo"}


def test_a_participant_number_is_not_a_student_number(room):
    notes = room.collect(download(501), "id,name\n501,Al Jones\n")
    assert list(room.work()) == ["501-2", "502"]
    assert "not on the roster: 501-2, 502" in notes


def test_a_roster_finds_its_ids_in_file_names(room):
    roster = "id,name,username\n20417,Ada,ada\n20583,Bo,bo\n"
    room.collect({"Lovelace_20417_final.ipynb": "a", "bo_tiny.ipynb": "b"}, roster)
    assert list(room.work()) == ["20417", "20583"]


def test_a_student_called_sum_is_no_total(room):
    room.collect(roster="last name,id\nSum,11\nLee,12\n")
    assert room.names() == {"11": "Sum", "12": "Lee"}
