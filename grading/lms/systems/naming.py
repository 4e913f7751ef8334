"""Tell whose a file or folder is, from a name that the student chose."""

import re
from pathlib import PurePosixPath

from grading.assignments.model import Assignment
from grading.gradebook.people import People
from grading.lms.systems.base import Download

# What students, browsers and Colab add to a file's name. None of it says whose the file is.
PADDING = r"copy of|(?<= )copy|\(\d+\)|ipynb|(?:hw|homework|assignment|pset|untitled)(?: ?\d\d?)?"
# These could be part of an id, so they go only beside the assignment's name, or to fit a roster.
VERSION = r"copy|final|finished|completed|solved|solutions?|answers|submission|v\d"


def owner_of_file(name: str, download: Download) -> str:
    """`Copy of ada_01-warm-up (1).ipynb` is ada's, and `01-warm-up (1).ipynb` nobody's."""
    stem, titles = PurePosixPath(name).stem, _titles(download.assignment)
    short = _without(f"{titles}|{PADDING}|{VERSION}", stem)
    if student := _known(stem, short, download.people):
        return student
    if re.search(titles, stem, re.IGNORECASE):
        return short
    return _without(PADDING, stem) or stem  # `hw1` may be all that tells it from `hw2`


def owner_of_folder(name: str, download: Download) -> str:
    """Folders are named with more care than files, so `ada_v2` need not be ada's."""
    short = _without(_titles(download.assignment), name)
    return _known(name, short, download.people) or short


def _known(name: str, short: str, people: People) -> str:
    """The one student who fits `Lovelace_20417`, `Ada Lovelace` or the `al7` of an address."""
    if name in people.students:
        return name
    numbers = [word for word in re.findall(r"[^\W_]+", short) if re.search(r"\d{5}", word)]
    by_number = {student for word in numbers for student in people.called(word)}
    fitting = set(people.called(short)) or by_number or people.going_by(short)
    student = min(fitting) if len(fitting) == 1 else ""
    return short if student and student.casefold() == short.casefold() else student  # Al is not al


def _titles(assignment: Assignment) -> str:
    """A pattern for `01-warm-up`, `1_Warm_Up` and `warmup`."""
    patterns = []
    for title in sorted({assignment.name, *(b.name for b in assignment.notebooks)}, key=len):
        first, *rest = re.findall(r"[^\W_]+", title) or [re.escape(title)]
        start = f"(?:0*{int(first)})?" if first.isdecimal() and rest else first
        patterns.append("[ _-]*".join([start, *rest]))
    return "|".join(reversed(patterns))


def _without(words: str, name: str) -> str:
    """Take these words off both ends of a name, one at a time."""
    end = re.compile(rf"^(?:{words})(?:[ _.-]+|$)|(?:[ _.-]+|(?=\())(?:{words})$", re.IGNORECASE)
    while (shorter := end.sub("", name)) != name:
        name = shorter
    return name
