"""Gradescope: build its autograder zip, and grade one submission inside its container."""

import json
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from grading.assignments.load import load_assignment
from grading.assignments.model import Assignment, Json
from grading.authoring.leaks import Guard, refuse
from grading.authoring.packaging import project_files, zip_files
from grading.authoring.release import leaks_in
from grading.autograde.pipeline import grade
from grading.common.errors import LadderError
from grading.common.files import visible_files, write_whole
from grading.common.paths import Course
from grading.common.settings import FILE, load_settings
from grading.gradebook.database import open_gradebook
from grading.gradebook.person import Person
from grading.gradebook.records import Record
from grading.lms.archive import list_folder
from grading.lms.attempts import stage
from grading.lms.systems.base import Claim

SCRIPTS = Path(__file__).with_name("autograder")
STUDENT = "student"


def build_autograder(course: Course, assignment: Assignment, output: Path) -> None:
    """Zip the grader with a course of this one assignment. Gradescope keeps the due dates.

    Students never get the zip, but their code can read the files beside the notebook and `course`.
    """
    guard = Guard(course)
    refuse([*leaks_in(guard, [assignment]), *guard.in_package(project_files())])
    paths = [*visible_files(course.source(assignment.name)).values()]
    paths += course.shared_files().values()
    files = {
        f"course/{path.relative_to(course.root).as_posix()}": path.read_bytes() for path in paths
    }
    limits = [f"{name} = {value}" for name, value in load_settings(course).limits.items()]
    files[f"course/{FILE}"] = "\n".join(["[limits]", *limits, ""]).encode()
    files |= {f"ladder/{key}": data for key, data in project_files(with_grader=True).items()}
    files |= {name: path.read_bytes() for name, path in visible_files(SCRIPTS).items()}
    write_whole(output, zip_files(files))


def set_up(root: Path) -> None:
    """Do once what every run would repeat, so that a broken image also fails while it is built."""
    course = Course(root / "source" / "course")
    with open_gradebook(course):
        load_assignment(course, course.assignments()[0])


def run_autograder(root: Path) -> None:
    """Grade `root`/submission as `ladder grade` would, and write Gradescope's results."""
    output = root / "results" / "results.json"
    output.unlink(missing_ok=True)
    with TemporaryDirectory(dir=root / "source") as scratch:
        course = Course(Path(shutil.copytree(root / "source" / "course", Path(scratch, "course"))))
        (name,) = course.assignments()
        course.submitted(STUDENT, name).mkdir(parents=True)
        files = list_folder(root / "submission").files
        claims = [Claim(file, Person(()), file.path) for file in files]
        notes = stage(course, STUDENT, name, claims) if claims else []
        run = grade(course, name)
    (record,) = run.records
    if not record.scores and not record.unreadable:
        raise LadderError(" ".join(run.messages))  # Gradescope then reports a failure, not a zero
    write_whole(output, json.dumps(_results(run.assignment, record, notes)).encode())


def _results(assignment: Assignment, record: Record, notes: list[str]) -> Json:
    """Scores wait until grades are published, or resubmitting would probe the hidden tests."""
    if record.unreadable:
        summary = f"NOT GRADED. {record.unreadable}"
    elif record.problem:
        summary = f"Your work was read, but an instructor must look at it. {record.hold}"
    else:
        summary = "Your work was read and checked. Scores appear when grades are published."
    questions = [] if record.unreadable else assignment.questions
    return {
        "score": record.auto_score or 0,  # Gradescope shows nothing of a result without a score
        "output": "\n".join([summary, *notes, *record.notes]),
        "output_format": "text",
        "stdout_visibility": "hidden",
        "extra_data": {"status": record.status, "problem": record.problem},
        "tests": [
            {
                "name": question.title,
                "score": score.auto or 0,
                "max_score": score.max_points,
                "output": ("NEEDS AN INSTRUCTOR. " if score.auto is None else "") + score.message,
                "output_format": "text",
                "visibility": "after_published",
            }
            for question in questions
            if (score := record.scores[question.key]).is_test
        ],
    }


if __name__ == "__main__":
    {"set-up": set_up, "run": run_autograder}[sys.argv[1]](Path(sys.argv[2]))
