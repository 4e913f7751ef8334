"""Bounds, by listing every group of people that fits the data. Read `course/core.py` first.

Of six people, five would recover with a drug and three without it. What share does it help?

>>> def fits(people):
...     return sum(p.y1 for p in people) == 5 and sum(p.y0 for p in people) == 3
>>> print(*bounds(6, fits, lambda people: Fraction(sum(p.y1 > p.y0 for p in people), 6)))
1/3 1/2

`Study` searches over shares instead of whole people, which makes this a linear programme.
"""

from collections import namedtuple
from collections.abc import Callable
from fractions import Fraction
from itertools import combinations_with_replacement

from course.solvers import solver

Person = namedtuple("Person", "x y0 y1")  # The treatment taken, and Y without it and with it.
KINDS = [Person(x, y0, y1) for x in (0, 1) for y0 in (0, 1) for y1 in (0, 1)]
People = tuple[Person, ...]


@solver
def bounds(
    size: int, fits: Callable[[People], bool], question: Callable[[People], Fraction]
) -> tuple[Fraction, Fraction]:
    """The least and the greatest answer among all groups of this size that fit."""
    groups = combinations_with_replacement(KINDS, size)
    if not (answers := [question(people) for people in groups if fits(people)]):
        raise ValueError("No group of people fits the data and the assumptions.")
    return min(answers), max(answers)
