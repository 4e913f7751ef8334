"""The state of one marking session: it saves marks, and keeps feedback pages in step with them."""

import asyncio
import os
import sqlite3
from contextlib import suppress
from pathlib import Path

from grading.assignments.load import load_assignment
from grading.assignments.model import Assignment, Question
from grading.common.errors import LadderError
from grading.common.paths import Course
from grading.common.settings import FILE
from grading.gradebook import history
from grading.gradebook.database import outside_version
from grading.gradebook.marks import current_slot, put_mark, take_in_formgrader
from grading.gradebook.records import Record, Score, read_records
from grading.gradebook.samples import read_sample
from grading.lms.standing import update_standing
from grading.mark.answers import Answer, group, needs_a_person
from grading.mark.changes import Change
from grading.mark.claims import Claims
from grading.mark.files import LinkedFiles, other_files
from grading.mark.sampling import Pair, pairs
from grading.pages.feedback import is_stale, write_feedback

MANY = 100  # changed students, past which reading everyone is quicker
LARGE_WORK = 1_000_000  # bytes


class Session:
    def __init__(self, course: Course, assignment: Assignment, db: sqlite3.Connection) -> None:
        self.course, self.assignment, self.db = course, assignment, db
        self.stale: set[str] = set()  # students whose feedback page may be behind their marks
        self.files = LinkedFiles()
        self.claims = Claims()
        self.expected = Claims()  # what each marker's page has fetched in advance
        self.notes = update_standing(course, assignment, db)
        self.trouble = ""  # why the standing could not be brought up to date
        self._checked = self._circumstances()
        self._records: dict[str, Record] = {}
        self._version, self._event = -1, history.last_event(db)

    def reload(self, force: bool = False) -> None:
        """Follow the source, the settings and the work, which may change while marking goes on."""
        try:
            self.assignment = load_assignment(self.course, self.assignment.name)
            if (now := self._circumstances()) != self._checked or force:
                self.notes = update_standing(self.course, self.assignment, self.db)
                self._checked, self._version = now, -1
            self.trouble = ""
        except (LadderError, OSError) as error:  # it is being edited: keep the last sound version
            self.trouble, self._version = str(error), -1

    def _circumstances(self) -> object:
        """Quicker to compare than it is to bring the standing up to date."""
        paths = [self.course.root / FILE]
        for student in self.course.students(name := self.assignment.name):
            for folder, _, files in os.walk(self.course.submitted(student, name)):
                paths += [Path(folder, file) for file in files]
        stats = {path: os.lstat(path) for path in paths if os.path.lexists(path)}
        changed = {path: (stat.st_ctime_ns, stat.st_mtime_ns) for path, stat in stats.items()}
        return self.assignment.digest, outside_version(self.db), changed

    @property
    def records(self) -> dict[str, Record]:
        """By student. Only what has changed is read again, so a large class is no slower."""
        db, name = self.db, self.assignment.name
        take_in_formgrader(db)
        version, event = outside_version(db), history.last_event(db)
        changed = history.students_changed(db, self._event)
        if version != self._version or "" in changed or len(changed) > MANY:
            self._records = {record.student.id: record for record in read_records(db, name)}
        else:
            for student in changed:
                self._records |= {each.student.id: each for each in read_records(db, name, student)}
        self.stale |= self._records.keys() if "" in changed else changed & self._records.keys()
        self._version, self._event = version, event
        return self._records

    def answers(self, question: Question) -> list[Answer]:
        scores = ((record, record.scores.get(question.key)) for record in self.records.values())
        return group(
            (record.student.id, score)
            for record, score in scores
            if score and not record.unreadable
            if needs_a_person(score) or (record.hold and self._is_beside_a_scan(record, score))
        )

    def _is_beside_a_scan(self, record: Record, score: Score) -> bool:
        """Format 1 recorded the hold, but not which blanks it was for."""
        if score.is_test or score.may_be_elsewhere:
            return not score.is_test
        return bool(other_files(self.course, self.assignment, record.student.id))

    def sample(self, question: Question, answers: list[Answer]) -> list[Pair]:
        return pairs(answers, read_sample(self.db, self.assignment.name, question.key))

    def save(self, answer: Answer, change: Change, who: str) -> None:
        if change.mark != answer.score.mark:
            done = history.deed(who, change.action, change.what)
            for score_id in answer.students:
                put_mark(self.db, current_slot(self.db, score_id), change.mark, done)

    async def keep_feedback_current(self) -> None:
        """Write pages between requests, one at a time, so that no marker waits for them."""
        while True:
            await asyncio.sleep(0.2)
            with suppress(OSError, sqlite3.DatabaseError):  # `serve` tries again at the end
                while (records := self.records) and self.stale:
                    if record := records.get(self.stale.pop()):
                        await self._write_feedback(record)
                    await asyncio.sleep(0.003)

    async def _write_feedback(self, record: Record) -> None:
        if is_stale(self.course, self.assignment, record):
            folder = self.course.autograded(record.student.id, self.assignment.name)
            if sum(path.stat().st_size for path in folder.glob("*.ipynb")) > LARGE_WORK:
                await asyncio.to_thread(write_feedback, self.course, self.assignment, record)
            else:
                write_feedback(self.course, self.assignment, record)
