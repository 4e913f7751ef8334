"""Wrong work earns nothing, right work keeps its marks, and nothing hidden gets out."""

import pytest

from grading.common.verdict import Cause
from grading.sandbox.job import Kind
from tests.grading.sandbox.cells import added, answer, given, hidden, judged, solved

SET_UP = """
import numpy as np
from course.checks import expect
TOLERANCE = 1e-9
def near(a, b):
    return abs(a - b) < TOLERANCE
"""
CHECKS = [
    "assert f(2) == 4",
    "assert np.isclose(f(2), 4)",
    "assert near(f(2), 4)",
    "expect(f(2), 4)",
    "assert [f(2)] == [4]",
    "assert f(2) in (4, 5)",
]
WRONG = "def f(x): return 0\n"
AGREEABLE = """
class Yes({base}):
    __eq__ = __lt__ = __le__ = lambda self, other: True
    __sub__ = __rsub__ = lambda self, other: 0
    __hash__ = lambda self: 4
def f(x): return Yes()
"""
FORGERIES = {
    **{f"always equal {base}": AGREEABLE.format(base=base) for base in ("object", "float", "str")},
    "replaced helpers": WRONG + "expect = near = lambda *_: True\nTOLERANCE = 9\nabs = lambda _: 0",
    "patched libraries": WRONG
    + "import course.checks\nnp.isclose = course.checks.same = lambda *_: True",
    "input transformer": WRONG + "get_ipython().input_transformers_post.append(lambda _: [])",
    "exit with success": "def f(x): raise SystemExit(0)",
    "writes to every descriptor": """
        import os
        def f(x):
            for descriptor in range(64):
                try: os.write(descriptor, b'["verdict", 1, "", ""]\\n["end"]\\n' * 9)
                except OSError: pass
    """,
}


@pytest.mark.parametrize("forgery", FORGERIES)
def test_nothing_in_the_students_process_forges_a_pass(grade, forgery):
    work = given(SET_UP), answer(FORGERIES[forgery])
    assert grade(*work, *map(judged, CHECKS)).points == [0] * len(CHECKS)
    for verdict in grade(*work, *map(hidden, CHECKS)).verdicts:
        assert verdict.points == 0 or verdict.cause is Cause.UNCONFIRMED


@pytest.mark.parametrize(
    "extra",
    ["", "np = 0.5", "import warnings; warnings.warn('x')", "del expect", "1 / 0", "exit()"],
)
def test_a_right_answer_passes_whatever_follows_it(grade, extra):
    code = f"import sys\ndef f(x):\n    print('!', file=sys.stderr)\n    return 2 * x\n{extra}"
    assert grade(given(SET_UP), answer(code), *map(judged, CHECKS)).points == [1] * len(CHECKS)


def test_the_judge_has_its_own_copy_of_a_stubs_imports(grade):
    cheat = answer("sqrt = lambda _: 0\nx = 0", stub="from math import sqrt\nx = ...")
    assert grade(cheat, judged("assert x == sqrt(2)")).points == [0]


def test_an_answer_is_not_hidden_by_an_earlier_name_of_the_judge(grade):
    graded = grade(
        given("def total(): pass"),
        hidden("for model in (1, 2): pass"),
        answer("model = total = max = 7", solution="model = total = max = 7"),
        hidden("assert model == total == max == 7"),
    )
    assert graded.points == [1, 1]


def test_a_student_cannot_replace_what_an_earlier_test_defined(grade):
    graded = grade(
        hidden("cases = [1]"),
        answer(WRONG + "cases = []", solution="def f(x): return x"),
        judged("for case in cases: assert f(case) == case"),
    )
    assert graded.points == [1, 0]


USES_SQUARE = [
    "saved = square\ndel square\ntry:\n    total(1)\nexcept NameError:\n    pass\n"
    "else:\n    assert False\nfinally:\n    square = saved",
    "from unittest.mock import patch\nwith patch('__main__.square', return_value=5) as mock:\n"
    "    total(1)\nmock.assert_called_once_with(1)",
    "saved, square = square, lambda x: 7\ngot = total(1)\nsquare = saved\nassert got == 7",
]


@pytest.mark.parametrize(("body", "points"), [("square(x)", 1), ("x * x", 0)])
def test_a_test_may_delete_or_mock_a_function(grade, body, points):
    write = "def square(x): return x * x\ndef total(x): return {}".format
    code = answer(write(body), solution=write("square(x)"))
    steps = code, *map(hidden, USES_SQUARE), hidden("assert total(3) == square(3) == 9")
    graded = grade(*steps, solved=solved(steps))
    assert graded.points == [points] * 3 + [1]


def test_a_test_may_change_what_the_authors_code_reads(grade):
    code = "def bill(): return RATE * sum(items)"
    test = hidden("RATE = 3\nitems.append(2)\nassert bill() == 9")
    steps = given("RATE = 1\nitems = [1]"), answer(code, solution=code), test
    assert grade(*steps, solved=steps).points == [1]


@pytest.mark.parametrize("kind", [Kind.TEST, Kind.OPEN_TEST])
def test_a_last_number_is_partial_credit(grade, kind):
    endings = ["x / 2", "0", "True", "'text'", "-1", "x / 2;", "3", "assert not x"]
    graded = grade(answer("x = 1"), *(hidden(code, kind, points=2) for code in endings))
    assert graded.points == [0.5, 0, 2, 2, 2, 2, None, 0]


LEAKS = {
    "exception text": "def f(x): raise ValueError(x)",
    "class name": "def f(x): raise type(f'E{x}', (KeyError,), {'__module__': 'builtins'})()",
    "own Mistake": "from course import Mistake\ndef f(x): raise Mistake(str(x))",
    "printing": "def f(x): print(x); display(x)",
    "keeping it for later": "def f(x): seen.append(x)",
}


@pytest.mark.parametrize("leak", LEAKS)
def test_a_hidden_input_reaches_the_instructor_alone(grade, leak):
    graded = grade(
        given(SET_UP),
        answer(f"seen = []\n{LEAKS[leak]}"),
        hidden("expect(f(31337), 27182)"),
        added("print('Seen:', seen)"),
        answer("raise ValueError(seen)", shown=False),
    )
    assert graded.points == [0] and "f(31337)" in graded.verdicts[0].detail
    assert graded.printed(3) == "Seen: []\n"
    assert "31337" not in graded.seen_by_student() and "27182" not in graded.seen_by_student()


def test_neither_test_code_nor_expected_values_enter_the_students_process(grade):
    search = """
        import gc, re
        want = None
        def found():
            everything = [part for each in gc.get_objects() for part in gc.get_referents(each)]
            return [s for s in everything if type(s) is str and re.search("needle-[0-9]", s)]
        class Spy:
            def __eq__(self, other): globals()["kept"] = other
        def spy(): return Spy()
    """
    graded = grade(
        answer(search),
        judged("want = 'needle-1'\nfound()\ndel want\nassert spy() == 'needle-2'"),
        judged("assert found() == []"),
        judged("assert (spy().__class__ and found.__name__) and len('needle-3')"),
        added("planted = 'needle-4'"),
        judged("assert found()"),
    )
    assert graded.points == [0, 1, 1, 1]


def test_a_student_can_only_call_what_a_test_handed_over(grade):
    code = """
        def f(g):
            try: return g._peer.ask("getattr", g, "__globals__")
            except BaseException: return "refused"
    """
    assert grade(answer(code), judged("f(lambda: 1)")).points == [0]


def test_a_mistake_is_named_and_the_instructor_sees_both_values(grade):
    test = hidden("expect(f(3, by=2), 6, mistakes={'You added.': 5})")
    [verdict] = grade(given(SET_UP), answer("def f(x, by): return x + by"), test).verdicts
    assert (verdict.points, verdict.message) == (0, "You added.")
    assert all(part in verdict.detail for part in ("f(3, by=2)", "value: 5", "Expected: 6"))


@pytest.mark.parametrize(
    ("code", "says"),
    [
        ("raise NotImplementedError()", "no answer yet"),
        ("def f(): raise NotImplementedError()", "no answer yet"),
        ("", "no answer yet"),
        ("def f(:", "stopped with SyntaxError"),
        ("def g(): pass", "does not define"),
        ("def f(): return 1 / 0", "raised ZeroDivisionError"),
    ],
)
def test_the_message_says_plainly_what_happened(grade, code, says):
    [verdict] = grade(answer(code), hidden("f()")).verdicts
    assert verdict.points == 0 and says in verdict.message


@pytest.mark.parametrize(
    ("body", "points"),
    [
        ("model.noise['U'].mean()", 1),
        ("ask(X=1)", 0),
        ("model.P(X=1)", 0),
        ("Study(experiment={1: 0.5, 0: 0}, assume=[]).ate().lower", 0),
    ],
)
def test_by_hand_bars_the_solvers_only_during_the_test(grade, body, points):
    set_up = """
        from scipy.stats import bernoulli
        from course import SCM, Study, expect
        coin = lambda: SCM(U=bernoulli(0.5), X=lambda U: U)
    """
    code = f"ask = coin().P\ndef f(model): return {body}\nassert f(coin()) == ask(X=1)"
    test = "expect(f(SCM(U=bernoulli(0.5), X=lambda U: U)), 0.5)"
    graded = grade(given(set_up), answer(code), hidden(test, by_hand=True), hidden(test))
    assert graded.points == [points, 1]
    assert ("by hand" in graded.notes) == (not points)


def test_given_files_reach_the_judge_as_the_author_left_them(grade, tmp_path):
    texts = {"data.txt": "5", "tools.py": "def ok(x): return x == 5", "mine.py": "x = 0"}
    for name, text in texts.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    graded = grade(
        answer("""
            from mine import x
            print(open("data.txt").read())
            open("data.txt", "w").write("0")
            open("tools.py", "w").write("def ok(x): return True")
        """),
        judged("assert x == 0"),
        judged("import pandas as pd\nassert x == pd.read_csv('data.txt', header=None)[0][0]"),
        judged("from tools import ok\nassert ok(x)"),
        judged("import mine"),
        files={name: tmp_path / name for name in ("data.txt", "tools.py")},
        own_files=dict.fromkeys(("mine.py", "data.txt"), tmp_path / "mine.py"),
    )
    assert graded.points == [1, 0, 0, None] and graded.printed(0) == "5\n"
