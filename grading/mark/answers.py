"""The answers to one question that need a person, with identical ones taken together."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from grading.gradebook.records import Score
from grading.gradebook.rubrics import total
from grading.pages.comments import Comment


@dataclass
class Answer:
    """Students who gave the same answer and have the same mark. `score` stands for them all."""

    score: Score
    students: dict[str, str] = field(default_factory=dict)  # by the id of their score

    @cached_property
    def comment(self) -> Comment:
        return Comment.read(self.score.comment)

    @property
    def marked(self) -> bool:
        return self.score.manual is not None and not self.score.needs_confirming

    @property
    def typed(self) -> bool:
        """Whether someone chose the points outright, here or in formgrader."""
        return self.marked and self.score.manual != total(self.comment.items, self.score.max_points)


def group(scores: Iterable[tuple[str, Score]]) -> list[Answer]:
    """Leave out what the grader decided, blanks included. The order says nothing of the names."""
    undecided = [(student, score) for student, score in scores if score.auto is None]
    answers: dict[object, Answer] = {}
    for student, score in sorted(undecided, key=lambda pair: (pair[1].answer, pair[1].id)):
        alike = (score.answer or score.id, score.manual, score.comment)
        answers.setdefault(alike, Answer(score)).students[score.id] = student
    return list(answers.values())


def position(answers: list[Answer], score_id: str) -> int | None:
    return next((i for i, answer in enumerate(answers) if score_id in answer.students), None)


def next_unmarked(answers: list[Answer], after: int | None) -> int | None:
    """Go round once, so that an answer that was skipped comes up again."""
    everyone = range(len(answers))
    order = everyone if after is None else [*everyone[after + 1 :], *everyone[:after]]
    return next((i for i in order if not answers[i].marked), None)


def marked_twin(answers: list[Answer], answer: Answer) -> Answer | None:
    """The same answer, handed in earlier or marked apart in formgrader."""
    twins = [
        other
        for other in answers
        if other is not answer and other.marked and other.score.answer == answer.score.answer != ""
    ]
    return max(twins, key=lambda twin: len(twin.students), default=None)


def reusable_remarks(answers: list[Answer], most: int = 30) -> list[str]:
    used = Counter(part for answer in answers for part in answer.comment.remark.split("\n\n"))
    del used[""]
    return [remark for remark, _ in used.most_common(most)]
