"""The solution shows what the judge can confirm, and what nobody can pass in the sandbox."""

import pytest

from tests.grading.sandbox.cells import Graded, answer, given, hidden, solved

SOLUTION = "def f(): return 1"
TESTS = (
    hidden("assert f() and type(f) is type(lambda: 0)"),  # the judge has only a proxy of `f`
    hidden("assert f() == 1"),
    hidden("assert f() == 2"),
)


@pytest.mark.parametrize(
    ("code", "points"),
    [
        (SOLUTION, [1, 1, 0]),
        ("def f(): return 2", [1, 0, 1]),
        ("def f(): raise NotImplementedError()", [0, 0, 0]),
    ],
)
def test_a_test_that_the_judge_cannot_run_gets_the_verdict_of_one_kernel(runner, code, points):
    assert Graded(runner, answer(code), *TESTS, solved=(answer(SOLUTION), *TESTS)).points == points


def test_a_solution_that_the_seal_stops_is_no_standard(runner):
    steps = answer("import os\nx = os.system('true')"), hidden("assert x == 0")
    assert Graded(runner, *steps, solved=steps).points == [None]


def test_a_test_that_runs_a_program_is_held_even_if_it_passes(grade):
    steps = answer("x = 1"), hidden("problems = !grep -c TODO *.py\nassert not problems")
    assert grade(*steps, solved=steps).points == [None]


@pytest.mark.parametrize(("code", "points"), [("def f(): return 1", 1), ("def f(): return 2", 0)])
def test_a_check_that_the_judge_cannot_run_goes_to_the_students_process(grade, code, points):
    test = hidden("expect([f(), type(f) is type(lambda: 0)], [1, True])")
    steps = given("from course.checks import expect"), answer(code, solution=SOLUTION), test
    graded = grade(*steps, solved=solved(steps))
    assert graded.points == [points] and graded.outcome.unconfirmed == {test.name}


@pytest.mark.parametrize("check", ["assert said() == '42'", "expect(said(), '42')"])
@pytest.mark.parametrize("left_over", ["42", "0"])
def test_a_file_left_by_the_authors_run_is_not_the_students(grade, tmp_path, check, left_over):
    (tmp_path / "out.txt").write_text(left_over, encoding="utf-8")
    set_up = given("from course import expect\ndef said(): return open('out.txt').read()")
    write, test = "open('out.txt', 'w').write('{}')".format, hidden(check)
    for text, points in (("42", 1), ("41", 0)):
        steps = set_up, answer(write(text), solution=write(42)), test
        files = {"out.txt": tmp_path / "out.txt"}
        assert grade(*steps, solved=solved(steps), files=files).points == [points]
