"""What `ladder grade` says when it has finished."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from grading.autograde.pipeline import Run
from grading.common.wording import some
from grading.gradebook.records import Record, Status

NAMES_SHOWN = 8


def summarise(run: Run) -> str:
    sections = {
        "Needs your attention": list(_problems(run)),
        "Missing": [", ".join(_who(r) for r in run.records if r.status is Status.MISSING)],
        "Automatic scores that changed": list(_changes(run)),
        "Repairs and notes, which the students also see": list(_repairs(run)),
        "Also": run.messages,
    }
    lines = list(_overview(run))
    for title, entries in sections.items():
        if any(entries):
            lines += ["", f"{title}:", *(f"  {entry}" for entry in entries)]
    return "\n".join([*lines, "", *_next_steps(run)])


def _who(record: Record) -> str:
    student = record.student
    return student.id if student.name == student.id else f"{student.name} ({student.id})"


def _overview(run: Run) -> Iterator[str]:
    counts = Counter(record.status for record in run.records)
    unchanged = len(run.records) - counts[Status.MISSING] - len(run.graded)
    yield f"{run.assignment.name}: {len(run.graded)} checked now, {unchanged} unchanged."
    yield from (f"  {counts[status]:>4}  {status}" for status in Status if counts[status])
    if scores := [r.auto_score for r in run.records if r.auto_score is not None]:
        most = run.assignment.max_auto_score
        yield f"Mean automatic score: {sum(scores) / len(scores):.1f} of {most:g}."


def _problems(run: Run) -> Iterator[str]:
    for record in run.records:
        kept = record.unreadable and record.scores
        if record.problem:
            yield f"{_who(record)}: {record.problem}" + (
                " Earlier work and marks are kept." if kept else ""
            )


def _changes(run: Run) -> Iterator[str]:
    before = {record.student.id: record for record in run.before if record.auto_score is not None}
    for record in run.records:
        old = before.get(record.student.id)
        if old is None or record.auto_score is None:
            continue
        keys = old.scores | record.scores
        if cells := [key[1] for key in keys if _auto(old, key) != _auto(record, key)]:
            change = f"{old.auto_score:g} -> {record.auto_score:g}"
            yield f"{_who(record)}: {change} ({', '.join(cells)})"


def _auto(record: Record, key: tuple[str, str]) -> float:
    score = record.scores.get(key)
    return score.auto or 0 if score else 0


def _repairs(run: Run) -> Iterator[str]:
    students = defaultdict(list)
    graded = set(run.graded)
    for record in run.records:
        for note in record.notes if record.student.id in graded else ():
            students[note].append(_who(record))
    for note, names in students.items():
        yield f"{some(names, NAMES_SHOWN)}: {note}"


def _next_steps(run: Run) -> Iterator[str]:
    name = run.assignment.name
    yield f"Scores are in gradebook.db, and feedback in feedback/<student>/{name}/."
    if any(r.status in (Status.NEEDS_MARKING, Status.NEEDS_ATTENTION) for r in run.records):
        yield f"Next: ladder mark {name}"
    else:
        yield f"Next: ladder export {name} --output grades.csv"
