"""From how a test ended to its points, with one text for the student and one for the instructor.

A student's exception text or class name could quote a hidden input, so neither is passed on.
"""

import builtins
import re
import reprlib
import traceback
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from numbers import Number, Real
from typing import Any

from course.checks import Mistake
from grading.common.verdict import Cause, Verdict, undecided
from grading.sandbox.job import Step
from grading.sandbox.judge.student import Evidence
from grading.sandbox.script import TEST_FILE
from grading.sandbox.wire.channel import Uncrossable
from grading.sandbox.wire.proxies import Proxy

UNANSWERED = Verdict(0, "This task has no answer yet.", cause=Cause.BLANK)
ALWAYS_EQUAL = "The answer is an object that claims to equal anything."
BY_HAND = "This task is to be worked by hand, but the answer calls the library's solvers."

# What Python itself says of a missing operator. A proxy has those of its original.
LACKS_OPERATOR = re.compile(
    "unsupported operand|bad operand|not supported between|has no len"
    "|object is not (subscriptable|iterable|callable)|context manager|item assignment"
)

BRIEF = reprlib.Repr()
BRIEF.maxstring = BRIEF.maxother = 400
BRIEF.maxlist = BRIEF.maxtuple = BRIEF.maxdict = BRIEF.maxset = 20
BRIEF.maxlevel = 4


def passed(step: Step, last_value: Any, evidence: Evidence) -> Verdict:
    """As in nbgrader, a test that ends with a number gives that many points."""
    if evidence.uncrossable:
        return _not_crossed(evidence.uncrossable, evidence, "")
    is_number = isinstance(last_value, Real) and not isinstance(last_value, bool)
    points = float(last_value) if is_number and last_value >= 0 else step.points
    if points > step.points:
        return undecided(f"The test gave {points:g} points, but is worth {step.points:g}.")
    return Verdict(points, "" if points == step.points else "Not every part of the test passed.")


def failed(
    step: Step, error: BaseException, evidence: Evidence, trouble: Verdict | None
) -> Verdict:
    """`trouble` says what went wrong in the answer cells above the test, if anything did."""
    doubt = _doubt(error, evidence)
    detail = _detail(step, error, evidence)
    if doubt or evidence.met_always_equal:
        return _not_crossed(doubt, evidence, detail)
    if isinstance(error, Mistake):
        return Verdict(0, str(error), detail)
    if isinstance(error, NameError) and trouble:
        return replace(trouble, detail=detail)
    kinds = (kind.__name__ for kind in type(error).__mro__ if kind.__module__ == "builtins")
    return replace(explain(built_in(kinds), theirs=error is evidence.raised), detail=detail)


def built_in(names: Iterable[Any]) -> str:
    """The first of these that names a built-in exception."""
    for name in names:
        kind = vars(builtins).get(str(name))
        if isinstance(kind, type) and issubclass(kind, BaseException):
            return kind.__name__
    return ""


def explain(kind: str, theirs: bool) -> Verdict:
    if kind == "NotImplementedError":
        return UNANSWERED
    if theirs:
        return Verdict(0, f"Your code raised {kind} when the test ran it.")
    if kind == "NameError":
        return Verdict(0, "The test needs a name that your notebook does not define (NameError).")
    if kind == "AssertionError":
        return Verdict(0, "The answer did not pass a check (AssertionError).")
    return Verdict(0, f"The test could not use your answer, and stopped with {kind}.")


def _not_crossed(what: str, evidence: Evidence, detail: str) -> Verdict:
    if evidence.met_always_equal:
        return Verdict(0, ALWAYS_EQUAL, detail)
    return undecided(f"The judge cannot get at {what}.\n{detail}".strip())


def _doubt(error: BaseException, evidence: Evidence) -> str:
    """What may have failed this test only because it ran in another process."""
    if evidence.uncrossable or isinstance(error, Uncrossable):
        return evidence.uncrossable or str(error)
    if error is evidence.raised:
        return ""
    if isinstance(error, ImportError):
        return "a module that the test imports"
    if isinstance(error, Mistake) and error.compared and _could_mean(*error.compared):
        return "the kind of object that the answer is"
    if evidence.met_objects and _may_need_the_original(error):
        return "the inside of an object that the test uses"
    return evidence.unsure


def _could_mean(got: Any, want: Any) -> bool:
    """Whether the answer holds an object that a person might accept in place of `want`."""
    if isinstance(got, Proxy):
        return "__float__" in got._methods or not isinstance(want, Number | str)
    if isinstance(got, dict | list | tuple | set) and not isinstance(want, Number | str):
        parts = got.values() if isinstance(got, dict) else got
        return any(_could_mean(part, None) for part in parts)
    return False


def _may_need_the_original(error: BaseException) -> bool:
    if isinstance(error, AttributeError):
        return error.name is None or error.obj is not None  # None has nothing to hide
    return isinstance(error, TypeError | ValueError) and not LACKS_OPERATOR.search(str(error))


def _detail(step: Step, error: BaseException, evidence: Evidence) -> str:
    call, result = evidence.last_call, evidence.last_result
    lines = []
    if frames := [f for f in traceback.extract_tb(error.__traceback__) if f.filename == TEST_FILE]:
        first, last = frames[0].lineno or 1, frames[0].end_lineno
        statement = " ".join(map(str.strip, step.code.split("\n")[first - 1 : last]))
        lines.append(f"Line {first} of the test: {statement[:400]}")
    with suppress(Exception):  # a student's __repr__ may raise
        if call:
            function, arguments, keywords = call
            named = (f"{name}={BRIEF.repr(value)}" for name, value in keywords.items())
            inputs = ", ".join([*map(BRIEF.repr, arguments), *named])
            lines.append(f"Last call: {getattr(function, '__name__', 'object')}({inputs})")
        if isinstance(error, Mistake) and error.compared:
            got, want = map(BRIEF.repr, error.compared)
            lines += [f"Student's value: {got}", f"Expected: {want}"]
        elif result:
            lines.append(f"It returned: {BRIEF.repr(result[0])}")
        lines.append(f"{type(error).__name__}: {error}")
    return "\n".join(lines)
