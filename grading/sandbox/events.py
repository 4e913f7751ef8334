"""What the student's process can report besides its outputs, and what each event leads to."""

from typing import NamedTuple

from grading.common.verdict import Cause


class Event(NamedTuple):
    step: str
    kind: str
    subject: str


NOTES = {  # for the student
    "install": "A `pip` or `conda` line was skipped: nothing is installed during grading.",
    "command": "A `!` line was skipped: no other program runs during grading.",
    "process": "The code tried to start another process, which is not possible during grading.",
    "network": "The code tried to use the network, which is not possible during grading.",
    "file": "The code needs a file outside its folder, which is not there during grading.",
    "input": "`input()` was called, but nobody can type an answer during grading.",
    "import": "The code imports a package that the grader lacks.",
    "version": "The code uses something that the grader's version of a package lacks.",
}
OBSTACLES = {  # with what the instructor reads, unless the event has a subject of its own
    "command": (Cause.SEAL, "a `!` line"),
    "process": (Cause.SEAL, "another process"),
    "network": (Cause.SEAL, "the network"),
    "file": (Cause.SEAL, "a file outside its folder"),
    "input": (Cause.SEAL, "the keyboard"),
    "system": (Cause.SEAL, "a system call"),
    "package": (Cause.PACKAGE, ""),
    "version": (Cause.VERSION, ""),
    "full disk": (Cause.MACHINE, "a full disk"),
}
