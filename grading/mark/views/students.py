"""The list of students, and one student: regrades, holds, and who did what."""

from dataclasses import replace

from tornado.web import HTTPError

from grading.common.digests import digest_of
from grading.common.errors import LadderError
from grading.gradebook import history
from grading.gradebook.history import Action, Event, Kind
from grading.gradebook.marks import put_submission_mark, release_hold, submission_mark
from grading.gradebook.people import class_records
from grading.gradebook.person import name_words
from grading.gradebook.records import Record
from grading.gradebook.results import add_submission
from grading.gradebook.undo import undo, undone
from grading.mark import changes
from grading.mark.answers import Answer, state_of
from grading.mark.handler import View

STALE = (
    "This student's work or marks have changed since the page opened, so your change was not "
    "saved. The page now shows how things stand; repeat your change if you still want it."
)


class Students(View):
    def admit(self) -> None:
        self.require(self.marker.sees_names)

    def get(self) -> None:
        self.session.reload()
        wanted, found = name_words(self.field("find")), []
        for record in class_records(self.session.db, self.session.assignment.name):
            known = " ".join(name_words(" ".join(vars(record.student).values())))
            if all(word in known for word in wanted):
                found.append(record)
        self.show("students.html", records=found)


class OneStudent(View):
    def admit(self) -> None:
        self.require(self.marker.sees_names)

    def get(self, student: str) -> None:
        # A score for unreadable work brings it under the late policy.
        self.session.reload(force=self.field("action") == "score")
        record, events = self._record(student), self._events(student)
        self.show(
            "student.html",
            record=record,
            work=self.work(student),
            seen=self._state(record),
            events=events,
            undone=undone(events),
        )

    def change(self, *path: str) -> str:
        self.require(self.marker.settles)
        record, db, name = self._record(*path), self.session.db, self.session.assignment.name
        student = record.student.id
        if self.field("seen") != self._state(record):
            raise LadderError(STALE)
        match self.field("action"):
            case "accept":
                self._require_current(record)
                release_hold(db, name, student, self.who)
                return "Accepted as graded."
            case "score":
                self._require_current(record)
                self._score_unreadable(record)
            case "override":
                self._override(record)
            case "undo":
                events = self._events(student)
                if self.field("deed") not in undone(events):
                    wanted = [event for event in events if event.deed.id == self.field("deed")]
                    undo(db, name, wanted, self.who)
                return "Undone."
            case _:
                raise HTTPError(400)
        return "Saved."

    def _override(self, record: Record) -> None:
        if not (score := record.scores.get((self.field("notebook"), self.field("cell")))):
            raise LadderError(STALE)
        points = self.points("points")
        if points is None and score.mark.override is None and self.field("remark"):
            raise LadderError("Give the new points too. A reason alone changes no score.")
        change = changes.override(score, points, self.field("remark"), self.who)
        self.session.save(Answer(score, {score.id: record.student.id}), change, self.who)

    def _score_unreadable(self, record: Record) -> None:
        db, name, student = self.session.db, self.session.assignment.name, record.student.id
        if not record.unreadable:
            raise LadderError(STALE)
        if (points := self.points("points")) is None:
            mark, what = replace(record.mark, override=None, reason=""), "Took the score back"
        else:
            mark = changes.with_override(
                record.mark, points, self.field("remark"), record.max_score
            )
            what = f"Scored the unreadable work {points:g}: {mark.reason}"
        if mark != record.mark:
            add_submission(db, name, student)
            put_submission_mark(
                db, name, student, mark, history.deed(self.who, Action.OVERRIDE, what)
            )

    def _require_current(self, record: Record) -> None:
        if record.outdated:
            raise LadderError(f"This cannot be settled yet. {record.outdated}")

    def _state(self, record: Record) -> str:
        place, mark = submission_mark(
            self.session.db, self.session.assignment.name, record.student.id
        )
        return digest_of([state_of(*record.scores.values()), place.files, mark.dump(), record.hold])

    def _events(self, student: str) -> list[Event]:
        events = history.events_of_student(self.session.db, self.session.assignment.name, student)
        return [e for e in events if e.place.kind is not Kind.SECOND or self.marker.is_instructor]

    def _record(self, student: str) -> Record:
        if student not in (records := self.session.records):
            raise HTTPError(404)
        return records[student]
