"""Misconceptions lose their points and are named; other correct answers keep theirs."""

from grading.autograde.pipeline import grade
from tests.grading.builders import hand_in
from tests.notebooks.answers import sample_answers


def test_every_task_has_answers_of_each_kind(assignment):
    samples = sample_answers(assignment.name)
    for question in assignment.questions:
        (answer,) = question.answers
        if question.manual:
            assert question.rubric, question.title
            assert len(question.labels) == len(question.rubric), question.title
            continue
        kinds = {entry["kind"] for entry in samples[answer.name]}
        function = "def " in answer.released["source"]
        assert kinds >= {"right", "wrong", "constant" if function else "wrong"}, question.title
        assert "BEGIN HIDDEN TESTS" in question.cell.master["source"], question.title
        assert "with check(" in question.cell.released["source"], question.title
        assert "<summary>Hint" in question.prompt, question.title


def test_each_answer_gets_its_due_whatever_else_is_answered(shipped, assignment):
    (notebook,) = assignment.notebooks
    questions = {question.answers[0].name: question for question in assignment.questions}
    cases = {
        f"{task}-{number}": (task, entry)
        for task, entries in sample_answers(assignment.name).items()
        for number, entry in enumerate(entries)
    }
    for student, (task, entry) in cases.items():
        saved = notebook.with_answers({task: entry["code"]})
        hand_in(shipped, student, saved, assignment=assignment.name)
    records = {record.student.id: record for record in grade(shipped, assignment.name).records}
    for student, (task, entry) in cases.items():
        score = records[student].scores[questions[task].key]
        due = score.max_points if entry["kind"] == "right" else 0
        assert (score.auto, records[student].auto_score) == (due, due), (student, score)
        assert entry.get("says", "") in score.message, (student, score)
