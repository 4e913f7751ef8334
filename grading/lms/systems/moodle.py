"""Moodle: `Name_participant_assignsubmission_file/...`, and the offline grading worksheet.

A participant number holds for one assignment. Only the worksheet says who has it.
A team's files bear the team's name and number, and only the worksheet says who is in it.
"""

import re
from collections import Counter, defaultdict
from dataclasses import replace
from datetime import datetime, timedelta
from statistics import mode

from grading.common.errors import LadderError
from grading.gradebook.people import People
from grading.gradebook.person import PARTICIPANT, Person, name_words
from grading.lms.systems.base import ID_TITLES, Claim, Download, Filled, Persons, Remarks, System
from grading.lms.table import Column, Row, Table, label, number
from grading.lms.times import spelled_time

OWNER = re.compile(r"(?P<name>[^/]*?)(?:_(?P<id>\d+))?_assignsubmission_")  # one team has no id
FILE = re.compile(OWNER.pattern + r"[a-z]+(?:_?/|_)(?P<file>.+)")
IDENTIFIER = re.compile(r"[^\d@]+?(\d+)")
LAST_MODIFIED = re.compile(r"(.+?) *[(（]\D+[)）]")

EXTENSION = re.compile(r"Extension granted until:?(.*?)(?: - .*|[ -]*)$", re.IGNORECASE | re.DOTALL)
DRAFTS = (
    "Draft (not submitted)",
    "Borrador (no enviado)",
    "Brouillon (non remis)",
    "Entwurf (nicht abgegeben)",
    "Kladwerk (nog niet ingestuurd)",
)


class Moodle(System):
    name = "moodle"
    id_titles = ID_TITLES

    def claims(self, download: Download) -> list[Claim]:
        return [
            Claim(
                file,
                Person(
                    ((PARTICIPANT + download.assignment.name, match["id"] or match["name"]),),
                    last_name="" if match["name"] == "Participant" else match["name"],
                ),
                name=match["file"],
                reply_to=_reply_to(match["name"], match["id"] or "0"),
            )
            for file, match in download.matching(FILE)
        ]

    def is_header(self, row: Row) -> bool:
        return {"identifier", "grade"} <= set(map(label, row)) or bool(_modified_columns(row))

    def person(self, person: Person, row: Row, assignment: str) -> Person | None:
        cells = [cell.strip() for cell in row]
        english = [cell for cell in cells if label(cell).startswith("participant")]
        at = next(filter(None, map(IDENTIFIER.fullmatch, english + cells[:1])), None)
        if not at:
            return None
        # Translated titles are in Moodle's own order. Blind marking puts the status second.
        if not person.name and not english and not cells[1].endswith(" -"):
            person = replace(person, last_name=cells[1])
        return replace(person, keys=((PARTICIPANT + assignment, at[1]), *person.keys))

    def share_out(self, claims: list[Claim], table: Table, persons: Persons) -> list[Claim]:
        teams = _teams(table, persons, [claim.reply_to for claim in claims])
        shares = []
        for claim in claims:
            shares += [
                replace(claim, person=member, reply_to=_reply_to(member.name, _number(member)))
                for member in teams.get(claim.reply_to, [])
            ] or [claim]
        return shares

    def check(self, table: Table, persons: Persons, replies: list[str]) -> None:
        """Moodle's worksheets look alike, but each assignment has its own participant numbers."""
        teams = _teams(table, persons, replies)
        owners = (OWNER.match(reply) for reply in replies if reply not in teams)
        collected = {owner["id"] for owner in owners if owner}
        if any(collected.isdisjoint(map(_number, members)) for members in teams.values()):
            raise LadderError(
                "This work was handed in by teams. Grade the download again with "
                f"--roster {table.name}, which gives each member their team's work."
            )
        if collected and collected.isdisjoint(map(_number, persons.values())):
            raise LadderError(
                f"{table.name} is the worksheet of another Moodle assignment: none of its "
                "participants handed this one in. Download it from this assignment's page."
            )

    def times(self, table: Table) -> list[str]:
        index = table.find("lastmodifiedsubmission")
        # Beside a due date that cannot be read, a time could cost points that were excused.
        return [
            "" if index is None or (due and not spelled_time(due)) else spelled_time(row[index])
            for row, due in zip(table.rows, _own_due_dates(table), strict=True)
        ]

    def remarks(self, table: Table) -> dict[int, Remarks]:
        drafts, dates = tuple(map(label, DRAFTS)), _own_due_dates(table)
        return {
            index: Remarks(
                spelled_time(dates[index]), any(label(c).startswith(drafts) for c in row)
            )
            for index, row in enumerate(table.rows)
        }

    def columns(self, table: Table) -> list[Column]:
        grade, maximum = table.find("grade"), table.find("maximumgrade")
        if grade is None:  # in any language, the maximum is the same for all and follows the grade
            end = min(_modified_columns(table.header))
            constant = [
                index
                for index in range(1, end)
                if len({row[index] for row in table.rows}) == 1 and number(table.rows[0][index])
            ]
            maximum = max(constant, default=None)
            grade = None if maximum is None else maximum - 1
        if grade is None or table.find("scale") is not None:
            raise LadderError(
                f"{table.name} has no maximum grade. Set the assignment's grade type to Point in "
                "Moodle, and download the grading worksheet again."
            )
        maxima = ["" if maximum is None else row[maximum] for row in table.rows]
        return [Column(grade, table.header[grade], mode(maxima or [""]))]

    def for_upload(self, table: Table, filled: Filled) -> tuple[Table, list[str]]:
        """Moodle skips a row if its record is newer than the row's Last modified (grade).

        A feedback file or an earlier upload makes it so, and so each grade is dated a year ahead.
        That lets the row's comment through too, and an empty one would erase what was typed since.
        """
        if (dated := table.find("lastmodifiedgrade")) is None:
            dated = max(_modified_columns(table.header), default=None)
        if dated is None:
            raise LadderError(
                f"{table.name} has no column Last modified (grade), which Moodle needs. Download "
                "the grading worksheet again, and give it as it is."
            )
        ahead = datetime.now() + timedelta(days=365)
        for row in set[int]().union(*filled.values()):
            table.rows[row][dated] = f"{ahead:%A}, {ahead.day} {ahead:%B %Y}, 12:00 AM"
        # In any language, Moodle puts the comments last.
        titled = table.find("feedbackcomments")
        comments = range(dated + 1, len(table.header)) if titled is None else [titled]
        empty = {index for index in comments if not any(row[index].strip() for row in table.rows)}
        header, *rows = (
            [cell for index, cell in enumerate(row) if index not in empty]
            for row in (table.header, *table.rows)
        )
        notes = [
            f"{table.header[index]!r} goes back to Moodle as {table.name} had it. If comments "
            "were typed in Moodle since, export to a new worksheet."
            for index in comments
            if index not in empty
        ]
        return replace(table, header=header, rows=rows), notes

    def new_sheet(self, people: People, students: list[str], points: dict[str, str]) -> Table:
        raise LadderError(
            "Moodle takes grades only in its own worksheet. Choose Download grading worksheet on "
            "the assignment's page, and give that file with --sheet."
        )


def _own_due_dates(table: Table) -> list[str]:
    """As written in each row: an extension, which the status ends with, or else an override."""
    status, override = table.find("status"), table.find("duedate")
    dates = []
    for row in table.rows:
        extension = None if status is None else EXTENSION.search(row[status])
        date = extension[1] if extension else "" if override is None else row[override]
        dates.append(date.strip(" -"))
    return dates


def _number(participant: Person) -> str:
    return participant.keys[0][1]


def _reply_to(name: str, participant: str) -> str:
    """Moodle takes the participant number from after the first underscore."""
    name = re.sub(r"[_/\\]", " ", name) or "Participant"
    return f"{name}_{participant}_assignsubmission_file_"


def _teams(table: Table, persons: Persons, replies: list[str]) -> dict[str, list[Person]]:
    """The members for each reply that names a team. In any language, a column holds that name."""
    own_names = {name_words(person.name) for person in persons.values()}
    names = {
        reply: label(owner["name"])
        for reply in replies
        if (owner := OWNER.match(reply)) and name_words(owner["name"]) not in own_names
    }
    columns = [[label(row[index]) for row in table.rows] for index in range(len(table.header))]
    titled, wanted = table.find("group"), set(names.values()) - {""}
    cells = columns[titled] if titled else max(columns, key=lambda cells: len(wanted & set(cells)))
    members = defaultdict(list)
    for row, person in persons.items():
        members[cells[row]].append(person)
    return {reply: members[name] for reply, name in names.items() if name and name in members}


def _modified_columns(header: Row) -> list[int]:
    """`Last modified (submission)` and `Last modified (grade)`, in whatever language."""
    starts = [match[1] if (match := LAST_MODIFIED.fullmatch(title)) else "" for title in header]
    counts = Counter(starts)
    twins = [index for index, start in enumerate(starts) if start and counts[start] == 2]
    return twins if twins and twins[0] >= 5 else []
