"""Lateness is counted only from times that are known, and costs nothing unless a policy is set."""

from datetime import datetime, timedelta
from pathlib import Path

import pytest

from grading.assignments.load import load_assignment
from grading.common.errors import LadderError
from grading.common.paths import Course
from grading.common.settings import Settings, load_settings
from grading.lms.standing import look, update_standing
from tests.grading.lms.classroom import MOODLE_HEADER

# New York's clocks go back on the night after this due date.
DUE = 'timezone = "America/New_York"\n[assignments.tiny]\ndue = 2026-10-31 17:00:00\n'
POLICY = "[late]\npercent_per_day = 10\nmax_percent = 30\n"


def scores(room, settings):
    room.score(dict.fromkeys(room.work(), 13))
    room.settings(settings)
    room.export()
    return room.exported("score")


@pytest.mark.parametrize(
    ("stamp", "score"),
    [
        ("2026-10-31 21:00:00.000000 UTC", "13"),
        ("2026-10-31 21:00:01.000000 UTC", "11.7"),
        ("2026-10-31 17:00:00", "13"),
        ("2026-10-31 14:30:00 America/Los_Angeles", "11.7"),
        ("2026-11-01T06:00:00+09:00", "13"),
        ("2026-11-01 16:59:00 EST", "11.7"),
        ("2026-11-01 17:01:00 EST", "10.4"),
        ("2026-12-01 00:00:00 UTC", "9.1"),
    ],
)
def test_days_are_counted_in_the_courses_zone(room, stamp, score):
    room.collect({"jo/tiny/hw.ipynb": "a", "jo/tiny/timestamp.txt": stamp})
    assert scores(room, DUE + POLICY) == {"jo": score}


def test_extensions_grace_and_taking_the_policy_back(room):
    from nbgrader.api import Gradebook

    times = {"al": "11-02-09-00", "bo": "11-02-09-00", "cy": "10-31-17-10"}
    room.collect({f"HW_{who}_attempt_2026-{when}-00_hw.ipynb": "a" for who, when in times.items()})
    settings = DUE + "extensions.AL = 2026-11-02 17:00:00\n" + POLICY + "grace_minutes = 15"
    assert scores(room, settings) == {"al": "13", "bo": "10.4", "cy": "13"}
    assignment = load_assignment(room.course, "tiny")
    update_standing(room.course, assignment, room.db, graded=look(room.course, assignment))
    with Gradebook(f"sqlite:///{room.course.gradebook}") as gradebook:
        assert gradebook.find_submission("tiny", "al").extension == timedelta(hours=49)
        assert gradebook.find_submission("tiny", "bo").total_seconds_late == 41 * 3600
        assert gradebook.find_submission("tiny", "bo").late_submission_penalty == 2.6
    assert set(scores(room, DUE).values()) == {"13"}


LATE_WORK = {f"HW_{who}_attempt_2026-11-02-09-00-00_hw.ipynb": "a" for who in ("al", "bo")}
ZONE = 'timezone = "America/New_York"\n'


def in_formgrader(room, due=..., **changes):
    """Set the due date, or columns of bo's submission."""
    from nbgrader.api import Gradebook

    with Gradebook(f"sqlite:///{room.course.gradebook}") as book:
        if due is not ...:
            book.update_or_create_assignment("tiny", duedate=due)
        submission = book.find_submission("tiny", "bo")
        for name, value in changes.items():
            setattr(submission if name == "extension" else submission.notebooks[0], name, value)
        book.db.commit()
        return book.find_assignment("tiny").duedate


def test_formgraders_dates_count_where_the_settings_give_none(room):
    room.collect(LATE_WORK)
    scores(room, ZONE + POLICY)
    in_formgrader(room, "2026-10-31 21:00:00 UTC", extension=timedelta(days=1))
    assert scores(room, ZONE + POLICY) == {"al": "10.4", "bo": "11.7"}
    assert scores(room, DUE + POLICY) == {"al": "10.4", "bo": "11.7"}
    extension = "[assignments.tiny]\nextensions.al = 2026-11-03\n"
    assert scores(room, ZONE + extension + POLICY) == {"al": "13", "bo": "11.7"}
    in_formgrader(room, None)
    with pytest.raises(LadderError, match="extensions but no due date"):
        room.export()


def test_ladders_own_dates_are_not_taken_for_formgraders(room):
    room.collect(LATE_WORK)
    assert scores(room, DUE + "extensions.bo = 2026-11-03\n" + POLICY) == {"al": "10.4", "bo": "13"}
    assert scores(room, DUE.replace("10-31", "11-01") + POLICY) == {"al": "11.7", "bo": "11.7"}
    assert in_formgrader(room) == datetime(2026, 11, 1, 22)
    assert scores(room, ZONE + POLICY) == {"al": "13", "bo": "13"}
    assert in_formgrader(room) is None


def test_dates_that_disagree_hold_the_scores_that_depend_on_them(room):
    room.collect(LATE_WORK | {"HW_cy_attempt_2026-10-30-09-00-00_hw.ipynb": "a"})
    scores(room, DUE + POLICY)
    in_formgrader(room, "2026-11-05 00:00:00 UTC")
    for _ in range(2):
        assert "17:00 EDT in ladder.toml, but 2026-11-04 19:00 EST in formgrader" in room.export()
        assert room.exported("score") == {"al": "", "bo": "", "cy": "13"}
    in_formgrader(room, None, extension=timedelta(days=5))
    extended = DUE + "extensions.bo = 2026-11-01 17:00:00\n" + POLICY
    assert scores(room, extended) == {"al": "10.4", "bo": "", "cy": "13"}
    assert "The extension of bo" in room.exported("problem")["bo"]


@pytest.mark.parametrize("left", [None, "# Nothing is set."])
def test_losing_the_settings_removes_no_penalty(room, left):
    room.collect(LATE_WORK | {"HW_cy_attempt_2026-10-30-09-00-00_hw.ipynb": "a"})
    scores(room, DUE + POLICY)
    room.settings(left) if left else (room.course.root / "ladder.toml").unlink()
    for _ in range(2):
        assert "Restore that file" in room.export()
        assert room.exported("score") == {"al": "", "bo": "", "cy": "13"}
        assert room.exported("late_penalty")["al"] == "2.6"
    room.settings("[late]\npercent = 0")
    assert "al (2.6 -> 0)" in room.export()
    assert set(room.exported("score").values()) == {"13"}


def test_a_penalty_from_nbgraders_plugin_stays_until_there_is_a_policy(room):
    room.collect(LATE_WORK)
    scores(room, ZONE)
    in_formgrader(room, "2026-10-31 21:00:00 UTC", late_submission_penalty=5)
    assert scores(room, ZONE) == {"al": "13", "bo": "8"}
    assert scores(room, ZONE + POLICY) == {"al": "10.4", "bo": "10.4"}


def test_canvass_late_marker_counts_as_one_day(room):
    room.collect(
        {f"{name}_9_hw.ipynb": "a" for name in ("a_1", "b_LATE_2", "c_LATE_3", "d_LATE_4")}
    )
    settings = DUE + "extensions.3 = 2026-11-05\nhanded_in.4 = 2026-11-02 09:00:00\n" + POLICY
    assert scores(room, settings + "percent = 5") == {
        "1": "13",
        "2": "11.05",
        "3": "13",
        "4": "9.75",
    }
    assert "counts: 2 (1 d, -15%), 3 (perhaps excused)" in room.export()


def test_an_extension_for_an_unknown_student_stops_only_a_penalty(room):
    settings = DUE + "extensions.kim = 2026-11-05\n" + POLICY
    room.collect({"HW_al_attempt_2026-10-30-09-00-00_hw.ipynb": "a"})
    assert scores(room, settings) == {"al": "13"}
    assert "is called 'kim'" in room.export()
    room.collect({"HW_kym_attempt_2026-11-04-09-00-00_hw.ipynb": "a"})
    with pytest.raises(LadderError, match="is called 'kim'"):
        scores(room, settings)


def test_moodle_has_times_only_in_its_worksheet(room):
    room.collect({"Jo_1_assignsubmission_file/hw.ipynb": "a"})
    assert scores(room, DUE + POLICY) == {"1": "13"}
    assert "No hand-in time is known" in room.export()
    row = 'Participant 1,Jo,,,,13.00,Yes,"Saturday, 31 October 2026, 5:01 PM",-,\n'
    room.collect(roster=MOODLE_HEADER + row)
    assert scores(room, DUE + POLICY) == {"1": "11.7"}


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ("[late]\npercent_per_dya = 1", "Did you mean percent_per_day"),
        ("[late]\npercent = -5", "from 0 to 100"),
        ('[late]\npercent = "10%"', "must be a number"),
        ("[assignments.tinny]", "Did you mean tiny"),
        ('timezone = "Europe/Londn"', "Europe/London"),
        ("[assignments.tiny]\ndue = 2027-02-01", "no time zone"),
        (DUE.replace("2026-10-31 17:00:00", '"01/02/2027"'), "must be a time"),
        (DUE + "extensions.j.smith = 2027-02-01", "quotes"),
        ("due 2027", "cannot be read"),
    ],
)
def test_a_mistake_in_the_settings_is_an_error(room, settings, cause):
    room.collect({"jo/hw.ipynb": "a"})
    with pytest.raises(LadderError, match=cause):
        scores(room, settings)


def test_the_shipped_settings_set_nothing_until_uncommented(room):
    root = Path(__file__).parents[3]
    assert load_settings(Course(root)) == Settings()
    examples = (root / "ladder.toml").read_text(encoding="utf-8").partition("\n\n")[2]
    room.settings(f"\n{examples}".replace("\n# ", "\n").replace("01-warm-up", "tiny"))
    assert load_settings(room.course).late.percent_per_day == 10
