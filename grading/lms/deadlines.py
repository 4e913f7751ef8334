"""Find when each student handed in and when their work was due, and apply the late policy."""

import sqlite3
from collections import defaultdict
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

from grading.assignments.model import Assignment
from grading.common.errors import LadderError
from grading.common.paths import Course
from grading.common.settings import FILE, Settings, load_settings
from grading.common.wording import some
from grading.gradebook import late
from grading.gradebook.database import transaction
from grading.gradebook.late import DueDate, Submission, days_late, percent_lost, same_time
from grading.gradebook.people import People
from grading.lms.attempts import read_receipt, read_time
from grading.lms.remarks import read_remarks
from grading.lms.times import read_stamp

NO_TIME = timedelta()
REMEDY = "Give times under [assignments.{name}.handed_in] in " + FILE + "."
LATE = "Late: {who}."
MARKED = "Canvas marks these late but gives no time, so one day at most counts: {who}. " + REMEDY
UNKNOWN = "No hand-in time is known, so no late penalty applies, for {who}. " + REMEDY
STRANGERS = FILE + (
    ": under [assignments.{name}], no one student in the gradebook is called {who}. Use the id in "
    "the `student` column of `ladder export`, or give a roster with --roster."
)
CHANGED = "Late penalties that changed, in points: {who}."
CONFLICT = (
    "{what} is {ours} in " + FILE + ", but {theirs} in formgrader. Make them agree, or remove one."
)
LOST = (
    "This assignment had a late policy, which " + FILE + " no longer gives. Restore that file, or "
    "drop the penalties by writing `[late]` and `percent = 0` in it."
)


def apply_deadlines(
    course: Course, assignment: Assignment, db: sqlite3.Connection, *, graded: bool = False
) -> list[str]:
    """Bring every penalty up to date, and say who was late. Call it through `update_standing`."""
    settings = load_settings(course)
    with transaction(db):
        deadlines = Deadlines(course, assignment, settings, db)
        before = late.read_submissions(db, assignment.name)
        after = {student: deadlines.settle(student, each) for student, each in before.items()}
        sentences = deadlines.sentences()
        if deadlines.due != deadlines.stored:
            late.save_due(db, assignment.name, deadlines.due)
        for student, submission in after.items():
            if submission != before[student]:
                late.save_submission(db, submission)
        late.save_doubts(db, assignment.name, deadlines.doubts)
        if graded:
            late.save_times(db, assignment.name, deadlines.times)
    return sentences


class Deadlines:
    """One assignment's dates, from ladder.toml and from formgrader.

    Where the two disagree, both are kept, and a score that depends on the choice is held.
    """

    def __init__(
        self, course: Course, assignment: Assignment, settings: Settings, db: sqlite3.Connection
    ) -> None:
        self.course, self.assignment, self.settings = course, assignment, settings
        self.own = settings.of(assignment.name)
        self.extensions, strangers = _by_student(self.own.extensions, assignment.name, db)
        self.stated, more_strangers = _by_student(self.own.handed_in, assignment.name, db)
        self.strangers = strangers + more_strangers
        self.times: dict[str, datetime | None] = {}  # by the id of the submission
        self.doubts: dict[str, str] = {}
        self.notes: list[str] = []
        self.listed: dict[str, list[str]] = defaultdict(list)
        self.penalised = False
        self.stored = late.read_due(db, assignment.name)
        self.lost = self.stored.penalises and not (settings.states_policy or self.own.due)
        # Format 1 wrote dates only while ladder.toml had a due date.
        self.all_theirs = self.stored.assumed and not self.own.due
        self.conflict = ""
        self.due = self.stored if self.lost else self._due()

    def _due(self) -> DueDate:
        """What nbgrader's column should hold."""
        stored, ours = self.stored, self.own.due
        theirs = stored.time if self.all_theirs or not stored.is_ours else None
        if ours and stored.time and not same_time(ours, stored.time):
            if theirs:
                self.conflict = self._conflict("The due date", ours, theirs)
            elif stored.assumed:
                was = self._spelled(stored.time)
                self.notes.append(f"The due date in {FILE} replaces the gradebook's, {was}.")
        if self.own.extensions and not (ours or theirs):
            where = f"[assignments.{self.assignment.name}]"
            raise LadderError(f"{FILE}: {where} has extensions but no due date. Add `due = ...`.")
        penalises = bool(ours or theirs) and percent_lost(1, self.settings.late) > 0
        return DueDate(theirs or (ours and ours.astimezone(UTC)), not theirs, penalises, False)

    def settle(self, student: str, stored: Submission) -> Submission:
        """What nbgrader's columns should hold for this student."""
        folder = self.course.submitted(student, self.assignment.name)
        time = self.stated.get(student) or read_stamp(read_time(folder), self.settings.timezone)
        self.times[stored.id] = time
        if self.lost:
            due = self.due.time and self.due.time + (stored.extension or NO_TIME)
            if stored.penalty or (due and _days(time, due, folder, False, self.settings)[0]):
                self.doubts[student] = LOST
            return stored
        if self.due.time is None:
            extension = None if stored.extension_is_ours else stored.extension
            new = replace(stored, extension=extension)
            return self._priced(student, new, None, 0)
        new, due, rival, conflict = self._dates(student, stored, self.due.time)
        extended = bool(new.extension)
        days, remark = _days(time, due, folder, extended, self.settings)
        percent = self._percent(days)
        if percent != self._percent(_days(time, rival, folder, extended, self.settings)[0]):
            self.doubts[student] = conflict
        if days:
            cost = f", -{percent:g}%" if percent else ""
            self.listed[remark].append(f"{student} ({days} d{cost})")
        elif days is None:
            self.listed[remark].append(student + (" (perhaps excused)" if remark is MARKED else ""))
        return self._priced(student, new, days, percent)

    def _dates(
        self, student: str, stored: Submission, column: datetime
    ) -> tuple[Submission, datetime, datetime, str]:
        """Their extension, their due date, formgrader's date for them, and any conflict."""
        ours = self._extension(student, column)
        if stored.extension and (self.all_theirs or not stored.extension_is_ours):
            new, theirs = replace(stored, extension_is_ours=False), column + stored.extension
            if ours and not same_time(ours, theirs):
                self.notes.append(self._conflict(f"The extension of {student}", ours, theirs))
                return new, ours, theirs, self.notes[-1]
            extension, due = stored.extension, ours
        else:
            extension = ours.astimezone(UTC) - column if ours else NO_TIME
            new, due = replace(stored, extension=extension or None), ours
        if due is None and self.own.due and self.conflict:
            return new, self.own.due.astimezone(UTC) + extension, column + extension, self.conflict
        due = due or (self.own.due or column).astimezone(UTC) + extension
        return new, due, due, ""

    def _extension(self, student: str, column: datetime) -> datetime | None:
        """The later of the one in ladder.toml and the one that the LMS's sheet gave."""
        remarks = read_remarks(self.course.submitted(student, self.assignment.name))
        granted = read_stamp(remarks.due, self.settings.timezone)
        if granted and granted <= (self.own.due or column):
            granted = None
        return max(filter(None, (self.extensions.get(student), granted)), default=None)

    def _priced(
        self, student: str, stored: Submission, days: int | None, percent: float
    ) -> Submission:
        """A penalty from nbgrader's own late plugin stays, unless ladder.toml has a policy."""
        if not (stored.penalty_is_ours or self.due.penalises or days == 0):
            return stored
        penalty = round(self.assignment.max_score * percent / 100, 6)
        self.penalised |= bool(penalty)
        if stored.penalty not in (0, penalty):
            self.listed[CHANGED].append(f"{student} ({stored.penalty:g} -> {penalty:g})")
        return replace(stored, penalty=penalty, penalty_is_ours=True)

    def sentences(self) -> list[str]:
        name = self.assignment.name
        found = list(filter(None, [LOST if self.lost else "", self.conflict, *self.notes]))
        found += [
            remark.format(who=some(who, most or len(who)), name=name)
            for remark, most in ((LATE, 0), (MARKED, 0), (UNKNOWN, 10), (CHANGED, 10))
            if (who := self.listed[remark])
        ]
        if self.strangers:
            # Someone with an extension may have handed in nothing yet. But a misspelt id costs.
            found.append(STRANGERS.format(who=", ".join(map(repr, self.strangers)), name=name))
            if self.penalised:
                raise LadderError(found[-1])
        return found

    def _percent(self, days: int | None) -> float:
        return percent_lost(days, self.settings.late) if days else 0

    def _conflict(self, what: str, ours: datetime, theirs: datetime) -> str:
        return CONFLICT.format(what=what, ours=self._spelled(ours), theirs=self._spelled(theirs))

    def _spelled(self, time: datetime) -> str:
        return f"{time.astimezone(self.settings.timezone):%Y-%m-%d %H:%M %Z}"


def _days(
    time: datetime | None, due: datetime, folder: Path, extended: bool, settings: Settings
) -> tuple[int | None, str]:
    """The days late, if they are known, and the sentence in which the summary lists them."""
    if time:
        return days_late(time, due, settings.late, settings.timezone), LATE
    if (receipt := read_receipt(folder)).clock != "serial":
        return None, UNKNOWN
    # Canvas says only whether it is late, and late work has begun at least one day.
    may_be_excused = receipt.late and (extended or settings.late.grace_minutes)
    return None if may_be_excused else int(receipt.late), MARKED


def _by_student(
    times: dict[str, datetime], assignment: str, db: sqlite3.Connection
) -> tuple[dict[str, datetime], list[str]]:
    """The times by gradebook id, and the names that fit nobody or several."""
    found: dict[str, datetime] = {}
    strangers: list[str] = []
    if not times:
        return found, strangers
    people = People(db)
    concealed = people.concealed(assignment)
    for name, time in times.items():
        students = [student for student in people.called(name) if student not in concealed]
        if students and (ids := people.same_person(students[0])).issuperset(students):
            found |= dict.fromkeys(ids, time)
        else:
            strangers.append(name)
    return found, strangers
