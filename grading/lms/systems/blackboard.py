"""Blackboard: `Title_username_attempt_time_file` with a receipt each, and the Grade Center."""

import re
from contextlib import suppress
from os.path import commonprefix

from grading.gradebook.people import People
from grading.gradebook.person import LOGIN, Person
from grading.lms.archive import DAMAGED, File
from grading.lms.systems.base import ID_TITLES, Claim, Download, Reason, System
from grading.lms.table import Column, Row, Table, label

FILE = re.compile(
    r"(?P<stem>[^/]+?_[^/]+?)_attempt_(?P<day>\d{4}-\d\d-\d\d)-(?P<time>\d\d-\d\d-\d\d)"
    r"(?:_(?P<file>.+)|\.txt)"
)
RECEIPT = re.compile(r"[^:\n]+: *(?P<name>.*) \((?P<username>[^()\n]+)\)")
IS_RECEIPT = Reason("it is Blackboard's receipt", routine=True)
GRADES = re.compile(r"(?P<title>.*?) *(?:\[[^\]:]+: *(?P<points>[^\]]*)\] *(?:\|\d+)?|\|\d+)")


class Blackboard(System):
    name = "blackboard"
    id_titles = {LOGIN: ID_TITLES[LOGIN]} | ID_TITLES

    def claims(self, download: Download) -> list[Claim]:
        matches = list(download.matching(FILE))
        people = _owners(matches, download.people)
        uploaded = {match["stem"] for _, match in matches if match["file"]}
        return [
            Claim(
                file,
                people[match["stem"]],
                name=match["file"] or "receipt.txt",
                time=f"{match['day']} {match['time'].replace('-', ':')}",
                skipped=IS_RECEIPT if not match["file"] and match["stem"] in uploaded else None,
            )
            for file, match in matches
        ]

    def is_header(self, row: Row) -> bool:
        titles = set(map(label, row))
        has_grades = any(GRADES.fullmatch(title.strip()) for title in row)
        return "username" in titles and (has_grades or "lastaccess" in titles)

    def columns(self, table: Table) -> list[Column]:
        return [
            Column(index, match["title"], (match["points"] or "").partition(" ")[0])
            for index, title in enumerate(table.header)
            if (match := GRADES.fullmatch(title.strip())) and "up to" not in title.lower()
        ]

    def new_sheet(self, people: People, students: list[str], points: dict[str, str]) -> Table:
        titles = [f"{name} [Total Pts: {out_of} Score]" for name, out_of in points.items()]
        logins = filter(None, (people.value(student, LOGIN) for student in students))
        return Table(["Username", *titles], [[login, *[""] * len(titles)] for login in logins])


def _owners(matches: list[tuple[File, re.Match[str]]], people: People) -> dict[str, Person]:
    """Split each `Title_username`, although both halves may hold underscores."""
    owners = {}
    for file, match in matches:
        if not match["file"] and (person := _read_receipt(file, match["stem"])):
            owners[match["stem"]] = person
    titles = {stem.removesuffix(person.keys[0][1]) for stem, person in owners.items()}
    stems = {match["stem"] for _, match in matches}
    shared = commonprefix(list(stems))
    for stem in stems - set(owners):
        tails = [stem[underscore.end() :] for underscore in re.finditer("_", stem)]
        by_title = [tail for tail in tails if stem.removesuffix(tail) in titles]
        distinct = [tail for tail in tails if shared.startswith(stem.removesuffix(tail))] or tails
        known = [tail for tail in distinct if people.called(tail)]
        owners[stem] = Person(((LOGIN, (by_title or known or distinct[-1:])[0]),))
    return owners


def _read_receipt(file: File, stem: str) -> Person | None:
    with suppress(*DAMAGED):
        match = RECEIPT.match(file.read().decode("utf-8", "replace")) if file.size < 10**6 else None
        if match and stem.endswith(f"_{match['username']}"):
            return Person(((LOGIN, match["username"]),), last_name=match["name"])
    return None
