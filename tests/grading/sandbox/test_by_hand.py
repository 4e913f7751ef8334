"""An answer that is to be worked by hand earns nothing from the cores, however it reaches them."""

import pytest

from tests.grading.sandbox.cells import answer, given, hidden

SET_UP = """
from fractions import Fraction
from course import expect
"""
ANSWERS = {
    "the module": """
        from course import core
        def f(p): return core.mean(core.worlds({"U": core.coin(p)}, {}), lambda w: w["U"])
    """,
    "an alias": """
        from course.core import mean as average
        def f(p): return average({"heads": p}, lambda w: 1)
    """,
    "an import at the last moment": """
        def f(p):
            from course.core import given
            return given({"heads": p, "tails": 1 - p}, lambda w: True)["heads"]
    """,
    "one world": """
        from course.core import World
        def f(p): return World({"U": p}, {"X": lambda w: w["U"]})["X"]
    """,
    "the bounds": """
        from course.bounds.core import bounds
        def f(p): return bounds(1, lambda people: True, lambda people: p * people[0].x)[1]
    """,
}
TEST = "expect(f(Fraction(1, 4)), 0.25)"


@pytest.mark.parametrize("way", ANSWERS)
def test_a_right_answer_from_a_core_counts_only_where_solvers_are_allowed(grade, way):
    graded = grade(given(SET_UP), answer(ANSWERS[way]), hidden(TEST, by_hand=True), hidden(TEST))
    assert graded.points == [0, 1]
    assert "by hand" in graded.notes


def test_trying_the_core_out_beside_an_answer_costs_nothing(grade):
    code = """
        from course.core import coin, mean, worlds
        def f(p): return coin(p)[1]
        assert f(1) == mean(worlds({"U": coin(1)}, {}), lambda w: w["U"])
    """
    assert grade(given(SET_UP), answer(code), hidden(TEST, by_hand=True)).points == [1]
