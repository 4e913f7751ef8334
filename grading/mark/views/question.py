"""One answer to one question, beside its rubric."""

from collections.abc import Hashable

from tornado.web import HTTPError

from grading.assignments.model import Question
from grading.common.errors import LadderError
from grading.gradebook import history
from grading.gradebook.history import Action, Event, Kind, Place
from grading.gradebook.marks import current_slot
from grading.gradebook.undo import undo, undone
from grading.mark import changes
from grading.mark.answers import (
    Answer,
    following,
    marked_twin,
    position,
    reusable_remarks,
    state_of,
)
from grading.mark.handler import View
from grading.mark.rubric_edits import edit_rubric

RESUBMITTED = "The student has handed in new work, so your change was not saved. Look again."
RUBRIC_ACTIONS = ("item", "remove", "undo-rubric")


class OneQuestion(View):
    path, kind = "question", Kind.MARK
    leaves_answer = False

    def queue(self, question: Question) -> list[Answer]:
        """Without the marks that this marker may yet have to give again, blind."""
        answers = self.session.answers(question)
        if self.marker.is_instructor:
            return answers
        waiting = {p.first.answer for p in self.session.sample(question, answers) if p.is_waiting}
        return [
            answer
            for answer in answers
            if answer.score.answer not in waiting or answer.score.mark.by in ("", self.who)
        ]

    def save(self, answer: Answer, change: changes.Change) -> None:
        self.session.save(answer, change, self.who)

    def get(self, *key: str) -> None:
        question = self.question(*key)
        answers = self.queue(question)
        at, after = position(answers, self.field("at")), position(answers, self.field("after"))
        held = self.session.claims.of_others(self.who)
        if at is None:
            at = self._next(question, following(answers, after), answers, held)
        if after is not None and self.kind is Kind.MARK and answers[after].score.is_unexplained:
            self.notice = "That answer lost points with no reason given. Go back to add a comment."
        if at is None:
            if not self.purpose:
                self.session.claims.release(self.who)
            left = [answer for answer in answers if not answer.marked]
            taken = [answer for answer in left if self._claim(question, answer) in held]
            free = [answer for answer in left if answer not in taken]
            self.show("finished.html", question=question, answers=answers, free=free, taken=taken)
            return
        answer = answers[at]
        claims = self.session.expected if self.purpose == "ahead" else self.session.claims
        claims.take(self.who, self._claim(question, answer))
        if self.purpose == "renew":
            self.set_status(204)
            return
        student = answer.students[answer.score.id]
        self.show(
            "answer.html",
            question=question,
            answers=answers,
            at=at,
            seen=state_of(answer.score),
            student=student,
            work=self.work(student),
            twin=marked_twin(answers, answer),
            remarks=reusable_remarks(answers),
            holder=held.get(self._claim(question, answer)),
            last=self._last_own_change(answer),
            edits=(edits := self._rubric_events(question)),
            undone=undone(edits),
        )

    def _claim(self, question: Question, answer: Answer) -> Hashable:
        return self.kind, question.key, answer.key

    def _next(
        self, question: Question, order: list[Answer], answers: list[Answer], held: dict
    ) -> int | None:
        """Leave alone what others have open, and if possible what they are about to be shown."""
        explaining = self.field("only") == "unexplained"
        expected, spare = self.session.expected.of_others(self.who), None
        for answer in order:
            wanted = self.should_explain(answer) if explaining else not answer.marked
            if wanted and (claim := self._claim(question, answer)) not in held:
                if claim not in expected:
                    return position(answers, answer.score.id)
                spare = spare or answer
        return position(answers, spare.score.id) if spare else None

    def change(self, *key: str) -> str:
        question, action = self.question(*key), self.field("action")
        answers = self.queue(question)
        if (at := position(answers, self.field("at"))) is None:
            raise LadderError(
                "That answer is no longer yours to mark, so your change was not saved."
            )
        answer = answers[at]
        if self.field("seen") != state_of(answer.score):
            raise LadderError(self._why_stale(question, answer))
        if action in RUBRIC_ACTIONS:
            self.require(self.marker.edits_rubrics)
            return edit_rubric(self, question, answer.score.rubric)
        if action == "undo":
            last = self._last_own_change(answer)
            events = history.events_of_deed(self.session.db, last.deed.id) if last else []
            own = [event for event in events if event.place.student in answer.students.values()]
            undo(self.session.db, self.session.assignment.name, own, self.who)
            return f"Undone: {own[0].deed.what}"
        change = self._change(answers, answer)
        self.save(answer, change)
        is_no_mark = change.mark.items and answer.score.rubric.points(change.mark) is None
        if change.action is Action.TICK and is_no_mark:
            return "A deduction alone is no mark. Give the items that it earned, or full marks."
        return ""

    def _change(self, answers: list[Answer], answer: Answer) -> changes.Change:
        score, who = answer.score, self.who
        match action := self.field("action"):
            case "give" | "take":
                return changes.tick(score, self.field("item"), action == "give", who)
            case "full" | "none":
                return changes.all_or_nothing(score, action == "full", who)
            case "points":
                return changes.type_points(score, self.points("points"), who)
            case "remark":
                return changes.comment(score, self.field("remark"))
            case "reuse":
                return changes.add_remark(score, self.field("remark"))
            case "same":
                if not (twin := marked_twin(answers, answer)):
                    raise LadderError("The identical answer no longer has a mark to copy.")
                what = "Gave the mark of an identical answer"
                return changes.copy_mark(score, twin.score.mark, what, who)
            case "confirm":
                self.require(score.mark.override is None or self.marker.settles)
                return changes.confirm(score, who)
            case "withdraw":
                self.require(self.marker.settles)
                return changes.override(score, None, "", who)
        raise HTTPError(400)

    def _why_stale(self, question: Question, answer: Answer) -> str:
        if self.field("answer") != answer.score.answer:
            return RESUBMITTED
        events = self._events(answer) + self._rubric_events(question)
        cause = "This answer was graded again"
        if last := max(events, key=lambda event: event.id, default=None):
            who = "You, in another tab," if last.deed.who == self.who else last.deed.who
            changed = "the rubric" if last.place.kind is Kind.RUBRIC else "this mark"
            cause = f"{who} changed {changed} ({last.deed.what})"
        return (
            f"{cause}, so your change was not saved. The page now shows how things stand; "
            "repeat your change if you still want it."
        )

    def _events(self, answer: Answer) -> list[Event]:
        place = current_slot(self.session.db, answer.score.id).place._replace(kind=self.kind)
        events = history.events_at(self.session.db, place)
        return [event for event in events if event.place.holds_same_answer(place)]

    def _last_own_change(self, answer: Answer) -> Event | None:
        events = self._events(answer)
        gone = undone(events)
        for event in reversed(events):
            done = event.deed
            own = done.who == self.who and (
                done.action is not Action.OVERRIDE or self.marker.settles
            )
            if (
                own
                and event.can_be_undone
                and done.action is not Action.UNDO
                and done.id not in gone
            ):
                return event
        return None

    def _rubric_events(self, question: Question) -> list[Event]:
        cell = history.cell_id(self.session.db, self.session.assignment.name, question.key)
        return history.events_at(self.session.db, Place(Kind.RUBRIC, cell))
