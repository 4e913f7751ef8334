"""The pool as a whole: fork and spawn agree, failures are no scores, and nothing is left behind."""

import ast
import os
import subprocess
import sys
import threading
import time
from types import SimpleNamespace

import psutil
import pytest

from grading.sandbox.job import Job
from grading.sandbox.runner import Runner
from tests.grading.sandbox.cells import Graded, added, answer, hidden, judged, solved

BUSY_GRADER = """
import sys, time
from grading.sandbox.job import Job, Kind, Step
from grading.sandbox.runner import Runner
with Runner(spawn=sys.argv[1] == "spawn", sealed=False) as runner:
    code = "import time; open('running', 'w'); time.sleep(60)"
    runner.submit(Job((Step("a", Kind.STUDENT, code),))).result()
"""


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_a_spawned_worker_gives_the_same_outcome(grade):
    steps = (
        answer("import random\ndef f(g): return g(2)\nprint(random.random(), hash('a'))"),
        hidden("assert f(lambda x: x + 1) == 3"),
        hidden("assert f(str) == 2"),
        answer("import os; os._exit(1)"),
        hidden("g()"),
    )
    with Runner(workers=1, spawn=True) as runner:
        spawned = Graded(runner, *steps)
    assert spawned.outcome == grade(*steps).outcome and spawned.points == [1, 0, 0]


@pytest.mark.parametrize("start", ["fork", "spawn"])
def test_nothing_is_left_when_the_grader_is_killed(tmp_path, start):
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen([sys.executable, "-c", BUSY_GRADER, start], env=environment) as grader:
        wait_until(lambda: list(tmp_path.glob("*/*/work/running")))
        family = psutil.Process(grader.pid).children(recursive=True)
        grader.kill()
    assert len(family) >= 3
    wait_until(lambda: not any(map(is_alive, family)) and not os.listdir(tmp_path))


def test_leaving_stops_running_jobs_and_clears_up(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    (tmp_path / "ladder-run-abandoned" / "home").mkdir(parents=True)
    before = set(psutil.Process().children(recursive=True))
    burrow = "import os\nfor _ in range(1500): os.mkdir('deep'); os.chdir('deep')\nos.mkdir('x', 0)"
    with Runner(preload=["no_such_module"]) as runner:
        Graded(runner, added(burrow))
        future = runner.submit(Job((added("import time; open('running', 'w'); time.sleep(60)"),)))
        wait_until(lambda: list(tmp_path.glob("*/*/work/running")))
    assert isinstance(future.exception(), InterruptedError)
    assert not os.listdir(tmp_path) and set(psutil.Process().children(recursive=True)) <= before


@pytest.mark.parametrize("victim", ["warm", "student", "judge"])
def test_a_process_killed_from_outside_costs_nothing(tmp_path, monkeypatch, victim):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    before = set(psutil.Process().children())
    code = "import os, time\nopen(f'running-{os.getpid()}', 'w')\ntime.sleep(0.7)\nx = 1"
    with Runner() as runner:
        [warm] = [p for p in set(psutil.Process().children()) - before if "warm" in p.cmdline()]
        future = runner.submit(Job((answer(code), test := judged("assert x"))))
        wait_until(lambda: list(tmp_path.glob("*/*/work/running-*")))
        [pid] = [int(path.name[8:]) for path in tmp_path.glob("*/*/work/running-*")]
        [judge] = [child for child in warm.children() if child.pid != pid and is_alive(child)]
        {"warm": warm, "student": psutil.Process(pid), "judge": judge}[victim].kill()
        outcome = future.result()
    assert (outcome.verdicts[test.name].points, outcome.notes) == (1, [])


@pytest.mark.parametrize("lasts", [1, 99])
def test_a_full_disk_is_tried_again_and_is_no_score(grade, monkeypatch, lasts):
    free = iter([0] * lasts + [2**30] * 9)
    monkeypatch.setattr("shutil.disk_usage", lambda _: SimpleNamespace(free=next(free)))
    if lasts == 1:
        assert grade(judged("pass")).points == [1]
    else:
        with pytest.raises(OSError, match="temporary folder is full"):
            grade(judged("pass"))


def test_code_is_parsed_by_one_thread_only(grade, monkeypatch):
    """Python 3.11 keeps the depth of a parse in one place for all threads."""
    threads, parse = set(), ast.parse
    monkeypatch.setattr(ast, "parse", lambda *a: threads.add(threading.get_ident()) or parse(*a))
    steps = answer("x = 'one thread'", solution="x = 'only'"), hidden("assert x != 'parsed'")
    grade(*steps, solved=solved(steps))
    assert threads == {threading.get_ident()}


def test_the_grader_itself_loads_no_numerical_library():
    code = "import sys, grading.sandbox.runner; assert not {'numpy', 'IPython'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_full_disk_is_not_taken_for_a_broken_seal(monkeypatch):
    monkeypatch.setattr("shutil.disk_usage", lambda _: SimpleNamespace(free=0))
    with pytest.raises(OSError, match="set TMPDIR"), Runner():
        pass
