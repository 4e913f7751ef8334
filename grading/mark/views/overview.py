"""The first page: how far marking has come, and what needs attention."""

from dataclasses import dataclass

from grading.assignments.model import Question
from grading.common.errors import LadderError
from grading.gradebook.records import Status
from grading.mark import changes
from grading.mark.answers import Answer, means_by_marker, state_of
from grading.mark.handler import View
from grading.mark.sampling import Pair
from grading.mark.views.second import for_second_marker
from grading.pages.render import count


@dataclass(frozen=True)
class Progress:
    question: Question
    answers: list[Answer]
    means: dict[str, tuple[float, int]]
    sample: list[Pair]
    second: int  # answers that wait for this marker's second mark
    unexplained: int

    @property
    def left(self) -> int:
        return sum(not answer.marked for answer in self.answers)

    @property
    def to_confirm(self) -> list[Answer]:
        """Marks that can stand as they are, though the question's points have changed."""
        scores = ((answer, answer.score) for answer in self.answers if self.question.manual)
        return [
            answer
            for answer, score in scores
            if score.to_confirm
            and max(score.mark.typed or 0, score.mark.override or 0) <= score.max_points
        ]

    @property
    def state(self) -> str:
        return state_of(*(answer.score for answer in self.to_confirm))


class Overview(View):
    def get(self) -> None:
        self.session.reload()
        questions = (q for q in self.session.assignment.questions if self.may_mark(q))
        rows = [row for row in map(self._progress, questions) if row.answers or row.question.manual]
        records = self.session.records.values()
        self.show(
            "overview.html",
            rows=rows,
            markers=sorted({name for row in rows for name in row.means if self.may_review(name)}),
            attention=[record for record in records if record.problem],
            students=[record for record in records if record.status is not Status.MISSING],
        )

    def _progress(self, question: Question) -> Progress:
        answers = self.session.answers(question)
        sample = self.session.sample(question, answers)
        second = sum(pair.is_waiting for pair in for_second_marker(sample, self.marker))
        unexplained = sum(map(self.should_explain, answers))
        return Progress(question, answers, means_by_marker(answers), sample, second, unexplained)

    def change(self, *path: str) -> str:
        self.require(self.marker.settles)
        progress = self._progress(self.question(self.field("notebook"), self.field("cell")))
        if self.field("state") != progress.state:
            raise LadderError("Those marks have changed since this page opened. Look again.")
        for answer in progress.to_confirm:
            self.session.save(answer, changes.confirm(answer.score, self.who), self.who)
        return f"Confirmed {count(len(progress.to_confirm), 'mark')}."
