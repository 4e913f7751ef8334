"""Short ways to write a job."""

from dataclasses import replace
from itertools import count
from textwrap import dedent

from grading.sandbox.job import Job, Kind, Step

NUMBERS = count()


def step(kind, code, **fields):
    return Step(f"cell-{next(NUMBERS)}", kind, dedent(code).strip(), **fields)


def given(code):
    return step(Kind.GIVEN, code)


def answer(code, stub="raise NotImplementedError()", **fields):
    return step(Kind.STUDENT, code, stub=stub, **fields)


def added(code, **fields):
    return step(Kind.STUDENT, code, **fields)


def hidden(code, kind=Kind.TEST, points=1, **fields):
    return step(kind, code, points=points, **fields)


def judged(code):
    """A test written for the judge."""
    return hidden(f"from course.checks import require; require(True, '')\n{dedent(code).strip()}")


def solved(steps):
    """The same steps with the author's answers, to serve as the control."""
    return tuple(replace(each, code=each.solution or each.code) for each in steps)


class Graded:
    def __init__(self, runner, *steps, **files):
        self.steps = steps
        self.outcome = runner.submit(Job(steps, **files)).result()
        self.verdicts = [self.outcome.verdicts[s.name] for s in steps if s.points]
        self.points = [verdict.points for verdict in self.verdicts]
        self.notes = " ".join(note for _, note in self.outcome.notes)

    def outputs(self, index):
        return self.outcome.outputs.get(self.steps[index].name, [])

    def printed(self, index):
        return "".join(output.get("text", "") for output in self.outputs(index))

    def seen_by_student(self):
        return repr([[each.message for each in self.verdicts], self.outcome.outputs, self.notes])
