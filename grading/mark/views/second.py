"""Marking a sample a second time, blind, and the list of disagreements."""

from tornado.web import HTTPError

from grading.assignments.model import Question
from grading.common.errors import LadderError
from grading.gradebook import samples
from grading.gradebook.history import Kind, deed
from grading.gradebook.markers import Marker
from grading.gradebook.marks import current_slot
from grading.mark import changes
from grading.mark.answers import Answer, position, state_of
from grading.mark.handler import View
from grading.mark.sampling import Pair, draw
from grading.mark.views.question import OneQuestion
from grading.pages.render import count


def for_second_marker(sample: list[Pair], marker: Marker) -> list[Pair]:
    return [
        pair
        for pair in sample
        if pair.first.mark.by != marker.name and pair.second.mark.by in ("", marker.name)
    ]


class SecondMarking(OneQuestion):
    path, kind = "second", Kind.SECOND

    def queue(self, question: Question) -> list[Answer]:
        sample = self.session.sample(question, self.session.answers(question))
        own = for_second_marker(sample, self.marker)
        return [Answer(pair.second, {pair.second.id: pair.student}) for pair in own]

    def save(self, answer: Answer, change: changes.Change) -> None:
        if change.mark != answer.score.mark:
            db, done = self.session.db, deed(self.who, change.action, change.what)
            samples.put_second_mark(db, current_slot(db, answer.score.id), change.mark, done)


class Sample(View):
    def admit(self) -> None:
        self.require(self.marker.is_instructor)

    def get(self, *key: str) -> None:
        question = self.question(*key)
        sample = self.session.sample(question, self.session.answers(question))
        self.show("sample.html", question=question, sample=sample, state_of=state_of)

    def change(self, *key: str) -> str:
        question, db = self.question(*key), self.session.db
        answers = self.session.answers(question)
        sample = self.session.sample(question, answers)
        if (action := self.field("action")) == "draw":
            if not (size := self.field("size").strip()).isdecimal() or not int(size[:6]):
                raise LadderError("Say how many answers to draw, as a whole number such as 10.")
            if not (drawn := draw(answers, sample, int(size[:6]))):
                raise LadderError("No marked answer is left to draw. Mark some first.")
            samples.add_to_sample(db, [current_slot(db, answer.score.id) for answer in drawn])
            return f"Drew {count(len(drawn), 'answer')}. Markers find them on their first page."
        if action not in ("first", "second"):
            raise HTTPError(400)
        pair = next((each for each in sample if each.first.id == self.field("at")), None)
        if not pair or self.field("state") != state_of(pair.first, pair.second):
            raise LadderError("One of those marks has changed since this page opened. Look again.")
        if action == "second":
            what = f"Took the second mark, by {pair.second.mark.by}"
            change = changes.copy_mark(pair.first, pair.second.mark, what, self.who)
            self.session.save(answers[position(answers, pair.first.id) or 0], change, self.who)
        samples.settle(db, current_slot(db, pair.first.id))
        return f"The {action} mark stands."
