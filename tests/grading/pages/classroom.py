"""A class whose work is repaired and recorded as usual, with verdicts given instead of run."""

import json

from grading.assignments.load import load_assignment
from grading.autograde.graded import graded_notebook
from grading.common.files import write_whole
from grading.common.paths import handed_in
from grading.common.verdict import Verdict
from grading.gradebook.outdated import work_digest
from grading.gradebook.records import read_records
from grading.gradebook.results import Result, save_result
from grading.gradebook.structure import register
from grading.pages.feedback import feedback_page, refresh_feedback
from grading.repair.submission import read_submission
from grading.sandbox.job import Outcome
from tests.grading.builders import NAME, answered, hand_in

PROOF = (NAME, "proof")
PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="  # noqa: E501
HOSTILE = [
    "<script>window.ran = 1</script>",
    '<img src="x" onerror="window.ran = 1">',
    '<svg onload="window.ran = 1">',
    "[link](javascript:window.ran=1) ![pixel](https://example.invalid/pixel.png)",
    '<a title="$\\text{" onfocus="window.ran = 1}$" id="next" data-key="n">link</a>',
    '<div style="position: fixed"><style>main { display: none }</style>',
    '</textarea></main><form method="post"><button data-key="1">',
    "$\\text{<script>window.ran = 1</script>}$ {{ 7 * 7 }}",
]


class Classroom:
    def __init__(self, course, db, name=NAME):
        self.course, self.db = course, db
        self.assignment = load_assignment(course, name)
        register(db, self.assignment)

    def hand_in(self, student, verdicts=None, *, notebook=None, hold="", notes=(), **answers):
        name = self.assignment.name
        hand_in(
            self.course,
            student,
            notebook or answered(self.course, assignment=name, **answers),
            None,
            name,
        )
        files = handed_in(self.course.submitted(student, name))
        (rebuilt,) = read_submission(self.assignment, files).notebooks
        work = rebuilt.work()
        digests = work_digest(self.course, student, name), self.assignment.tests_digest
        result = Result(student, *digests, hold=hold, notes=list(notes))
        result.answers = {(name, cell): answer for cell, answer in work.items()}
        for question in self.assignment.questions:
            cell = question.cell
            if question.manual:
                result.verdicts[question.key] = Verdict(None if work[cell.name] else 0)
            else:
                result.verdicts[question.key] = (verdicts or {}).get(
                    cell.name, Verdict(cell.points)
                )
                result.answers[question.key] = work[question.answers[0].name]
        outcome = Outcome({cell: verdict for (_, cell), verdict in result.verdicts.items()})
        graded = json.dumps(graded_notebook(rebuilt, outcome)).encode()
        write_whole(self.course.autograded(student, name) / f"{name}.ipynb", graded)
        save_result(self.db, name, result)

    def record(self, student):
        return read_records(self.db, self.assignment.name, student)[0]

    def proof(self, student):
        return self.record(student).scores[PROOF]

    def page(self, student):
        return feedback_page(self.course, self.assignment, student).read_text(encoding="utf-8")

    def refresh(self):
        return refresh_feedback(self.course, self.assignment, self.db)

    def feedback(self, student):
        self.refresh()
        return self.page(student)
