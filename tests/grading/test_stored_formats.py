"""What an instructor stored with an earlier release opens whole.

fixtures/format-1.zip is a synthetic class that commit e6e48e9 graded and marked. It holds the
script that did so, and that commit's own export, grades.csv. Never make it again.
"""

import csv
import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from zipfile import ZipFile

import pytest

from grading.assignments.load import load_assignment
from grading.autograde.pipeline import grade
from grading.commands.cli import main
from grading.common.digests import digest_files
from grading.common.files import visible_files
from grading.common.paths import Course
from grading.gradebook.database import open_gradebook
from grading.gradebook.rubrics import read_rubric
from grading.lms.export import export
from tests.grading.builders import NAME

SAID = {
    "101": ["Uses consistency.", "Concludes.", "Neat:"],
    "102": ["Uses consistency.", "Why is it one?"],
    "103": ["Uses consistency.", "Skips a step."],
    "104": ["Right but for the division.", "risk difference"],
    "105": ["Concludes.", "A second try"],
    "106": ["Handed in late", "2.6 points"],
    "107": ["Marked from the scan."],
    "111": ["Half of it.", "0.25 points of extra credit"],
}


@pytest.fixture
def stored(tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("fixtures") / "format-1.zip", tmp_path)
    return Course(tmp_path)


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def page(course, student):
    return (course.feedback(student, NAME) / "tiny.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("regraded", [False, True])
def test_every_score_and_comment_is_as_it_was(stored, ladder, regraded):
    if regraded:
        ladder("grade", NAME, "--force", cwd=stored.root)
    ladder("export", "--output", "now.csv", "--feedback", "feedback.zip", cwd=stored.root)
    assert rows(stored.root / "now.csv") == rows(stored.root / "grades.csv")
    for student, texts in SAID.items():
        assert all(text in page(stored, student) for text in texts), student


def test_the_rubric_keeps_its_edits(stored):
    proof = load_assignment(stored, NAME).questions[-1]
    with open_gradebook(stored) as db:
        rubric = read_rubric(db, NAME, proof)
    assert rubric == {"Uses consistency.": 2.5, "Concludes.": 1, "Skips a step.": -0.5}


def test_a_replaced_answer_still_brings_its_mark_back(stored, ladder):
    first = stored.root / "attempts" / "105" / NAME / "1" / "tiny.ipynb"
    assert "A first try." in json.dumps(json.loads(first.read_bytes()))
    shutil.copy(first, stored.submitted("105", NAME))
    assert "1 checked now, 10 unchanged" in ladder("grade", NAME, cwd=stored.root)
    ladder("export", "--output", "now.csv", cwd=stored.root)
    assert rows(stored.root / "now.csv")[4]["score"] == "8.5"
    assert "Finish it." in page(stored, "105")


def test_an_upgrade_alone_regrades_nobody_but_a_change_is_seen(stored, monkeypatch):
    monkeypatch.setattr("grading.assignments.load.__version__", "9.0")
    source = stored.source(NAME) / "tiny.ipynb"
    original = source.read_bytes()
    source.write_bytes(original.replace(b"7332", b"7333"))
    export(stored, [NAME], stored.root / "now.csv")
    assert not any(row["score"] for row in rows(stored.root / "now.csv"))
    source.write_bytes(original)
    assert grade(stored, NAME).graded == []


def test_a_new_due_date_or_a_lost_one_is_seen(stored):
    settings = stored.root / "ladder.toml"
    text = settings.read_text()
    settings.unlink()
    export(stored, [NAME], stored.root / "now.csv")
    assert "Restore that file" in rows(stored.root / "now.csv")[5]["problem"]
    settings.write_text(text.replace("02-01", "02-02"))
    export(stored, [NAME], stored.root / "now.csv")
    assert rows(stored.root / "now.csv")[5]["score"] == "11.2"


KILLED = """
import os, sqlite3, sys
from pathlib import Path
from grading.gradebook.migrations import migrate

db = sqlite3.connect("gradebook.db", isolation_level=None)
db.row_factory = sqlite3.Row
db.execute("PRAGMA cache_size = 1")  # so that half-made changes reach the file
db.set_trace_callback(lambda statement: sys.argv[1] in statement and os._exit(9))
migrate(db, Path("gradebook.db"))
"""


def dump(path):
    with closing(sqlite3.connect(path)) as db:
        return [*db.execute("PRAGMA user_version"), *db.iterdump()]


def test_a_killed_migration_changes_nothing_and_leaves_one_backup(stored):
    before = dump(stored.gradebook)
    for moment in ("ADD COLUMN cause", "INTO ladder_due", "COMMIT"):
        killed = subprocess.run([sys.executable, "-c", KILLED, moment], cwd=stored.root)
        assert killed.returncode == 9 and dump(stored.gradebook) == before
    export(stored, [NAME], stored.root / "now.csv")
    assert rows(stored.root / "now.csv") == rows(stored.root / "grades.csv")
    (backup,) = stored.root.glob("gradebook.db?*")
    assert dump(backup) == before != dump(stored.gradebook)


@pytest.mark.parametrize("keep", [0, 0.1, 0.5, 0.9])
@pytest.mark.parametrize("command", ["grade", "mark", "report", "export --output x.csv", "release"])
def test_a_damaged_gradebook_is_an_error_with_a_remedy(stored, monkeypatch, keep, command):
    content = stored.gradebook.read_bytes()
    kept = content[: int(keep * len(content))]
    stored.gradebook.write_bytes(kept and kept.ljust(len(content), b"\xff"))
    monkeypatch.chdir(stored.root)
    with pytest.raises(SystemExit, match="gradebook.db cannot be used.*Restore it from a backup"):
        main([*command.split(), NAME])


def test_a_read_only_course_is_exported_and_reported(stored, tmp_path_factory, monkeypatch):
    out, before = tmp_path_factory.mktemp("out"), digest_files(visible_files(stored.root))
    for path in [stored.root, *stored.root.rglob("*")]:
        path.chmod(0o555)
    try:
        if os.access(stored.root, os.W_OK):
            pytest.skip("This user may write anywhere.")
        monkeypatch.chdir(stored.root)
        main(["export", "--output", f"{out}/now.csv", "--feedback", f"{out}/feedback.zip"])
        main(["report", NAME, "--output", f"{out}/report.html"])
    finally:
        for path in [stored.root, *stored.root.rglob("*")]:
            path.chmod(0o755)
    assert rows(out / "now.csv") == rows(stored.root / "grades.csv")
    with ZipFile(out / "feedback.zip") as zipped:
        assert any(b"Neat:" in zipped.read(name) for name in zipped.namelist())
    assert "Synthetic Late" in (out / "report.html").read_text(encoding="utf-8")
    assert digest_files(visible_files(stored.root)) == before
