"""Start the sandbox as a course's settings and the command's options ask."""

from dataclasses import dataclass

from grading.assignments.model import Assignment
from grading.autograde.plan import modules_used
from grading.common.limits import Limits
from grading.common.paths import Course
from grading.common.settings import load_settings
from grading.sandbox.runner import Runner


@dataclass(frozen=True)
class Options:
    sealed: bool = True
    spawn: bool = False
    workers: int | None = None
    force: bool = False


def make_runner(course: Course, assignment: Assignment, options: Options) -> Runner:
    return Runner(
        workers=options.workers,
        preload=modules_used(assignment),
        private=[course.root],
        sealed=options.sealed,
        spawn=options.spawn,
        limits=Limits(**load_settings(course).limits),
    )
