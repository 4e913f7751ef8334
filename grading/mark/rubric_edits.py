"""Changes to a rubric that are made while marking."""

from dataclasses import replace

from grading.assignments.model import Question
from grading.common.errors import LadderError
from grading.gradebook import history
from grading.gradebook.history import Action, Kind
from grading.gradebook.rubrics import put_rubric, with_item
from grading.gradebook.scoring import Item, Rubric
from grading.gradebook.undo import undo
from grading.mark.handler import View
from grading.pages.render import count


def edit_rubric(view: View, question: Question, rubric: Rubric) -> str:
    """Make the change that a form asks for, and say what came of it."""
    db, name, action = view.session.db, view.session.assignment.name, view.field("action")
    if action == "undo-rubric":
        events = history.events_of_deed(db, view.field("deed"))
        undo(db, name, [event for event in events if event.place.kind is Kind.RUBRIC], view.who)
        return "Undone. The marks that are made from the rubric followed."
    old = rubric.item(view.field("item"))
    if action == "remove":
        if old is None or old.source:
            raise LadderError("An item that is in the source can be removed only there.")
        item, what = replace(old, removed=True), f"Removed {old.words}"
    else:
        item = _edited(view, question, rubric, old)
        what = f"{'Changed' if old else 'Added'} ({item.points:+g}) {item.words}"
    if item == old:
        return ""
    done = history.deed(view.who, Action.EDIT, what)
    changed, kept = put_rubric(db, name, question.key, with_item(rubric, item), done)
    if item.removed:
        return "Removed from the rubric. Answers that were given the item keep it."
    typed = f" {count(kept, 'mark')} typed by hand did not." if kept else ""
    return f"The rubric is saved, and {count(changed, 'mark')} changed with it.{typed}"


def _edited(view: View, question: Question, rubric: Rubric, old: Item | None) -> Item:
    """A form may send only the points of an item, or only its label."""
    words, label = (" ".join(view.field(name).split()) for name in ("words", "label"))
    sent, most = view.request.arguments, question.cell.points
    points = view.points("points") if "points" in sent or not old else old.points
    if points is None or not (old or words):
        raise LadderError("A rubric item needs its words and its points.")
    if abs(points) > most:
        raise LadderError(
            f"This question is worth {most:g}, so an item cannot be worth {points:g}. "
            f"Give it from {-most:g} to {most:g}."
        )
    if old:
        return replace(old, points=round(points, 2), label=label if "label" in sent else old.label)
    if any(words in (item.words, item.key) for item in rubric.live):
        raise LadderError("The rubric already has that item. Change its points there.")
    return Item(words, words, round(points, 2), label)
