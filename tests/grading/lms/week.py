"""An instructor's week through the `ladder` command, with a synthetic class and messy files."""

import csv
import io
import json
import zipfile
from contextlib import chdir, redirect_stdout

from grading.commands.cli import main
from grading.gradebook.database import open_gradebook
from grading.gradebook.marks import save_mark
from grading.gradebook.records import read_records
from tests.grading.builders import NAME, answered, source_cells, write_source
from tests.grading.lms.classroom import MOODLE_HEADER, rows_of, zipped

NAMES = ["Jo Smith", "Jo Smith", "José Núñez", "Wei_2 O'Neil", "=1+1"]
WRONG = "def necessity(a, b):\n    return a - b"
# The kinds of student, in turn, and each one's automatic score once the test is corrected.
KINDS = {
    "plain": 9,
    "zipped": 9,
    "wrong": 6,
    "pdf": None,
    "renamed": 9,
    "cut": None,
    "absent": None,
}


def ladder(course, *arguments):
    with chdir(course.root), redirect_stdout(io.StringIO()) as printed:
        main(list(map(str, arguments)))
    return printed.getvalue()


def kind_of(n):
    return list(KINDS)[n % len(KINDS)]


def uploads(course, n, kind):
    changes = {"necessity": WRONG} if kind == "wrong" else {}
    text = json.dumps(answered(course, proof=f"Synthetic proof {n}.", **changes))
    return {
        "zipped": {"work.zip": zipped({"a/tiny.ipynb": text, "__MACOSX/a/._tiny.ipynb": "x"})},
        "pdf": {"tiny.pdf": "%PDF-1.7"},
        "renamed": {"my_hw_1 (2).ipynb": "\ufeff" + text},
        "cut": {"tiny.ipynb": text[:200]},
        "absent": {},
    }.get(kind, {"tiny.ipynb": text})


def download(course, system, size, resubmitter=None):
    files = {"__MACOSX/._x": ""}
    for n in range(size):
        name, again = NAMES[n % len(NAMES)], n == resubmitter
        start = {
            "canvas": f"{''.join(filter(str.isalnum, name.lower()))}_{100 + n}_{n + 9000 * again}_",
            "moodle": f"{name}_{100 + n}_assignsubmission_file/",
        }[system]
        work = uploads(course, n, "plain" if again else kind_of(n))
        files |= {start + file: content for file, content in work.items()}
    return zipped(files, day=1 if resubmitter is None else 2)


def sheet(system, size):
    text = io.StringIO()
    people = [(100 + n, NAMES[n % len(NAMES)]) for n in range(size)]
    if system == "canvas":
        text.write("Student,ID,Section,Tiny (7)\nPoints Possible,,,13\n")
        csv.writer(text).writerows([name, id, "A", ""] for id, name in people)
    else:
        text.write(MOODLE_HEADER)
        csv.writer(text).writerows(
            [f"Participant {id}", name, f"s{id}@example.org", "", "", "13.00", "Yes", "-", "-", ""]
            for id, name in people
        )
    return text.getvalue().encode()


def mark_proofs(course):
    with open_gradebook(course) as db:
        for record in read_records(db, NAME):
            if record.scores:
                n = int("".join(filter(str.isdigit, record.student.id))) - 100
                save_mark(db, record.scores[NAME, "proof"].id, n % 5)


def teach_a_week(course, system, size):
    """Grade with a faulty test, mark, take a resubmission, correct the test, and export."""
    root, faulty = course.root, source_cells()
    for cell in faulty:
        cell.source = cell.source.replace("== 7332", "== 7333")
    write_source(root, faulty)
    (root / "first.zip").write_bytes(download(course, system, size))
    (root / "later.zip").write_bytes(download(course, system, size, resubmitter=2))
    (root / "sheet.csv").write_bytes(sheet(system, size))

    def uploadable(*options):
        ladder(course, "export", NAME, "--sheet", "sheet.csv", "--output", "upload.csv", *options)
        rows = rows_of(root / "upload.csv")
        if system == "moodle":
            return [row["Grade"] for row in rows]
        grades = {row["ID"]: row["Tiny (7)"] for row in rows}
        return [grades.get(str(100 + n), "") for n in range(size)]

    summary = ladder(course, "grade", NAME, "first.zip", "--roster", "sheet.csv")
    assert "tiny.pdf" in summary
    assert uploadable() == [""] * size
    mark_proofs(course)
    assert "1 checked now" in ladder(course, "grade", NAME, "later.zip")
    write_source(root)
    assert "6 -> 9" in ladder(course, "grade", NAME)
    assert "newer work" in ladder(course, "grade", NAME, "first.zip")

    automatic = [9 if n == 2 else KINDS[kind_of(n)] for n in range(size)]
    expected = ["" if auto is None else str(auto + n % 5) for n, auto in enumerate(automatic)]
    assert uploadable("--feedback", "feedback.zip") == expected
    with zipfile.ZipFile(root / "feedback.zip") as archive:
        (page,) = (name for name in archive.namelist() if "smith_101_" in name.lower())
        content = archive.read(page)
    if system == "canvas":  # which returns it under the name of this student's zip
        content = zipfile.ZipFile(io.BytesIO(content)).read("feedback.ipynb")
    assert b"Synthetic proof 1." in content
