"""nbgrader's exchange: a folder `student+assignment+time[+random]` for each attempt."""

import re

from grading.gradebook.person import ANY, Person
from grading.lms.systems.base import Claim, Download, System, handed_in_for

FILE = re.compile(
    r"(?P<student>[^/]+)\+(?P<assignment>[^/+]+)\+(?P<time>\d{4}-\d\d-\d\d \d\d[^/]*?)"
    r"(?:\+[\w=-]{8,})?/(?P<file>.+)"
)


class Exchange(System):
    name = "exchange"

    def claims(self, download: Download) -> list[Claim]:
        name = download.assignment.name
        return [
            Claim(
                file,
                Person(((ANY, match["student"]),)),
                name=match["file"],
                time=match["time"].replace("_", ":"),  # as a copy to Windows spells it
                skipped=None if match["assignment"] == name else handed_in_for(match["assignment"]),
            )
            for file, match in download.matching(FILE)
        ]
