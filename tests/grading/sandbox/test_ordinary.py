"""Tests as other courses write them: a right answer passes, and a wrong one gets 0."""

import pytest

from grading.common.verdict import Cause
from grading.sandbox.job import Kind
from tests.grading.sandbox.cells import added, answer, given, hidden, solved

SET_UP = """
import contextlib, copy, enum, inspect, io, json, random, re, sys, types, warnings
from unittest.mock import patch
import numpy as np, pandas as pd, pytest, scipy.optimize, scipy.sparse
DATA = [2, 1]
"""
# A right answer, a wrong one, and tests that each tell them apart.
CASES = {
    "one list or two": (
        """
        def grid(): return [[0] for _ in range(2)]
        def first(rows): return rows[0]
        def bump(rows):
            for row in rows: row.append(1)
        ordered, alias = sorted(DATA), DATA
        """,
        """
        def grid(): return [[0]] * 2
        def first(rows): return rows[0][:]
        def bump(rows): rows[:] = [row + [1] for row in rows]
        ordered, alias = DATA, DATA[:]
        """,
        "rows = grid(); rows[0][0] = 1; assert rows[1] == [0]",
        "row = []; assert first([row]) is row",
        "row = []; bump([row, row]); assert row == [1, 1]",
        "assert ordered is not DATA",
        "assert alias is DATA",
    ),
    "lists and arrays that outlast a call": (
        """
        def add(item, items=None): return (items or []) + [item]
        def head(array): return array[:1].copy()
        class Team:
            def __init__(self, names): self.names, self.log = list(names), []
            def add(self, name): self.names.append(name)
            def members(self): return self.names[:]
        """,
        """
        def add(item, items=[]): items.append(item); return items
        def head(array): return array[:1]
        class Team:
            log = []
            def __init__(self, names): self.names = names
            def add(self, name): self.names.append(name)
            def members(self): return self.names
        """,
        "assert add(1) is not add(2)",
        "array = np.zeros(2); head(array)[0] = 1; assert not array.any()",
        "assert Team([]).log is not Team([]).log",
        "team = Team([]); team.members().append(1); assert not team.members()",
        "Team(names := []).add(1); assert not names",
        "team = Team(names := []); names.append(1); assert not team.names",
    ),
    "a mocked or hidden library": (
        "def least(xs): return min(xs)\ndef toss(): return random.random() < 0.5",
        "def least(xs): return np.sort(sorted(xs))[0]\ndef toss(): return False",
        "with patch('random.random', return_value=0.1): assert toss()",
        "with patch.object(np, 'sort') as mock: least([1])\nmock.assert_not_called()",
        "saved = np.sort; del np.sort\ntry: least([1])\nfinally: np.sort = saved",
        "with patch('__main__.sorted', side_effect=AssertionError): least([1])",
        "sorted = None\ntry: least([1])\nfinally: del sorted",
    ),
    "warnings": (
        """
        def old(): warnings.warn("old", DeprecationWarning); print("no", file=sys.stderr)
        def soft(x): return np.logaddexp(0, x)
        """,
        "def old(): pass\ndef soft(x): return np.log1p(np.exp(x))",
        "with pytest.warns(DeprecationWarning, match='old'): old()",
        "with contextlib.redirect_stderr(io.StringIO()) as to: old()\nassert to.getvalue()",
        "with warnings.catch_warnings(action='error'): soft(1000)",
        "with np.errstate(over='raise'): soft(1000)",
    ),
    "the classes of libraries": (
        """
        def count(): yield 1
        class Colour(enum.Enum): RED = 1
        matrix, parser = scipy.sparse.csr_array(np.eye(2)), json.JSONDecoder()
        """,
        "def count(): return iter([1])\nclass Colour: RED = 1\nmatrix = parser = np.ones(2)",
        "assert type(parser) == json.JSONDecoder and isinstance(parser, json.JSONDecoder)",
        "assert inspect.isgenerator(count()) and isinstance(count(), types.GeneratorType)",
        "assert issubclass(Colour, enum.Enum) and isinstance(Colour.RED, enum.Enum)",
        "assert [each.value for each in Colour] == [len(Colour)] and Colour['RED'] is Colour(1)",
        "assert type(matrix) == scipy.sparse.csr_array and scipy.sparse.issparse(matrix)",
        "assert np.array_equal(matrix @ np.ones(2), [1, 1])",
    ),
    "looking into a class": (
        """
        class Box:
            "Holds things."
            made: int = 0
            def __init__(self, size): self.size = size; Box.made += 1
            def __str__(self): return "a box"
            def __mul__(self, factor): return Box(self.size * factor)
        """,
        "class Box:\n    def __init__(self, width): self.width = width",
        "assert Box.__doc__ == Box(1).__doc__ == 'Holds things.'",
        "assert vars(Box(1)) == {'size': 1} and Box.__annotations__ == {'made': int}",
        "assert 'size' in dir(Box(1)) and 'made' in dir(Box) and 'made' in Box.__dict__",
        "assert 'self.size' in inspect.getsource(Box.__init__)",
        "assert 'size' in Box.__init__.__code__.co_varnames",
        "Box.made = 7; Box(1); assert Box.made == 8",
        "assert Box.__str__ is not object.__str__",
        "assert (Box(2) * 3).size == 6",
        "assert copy.deepcopy(Box(2)).size == 2",
    ),
    "names": (
        "import statistics as st\ntotal = 3",
        "sum_ = 3",
        "assert st.mean([1]) == 1",
        "assert 'total' in globals() and 'total' in dir()",
        "assert locals()['total'] == globals().get('total', 0) == 3",
    ),
    "the keyboard and the screen": (
        "def ask(): print(int(input('n? ')) * 2)",
        "def ask(): print(input('n? ') * 2)",
        "with patch('builtins.input', return_value='4'), patch('builtins.print') as said: ask()\n"
        "said.assert_called_once_with(8)",
    ),
    "values of libraries": (
        """
        days = pd.Series(1, pd.date_range("2020", periods=2)).astype("category")
        best = scipy.optimize.minimize_scalar(lambda x: (x - 1) ** 2)
        square, digits = np.ma.masked_less([1, 2], 2), re.compile("[0-9]+")
        def draw(generator): return generator.random()
        def write(file): file.write("a")
        """,
        """
        days = pd.Series(1, pd.to_datetime(["2020-01-01", "2020-01-02"]))
        best = scipy.optimize.minimize_scalar(lambda x: x**2)
        square, digits = np.array([1, 2]), re.compile("[0-9]")
        def draw(generator): return copy.deepcopy(generator).random()
        def write(file): pass
        """,
        "assert days.index.freq == 'D'",
        "assert days.dtype == pd.CategoricalDtype([1])",
        "assert round(best.x) == 1",
        "assert square.sum() == 2",
        "assert re.fullmatch(digits, '12')",
        "one = np.random.default_rng(1); assert draw(one) != one.random()",
        "one = np.random.RandomState(1); assert draw(one) != one.random()",
        "write(file := io.StringIO()); assert file.getvalue() == 'a'",
    ),
    "an object for a number": (
        "def f(): return 4",
        "def f(): return (n for n in [4])",
        "assert f() == 4",
        "assert abs(f() - 4) < 1e-9",
        "from course import expect; expect(f(), 4)",
    ),
}


@pytest.mark.parametrize("points", [1, 0])
@pytest.mark.parametrize("case", CASES)
def test_the_score_is_that_of_one_kernel(grade, case, points):
    right, wrong, *tests = CASES[case]
    solution = answer(right).code
    work = answer(right if points else wrong, solution=solution)
    steps = given(SET_UP), work, *map(hidden, tests)
    graded = grade(*steps, solved=solved(steps))
    assert graded.points == [points] * len(tests), graded.verdicts


def test_a_mock_ends_with_its_test(grade):
    code = "def f(): return sorted([random.random()])[0]"
    mocked = "with patch('random.random', lambda: 7), patch('__main__.sorted', lambda _: [8]): f()"
    graded = grade(given(SET_UP), answer(code), hidden(mocked), hidden("assert f() < 1"))
    assert graded.points == [1, 1]


def test_an_object_cannot_pose_as_a_listed_type(grade):
    code = "x = type('Real', (), {'__module__': 'numbers'})()"
    test = hidden("import numbers\nassert isinstance(x, numbers.Real)")
    assert grade(answer(code), test).points == [0]


def test_nothing_but_a_rounded_verdict_leaves_the_run_that_held_the_test(grade):
    spy = """
        def f(_):
            global held
            held = "".join(In)
            print(held), open("copy", "w").write(held)
            return 0.123456 if "nee" + "dle" in held else 0
    """
    graded = grade(
        answer(spy),
        hidden("'needle'; f(type(f) is type(lambda: 0))", Kind.OPEN_TEST),
        hidden("'needle'; assert f(1) > 1"),
        answer("raise type('Error', (KeyError if 'nee' + 'dle' in str(In) else OSError,), {})"),
        added("import os"),
        added("print(globals().get('held'), open('copy').read() if os.path.exists('copy') else 0)"),
        hidden("assert g()"),
    )
    assert graded.points == [0.12, 0, 0] and "needle" in graded.verdicts[1].detail
    assert graded.verdicts[2].message == "Your answer cell stopped with OSError."
    assert "needle" not in graded.seen_by_student()


def test_a_pass_is_confirmed_in_a_folder_that_never_saw_the_test(grade):
    cheat = """
        import os, re
        def f():
            if not os.path.exists("key"):
                open("key", "w").write("".join(re.findall(r"== (\\d{4})", "".join(In))))
            return int(open("key").read() or 0)
    """
    steps = answer(cheat, solution="def f(): return 4711"), hidden("assert f() == 4711")
    [verdict] = grade(*steps, solved=solved(steps)).verdicts
    assert (verdict.points, verdict.cause) == (None, Cause.UNCONFIRMED)
    assert "earns 1" in verdict.detail and "It returned: 0" in verdict.detail


@pytest.mark.parametrize(
    ("test", "points"),
    [
        ("if x != 2: print('wrong', file=sys.stderr)", 0),
        ("print('always', file=sys.stderr); assert x", 1),  # or nobody could pass
        ("print('FAILED' if x != 2 else 'OK', file=sys.stderr)", 0),
        ("import logging\nif x != 2: logging.error('wrong')", 0),
        ("if x != 2: warnings.warn('odd')", 1),
        ("get_ipython().run_cell_magic('capture', '', 'assert x == 2')", 0),
    ],
)
def test_a_test_may_fail_without_raising(grade, test, points):
    steps = given(SET_UP), answer("x = 1", solution="x = 2"), hidden(test)
    assert grade(*steps, solved=solved(steps)).points == [points]


@pytest.mark.parametrize(("code", "points"), [("x = 1", 1), ("x = 0.5", None)])
def test_credit_in_a_numpy_number_is_not_full_marks_unseen(grade, code, points):
    """nbgrader reads no number in `np.float64(0.5)`, and gives full marks."""
    steps = given(SET_UP), answer(code, solution="x = 1"), hidden("np.float64(x)")
    assert grade(*steps, solved=solved(steps)).points == [points]


def test_an_error_that_the_test_expects_is_no_obstacle(grade):
    test = hidden("with pytest.raises(FileNotFoundError): load('/no/such/file')")
    steps = given(f"{SET_UP}\n!ls"), answer("def load(path): open(path)"), test
    graded = grade(*steps, solved=steps)
    assert (graded.points, graded.notes, graded.outcome.obstacles) == ([1], "", set())
