"""Brightspace: `user-folder - Name - Oct 10, 2025 1022 AM/file`, and the grade export."""

import re
from dataclasses import replace

from grading.gradebook.people import People
from grading.gradebook.person import LMS, LOGIN, NUMBER, Person
from grading.lms.systems.base import ID_TITLES, Claim, Download, System
from grading.lms.table import Column, Row, Table, label
from grading.lms.times import spelled_time

FIELD = r"(?:(?! - )[^/])"
FILE = re.compile(
    rf"(?P<stem>(?P<id>\d+)-\d+ - (?P<name>[^/]+?) ?- (?P<when>{FIELD}*\b20\d\d\b{FIELD}+)"
    r"(?:/| - ))(?P<file>.+)"
)
CLOCK = re.compile(r" (\d\d?)[_:]?(\d\d)(?=\s?(?:[AP]M)?$)", re.IGNORECASE)
GRADES = re.compile(r"(.+) Points Grade(?: *<.*?MaxPoints:([\d.,]+).*>)?", re.IGNORECASE)


class Brightspace(System):
    name = "brightspace"
    id_titles = {NUMBER: ID_TITLES[NUMBER]} | ID_TITLES

    def claims(self, download: Download) -> list[Claim]:
        return [
            Claim(
                file,
                _person(match),
                name=match["file"],
                time=spelled_time(CLOCK.sub(r" \1:\2", match["when"])),
                reply_to=match["stem"],
            )
            for file, match in download.matching(FILE)
        ]

    def is_header(self, row: Row) -> bool:
        return bool({"endoflineindicator", "orgdefinedid"} & set(map(label, row)))

    def person(self, person: Person, row: Row, assignment: str) -> Person | None:
        return replace(person, by_name=True)

    def columns(self, table: Table) -> list[Column]:
        return [
            Column(index, match[1], match[2] or "")
            for index, title in enumerate(table.header)
            if (match := GRADES.fullmatch(title.strip()))
        ]

    def new_sheet(self, people: People, students: list[str], points: dict[str, str]) -> Table:
        ids = [[people.value(student, kind) for kind in (NUMBER, LOGIN)] for student in students]
        titles = [f"{name} Points Grade" for name in points]
        return Table(
            ["OrgDefinedId", "Username", *titles, "End-of-Line Indicator"],
            [[*pair, *[""] * len(titles), "#"] for pair in ids if any(pair)],
        )


def _person(match: re.Match[str]) -> Person:
    """Some sites put the student's number beside the name."""
    words = re.findall(r"[\w.@]+", match["name"])
    numbers = [word for word in words if re.search(r"\d{3}", word)]
    keys = [(NUMBER if word.isdigit() else LOGIN, word) for word in numbers[:1]]
    name = match["name"].replace(numbers[0], "").strip(" -()") if numbers else match["name"]
    return Person(((LMS, match["id"]), *keys), last_name=name, by_name=True)
