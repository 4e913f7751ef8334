"""The answers to one question that need a person, with identical ones taken together."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from statistics import fmean

from grading.common.digests import digest_of
from grading.gradebook.records import Score


@dataclass
class Answer:
    """Students who gave the same answer and have the same mark. `score` stands for them all."""

    score: Score
    students: dict[str, str] = field(default_factory=dict)  # by the id of their score

    @property
    def marked(self) -> bool:
        return self.score.manual is not None and not self.score.to_confirm

    @property
    def key(self) -> str:
        return self.score.answer or self.score.id


def needs_a_person(score: Score) -> bool:
    """Not what the grader decided, blanks included, unless someone has marked it all the same."""
    if score.auto is None or score.manual is None:
        return score.auto is None
    return not score.is_test or score.mark.override is None or bool(score.to_confirm)


def group(scores: Iterable[tuple[str, Score]]) -> list[Answer]:
    """The order says nothing of the names."""
    answers: dict[object, Answer] = {}
    for student, score in sorted(scores, key=lambda pair: (pair[1].answer, pair[1].id)):
        alike = (score.answer or score.id, score.mark)
        answers.setdefault(alike, Answer(score)).students[score.id] = student
    return list(answers.values())


def state_of(*scores: Score) -> str:
    """A change names the state that its page showed, and is refused if that is no longer so."""
    facts = [(s.answer, s.auto, s.max_points, s.mark.dump(), s.rubric.revision) for s in scores]
    return digest_of(facts)[:16]


def position(answers: list[Answer], score_id: str) -> int | None:
    return next((i for i, answer in enumerate(answers) if score_id in answer.students), None)


def following(answers: list[Answer], after: int | None) -> list[Answer]:
    """Go round once, so that an answer that was skipped comes up again."""
    return answers if after is None else answers[after + 1 :] + answers[:after]


def marked_twin(answers: list[Answer], answer: Answer) -> Answer | None:
    """The same answer, handed in earlier or marked apart in formgrader."""
    twins = [
        other
        for other in answers
        if other.score.answer == answer.score.answer != ""
        if other is not answer and other.marked and other.score.mark.override is None
    ]
    return max(twins, key=lambda twin: len(twin.students), default=None)


def reusable_remarks(answers: list[Answer], most: int = 30) -> list[str]:
    remarks = filter(None, (answer.score.mark.remark for answer in answers))
    used = Counter(part for remark in remarks for part in remark.split("\n\n") if part)
    return [remark for remark, _ in used.most_common(most)]


def means_by_marker(answers: list[Answer]) -> dict[str, tuple[float, int]]:
    """Each marker's mean, and how many students it is over."""
    given: dict[str, list[float]] = defaultdict(list)
    for answer in answers:
        if answer.marked:
            given[answer.score.mark.by] += [answer.score.manual or 0] * len(answer.students)
    return {marker: (fmean(points), len(points)) for marker, points in given.items()}
