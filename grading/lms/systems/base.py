"""What every system's module provides, and the pieces that they share."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from grading.assignments.model import Assignment
from grading.gradebook.people import People
from grading.gradebook.person import ANY, EMAIL, LMS, LOGIN, NUMBER, Person
from grading.lms.archive import File
from grading.lms.table import Column, Row, Table

ID_TITLES = {
    LMS: ("lmsuserid", "lmsid", "canvasid", "canvasuserid", "brightspaceid"),
    LOGIN: ("username", "login", "loginid", "sisloginid", "netid", "user"),
    NUMBER: (
        "studentid",
        "studentnumber",
        "studentno",
        "studentidnumber",
        "sid",
        "idnumber",
        "sisuserid",
        "orgdefinedid",
    ),
    EMAIL: ("email", "emailaddress", "mail", "studentemail"),
}
Persons = dict[int, Person]  # by their row in a table
Filled = dict[Column, set[int]]  # the rows in which a score was written


class Inspector(Protocol):
    """Looks inside files, which takes the repair of notebooks."""

    def answers_in(self, file: File) -> int: ...

    def assignment_of(self, files: dict[str, File]) -> str | None:
        """What one student's notebooks are for: "" if no assignment, None if none can be read."""


class Group(NamedTuple):
    name: str
    members: tuple[Person, ...]


@dataclass(frozen=True)
class Remarks:
    """What a sheet says of one student's attempt."""

    due: str = ""  # their own due date, as a timestamp
    draft: bool = False


@dataclass(frozen=True)
class Download:
    name: str  # of the zip or folder
    files: list[File]
    assignment: Assignment
    people: People
    other_assignments: list[str]
    uploads: Inspector
    groups: Mapping[str, Group]  # by the LMS's id of each member

    def matching(self, pattern: re.Pattern[str]) -> Iterator[tuple[File, re.Match[str]]]:
        """The files whose path fits, below whatever folders the download was wrapped in."""
        for file in self.files:
            starts = [0, *(slash.end() for slash in re.finditer("/", file.path))]
            if match := next(
                filter(None, (pattern.fullmatch(file.path, at) for at in starts)), None
            ):
                yield file, match


class Reason(NamedTuple):
    """Why a file is no part of the work."""

    text: str
    routine: bool = False  # it cannot be anyone's work for this assignment


def handed_in_for(assignment: str) -> Reason:
    return Reason(f"it was handed in for {assignment}", routine=True)


@dataclass(frozen=True)
class Claim:
    """One file of a download, and whose it is."""

    file: File
    person: Person
    name: str  # as the student called it
    time: str = ""  # when it was handed in
    serial: int = 0  # the system's own count of uploads
    late: bool = False
    reply_to: str = ""  # how a feedback file's name must start for the system to take it back
    group: str = ""  # whose work it is, if all the members have a copy
    skipped: Reason | None = None


class System:
    """A source of downloads. Those with a gradebook of their own also describe its sheet."""

    name = "plain"
    id_titles: dict[str, tuple[str, ...]] = {
        ANY: ("id", "userid", "identifier"),
        **ID_TITLES,
    }

    def claims(self, download: Download) -> list[Claim]:
        """The files that are named in this system's way."""
        raise NotImplementedError

    def is_header(self, row: Row) -> bool:
        return False

    def person(self, person: Person, row: Row, assignment: str) -> Person | None:
        """Correct what the common column titles say of a row. None if it is no student's."""
        return person

    def share_out(self, claims: list[Claim], table: Table, persons: Persons) -> list[Claim]:
        """Give a team's files to each member, if the sheet says who they are."""
        return claims

    def check(self, table: Table, persons: Persons, replies: list[str]) -> None:
        """Refuse a sheet that does not go with the work collected, as its `reply_to`s show."""

    def times(self, table: Table) -> list[str]:
        """When each row's student handed in, if the sheet says."""
        return [""] * len(table.rows)

    def remarks(self, table: Table) -> dict[int, Remarks]:
        """By row, if the sheet has a place for them."""
        return {}

    def columns(self, table: Table) -> list[Column]:
        return []

    def for_upload(self, table: Table, filled: Filled) -> tuple[Table, list[str]]:
        """The sheet as the system's importer needs it, and what the instructor should know."""
        return table, []

    def new_sheet(self, people: People, students: list[str], points: dict[str, str]) -> Table:
        """An empty grade sheet, given each assignment's points."""
        raise NotImplementedError
