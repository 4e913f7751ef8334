"""Read who is in a roster or a grade sheet."""

import re
from collections import Counter
from dataclasses import replace
from pathlib import Path

from grading.common.errors import LadderError
from grading.gradebook.person import ANY, EMAIL, Person, name_words, plain
from grading.lms.systems import LMSES, system_of
from grading.lms.systems.base import System
from grading.lms.table import Row, Table, label, read_table

FIRST = ("firstname", "givenname", "forename", "first")
LAST = ("lastname", "surname", "familyname", "last")
WHOLE = ("name", "fullname", "studentname", "student")
IDS = {"student"}.union(*System.id_titles.values())
NO_VALUE = ("", "na", "none", "null", "nan")
ADDRESS = re.compile(r"[^@\s]+@[^@\s]+")
SUMMARY = re.compile(
    r"(grand |class )?(totals?|average|median)(:.*| students.*| \d.*)?", re.IGNORECASE
)
ROUNDED = re.compile(r"\d([.,]\d+)?E\+\d+", re.IGNORECASE)


def read_sheet(path: Path) -> Table:
    return read_table(path, _header_score)


def persons_in(table: Table, assignment: str) -> dict[int, Person]:
    """The students, by their row."""
    system = system_of(table.header)
    ids = _id_columns(table, system)
    names = [table.find(*titles) for titles in (FIRST, LAST, WHOLE)]
    persons = {}
    for index, row in enumerate(table.rows):
        if not _may_be_a_student(row, table.header):
            continue
        cells = {kind: row[column].strip().lstrip("#'") for kind, column in ids.items()}
        keys = tuple((kind, cell) for kind, cell in cells.items() if label(cell) not in NO_VALUE)
        name = _split(
            *("" if column is None else " ".join(row[column].split()) for column in names)
        )
        if person := system.person(Person(keys, *name), row, assignment):
            _check(person, table)
            if person.keys:
                persons[index] = person
    if not persons:
        raise LadderError(f"{table.name} lists no students. Download or save it again.")
    return _without_shared_keys(persons, table)


def _may_be_a_student(row: Row, header: Row) -> bool:
    """Not a rule, a row of totals, or the header again where two lists were pasted together."""
    filled = [cell.strip() for cell in row if label(cell)]
    if not filled or list(map(label, row)) == list(map(label, header)):
        return False
    worded = [cell for cell in filled if any(map(str.isalpha, cell))]
    return not (worded == filled[:1] and SUMMARY.fullmatch(filled[0]))


def _header_score(row: Row) -> int:
    titles = set(map(label, row))
    known = len(titles & {*IDS, *FIRST, *LAST, *WHOLE})
    if any(system.is_header(row) for system in LMSES):
        return 100 + known
    return known if titles & IDS else 0


def _id_columns(table: Table, system: System) -> dict[str, int]:
    found = {kind: table.find(*titles) for kind, titles in system.id_titles.items()}
    if found[EMAIL] is None and table.rows:  # under a title in another language
        addresses = [i for i, cell in enumerate(table.rows[0]) if ADDRESS.fullmatch(cell.strip())]
        found[EMAIL] = min(addresses, default=None) if system.name == "moodle" else None
    student = table.find("student")
    if ANY in found and found[ANY] is None and student is not None:
        has_ids = any(found[kind] is not None for kind in found.keys() - {EMAIL})
        holds_names = has_ids or any(" " in row[student].strip() for row in table.rows)
        found[ANY] = None if holds_names else student
    return {kind: column for kind, column in found.items() if column is not None}


def _split(first: str, last: str, whole: str) -> tuple[str, str]:
    """
    >>> _split("", "", "Lovelace, Ada"), _split("", "", "Sam Smith, Jr.")
    (('Ada', 'Lovelace'), ('', 'Sam Smith, Jr.'))
    """
    if first or last:
        return first, last or whole
    last, comma, first = whole.rpartition(", ")
    return (first, last) if comma and label(first) not in ("jr", "sr", "ii", "iii") else ("", whole)


def _check(person: Person, table: Table) -> None:
    if not person.keys and person.name:
        raise LadderError(
            f"{table.name} gives no id for {person.name}, and a name alone does not tell students "
            "apart. Fill in an id, username or email, or delete the row."
        )
    if person.keys and ROUNDED.fullmatch(value := person.keys[0][1]):
        raise LadderError(
            f"A spreadsheet has rounded the id {value} in {table.name}. Download the file again, "
            "or format that column as text."
        )


def _without_shared_keys(persons: dict[int, Person], table: Table) -> dict[int, Person]:
    """An address that two students share, such as an office's, identifies neither."""
    distinct: dict[tuple[str, str], Person] = {}
    for index, person in persons.items():
        kind, value = person.keys[0]
        persons[index] = first = distinct.setdefault((kind, plain(value)), person)
        if name_words(first.name) != name_words(person.name):
            raise LadderError(
                f"{table.name} gives the id {value} to both {first.name} and {person.name}. "
                "Correct one of them."
            )
    uses = Counter((kind, plain(value)) for one in distinct.values() for kind, value in one.keys)
    return {
        index: replace(
            person,
            keys=person.keys[:1]
            + tuple(key for key in person.keys[1:] if uses[key[0], plain(key[1])] == 1),
        )
        for index, person in persons.items()
    }
