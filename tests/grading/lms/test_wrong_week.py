"""Another week's download is known by its content, and never stands in the right one's way."""

import json

import nbformat
import pytest

from grading.common.errors import LadderError
from grading.lms import collect
from tests.grading.builders import KERNEL, answered, cell, source_cells, task
from tests.grading.lms.classroom import MOODLE_HEADER, zipped

FOREIGN = json.dumps(nbformat.v4.new_notebook(cells=[cell("essay", "print('another course')")]))


@pytest.fixture
def weeks(room):
    """A notebook of each week. The second has the first's opening cells and cell ids."""
    cells = source_cells()[:3]
    for number, name in enumerate(("necessity", "sufficiency", "average"), 5):
        cells += task(number, name, "x", "x", f"assert {name}(0) == 0", f"assert {name}(1)")
    notebook = nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": KERNEL})
    nbformat.write(notebook, room.course.source("second") / "tiny.ipynb")
    return [json.dumps(answered(room.course, {}, name)) for name in ("tiny", "second")]


def canvas(contents, serial):
    return {f"s_{n}_{serial + n}_hw2.ipynb": text for n, text in enumerate(contents, 1)}


def work(room):
    return {student: files["hw2.ipynb"] for student, files in room.work().items()}


@pytest.mark.parametrize("kind", ["notebooks", "zips", "another course"])
def test_it_is_refused_before_anything_changes(room, weeks, kind):
    right, wrong = weeks
    room.collect(canvas([right] * 4, 100))
    files = canvas([FOREIGN if kind == "another course" else wrong] * 4 + [right], 200)
    if kind == "zips":
        files = {f"{name}.zip": zipped({"hw2.ipynb": text}) for name, text in files.items()}
    named = "another assignment" if kind == "another course" else "second"
    with pytest.raises(LadderError, match=f"download of {named}: 4 of 5"):
        room.collect(files, "id,name\n77,New Student\n")
    assert list(work(room).values()) == [right] * 4 and "77" not in room.names()


def test_a_few_wrong_files_refuse_nothing(room, weeks):
    right, wrong = weeks
    contents = [wrong, wrong, FOREIGN, right, right, right]
    for _ in range(2):
        assert room.collect(canvas(contents, 100)) == ""
    assert list(work(room).values()) == contents
    assert not (room.course.root / "attempts").exists()


def test_the_right_work_is_taken_whatever_it_is_called(room, weeks):
    room.collect({f"s_{n}_10{n}_second.ipynb": weeks[0] for n in range(3)})
    assert len(room.work()) == 3


def caught(room, monkeypatch, files, roster=None):
    """As when the download was collected unchecked, and found unreadable."""
    before = work(room)
    with monkeypatch.context() as patch:
        patch.setattr(collect, "refuse_another_week", lambda *_: None)
        room.collect(files, roster)
    room.score({who: "Not tiny." for who, text in work(room).items() if before.get(who) != text})


def test_the_right_download_undoes_one_that_was_collected(room, weeks, monkeypatch):
    right, wrong = weeks
    room.collect(canvas([right] * 3, 100))
    room.score({"1": 9, "2": 8, "3": 7})
    caught(room, monkeypatch, canvas([wrong] * 4, 200))
    assert "moved from submitted/ to attempts/" in room.collect(canvas([right, right + " "], 100))
    assert work(room) == {"1": right, "2": right + " ", "3": right}
    assert len(list(room.course.root.glob("attempts/*/tiny/*/hw2.ipynb"))) == 5
    room.score({"1": 9, "2": 8, "3": 7})
    room.export()
    assert list(room.exported("status").values()) == ["graded"] * 3 + ["missing"]


def test_another_weeks_participants_are_forgotten(room, weeks, monkeypatch):
    def moodle(text, first):
        return {f"Jo_{first + n}_assignsubmission_file/hw2.ipynb": text for n in range(3)}

    caught(room, monkeypatch, moodle(weeks[1], 601))
    rows = "".join(f"Participant 50{n},Jo,j{n}@example.org,,,13,Yes,-,-,\n" for n in (1, 2, 3))
    room.collect(moodle(weeks[0], 501), MOODLE_HEADER + rows)
    assert list(room.names()) == list(work(room)) == [f"j{n}@example.org" for n in (1, 2, 3)]
