"""Read the name of a file in a Canvas download: `name[_LATE]_user_attachment_file`."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from grading.gradebook.person import LMS, name_words
from grading.lms.systems.base import Download
from grading.lms.table import label

UPLOAD = r"(?:(?P<serial>\d+)_(?P<file>.+)|(?P<typed>(?:text|link)\.html))"
OWNER = re.compile(rf"_(?P<late>LATE_|late_)?(?P<id>\d+)_{UPLOAD}")
NAMED = re.compile(rf"[^/ ]*?{OWNER.pattern}")
ANONYMOUS = re.compile(rf"(?P<late>LATE_)?anon_(?P<id>[A-Za-z\d]+)_{UPLOAD}")
REPLY = re.compile(r"(?:LATE_)?(?:anon_[^\W_]+|[^/ ]*?_\d+)_(?:(?P<serial>\d+)_)?")
MOST_GROUPS = 99


class Upload(NamedTuple):
    name: str | None  # the student's or their group's; None if anonymous
    user: str
    serial: str  # the attachment's id; empty for typed text and links
    file: str
    late: bool

    @property
    def reply_to(self) -> str:
        """Canvas takes the first two numbers between underscores for the user and attachment."""
        name = "anon" if self.name is None else re.sub(r"_(?=\d)", "", self.name)
        name = f"group{name}" if name.partition("_")[0].isdecimal() else name
        return "_".join([name, self.user, *filter(None, [self.serial]), ""])


def read_name(text: str, download: Download) -> Upload:
    """In `team_2_41_900_hw.ipynb` the user could be 2 or 41. What is known of them decides."""
    if match := ANONYMOUS.fullmatch(text):
        return _upload(None, match)
    readings = list(_readings(text))
    # Failing that, a group's number is small, and an attachment's id is larger than its user's.
    likely = next((each for each in readings if int(each.user) > MOST_GROUPS), readings[0])
    likely = likely if int(likely.user) < int(likely.serial or 0) else readings[0]

    def evidence(upload: Upload) -> tuple[bool, ...]:
        people, written = download.people, upload.name or ""
        group, students = download.groups.get(upload.user), people.holding((LMS, upload.user))
        return (
            group is not None and label(group.name) == label(written),
            any(is_name_of(written, people.students[student].name) for student in students),
            bool(students),
            upload == likely,
        )

    return max(readings, key=evidence)


def is_name_of(written: str, name: str) -> bool:
    """Canvas runs the words of a name together, in either order."""
    return sorted("".join(name_words(written))) == sorted("".join(name_words(name)))


def _readings(text: str) -> Iterator[Upload]:
    """The first that fits, and those that take more of the same run of numbers for the name."""
    start = OWNER.search(text)
    while start:
        yield _upload(text[: start.start()], start)
        start = None if start["late"] else OWNER.fullmatch(text, start.end("id"))


def _upload(name: str | None, match: re.Match[str]) -> Upload:
    file = match["file"] or match["typed"]
    return Upload(name, match["id"], match["serial"] or "", file, bool(match["late"]))
