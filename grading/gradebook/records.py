"""Read what the gradebook knows of each student. Marks made in formgrader count too."""

import json
import sqlite3
from collections import defaultdict
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, NamedTuple

from grading.common.verdict import Cause
from grading.common.wording import some
from grading.gradebook.history import stored_rubrics
from grading.gradebook.scoring import NO_MARK, Loss, Mark, Rubric, load_mark


class Status(StrEnum):
    GRADED = "graded"
    NEEDS_MARKING = "needs marking"
    NEEDS_ATTENTION = "needs attention"
    UNREADABLE = "unreadable"
    MISSING = "missing"


@dataclass(frozen=True)
class Student:
    id: str
    first_name: str = ""
    last_name: str = ""
    email: str = ""
    lms_user_id: str = ""

    @property
    def name(self) -> str:
        return f"{self.first_name} {self.last_name}".strip() or self.id


@dataclass(frozen=True)
class Score:
    """One student's result on one question."""

    id: str
    is_test: bool
    max_points: float
    auto: float | None
    manual: float | None
    extra_credit: float
    comment: str  # as formgrader shows it
    answer: str  # equal for identical answers, empty for a blank
    message: str  # safe for the student
    detail: str  # for the instructor only
    cause: Cause | None = None
    subject: str = ""  # of the cause; for the instructor only
    mark: Mark = NO_MARK
    rubric: Rubric = field(default_factory=Rubric)

    @property
    def to_confirm(self) -> str:
        """What has changed since the mark was given, so that a person must look at it again."""
        if self.manual is None:
            return ""
        if self.mark.out_of not in (None, self.max_points):
            return f"was marked out of {self.mark.out_of:g}, and is now worth {self.max_points:g}"
        if self.auto not in (None, self.mark.auto) and (self.auto or 0) > self.manual:
            return f"was set to {self.manual:g} by hand, but its test now gives {self.auto:g}"
        return ""

    @property
    def may_be_elsewhere(self) -> list[str]:
        """For a blank written answer, the other files that could hold it."""
        return self.subject.split("\n") if self.cause is Cause.ELSEWHERE else []

    @property
    def losses(self) -> list[Loss]:
        return self.rubric.losses(self.mark, self.max_points)

    @property
    def is_unexplained(self) -> bool:
        """Whether the student would lose points to a marker, and read no reason."""
        told = self.mark.remark or self.mark.reason
        return not told and any(loss.item is None for loss in self.losses)

    @property
    def points(self) -> float | None:
        points = self.auto if self.manual is None else self.manual
        return None if points is None else points + self.extra_credit


class Comment(NamedTuple):
    """From formgrader, on an autograded answer."""

    id: str
    text: str


@dataclass(frozen=True)
class Record:
    """One student's result on one assignment."""

    student: Student
    scores: dict[tuple[str, str], Score]  # by `Question.key`
    max_score: float
    notes: list[str]
    unreadable: str
    hold: str
    late_penalty: float
    packages: list[str]  # imported, but not installed where it was graded
    outdated: str  # what has changed since grading, and the remedy
    lateness: str  # why the late penalty cannot be known
    comments: dict[tuple[str, str], Comment]  # by the answer's notebook and name
    mark: Mark  # on the submission as a whole

    @property
    def given_score(self) -> float | None:
        """What a person gave to unreadable work."""
        return (
            self.mark.override if self.unreadable and self.mark.out_of == self.max_score else None
        )

    @property
    def status(self) -> Status:
        waiting = any(score.points is None for score in self.scores.values())
        if self.given_score is not None:
            return Status.NEEDS_ATTENTION if self.problem else Status.GRADED
        if self.unreadable and not self.outdated:
            return Status.UNREADABLE
        if self.problem:
            return Status.NEEDS_ATTENTION
        if not self.scores:
            return Status.MISSING
        return Status.NEEDS_MARKING if waiting else Status.GRADED

    @property
    def problem(self) -> str:
        """Why the instructor must look at this submission, if they must."""
        if self.outdated:
            return self.outdated
        if self.given_score is not None:
            return self.lateness
        problems = [self.unreadable, self.hold, self.lateness]
        for (_, cell), score in self.scores.items():
            if score.is_test and score.points is None and score.message:
                problems.append(f"{cell}: {score.message}")
            elif score.is_test and score.points is None and not self.hold:
                problems.append(f"{cell} has no score yet.")
            elif (score.manual or 0) > score.max_points:
                problems.append(f"{cell} is marked above its {score.max_points:g} points.")
            elif why := score.to_confirm:
                problems.append(f"{cell} {why}. Confirm or change the mark in `ladder mark`.")
        return " ".join(filter(None, problems))

    @property
    def auto_score(self) -> float | None:
        if self.unreadable or not self.scores:
            return None
        return round(sum(score.auto or 0 for score in self.scores.values() if score.is_test), 6)

    @property
    def score(self) -> float | None:
        """The final score, after any late penalty. None until it is final."""
        if self.status is not Status.GRADED:
            return None
        earned = sum(score.points or 0 for score in self.scores.values())
        earned = earned if self.given_score is None else self.given_score
        return round(max(0, earned - self.late_penalty), 6)


NO_RUBRIC = Rubric()
GRADED_CELLS = (
    """(SELECT id, max_score FROM grade_cells UNION ALL SELECT id, max_score FROM task_cells)"""
)
SCORES = """
SELECT handed.student_id, notebook.name, cell.name, grade.id,
       cell.type = 'GradeCell' AND box.id IS NULL, coalesce(test.max_score, task.max_score),
       auto_score, manual_score, coalesce(extra_credit, 0),
       coalesce(comment.manual_comment, ''),
       coalesce(answer, grade.id), coalesce(message, ''), coalesce(detail, ''),
       cause, coalesce(subject, ''), verdict.mark
FROM submitted_assignment handed
CROSS JOIN submitted_notebook copy ON copy.assignment_id = handed.id
CROSS JOIN grade ON grade.notebook_id = copy.id
JOIN notebook ON notebook.id = copy.notebook_id
JOIN base_cell cell ON cell.id = grade.cell_id
LEFT JOIN grade_cells test ON test.id = cell.id
LEFT JOIN task_cells task ON task.id = cell.id
LEFT JOIN base_cell box
       ON box.name = cell.name AND box.notebook_id = notebook.id AND box.type = 'SolutionCell'
LEFT JOIN comment ON comment.notebook_id = copy.id AND comment.cell_id = coalesce(box.id, cell.id)
LEFT JOIN ladder_verdict verdict ON verdict.grade_id = grade.id
WHERE handed.assignment_id = (SELECT id FROM assignment WHERE name = :assignment) AND {only}
"""
# Naming the cell's id lets SQLite go straight to each student's one grade.
ONE_QUESTION = SCORES.format(
    only="""grade.cell_id = (
        SELECT base_cell.id FROM base_cell
        JOIN notebook ON notebook.id = notebook_id JOIN assignment ON assignment.id = assignment_id
        WHERE (assignment.name, notebook.name, base_cell.name) = (:assignment, :notebook, :cell)
              AND type != 'SolutionCell')"""
)
STUDENTS = """
SELECT student.*, notes, unreadable, packages, lateness,
       coalesce(outdated, CASE WHEN seen.student IS NOT NULL AND tests IS NULL
                THEN 'Grading did not finish. Run `ladder grade` again.' END) AS outdated,
       hold, iif(accepted IS files, mark, NULL) AS mark,
       (SELECT total(late_submission_penalty) FROM submitted_notebook
        WHERE assignment_id = handed.id) AS late_penalty
FROM student
LEFT JOIN ladder_submission seen ON seen.student = student.id AND seen.assignment = :assignment
LEFT JOIN ladder_standing now ON now.student = student.id AND now.assignment = :assignment
LEFT JOIN submitted_assignment handed ON handed.student_id = student.id
      AND handed.assignment_id = (SELECT id FROM assignment WHERE name = :assignment)
WHERE {only} ORDER BY student.id
"""
COMMENTS = """
SELECT student_id, notebook.name, box.name, comment.id, coalesce(manual_comment, '')
FROM submitted_assignment handed
CROSS JOIN submitted_notebook copy ON copy.assignment_id = handed.id
CROSS JOIN comment ON comment.notebook_id = copy.id
JOIN base_cell box ON box.id = comment.cell_id JOIN notebook ON notebook.id = box.notebook_id
LEFT JOIN ladder_verdict verdict ON verdict.grade_id = comment.id
WHERE handed.assignment_id = (SELECT id FROM assignment WHERE name = :assignment) AND {only}
      AND verdict.mark IS NOT NULL
"""
MAX_SCORE = f"""
SELECT total(max_score) FROM {GRADED_CELLS} JOIN base_cell USING (id)
JOIN notebook ON notebook.id = notebook_id JOIN assignment ON assignment.id = assignment_id
WHERE assignment.name = :assignment
"""


def read_records(
    db: sqlite3.Connection, assignment: str, student: str | None = None
) -> list[Record]:
    """Everyone in the gradebook, or one student. Those who handed nothing in are `MISSING`."""
    values = {"assignment": assignment, "student": student}

    def rows(query: str, column: str) -> sqlite3.Cursor:
        only = "1" if student is None else f"{column} = :student"
        return db.execute(query.format(only=only), values)

    rubrics = stored_rubrics(db, assignment)
    comments: dict[str, dict[tuple[str, str], Comment]] = defaultdict(dict)
    for owner, notebook, cell, *fields in rows(COMMENTS, "handed.student_id"):
        comments[owner][notebook, cell] = Comment(*fields)
    scores: dict[str, dict[tuple[str, str], Score]] = defaultdict(dict)
    for owner, notebook, cell, *fields in rows(SCORES, "handed.student_id"):
        scores[owner][notebook, cell] = _score(fields, rubrics.get((notebook, cell), NO_RUBRIC))
    (max_score,) = db.execute(MAX_SCORE, values).fetchone()
    return [
        Record(
            student=Student(*(row[name] or "" for name in Student.__dataclass_fields__)),
            scores=scores[row["id"]],
            max_score=max_score,
            notes=json.loads(row["notes"] or "[]"),
            unreadable=row["unreadable"] or "",
            hold="" if load_mark(row["mark"]).accepted else _hold(row["hold"], scores[row["id"]]),
            late_penalty=row["late_penalty"],
            packages=json.loads(row["packages"] or "[]"),
            outdated=row["outdated"] or "",
            lateness=row["lateness"] or "",
            comments=comments[row["id"]],
            mark=load_mark(row["mark"]),
        )
        for row in rows(STUDENTS, "student.id")
    ]


def _hold(recorded: str | None, scores: dict[tuple[str, str], Score]) -> str:
    """A blank beside a scan is held until it is marked, or the submission is accepted."""
    for score in scores.values():
        if score.cause is Cause.ELSEWHERE and score.manual is None:
            blank = f"A written answer is blank, and may be in {some(score.may_be_elsewhere, 5)}."
            return f"{recorded or ''} {blank}".strip()
    return recorded or ""


def read_scores(
    db: sqlite3.Connection, assignment: str, notebook: str, cell: str
) -> list[tuple[str, Score]]:
    """Each student's score on one question."""
    rows = db.execute(ONE_QUESTION, {"assignment": assignment, "notebook": notebook, "cell": cell})
    rubric = stored_rubrics(db, assignment).get((notebook, cell), NO_RUBRIC)
    return [(student, _score(fields, rubric)) for student, _, _, *fields in rows]


def _score(fields: list[Any], rubric: Rubric) -> Score:
    cause, subject, mark = fields[10:]
    fields[10:] = Cause(cause) if cause else None, subject, load_mark(mark), rubric
    return Score(*fields)
