"""Take submissions through repair, the sandbox and the judge, several at a time."""

from collections.abc import Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from grading.assignments.model import Assignment, Json
from grading.assignments.secrets import without_copies
from grading.autograde.doubts import failures, hold_doubtful
from grading.autograde.graded import graded_notebook
from grading.autograde.notebook_files import solved_files, submitted_files
from grading.autograde.plan import plan, plan_solved
from grading.autograde.reorder import Reordering
from grading.common.digests import digest_files, digest_of
from grading.common.paths import handed_in
from grading.common.verdict import Cause, Verdict
from grading.gradebook.results import Result
from grading.repair.reading import Unreadable, as_text
from grading.repair.rebuilt import Rebuilt
from grading.repair.submission import read_submission
from grading.sandbox.job import Job, Outcome
from grading.sandbox.runner import Runner


@dataclass
class Running:
    rebuilt: Rebuilt
    job: Job
    first: tuple[Outcome, Reordering] | None = None  # if this is a second try


@dataclass
class Assessment:
    result: Result
    notebooks: dict[str, Json] = field(default_factory=dict)  # as graded, by name
    unconfirmed: list[str] = field(default_factory=list)  # tests that the judge has no say in
    failure: str = ""  # of the grader itself, which must never become a score
    elsewhere: dict[str, Path] = field(default_factory=dict)  # as in `Submission`
    running: dict[Future[Outcome], Running] = field(default_factory=dict)


def assess(
    assignment: Assignment, folders: Mapping[str, Path], runner: Runner
) -> Iterator[Assessment]:
    """Yield each student's assessment as it finishes. Only a few are in memory at once."""
    waiting = list(folders.items())[::-1]
    started: list[Assessment] = []
    while waiting or started:
        while waiting and len(started) < 3 * runner.workers:
            started.append(_start(assignment, *waiting.pop(), runner))
        if all(assessment.running for assessment in started):
            wait([future for each in started for future in each.running], None, FIRST_COMPLETED)
        for assessment in started:
            _gather(assignment, assessment, runner)
        yield from (assessment for assessment in started if not assessment.running)
        started = [assessment for assessment in started if assessment.running]


def _start(assignment: Assignment, student: str, folder: Path, runner: Runner) -> Assessment:
    assessment = Assessment(result := Result(student))
    with _contained(assessment):
        try:
            submission = read_submission(assignment, handed_in(folder))
        except (Unreadable, OSError) as cause:
            result.unreadable = as_text(str(cause))
            return assessment
        result.notes = [as_text(note) for note in submission.notes]
        result.hold = as_text(" ".join(submission.doubts))
        assessment.elsewhere = submission.elsewhere
        files: dict[str, Path | bytes] = {**submission.files}
        files |= submitted_files(assignment, submission.notebooks)
        for rebuilt in submission.notebooks:
            solved = plan_solved(rebuilt.notebook)
            job = Job(
                plan(rebuilt), without_copies(assignment), files, solved, solved_files(assignment)
            )
            assessment.running[runner.submit(job)] = Running(rebuilt, job)
    return assessment


def _gather(assignment: Assignment, assessment: Assessment, runner: Runner) -> None:
    for future in [future for future in assessment.running if future.done()]:
        with _contained(assessment):
            running, outcome = assessment.running.pop(future), future.result()
            if running.first:
                second, (outcome, reordering) = outcome, running.first
                reordering.merge(outcome, second)
            elif (reordering := _reordering(running, outcome)).inserted:
                again = runner.submit(replace(running.job, steps=reordering.new_steps()))
                assessment.running[again] = replace(running, first=(outcome, reordering))
                continue
            hold_doubtful(assignment, running.rebuilt, running.job.steps, outcome)
            _take_in(assessment, running.rebuilt, outcome)


def _reordering(running: Running, outcome: Outcome) -> Reordering:
    reordering = Reordering(running.job.steps)
    stopped = {name for name, shown in outcome.outputs.items() if any("ename" in o for o in shown)}
    stopped -= {cell.name for cell in running.rebuilt.cells if cell.is_blank}
    for failure in failures(running.rebuilt, running.job.steps, outcome):
        reordering.consider(failure.test, failure.needs, stopped)
    return reordering


@contextmanager
def _contained(assessment: Assessment) -> Iterator[None]:
    """One submission never stops the class, even by finding a fault in the grader."""
    try:
        yield
    except Exception as error:
        assessment.failure = str(error) if isinstance(error, OSError) else repr(error)


def _take_in(assessment: Assessment, rebuilt: Rebuilt, outcome: Outcome) -> None:
    result, notebook, work = assessment.result, rebuilt.notebook, rebuilt.work()
    assessment.notebooks[notebook.name] = graded_notebook(rebuilt, outcome)
    result.notes += [f"{_place(rebuilt, step)}: {note}" for step, note in outcome.notes]
    result.packages = sorted({*result.packages, *outcome.packages})
    assessment.unconfirmed += sorted(outcome.unconfirmed)
    result.answers |= {(notebook.name, name): answer for name, answer in work.items()}
    for question in notebook.questions():
        name = question.cell.name
        if question.manual and not work[name] and (files := assessment.elsewhere):
            contents = sorted(digest_files({"": path}) for path in files.values())
            result.answers[question.key] = digest_of([name, contents])
            result.verdicts[question.key] = Verdict(
                0, "", "", Cause.ELSEWHERE, as_text("\n".join(files))
            )
        elif question.manual:
            result.verdicts[question.key] = Verdict(None if work[name] else 0)
        else:
            answers = [work[answer.name] for answer in question.answers]
            result.answers[question.key] = digest_of(answers) if any(answers) else ""
            result.verdicts[question.key] = outcome.verdicts[name]


def _place(rebuilt: Rebuilt, step: str) -> str:
    for cell in rebuilt.cells:
        if cell.name == step and cell.source is None:
            return f"In a cell added to {cell.answers}" if cell.answers else "In an added cell"
    return f"In the cell {step}"
