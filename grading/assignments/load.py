"""Read an assignment from source/."""

import json
from contextlib import suppress
from pathlib import Path

from grading import __version__
from grading.assignments.copies import refuse_copies
from grading.assignments.model import Assignment, Cell, Notebook
from grading.common.digests import digest_files, digest_of
from grading.common.files import visible_files, write_whole
from grading.common.paths import Course


def load_assignment(course: Course, name: str) -> Assignment:
    """Read an assignment. nbgrader derives the student version, which is slow, so it is cached."""
    name = course.find(name)
    files = visible_files(course.source(name))
    digest = digest_of([digest_files(files), digest_files(course.shared_files())])
    paths = [files.pop(key) for key in list(files) if "/" not in key and key.endswith(".ipynb")]
    cached = course.cache / name / f"{__version__}-{digest}.json"
    try:
        notebooks = _notebooks(paths, cached.read_bytes())
    except (OSError, ValueError, LookupError, TypeError):  # missing or damaged
        from grading.assignments.derive import derive

        content = json.dumps([derive(course, name, path) for path in paths]).encode()
        notebooks = _notebooks(paths, content)
        with suppress(OSError):  # the course may be read-only
            write_whole(cached, content)
            for stale in set(cached.parent.glob("*.json")) - {cached}:
                stale.unlink(missing_ok=True)
    files.pop("autotests.yml", None)
    assignment = Assignment(name, notebooks, files, digest)
    refuse_copies(assignment)
    return assignment


def _notebooks(paths: list[Path], derived: bytes) -> tuple[Notebook, ...]:
    return tuple(
        Notebook(
            path.stem, released["metadata"], tuple(map(Cell, master["cells"], released["cells"]))
        )
        for path, (master, released) in zip(paths, json.loads(derived), strict=True)
    )
