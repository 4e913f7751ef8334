"""What a marker can do to an answer. Each change gives the new mark, and words for the history."""

import math
from dataclasses import replace
from typing import NamedTuple

from grading.common.errors import LadderError
from grading.gradebook.history import Action
from grading.gradebook.records import Score
from grading.gradebook.scoring import Mark, Start


class Change(NamedTuple):
    mark: Mark
    action: Action
    what: str


def tick(score: Score, key: str, give: bool, who: str) -> Change:
    """Give a rubric item, or take it back. Points that were typed stay as they are."""
    mark, item = _open(score), score.rubric.item(key)
    if item is None or (give and item.removed):
        raise LadderError("That item has left the rubric. Choose again.")
    keys = {each.key for each in score.rubric.given(mark)}
    if give == (key in keys):
        return Change(score.mark, Action.TICK, "")
    mark = replace(mark, items=tuple(sorted(keys ^ {key})))
    if mark.start is Start.FULL and item.points > 0:
        mark = replace(mark, start=Start.NONE)
    what = f"{'Gave' if give else 'Took back'} ({item.points:+g}) {item.words}"
    return Change(_given(mark, score, who) if mark.typed is None else mark, Action.TICK, what)


def all_or_nothing(score: Score, full: bool, who: str) -> Change:
    items = tuple(sorted(key for key, points in score.rubric.items() if full and points > 0))
    mark = replace(_open(score), start=Start.FULL if full else Start.NONE, items=items, typed=None)
    return Change(_given(mark, score, who), Action.POINTS, f"Gave {'full' if full else 'no'} marks")


def type_points(score: Score, points: float | None, who: str) -> Change:
    """With no points, the mark goes back to what the rubric gives."""
    mark = replace(_open(score), typed=within(points, score.max_points))
    what = "Removed the typed points" if points is None else f"Typed {points:g}"
    return Change(_given(mark, score, who), Action.POINTS, what)


def comment(score: Score, remark: str) -> Change:
    what = f"Commented: {remark}" if (remark := remark.strip()) else "Removed the comment"
    return Change(replace(score.mark, remark=remark), Action.COMMENT, what)


def add_remark(score: Score, remark: str) -> Change:
    parts = [*score.mark.remark.split("\n\n"), *remark.strip().split("\n\n")]
    return comment(score, "\n\n".join(dict.fromkeys(filter(None, parts))))


def copy_mark(score: Score, other: Mark, what: str, who: str) -> Change:
    _open(score)
    mark = add_remark(score, other.remark).mark
    mark = replace(mark, start=other.start, items=other.items, typed=other.typed)
    return Change(_given(mark, score, who), Action.POINTS, what)


def confirm(score: Score, who: str) -> Change:
    mark = _given(score.mark, score, who)
    points = within(score.rubric.points(mark), score.max_points)
    what = f"Confirmed {points or 0:g} of {score.max_points:g}"
    return Change(
        replace(mark, by=score.mark.by) if score.to_confirm else score.mark, Action.CONFIRM, what
    )


def override(score: Score, points: float | None, reason: str, who: str) -> Change:
    """Settle a regrade request. With no points, go back to the mark or the score under it."""
    if points is None:
        mark = replace(score.mark, override=None, reason="")
        return Change(mark, Action.OVERRIDE, "Took the regrade back")
    mark = _given(with_override(score.mark, points, reason, score.max_points), score, who)
    what = f"Regraded to {points:g}: {mark.reason}"
    return Change(replace(mark, by=score.mark.by or who), Action.OVERRIDE, what)


def with_override(mark: Mark, points: float, reason: str, most: float) -> Mark:
    if not reason.strip():
        raise LadderError("Give a reason for the new score. The student will read it.")
    return replace(mark, override=within(points, most), reason=reason.strip(), out_of=most)


def within(points: float | None, most: float) -> float | None:
    if points is not None and not 0 <= points <= most:
        raise LadderError(f"Give from 0 to {most:g} points, not {points:g}.")
    return points


def read_points(text: str) -> float | None:
    """
    >>> read_points("1,5"), read_points(" "), read_points("−1")
    (1.5, None, -1.0)
    """
    try:
        points = float(text.replace(",", ".").replace("−", "-")) if text.strip() else None
    except ValueError:
        points = math.nan
    if points is not None and not abs(points) < 10_000:
        raise LadderError(f"{text!r} is not a number of points. Type one such as 2 or 1.5.")
    return points


def _open(score: Score) -> Mark:
    if score.mark.override is not None:
        raise LadderError(
            "A regrade set these points. It must be taken back before they can change."
        )
    return score.mark


def _given(mark: Mark, score: Score, who: str) -> Mark:
    """Record who gave the points, and in what circumstances."""
    if not (mark.start or mark.items) and mark.typed is None and mark.override is None:
        return replace(mark, by="", out_of=None, auto=None)
    return replace(mark, by=who, out_of=score.max_points, auto=score.auto)
