"""What Moodle's worksheet says of extensions, drafts and who is who. All are synthetic."""

import json

import pytest

from grading.autograde.pipeline import grade
from grading.common.errors import LadderError
from grading.gradebook.marks import release_hold, save_mark
from grading.gradebook.records import read_records
from grading.lms import linking
from tests.grading.builders import NAME, answered
from tests.grading.lms.classroom import MOODLE_HEADER, rows_of, zipped

SETTINGS = (
    'timezone = "Asia/Tokyo"\n[late]\npercent_per_day = 10\n'
    "[assignments.tiny]\ndue = 2027-02-01 17:00:00\n"
)
SUBMITTED = "Submitted for grading -  - "
EXTENDED = "Submitted for grading - Extension granted until: {} -  - "


def worksheet(*statuses, first=1, day=3):
    return MOODLE_HEADER + "".join(
        f'Participant {first + n},Jo Smith,jo{n}@example.org,"{status}",,13.00,Yes,'
        f'"Wednesday, {day} February 2027, 9:00 AM",-,\n'
        for n, status in enumerate(statuses)
    )


def download(size, first=1, name="Jo Smith", content="a"):
    return {f"{name}_{first + n}_assignsubmission_file/hw.ipynb": content for n in range(size)}


def scores(room, sheet=None):
    room.score(dict.fromkeys(room.work(), 13))
    room.export(sheet)
    return [row["Grade" if sheet else "score"] for row in rows_of(room.output)]


def test_an_extension_in_the_worksheet_reaches_the_late_policy(room):
    dates = ("Wednesday, 3 February 2027, 9:00 AM", "Tuesday, 2 February 2027, 5:00 PM", "2/3/27")
    room.settings(SETTINGS)
    room.collect(download(4), worksheet(SUBMITTED, *map(EXTENDED.format, dates)))
    assert scores(room) == ["10.4", "13", "11.7", "13"]
    assert "No hand-in time is known, so no late penalty applies, for jo3@" in room.export()
    room.collect(download(4), "email\njo1@example.org\n")
    room.settings(SETTINGS + 'extensions."jo2@example.org" = 2027-02-05')
    assert scores(room) == ["10.4", "13", "13", "13"]


def test_the_sheet_given_to_export_adds_an_extension_and_takes_none_away(room):
    extended = EXTENDED.format("Friday, 5 February 2027, 5:00 PM")
    room.settings(SETTINGS)
    room.collect(download(2), worksheet(extended, SUBMITTED))
    assert scores(room, worksheet(SUBMITTED, extended)) == ["13", "13"]
    room.collect(roster=worksheet(SUBMITTED, extended))
    assert scores(room) == ["10.4", "13"]


def test_an_override_of_the_due_date_counts_as_an_extension(room):
    sheet = worksheet(SUBMITTED, SUBMITTED).replace("Feedback comments", "Due date")
    room.settings(SETTINGS)
    room.collect(download(2), sheet.replace(",\n", ',"Friday, 5 February 2027, 5:00 PM"\n', 1))
    assert scores(room) == ["13", "10.4"]


def test_a_draft_is_held_until_it_is_accepted_or_submitted(room):
    draft = "Draft (not submitted) -  - "
    files = download(3, content=json.dumps(answered(room.course)))

    def statuses(sheet):
        source, roster = room.file("d.zip", zipped(files)), room.file("sheet.csv", sheet)
        return [record.status for record in grade(room.course, NAME, source, roster).records]

    held, final = "needs attention", "graded"
    assert statuses(worksheet(draft, draft, SUBMITTED)) == [held, held, final]
    assert "draft" in read_records(room.db, NAME)[0].problem
    release_hold(room.db, NAME, "jo0@example.org")
    assert statuses(worksheet(draft, SUBMITTED, SUBMITTED, day=4)) == [final] * 3
    room.export(worksheet(draft, draft, SUBMITTED))  # the older worksheet
    assert [row["Grade"] for row in rows_of(room.output)] == ["9", "9", "9"]
    assert "shows drafts" in room.export(worksheet(draft, SUBMITTED, draft, day=4))
    assert [row["Grade"] for row in rows_of(room.output)] == ["9", "9", ""]


BLIND = (
    "Identifier,Status,Grade,Maximum Grade,Grade can be changed,Last modified (submission),"
    "Last modified (grade)\n"
    + "".join(
        f'Participant {n},{SUBMITTED},,13.00,Yes,"Wednesday, 3 February 2027, 9:00 AM",-\n'
        for n in (601, 602, 603)
    )
)
CLASS = [f"jo{n}@example.org" for n in range(3)]


def blind_week(room):
    """The class is known from an earlier week. Its third student hands nothing in."""
    room.collect(download(3), worksheet(*[SUBMITTED] * 3), assignment="second")
    room.score(dict.fromkeys(CLASS, 1), "second")
    room.collect(download(2, 601, "Participant"), BLIND)
    room.score({"601": None, "602": 5})
    save_mark(room.db, read_records(room.db, NAME, "601")[0].scores[NAME, "proof"].id, 4)


@pytest.mark.parametrize("killed", [False, True])
def test_blind_work_and_marks_move_to_the_usual_id_once_names_are_revealed(
    room, monkeypatch, killed
):
    blind_week(room)
    assert list(room.names()) == ["601", "602", "603"]
    revealed = worksheet(*[SUBMITTED] * 3, first=601)
    if killed:
        with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
            patch.setattr(linking, "merge_students", lambda *_: 1 / 0)
            room.collect(roster=revealed)
    assert "601 is jo0@example.org" in room.collect(download(2, 601), revealed)
    room.export(assignments=[NAME, "second"])
    assert [(row["student"], row["score"]) for row in rows_of(room.output)] == list(
        zip(CLASS * 2, ["4", "5", "", "1", "1", "1"], strict=True)
    )
    assert sorted(path.name for path in room.course.root.glob("submitted/*")) == CLASS


def test_an_extension_that_blind_marking_hides_stops_a_penalty(room):
    blind_week(room)
    room.settings(SETTINGS + 'extensions."jo0@example.org" = 2027-02-05')
    with pytest.raises(LadderError, match="is called 'jo0@example.org'"):
        room.export()
    room.collect(roster=worksheet(*[SUBMITTED] * 3, first=601))
    room.export()
    assert list(room.exported("late_penalty").values()) == ["0", "2.6", "0"]
