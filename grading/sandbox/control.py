"""The author's solution as a control: no student loses marks to the judge's separate process."""

import threading
from collections.abc import Callable
from dataclasses import replace

from grading.common.verdict import Cause, undecided
from grading.sandbox.job import TESTS, Job, Kind, Outcome, Step

UNFAIR = "The author's solution fails this test too, though only under the judge."


class Control:
    """The solution runs once, and only after some answer has failed a test."""

    def __init__(self, run: Callable[[Job], Outcome]) -> None:
        self._run = run
        self._lock = threading.Lock()
        self._unfair: dict[tuple[Step, ...], set[str]] = {}

    def run(self, job: Job) -> Outcome:
        outcome = self._run(job)
        if job.solved and (failed := _failed(job.steps, outcome)):
            with self._lock:
                if job.solved not in self._unfair:
                    self._unfair[job.solved] = self._find_unfair(Job(job.solved, job.files))
            for name in failed & self._unfair[job.solved]:
                outcome.verdicts[name] = undecided(f"{UNFAIR}\n{outcome.verdicts[name].detail}")
        return outcome

    def _find_unfair(self, solution: Job) -> set[str]:
        """A test that the solution fails in one process too is merely strict, or wrong."""
        if not (failed := _failed(solution.steps, self._run(solution))):
            return failed
        steps = tuple(
            replace(step, kind=Kind.OPEN_TEST) if step.kind is Kind.TEST else step
            for step in solution.steps
        )
        together = self._run(replace(solution, steps=steps))
        was_hindered = bool(together.notes)  # by the seal or a limit
        return failed if was_hindered else failed - _failed(steps, together)


def _failed(steps: tuple[Step, ...], outcome: Outcome) -> set[str]:
    verdicts = ((step, outcome.verdicts[step.name]) for step in steps if step.kind in TESTS)
    return {
        step.name
        for step, verdict in verdicts
        if verdict.points not in (None, step.points) and verdict.cause != Cause.BLANK
    }
