"""Find a person among the gradebook's students, by any of their ids."""

import re
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

from grading.common.files import safe_name
from grading.gradebook.database import transaction
from grading.gradebook.marks import save_students
from grading.gradebook.person import (
    ANY,
    EMAIL,
    LMS,
    PARTICIPANT,
    Key,
    Person,
    name_words,
    plain,
    spellings,
)
from grading.gradebook.records import Record, Status, Student, read_records


class People:
    """The gradebook's students, with every id that each is known by."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db
        self.students: dict[str, Student] = {}
        self.keys: dict[str, set[Key]] = defaultdict(set)
        self._holders: dict[str, set[tuple[str, str]]] = defaultdict(set)  # value: kind, student
        for row in db.execute("SELECT id, first_name, last_name, email, lms_user_id FROM student"):
            self._remember(Student(*(value or "" for value in row)), [])
        for student, kind, value in db.execute("SELECT * FROM ladder_student_key"):
            if student in self.students:
                self._index(student, (kind, value))

    def value(self, student: str, kind: str) -> str:
        return min((value for held, value in self.keys[student] if held == kind), default="")

    def called(self, text: str) -> list[str]:
        """The students who have this id, of whatever kind."""
        if text in self.students:
            return [text]
        return sorted({student for _, student in self._holders.get(plain(text), ())})

    def going_by(self, text: str) -> set[str]:
        """The students whose whole name this is, or the start of whose email address."""
        return self._by_words.get(name_words(text), set())

    @cached_property
    def _by_words(self) -> dict[tuple[str, ...], set[str]]:
        """`eve.ipynb` is not surely from eve@example.org, if there is another Eve."""
        students = defaultdict(set)
        for student in self.students.values():
            for text in filter(None, (student.name, student.email.partition("@")[0])):
                students[name_words(text)].add(student.id)
        for student in self.students.values():
            for word in name_words(student.name):
                students.get((word,), set()).add(student.id)
        return students

    def same_person(self, student: str) -> set[str]:
        """Work may have been collected under two ids before a roster linked them."""
        return {student}.union(*(self.holding(key) for key in self.keys[student]))

    def enrol(self, persons: Iterable[Person], *, add: bool = True) -> dict[Person, str]:
        """Give each person's id in the gradebook, and save what is new about them."""
        persons = list(dict.fromkeys(persons))
        found = {person: match for person in persons if (match := self._by_id(person))}
        found |= self._by_name(persons, found)
        claims = Counter(found.values())
        for person in persons:
            student = found.get(person)
            if student and claims[student] > 1 and not self._is_surely(person, student):
                del found[person]
        with transaction(self.db):
            for person in persons:
                if person in found or add:
                    found[person] = found.get(person) or self._new_id(person)
                    self._save(found[person], person)
        return found

    def holding(self, key: Key) -> set[str]:
        holders = self._holders.get(plain(key[1]), ())
        return {student for kind, student in holders if kind == key[0] != ANY}

    def _is_surely(self, person: Person, student: str) -> bool:
        return person.keys[0] in self.keys[student]

    def _by_id(self, person: Person) -> str | None:
        """Try the surest id, then the others, then each as if it were of another kind."""
        students = sorted(self.holding(person.keys[0]))
        if not students:
            same_kind = [s for key in person.keys[1:] for s in sorted(self.holding(key))]
            any_kind = [
                student
                for key in person.keys
                for student in self.called(key[1])
                if self._is_no_coincidence(person, key, student)
            ]
            students = [s for s in same_kind + any_kind if not self._contradicts(person, s)]
        return min(students, key=lambda s: not self._is_surely(person, s), default=None)

    def _is_no_coincidence(self, person: Person, key: Key, student: str) -> bool:
        """Numbers of different kinds can be equal by chance."""
        kind, value = key[0], plain(key[1])
        if not value.isdigit():
            return True
        if kind.startswith(PARTICIPANT) or self._only_a_participant(student):
            known = self.students[student]
            names = name_words(person.name), name_words(f"{known.first_name} {known.last_name}")
            return value == plain(student) and (names[0] == names[1] or not all(names))
        return value == plain(student) or kind == ANY

    def _contradicts(self, person: Person, student: str) -> bool:
        kind, value = person.keys[0]
        held = {plain(other) for other_kind, other in self.keys[student] if other_kind == kind}
        if kind != ANY and held:
            return plain(value) not in held
        lms = dict(person.keys).get(LMS, "")
        return bool(lms) and plain(self.value(student, LMS) or lms) != plain(lms)

    def _by_name(self, persons: list[Person], found: dict[Person, str]) -> dict[Person, str]:
        """Only where no id is shared, and nobody else on either side has the name."""
        wanted = [person for person in persons if person.by_name and person not in found]
        if not wanted:
            return {}
        namesakes = Counter(words for one in persons for words in spellings(one.name, one.keys))
        known = defaultdict(list)
        for student in self.students.values():
            for words in spellings(student.name, self.keys[student.id]):
                known[words].append(student.id)
        return {
            person: known[words][0]
            for person in wanted
            for words in spellings(person.name, person.keys)
            if len(known[words]) == 1 == namesakes[words]
            and not self._contradicts(person, known[words][0])
        }

    def _new_id(self, person: Person) -> str:
        lasting = [key for key in person.keys if not key[0].startswith(PARTICIPANT)]
        wanted = student = safe_name(re.sub(r"[^\w.@'() -]+", "_", (lasting or person.keys)[0][1]))
        copy = 1
        while any(kind == ANY for kind, _ in self._holders.get(plain(student), ())):
            copy += 1
            student = f"{wanted}-{copy}"
        return student

    def _save(self, student: str, person: Person) -> None:
        ids = dict(person.keys)
        known = self.students.get(student, Student(student))
        new = replace(
            known, email=ids.get(EMAIL, known.email), lms_user_id=ids.get(LMS, known.lms_user_id)
        )
        # A name in two parts beats one in a single field, which beats Canvas's `lovelaceada`.
        is_fuller = not known.last_name or " " in person.name
        if person.first_name or (is_fuller and not known.first_name):
            new = replace(new, first_name=person.first_name, last_name=person.last_name)
        if new != self.students.get(student):
            save_students(self.db, [new])
        self.db.executemany(
            "INSERT OR IGNORE INTO ladder_student_key VALUES (?, ?, ?)",
            [(student, *key) for key in person.keys],
        )
        self._remember(new, person.keys)

    def _remember(self, student: Student, keys: Iterable[Key]) -> None:
        self.students[student.id] = student
        for key in [(ANY, student.id), (EMAIL, student.email), (LMS, student.lms_user_id), *keys]:
            if key[1]:
                self._index(student.id, key)

    def _index(self, student: str, key: Key) -> None:
        self.keys[student].add(key)
        self._holders[plain(key[1])].add((key[0], student))

    def _only_a_participant(self, student: str) -> bool:
        kinds = {kind for kind, _ in self.keys[student]} - {ANY}
        return bool(kinds) and all(kind.startswith(PARTICIPANT) for kind in kinds)

    def needs_linking(self, assignment: str) -> bool:
        """Whether the class is known by lasting ids, but some work here only by a passing one."""
        passing = set(filter(self._only_a_participant, self.students))
        here = any(self.value(student, PARTICIPANT + assignment) for student in passing)
        return here and any(
            not self.value(student, PARTICIPANT + assignment)
            for student in self.students.keys() - passing
        )

    def second_ids(self) -> dict[str, str]:
        """Each id made from a participant number, with the id that its student has besides."""
        found = {}
        for student in filter(self._is_passing, self.students):
            lasting = min(self.same_person(student), key=lambda s: (self._is_passing(s), len(s), s))
            if lasting != student:
                found[student] = lasting
        return found

    def _is_passing(self, student: str) -> bool:
        numbers = {value for kind, value in self.keys[student] if kind.startswith(PARTICIPANT)}
        return student.partition("-")[0] in numbers

    def concealed(self, assignment: str) -> set[str]:
        """Those who may be behind a number, if all the work here is under one, as when blind."""
        query = "SELECT student FROM ladder_submission WHERE assignment = ?"
        present = [student for (student,) in self.db.execute(query, [assignment])]
        if not present or not all(map(self._only_a_participant, present)):
            return set()
        return {each for each in self.students if not self.value(each, PARTICIPANT + assignment)}

    def belongs_elsewhere(self, student: str, assignment: str) -> bool:
        """Whether this id stands for someone in other assignments only."""
        here = self.value(student, PARTICIPANT + assignment)
        return self._only_a_participant(student) and not here


def class_records(db: sqlite3.Connection, assignment: str) -> list[Record]:
    """`read_records`, without calling anyone missing under an id that is not theirs here."""
    people, records = People(db), read_records(db, assignment)
    present = {record.student.id for record in records if record.status is not Status.MISSING}
    concealed = people.concealed(assignment)

    def counts(student: str) -> bool:
        ids = people.same_person(student)
        if ids & present:
            return student in present
        elsewhere = student in concealed or people.belongs_elsewhere(student, assignment)
        return student == min(ids) and not elsewhere

    return [record for record in records if counts(record.student.id)]
