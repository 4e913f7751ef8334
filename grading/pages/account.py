"""What a student is told of a mark. The words of a missed item could give the answer away."""

from grading.gradebook.records import Score
from grading.gradebook.scoring import Item

Line = tuple[str, str]  # a figure, and Markdown
NO_REASON = "Your marker found the answer incomplete or incorrect. Ask them for the details."


def account(score: Score) -> tuple[list[Line], list[Line]]:
    """What was earned, and where points were lost. A regrade has its own reason instead."""
    mark, rubric = score.mark, score.rubric
    if score.manual is None or score.to_confirm or mark.override is not None:
        return [], []
    earned = [item for item in rubric.given(mark) if item.points >= 0]
    rest = "See the comment below." if mark.remark else NO_REASON
    lost = [
        (f"−{round(points, 2):g}", _name(item) if item else rest) for points, item in score.losses
    ]
    if mark.typed is None:
        return [(f"{item.points:+g}", item.words) for item in earned], lost
    # Typed points are not the sum of the items, so these are named without figures.
    faults = rubric.missed(mark) + [item for item in rubric.given(mark) if item.points < 0]
    named = [("✗", _name(item)) for item in faults if _name(item) and lost]
    return [("✓", item.words) for item in earned], named + lost


def _name(item: Item) -> str:
    return item.words if item.points < 0 else item.label
