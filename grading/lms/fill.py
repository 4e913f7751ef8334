"""Write final scores into an LMS's own grade sheet."""

import re
from collections import defaultdict

from grading.common.errors import LadderError
from grading.gradebook.people import People
from grading.gradebook.person import Person
from grading.gradebook.records import Record, Status
from grading.lms.table import Column, Table, label, number

EXCUSED = ("ex", "excused", "exempt")


def find_column(table: Table, columns: list[Column], title: str) -> Column | None:
    """The one column called this, or failing that the one whose title holds these words."""
    words = _words(title)
    topic = [word for word in words if not word.isdigit()]  # 01-warm-up is also "Warm up"
    tests = [
        lambda column: label(title) == label(table.header[column.index]),
        lambda column: words == _words(column.title),
        lambda column: f" {' '.join(words)} " in f" {' '.join(_words(column.title))} ",
        lambda column: topic == _words(column.title),
    ]
    for test in tests:
        if len(found := list(filter(test, columns))) > 1:
            raise LadderError(
                f"Several columns of {table.name} fit {title}: {titles(table, found)}. "
                "Choose one with --column."
            )
        if found:
            return found[0]
    return None


def could_be_ours(table: Table, column: Column, points: float) -> bool:
    """Whether a column is out of our points, or at least holds no grades to overwrite."""
    grades = [row for row in table.rows if "pointspossible" not in map(label, row)]
    empty = all(number(row[column.index]) is None for row in grades)
    return empty or number(column.out_of) == points


def titles(table: Table, columns: list[Column]) -> str:
    return ", ".join(repr(table.header[column.index]) for column in columns) or "none"


def fill(
    table: Table, column: Column, persons: dict[int, Person], records: list[Record], people: People
) -> tuple[set[int], list[str]]:
    """The rows filled, and what to say. A cell is left unless its student's score is final."""
    work = {record.student.id: record for record in records if record.status is not Status.MISSING}
    ids = people.enrol(persons.values(), add=False)
    ours = records[0].max_score
    theirs = _points_possible(table, column) or ours
    filled, placed, left = set(), set(), defaultdict(list)
    for index, person in persons.items():
        row = table.rows[index]
        own = people.same_person(ids[person]) & work.keys() if person in ids else set()
        placed |= own
        if len(own) > 1:
            left["Left as it was, having work under two ids"].append(" and ".join(sorted(own)))
        for student in own if len(own) == 1 else ():
            score, before = work[student].score, row[column.index].strip()
            if label(before) in EXCUSED:
                left["Left excused"].append(student)
            elif score is None and number(before) is not None:
                left["Not final, so the sheet's earlier grade still stands"].append(student)
            elif score is not None:
                score = score if theirs == ours else round(score * theirs / (ours or 1), 2)
                row[column.index] = spelled(score, comma=bool(re.search(r",\d+$", column.out_of)))
                filled.add(index)
                if number(before) not in (None, score):
                    left["The sheet's earlier grade was replaced"].append(student)
    if not placed:
        raise LadderError(
            f"Nobody in {table.name} has handed in this assignment. Check that the sheet is for "
            "this class and assignment, or link its ids to the students' with --roster."
        )
    left["Handed in, but not found in the sheet, so enter by hand"] = sorted(work.keys() - placed)
    scaled = f", scaled from {ours:g} points to the sheet's {theirs:g}" if theirs != ours else ""
    title = table.header[column.index]
    return filled, [
        f"Filled {len(filled)} of {len(persons)} grades under {title!r}{scaled}.",
        *(f"{what}: {', '.join(who)}." for what, who in left.items() if who),
    ]


def spelled(score: float | None, *, comma: bool = False) -> str:
    text = "" if score is None else f"{score:.6f}".rstrip("0").rstrip(".")
    return text.replace(".", ",") if comma else text


def _points_possible(table: Table, column: Column) -> float | None:
    if column.out_of.strip() and number(column.out_of) is None:
        raise LadderError(
            f"{table.name} gives {column.out_of!r} as the points possible of {column.title}, which "
            "is not a number. Correct it, or download the sheet again."
        )
    return number(column.out_of)


def _words(title: str) -> list[str]:
    return [word.lstrip("0") or "0" for word in re.findall(r"\d+|[^\W\d_]+", title.casefold())]
