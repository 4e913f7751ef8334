"""Canvas: a flat zip of `name[_LATE]_user_attachment_file`, and the gradebook's CSV."""

import re
from collections import defaultdict
from dataclasses import replace

from grading.gradebook.people import People
from grading.gradebook.person import LMS, PARTICIPANT, Person
from grading.lms.archive import is_notebook
from grading.lms.systems.base import ID_TITLES, Claim, Download, Reason, System
from grading.lms.table import Column, Row, Table, as_text, label

UPLOAD = r"(?:(?P<serial>\d+)_(?P<file>.+)|(?P<typed>(?:text|link)\.html))"
NAMED = re.compile(rf"(?P<name>[^/ ]*?)_(?P<late>LATE_|late_)?(?P<id>\d+)_{UPLOAD}")
ANONYMOUS = re.compile(rf"(?P<late>LATE_)?(?P<name>anon)_(?P<id>[A-Za-z\d]+)_{UPLOAD}")
RENAMED = re.compile(r"-(\d+|[\da-f-]{36})(?=\.ipynb$)")
REPLACED = Reason("a later upload replaces it")
NO_GRADES = {"", "student", "lastname", "firstname", "id", "sisuserid", "sisloginid", "section"}
NO_GRADES |= {"integrationid", "rootaccount", "notes"}
TOTALS = re.compile(r"(Current|Final|Override) (Score|Points|Grade|Status)", re.IGNORECASE)


class Canvas(System):
    name = "canvas"
    id_titles = ID_TITLES | {LMS: ("id",)}

    def claims(self, download: Download) -> list[Claim]:
        matches = dict(download.matching(NAMED)) | dict(download.matching(ANONYMOUS))
        if _fit_by_chance(list(matches.values())):
            return []
        claims = []
        for file, match in matches.items():
            if match.re is ANONYMOUS:
                person = Person(((PARTICIPANT + download.assignment.name, match["id"]),))
            else:
                person = Person(((LMS, match["id"]),), last_name=match["name"])
            claims.append(
                Claim(
                    file,
                    person,
                    name=match["file"] or match["typed"],
                    serial=int(match["serial"] or 0),
                    late=bool(match["late"]),
                    reply_to=file.path[match.start() : match.start(match.lastgroup or 0)],
                )
            )
        return _without_replaced(claims, download)

    def is_header(self, row: Row) -> bool:
        titles = set(map(label, row))
        return {"id", "section"} <= titles and ("student" in titles or "LastName" in row)

    def person(self, person: Person, row: Row, assignment: str) -> Person | None:
        is_test_student = (person.first_name, person.last_name) == ("Test", "Student")
        return None if is_test_student or label(person.name) == "pointspossible" else person

    def columns(self, table: Table) -> list[Column]:
        blank = [""] * len(table.header)
        points = next((row for row in table.rows if "pointspossible" in map(label, row)), blank)
        return [
            Column(index, re.sub(r" \(\d+\)$", "", title.strip()), points[index])
            for index, title in enumerate(table.header)
            if label(title) not in NO_GRADES
            and not TOTALS.search(title)
            and label(points[index]) != "readonly"
        ]

    def new_sheet(self, people: People, students: list[str], points: dict[str, str]) -> Table:
        rows = [
            [as_text(people.students[student].name), user, "", *[""] * len(points)]
            for student in students
            if (user := people.value(student, LMS))
        ]
        possible = ["Points Possible", "", "", *points.values()]
        return Table(["Student", "ID", "Section", *points], [possible, *rows])


def _fit_by_chance(matches: list[re.Match[str]]) -> bool:
    """`ada_2027_01_hw.ipynb` and `bo_2027_01_hw.ipynb` are not one Canvas user's files."""
    users = {match["id"] for match in matches}
    serials = [match["serial"] for match in matches if is_notebook(match.string)]
    one_upload_twice = len(users) == 1 and len(set(serials)) < len(serials)
    return one_upload_twice or len({(m["id"], m["name"]) for m in matches}) >= 2 * len(users)


def _without_replaced(claims: list[Claim], download: Download) -> list[Claim]:
    """Canvas calls a second upload of `hw.ipynb` `hw-1.ipynb`.

    The later one counts, unless it answers less: then the grader sees both.
    """
    notebooks = {f"{notebook.name}.ipynb" for notebook in download.assignment.notebooks}
    names = {(claim.person, claim.name) for claim in claims}
    versions = defaultdict(list)
    for claim in claims:
        first = RENAMED.sub("", claim.name)
        renamed = claim.name not in notebooks and (
            first in notebooks or (claim.person, first) in names
        )
        versions[claim.person, first if renamed else claim.name].append(claim)
    kept = []
    for group in versions.values():
        last = max(group, key=lambda claim: claim.serial)
        for claim in group:
            replaced = claim.serial < last.serial and (
                download.answers_in(claim.file) <= download.answers_in(last.file)
            )
            kept.append(replace(claim, skipped=REPLACED) if replaced else claim)
    return kept
