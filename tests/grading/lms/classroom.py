"""Synthetic downloads, and a course to collect them into without running any notebook."""

import csv
import io
import zipfile
from dataclasses import dataclass
from pathlib import Path
from sqlite3 import Connection

from grading.assignments.load import load_assignment
from grading.autograde.uploads import Uploads
from grading.common.paths import Course, handed_in
from grading.common.verdict import Verdict
from grading.gradebook.outdated import work_digest
from grading.gradebook.people import class_records
from grading.gradebook.results import Result, save_result
from grading.gradebook.structure import register
from grading.lms.collect import collect
from grading.lms.export import export
from tests.grading.builders import NAME

MOODLE_HEADER = (
    "Identifier,Full name,Email address,Status,Grade,Maximum Grade,Grade can be changed,"
    "Last modified (submission),Last modified (grade),Feedback comments\n"
)


def zipped(files, day=1):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, data in files.items():
            archive.writestr(
                zipfile.ZipInfo(name, (2027, 2, day, 0, 0, 0)), data, zipfile.ZIP_DEFLATED
            )
    return content.getvalue()


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@dataclass
class Classroom:
    course: Course
    db: Connection
    folder: Path

    def file(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def collect(self, source=None, roster=None, *, day=1, assignment=NAME):
        if isinstance(source, dict):
            source = self.file("download.zip", zipped(source, day))
        roster = roster and self.file("roster.csv", roster)
        loaded = load_assignment(self.course, assignment)
        inspect = Uploads(self.course, loaded)
        return "\n".join(collect(self.course, loaded, self.db, inspect, source, roster))

    def work(self, assignment=NAME):
        """Each student's files, as the pipeline will see them."""
        return {
            student: {
                name: path.read_text(encoding="utf-8")
                for name, path in handed_in(self.course.submitted(student, assignment)).items()
            }
            for student in self.course.students(assignment)
        }

    def score(self, scores, assignment=NAME):
        """Record totals out of 13. None leaves the proof unmarked; text says it is unreadable."""
        loaded = load_assignment(self.course, assignment)
        register(self.db, loaded)
        answers = {(NAME, cell.name): "an answer" for cell in loaded.notebooks[0].cells}
        for student, score in scores.items():
            if isinstance(score, str):
                result = Result(student, unreadable=score)
            else:
                verdicts = {q.key: Verdict(score if q.manual else 0) for q in loaded.questions}
                result = Result(student, verdicts=verdicts, answers=answers)
            result.files = work_digest(self.course, student, assignment)
            result.tests = loaded.tests_digest
            save_result(self.db, assignment, result)

    def names(self, assignment=NAME):
        return {r.student.id: r.student.name for r in class_records(self.db, assignment)}

    def settings(self, text):
        (self.course.root / "ladder.toml").write_text(text, encoding="utf-8")

    @property
    def output(self):
        return self.folder / "grades.csv"

    def export(self, sheet=None, assignments=(NAME,), **options):
        sheet = sheet and self.file("sheet.csv", sheet)
        return "\n".join(export(self.course, assignments, self.output, sheet=sheet, **options))

    def exported(self, column, key="student"):
        return {row[key]: row[column] for row in rows_of(self.output)}
