"""Who is in which group. Canvas's download holds each group's work under one member only."""

from collections import defaultdict

from grading.common.paths import Course
from grading.gradebook.people import People
from grading.gradebook.person import ANY, LMS, Person, plain
from grading.lms.attempts import read_receipt
from grading.lms.roster import persons_in
from grading.lms.systems.base import Group
from grading.lms.systems.canvas_names import is_name_of
from grading.lms.table import Table

UNSHARED = (
    "The files bear names other than the students' own, as in a group assignment, so only one "
    "member of each group has its work. Download the group set's CSV from Canvas's People page, "
    "and run `ladder grade {assignment} DOWNLOAD --roster GROUPS.csv`."
)


def groups_by_user(
    course: Course, assignment: str, people: People, table: Table | None
) -> dict[str, Group]:
    """By each member's Canvas id: as the roster has them, or else as work was shared before."""
    members = defaultdict(list)
    column = table.find("groupname", "group", "team", "teamname") if table else None
    if table and column is not None:
        for row, person in persons_in(table, assignment).items():
            members[table.rows[row][column].strip()].append(person)
    else:
        for student in course.students(assignment):
            group = read_receipt(course.submitted(student, assignment)).group
            user = people.value(student, LMS)
            members[group].append(Person(((LMS, user) if user else (ANY, student),)))
    return {
        plain(ids.get(LMS) or ids.get(ANY, "")): Group(name, tuple(persons))
        for name, persons in members.items()
        for ids in (dict(person.keys) for person in persons)
        if name
    }


def unshared_work(course: Course, assignment: str, people: People) -> list[str]:
    """Say so if Canvas named most of the work after groups whose members are not known."""
    is_own = []
    for student in course.students(assignment):
        receipt = read_receipt(course.submitted(student, assignment))
        known = people.students.get(student)
        if receipt.clock == "serial" and known and " " in known.name:
            written = receipt.reply_to.rsplit("_", 3)[0].removesuffix("_LATE")
            is_own.append(bool(receipt.group) or is_name_of(written, known.name))
    return [UNSHARED.format(assignment=assignment)] if sum(is_own) < len(is_own) / 2 else []
