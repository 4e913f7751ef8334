"""`ladder init`: lay out the course that ships with Ladder."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from grading.authoring.packaging import SHIPPED
from grading.authoring.release import release
from grading.common.errors import LadderError
from grading.common.paths import Course

LITTER = shutil.ignore_patterns(".*", "__pycache__")


def init(folder: Path) -> Iterator[str]:
    course = lay_out(folder, Course(SHIPPED).assignments())
    shutil.copytree(SHIPPED / "docs", course.root / "docs", ignore=LITTER)
    yield from release(course, course.assignments())
    yield f"The course is ready in {course.root}. Its guide is docs/instructors.md."


def lay_out(folder: Path, assignments: list[str]) -> Course:
    course = Course(folder.resolve())
    if folder.exists() and any(path.name != ".git" for path in folder.iterdir()):
        raise LadderError(
            f"{folder} is not empty. Name a new folder, so that nothing is overwritten."
        )
    for name in assignments:
        shutil.copytree(SHIPPED / "source" / name, course.source(name), ignore=LITTER)
    for page in SHIPPED.glob("source/*.ipynb"):
        shutil.copyfile(page, course.root / "source" / page.name)
    for name in (".gitignore", "LICENSE", "ladder.toml", "nbgrader_config.py"):
        shutil.copyfile(SHIPPED / name, course.root / name)
    (course.root / "autograded").mkdir()
    return course
