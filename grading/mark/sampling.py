"""Draw answers to be marked twice, and compare the two marks."""

import random
from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import chain, zip_longest

from grading.gradebook.records import Score
from grading.gradebook.samples import Drawn
from grading.mark.answers import Answer


@dataclass(frozen=True)
class Pair:
    student: str
    first: Score
    second: Score
    settled: bool

    @property
    def is_waiting(self) -> bool:
        return self.second.manual is None

    @property
    def disagrees(self) -> bool:
        """In points, or in items where both markers used them. Settling it does not erase it."""
        if self.settled:
            return True
        one, other = (set(each.rubric.given(each.mark)) for each in (self.first, self.second))
        by_items = bool(one and other) and one != other
        return not self.is_waiting and (self.first.manual != self.second.manual or by_items)


def pairs(answers: list[Answer], sample: dict[str, Drawn]) -> list[Pair]:
    """An answer that was replaced since it was drawn has left the sample."""
    found = []
    for answer in answers if sample else ():
        for score_id, student in answer.students.items():
            if (drawn := sample.get(student)) and drawn.answer in (None, answer.score.answer):
                first, mark = replace(answer.score, id=score_id), drawn.second
                second = replace(first, mark=mark, manual=first.rubric.points(mark), extra_credit=0)
                found.append(Pair(student, first, second, drawn.settled))
    return found


def draw(answers: list[Answer], drawn: list[Pair], size: int) -> list[Answer]:
    """At random, and evenly from each marker's work."""
    taken, by_marker = {pair.first.answer for pair in drawn}, defaultdict(list)
    for answer in random.sample(answers, len(answers)):
        if answer.marked and answer.score.answer not in taken:
            by_marker[answer.score.mark.by].append(answer)
    return list(filter(None, chain(*zip_longest(*by_marker.values()))))[:size]
