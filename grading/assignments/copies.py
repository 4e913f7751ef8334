"""Refuse a copy of a notebook left beside it, which would count each question twice."""

import re
from itertools import permutations

from grading.assignments.model import Assignment, Notebook, Role
from grading.common.errors import LadderError

# What Jupyter, file managers, browsers, sync tools and people add to the name of a copy.
COPY = re.compile(
    r"^copy of |[ ._-]+(copy ?\d*|old|bak|backup|orig|checkpoint|nbconvert)$"
    r"| ?\((\d+|[^()]*\bcopy\b[^()]*)\)$",
    re.IGNORECASE,
)
SAME_SHARE = 2 / 3  # of the answers and tests; a copy may have been edited since


def refuse_copies(assignment: Assignment) -> None:
    # Of two that are alike, the one with the plainer name is the original.
    notebooks = sorted(
        assignment.notebooks, key=lambda each: (each.name != assignment.name, len(each.name))
    )
    for original, copy in permutations(notebooks, 2):
        if original.name.casefold() in _earlier_names(copy.name):
            sign, remedy = "has the name of a copy", "rename it"
        elif _repeats(copy, original) or _repeats(original, copy):
            sign, remedy = "has the answers and tests", "give those cells ids of their own"
        else:
            continue
        raise LadderError(
            f"source/{assignment.name}/{copy.name}.ipynb {sign} of {original.name}.ipynb, so its "
            f"points would count twice. Move it out of source/{assignment.name}, or if students "
            f"are to hand in both, {remedy}."
        )


def _earlier_names(name: str) -> set[str]:
    shorter = COPY.sub("", name, count=1)
    return set() if shorter == name else {shorter.casefold(), *_earlier_names(shorter)}


def _repeats(copy: Notebook, original: Notebook) -> bool:
    """The student version of a notebook is a copy of it too."""
    known = {
        (cell.name, version["source"].strip())
        for cell in original.cells
        for version in (cell.master, cell.released)
    }
    graded = [cell for cell in copy.cells if cell.is_answer or cell.role in (Role.TEST, Role.TASK)]
    same = sum((cell.name, cell.master["source"].strip()) in known for cell in graded)
    return same > 0 and same >= SAME_SHARE * len(graded)
