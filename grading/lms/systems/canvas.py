"""Canvas: a flat zip of `name[_LATE]_user_attachment_file`, and the gradebook's CSV."""

import re
from collections import defaultdict
from dataclasses import replace

from grading.gradebook.people import People
from grading.gradebook.person import LMS, NUMBER, PARTICIPANT, Person
from grading.lms.archive import is_notebook
from grading.lms.systems.base import ID_TITLES, Claim, Download, Filled, Reason, System
from grading.lms.systems.canvas_names import ANONYMOUS, NAMED, Upload, read_name
from grading.lms.table import Column, Row, Table, as_text, label

RENAMED = re.compile(r"-(\d+|[\da-f-]{36})(?=\.ipynb$)")
REPLACED = Reason("a later upload replaces it")
IDENTITY = (  # in the order that Canvas's importer needs
    "student",
    "lastname",
    "firstname",
    "id",
    "sisuserid",
    "sisloginid",
    "integrationid",
    "rootaccount",
    "section",
)
NO_GRADES = {*IDENTITY, "", "notes"}
TOTALS = re.compile(r"(Current|Final|Override) (Score|Points|Grade|Status)", re.IGNORECASE)


class Canvas(System):
    name = "canvas"
    id_titles = ID_TITLES | {LMS: ("id",)}

    def claims(self, download: Download) -> list[Claim]:
        matches = dict(download.matching(NAMED)) | dict(download.matching(ANONYMOUS))
        uploads = {file: read_name(match[0], download) for file, match in matches.items()}
        if _fit_by_chance(list(uploads.values())):
            return []
        claims = []
        for file, upload in uploads.items():
            if upload.name is None:
                person = Person(((PARTICIPANT + download.assignment.name, upload.user),))
            else:
                person = Person(((LMS, upload.user),), last_name=upload.name)
            serial = int(upload.serial or 0)
            claims.append(
                Claim(file, person, upload.file, "", serial, upload.late, upload.reply_to)
            )
        claims = _without_replaced(claims, download)
        return [share for claim in claims for share in _shared(claim, download)]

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

    def for_upload(self, table: Table, filled: Filled) -> tuple[Table, list[str]]:
        """Canvas offers to set every cell that it is given, so an old one would undo a grade."""
        kept = [index for index in map(table.find, IDENTITY) if index is not None]
        kept += sorted(column.index for column in filled)
        ours = set[int]().union(*filled.values())
        rows = [
            [row[index] for index in kept]
            for number, row in enumerate(table.rows)
            if number in ours or "pointspossible" in map(label, row)
        ]
        notes = [
            f"Under {table.header[column.index]!r}, {len(ours - done)} of the cells go back to "
            f"Canvas as {table.name} had them. If grades were entered there since, export each "
            "assignment alone."
            for column, done in filled.items()
            if ours - done
        ]
        return replace(table, header=[table.header[index] for index in kept], rows=rows), notes

    def new_sheet(self, people: People, students: list[str], points: dict[str, str]) -> Table:
        rows = [
            [as_text(people.students[student].name), user, "", *[""] * len(points)]
            for student in students
            if (user := people.value(student, LMS))
        ]
        possible = ["Points Possible", "", "", *points.values()]
        return Table(["Student", "ID", "Section", *points], [possible, *rows])


class CanvasGroups(System):
    """A group set's CSV, which serves as a roster and holds no grades."""

    id_titles = ID_TITLES | {NUMBER: ("userid",)}

    def is_header(self, row: Row) -> bool:
        return {"canvasuserid", "groupname"} <= set(map(label, row))


def _fit_by_chance(uploads: list[Upload]) -> bool:
    """`ada_2027_01_hw.ipynb` and `bo_2027_01_hw.ipynb` are not one Canvas user's files."""
    users = {upload.user for upload in uploads}
    serials = [upload.serial for upload in uploads if is_notebook(upload.file)]
    one_upload_twice = len(users) == 1 and len(set(serials)) < len(serials)
    return one_upload_twice or len({(each.user, each.name) for each in uploads}) >= 2 * len(users)


def _shared(claim: Claim, download: Download) -> list[Claim]:
    """A file is a group's only if it bears the group's name: members may also hand in alone."""
    group = download.groups.get(dict(claim.person.keys).get(LMS, ""))
    if claim.skipped or not group or label(group.name) != label(claim.person.last_name):
        return [claim]
    return [replace(claim, person=member, group=group.name) for member in group.members]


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
    kept, answers_in = [], download.uploads.answers_in
    for group in versions.values():
        last = max(group, key=lambda claim: claim.serial)
        for claim in group:
            replaced = claim.serial < last.serial and (
                answers_in(claim.file) <= answers_in(last.file)
            )
            kept.append(replace(claim, skipped=REPLACED) if replaced else claim)
    return kept
