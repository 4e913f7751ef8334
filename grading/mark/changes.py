"""What a marker can do to an answer. Each change gives the new points and comment.

A page may be out of date, through another tab or formgrader, so a change says what its page
showed (`seen`). Changes that can both hold are merged. Others are refused, and none is lost unseen.
"""

import math

from grading.common.errors import LadderError
from grading.gradebook.rubrics import Rubric, total
from grading.mark.answers import Answer
from grading.pages.comments import Comment

Mark = tuple[float | None, Comment]


def tick(answer: Answer, rubric: Rubric, words: str, give: bool, seen: float | None) -> Mark:
    """Give a rubric item, or take it back. Points that were typed stay as they are."""
    if not answer.comment.items:
        _require_current(answer, seen)
    earned = {words: points for points, words in answer.comment.items}
    if not give:
        earned.pop(words, None)
    elif words in rubric:
        earned[words] = rubric[words]
    else:
        raise LadderError("That item has left the rubric. Choose again.")
    comment = _with_items(answer, rubric, earned)
    return answer.score.manual if answer.typed else _by_rubric(answer, comment), comment


def all_or_nothing(answer: Answer, rubric: Rubric, full: bool, seen: float | None) -> Mark:
    _require_current(answer, seen)
    earned = {words: points for words, points in rubric.items() if full and points > 0}
    return answer.score.max_points if full else 0, _with_items(answer, rubric, earned)


def set_points(answer: Answer, points: float | None, seen: float | None) -> Mark:
    """With no points, the mark goes back to the rubric's total."""
    _require_current(answer, seen)
    if points is None:
        return _by_rubric(answer, answer.comment), answer.comment
    if not 0 <= points <= answer.score.max_points:
        raise LadderError(f"Give from 0 to {answer.score.max_points:g} points, not {points:g}.")
    return points, answer.comment


def set_remark(answer: Answer, remark: str, seen: str) -> Mark:
    if answer.comment.remark != Comment.read(seen).remark:
        return add_remark(answer, remark)
    return answer.score.manual, answer.comment._replace(remark=remark.strip())


def add_remark(answer: Answer, remark: str) -> Mark:
    parts = [*answer.comment.remark.split("\n\n"), *remark.strip().split("\n\n")]
    joined = "\n\n".join(dict.fromkeys(filter(None, parts)))
    return answer.score.manual, answer.comment._replace(remark=joined)


def copy_mark(answer: Answer, twin: Answer | None, seen: float | None) -> Mark:
    _require_current(answer, seen)
    if twin is None:
        raise LadderError("The identical answer no longer has a mark to copy.")
    _, comment = add_remark(answer, twin.comment.remark)
    return twin.score.manual, comment._replace(items=twin.comment.items)


def override(
    answer: Answer, points: float | None, reason: str, seen_remark: str, seen: float | None
) -> Mark:
    """Settle a regrade request. With no points, take an earlier override back."""
    if points is not None and not reason.strip():
        raise LadderError("Give a reason for the new score. The student will read it.")
    return set_points(answer, points, seen)[0], set_remark(answer, reason, seen_remark)[1]


def reprice(answer: Answer, rubric: Rubric) -> Mark:
    """Give each item that the answer earned its current points."""
    items = tuple((rubric.get(words, points), words) for points, words in answer.comment.items)
    comment = answer.comment._replace(items=items)
    follows = items and answer.marked and not answer.typed
    return _by_rubric(answer, comment) if follows else answer.score.manual, comment


def read_points(text: str) -> float | None:
    """
    >>> read_points("1,5"), read_points(" ")
    (1.5, None)
    """
    try:
        points = float(text.replace(",", ".")) if text.strip() else None
    except ValueError:
        points = math.nan
    if points is not None and not abs(points) < 10_000:
        raise LadderError(f"{text!r} is not a number of points. Type one such as 2 or 1.5.")
    return points


def _with_items(answer: Answer, rubric: Rubric, earned: Rubric) -> Comment:
    in_order = [words for words in rubric | earned if words in earned]
    return answer.comment._replace(items=tuple((earned[words], words) for words in in_order))


def _by_rubric(answer: Answer, comment: Comment) -> float | None:
    return total(comment.items, answer.score.max_points) if comment.items else None


def _require_current(answer: Answer, seen: float | None) -> None:
    if answer.score.manual != seen:
        raise LadderError(
            "This mark was changed in another tab or in formgrader, so your change was not saved. "
            "The page now shows that mark; repeat your change if you still want it."
        )
