"""The marking pages: the list of questions, one answer, the list of students, one student."""

from tornado.web import HTTPError

from grading.assignments.model import Question
from grading.common.errors import LadderError
from grading.gradebook.marks import release_hold
from grading.gradebook.people import class_records
from grading.gradebook.records import Record, Score, Status
from grading.gradebook.rubrics import remove_item, save_item, source_rubric
from grading.mark import changes
from grading.mark.answers import (
    Answer,
    group,
    marked_twin,
    next_unmarked,
    position,
    reusable_remarks,
)
from grading.mark.handler import View
from grading.pages.render import count

RESUBMITTED = "The student has handed in new work, so your change was not saved. Look again."


class Overview(View):
    def get(self) -> None:
        self.session.reload()
        records = self.session.records()
        queues = [
            (question, answers)
            for question in self.session.assignment.questions
            if (answers := group(_scores(records, question))) or question.manual
        ]
        self.show(
            "overview.html",
            queues=queues,
            attention=[record for record in records if record.problem],
            students=[record for record in records if record.status is not Status.MISSING],
        )


class OneQuestion(View):
    def get(self, *key: str) -> None:
        question = self.question(*key)
        answers = self.session.answers(question)
        at = position(answers, self.field("at"))
        if at is None:
            at = next_unmarked(answers, position(answers, self.field("after")))
        if at is None:
            self.show("finished.html", question=question, answers=answers)
            return
        answer = answers[at]
        student = answer.students[answer.score.id]
        self.show(
            "answer.html",
            question=question,
            answers=answers,
            at=at,
            student=student,
            work=self.work(student),
            rubric=self.session.rubric(question),
            source_rubric=source_rubric(question),
            twin=marked_twin(answers, answer),
            remarks=reusable_remarks(answers),
        )

    def change(self, *key: str) -> str:
        question = self.question(*key)
        if self.field("action") in ("item", "remove"):
            return self._change_rubric(question)
        answers = self.session.answers(question)
        at = position(answers, self.field("at"))
        if at is None or answers[at].score.answer != self.field("answer"):
            unsaved = f" You wrote: {self.field('remark')}" if self.field("remark") else ""
            raise LadderError(RESUBMITTED + unsaved)
        self.session.save(answers[at], self._mark(question, answers, answers[at]))
        return ""

    def _mark(self, question: Question, answers: list[Answer], answer: Answer) -> changes.Mark:
        rubric, seen = self.session.rubric(question), self.points("seen_points")
        match action := self.field("action"):
            case "give" | "take":
                return changes.tick(answer, rubric, self.field("words"), action == "give", seen)
            case "full" | "none":
                return changes.all_or_nothing(answer, rubric, action == "full", seen)
            case "points":
                return changes.set_points(answer, self.points("points"), seen)
            case "remark":
                return changes.set_remark(answer, self.field("remark"), self.field("seen_remark"))
            case "reuse":
                return changes.add_remark(answer, self.field("remark"))
            case "same":
                return changes.copy_mark(answer, marked_twin(answers, answer), seen)
        raise HTTPError(400)

    def _change_rubric(self, question: Question) -> str:
        db, name = self.session.db, self.session.assignment.name
        words, points = " ".join(self.field("words").split()), self.points("points")
        if self.field("action") == "remove":
            remove_item(db, name, question, words)
            return "Removed from the rubric. Answers that were given the item keep it."
        if not words or points is None:
            raise LadderError("A rubric item needs its words and its points.")
        save_item(db, name, question, words, round(points, 2))
        changed, kept = self.session.apply_rubric(question)
        typed = f" {count(kept, 'mark')} typed by hand did not." if kept else ""
        return f"The rubric is saved, and {count(changed, 'mark')} changed with it.{typed}"


class Students(View):
    def get(self) -> None:
        wanted = self.field("find").casefold().split()
        found = [
            record
            for record in class_records(self.session.db, self.session.assignment.name)
            if all(word in " ".join(vars(record.student).values()).casefold() for word in wanted)
        ]
        self.show("students.html", records=found)


class OneStudent(View):
    def get(self, student: str) -> None:
        self.session.reload()
        self.show("student.html", record=self._record(student), work=self.work(student))

    def change(self, *path: str) -> str:
        record = self._record(*path)
        student = record.student.id
        if self.field("action") == "accept":
            if self.field("hold") != record.hold.strip():
                raise LadderError("This submission has changed since the page opened. Look again.")
            release_hold(self.session.db, self.session.assignment.name, student)
            if hold := self._record(student).hold:
                raise LadderError(f"This cannot be accepted. {hold}")
            self.session.stale.add(student)
            return "Accepted as graded."
        score = record.scores.get((self.field("notebook"), self.field("cell")))
        if score is None or score.answer != self.field("answer"):
            raise LadderError(RESUBMITTED)
        answer, reason = Answer(score, {score.id: student}), self.field("remark")
        points, seen = self.points("points"), self.points("seen_points")
        self.session.save(
            answer, changes.override(answer, points, reason, self.field("seen_remark"), seen)
        )
        return "Saved."

    def _record(self, student: str) -> Record:
        for record in self.session.records(student):
            return record
        raise HTTPError(404)


def _scores(records: list[Record], question: Question) -> list[tuple[str, Score]]:
    return [(r.student.id, r.scores[question.key]) for r in records if question.key in r.scores]
