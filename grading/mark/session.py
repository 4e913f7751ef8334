"""The state of one marking session: it saves marks, and keeps feedback pages in step with them."""

import asyncio
import sqlite3
from contextlib import suppress
from pathlib import Path

from grading.assignments.load import load_assignment
from grading.assignments.model import Assignment, Question
from grading.common.errors import LadderError
from grading.common.paths import Course, handed_in
from grading.gradebook.database import transaction
from grading.gradebook.marks import save_comment, save_mark
from grading.gradebook.records import Record, read_records, read_scores
from grading.gradebook.rubrics import Rubric, read_rubric
from grading.lms.standing import update_standing
from grading.mark.answers import Answer, group
from grading.mark.changes import Mark, reprice
from grading.mark.files import LinkedFiles
from grading.pages.feedback import write_feedback
from grading.repair.submission import DOCUMENT


class Session:
    def __init__(self, course: Course, assignment: Assignment, db: sqlite3.Connection) -> None:
        self.course, self.db = course, db
        self.stale: set[str] = set()  # students whose feedback page is behind their marks
        self.files = LinkedFiles()
        self._use(assignment)

    def reload(self) -> None:
        """Follow the source, since a test may be corrected while marking goes on."""
        with suppress(LadderError, OSError):  # it is being edited: keep the last sound version
            assignment = load_assignment(self.course, self.assignment.name)
            if assignment.digest != self.assignment.digest:
                self._use(assignment)
            update_standing(self.course, self.assignment, self.db)

    def answers(self, question: Question) -> list[Answer]:
        return group(read_scores(self.db, self.assignment.name, *question.key))

    def rubric(self, question: Question) -> Rubric:
        return read_rubric(self.db, self.assignment.name, question)

    def records(self, student: str | None = None) -> list[Record]:
        return read_records(self.db, self.assignment.name, student)

    def documents(self, student: str) -> list[Path]:
        """The scans and photographs that came with a notebook. A proof may be in any of them."""
        folder = self.course.submitted(student, self.assignment.name)
        files = handed_in(folder) if folder.is_dir() else {}
        return [
            path
            for key, path in files.items()
            if DOCUMENT.search(key) and key not in self.assignment.files
        ]

    def save(self, answer: Answer, mark: Mark) -> None:
        points, comment = mark
        if mark == (answer.score.manual, answer.comment) and not answer.score.needs_confirming:
            return
        for score_id in answer.students:
            save_mark(self.db, score_id, points)
            save_comment(self.db, score_id, str(comment))
        self.stale.update(answer.students.values())

    def apply_rubric(self, question: Question) -> tuple[int, int]:
        """Return how many students' marks followed the rubric, and how many typed ones stayed."""
        rubric = self.rubric(question)
        changed = kept = 0
        with transaction(self.db):
            for answer in self.answers(question):
                if answer.score.needs_confirming:
                    continue
                points, comment = reprice(answer, rubric)
                changed += len(answer.students) * (points != answer.score.manual)
                kept += len(answer.students) * (answer.typed and comment != answer.comment)
                self.save(answer, (points, comment))
        return changed, kept

    async def keep_feedback_current(self) -> None:
        """Write pages between requests, one at a time, so that the marker never waits for them."""
        while True:
            await asyncio.sleep(0.2)
            while self.stale:
                with suppress(OSError, sqlite3.OperationalError):  # `serve` tries again at the end
                    for record in self.records(self.stale.pop()):
                        write_feedback(self.course, self.assignment, record)
                await asyncio.sleep(0.003)

    def _use(self, assignment: Assignment) -> None:
        self.assignment = assignment
        for question in assignment.questions:
            if question.manual and (changed := self.apply_rubric(question)[0]):
                print(f"{question.title}: the rubric in the source changed {changed} of the marks.")
