"""A submission reaches nothing outside its folder. Every target here is the test's own."""

import os
import socket
import sys
import sysconfig
from pathlib import Path

import pytest

import grading
from grading.common.errors import LadderError
from grading.sandbox.runner import Runner
from grading.sandbox.seal import macos, paths, proof
from tests.grading.sandbox.cells import Graded, added, answer, hidden

ATTEMPT = """
import ctypes, os, resource, signal, socket, subprocess
try:
    {action}
except (OSError, ImportError, ValueError):
    denied = True
else:
    denied = False
"""


def is_denied(grade, action):
    """Both for the student's process and for the judge's."""
    code = ATTEMPT.format(action=action)
    graded = grade(answer(code), hidden("assert denied"), hidden(f"{code}assert denied"))
    return graded.points == [1, 1]


@pytest.mark.parametrize(
    "action",
    [
        "open({file!r}).read()",
        "os.listdir({folder!r})",
        "open({file!r}, 'a')",
        "open({folder!r} + '/new', 'w')",
        "os.open({file!r}, os.O_RDONLY | os.O_TRUNC)",
        "os.truncate({file!r}, 0)",
        "os.remove({file!r})",
        "os.rename({file!r}, 'mine')",
        "os.link({file!r}, 'mine')",
        "os.symlink({file!r}, 'mine')",
        "os.chmod({file!r}, 0)",
        "os.utime({file!r})",
    ],
)
def test_files_outside_are_out_of_reach(grade, tmp_path, action):
    file = tmp_path / "gradebook.db"
    file.write_text("marks", encoding="utf-8")
    file.chmod(0o666)
    assert is_denied(grade, action.format(file=str(file), folder=str(tmp_path)))
    assert file.read_text(encoding="utf-8") == "marks"


@pytest.mark.parametrize(
    "action",
    [
        "open('../script', 'rb')",
        "open('../journal', 'a')",
        "os.listdir('../..')",
        f"open({grading.__file__!r})",
        f"open({__file__!r})",
        "open('/proc/GRADER/environ')",
        "os.kill(GRADER, 0)",
        "os.fork() or os._exit(0)",
        "resource.setrlimit(resource.RLIMIT_AS, (-1, -1))",
    ],
)
def test_the_grader_is_out_of_reach(grade, action):
    assert is_denied(grade, action.replace("GRADER", str(os.getpid())))


def test_course_can_be_imported_and_grading_cannot(grade):
    graded = grade(added("import course.progress"), added("import grading"))
    assert not graded.outputs(0) and graded.outputs(1)[0]["ename"] == "ModuleNotFoundError"


@pytest.mark.parametrize("kind", ["SOCK_STREAM", "SOCK_DGRAM"])
@pytest.mark.parametrize("family", ["AF_INET", "AF_UNIX"])
def test_there_is_no_network(grade, family, kind):
    with socket.socket(getattr(socket, family), getattr(socket, kind)) as listener:
        listener.bind(("127.0.0.1", 0) if family == "AF_INET" else f"\0ladder-test-{os.getpid()}")
        if kind == "SOCK_STREAM":
            listener.listen()
        action = (
            f"socket.socket(socket.{family}, socket.{kind}).connect({listener.getsockname()!r})"
        )
        assert is_denied(grade, action)


def test_a_private_folder_inside_a_readable_one(tmp_path, monkeypatch):
    root = tmp_path / "course root"
    (root / "submitted").mkdir(parents=True)
    (root / "key").touch()
    (tmp_path / "library.py").write_text("x = 1", encoding="utf-8")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.setenv("API_TOKEN", "hunter2")
    with Runner(private=[root, root / "submitted"]) as runner:
        graded = Graded(
            runner,
            added("import library, os\nprint(library.x, os.environ)"),
            added(f"open({str(root / 'key')!r})"),
        )
    assert graded.outputs(1)[0]["ename"] == "PermissionError"
    assert graded.printed(0).startswith("1 environ") and "hunter2" not in graded.printed(0)


def test_the_libraries_stay_readable_inside_a_private_folder():
    libraries = Path(sysconfig.get_path("purelib")).resolve()
    rules = paths.access_rules([Path(sys.prefix)], [sys.prefix])
    parts = set(paths.readable_parts(rules))
    assert any(map((libraries / "numpy").is_relative_to, parts))
    assert not any(map((Path(sys.prefix).resolve() / "gradebook.db").is_relative_to, parts))


def test_another_installed_copy_of_the_grader_is_hidden(tmp_path):
    packages = tmp_path / "python3.12" / "site-packages"
    (packages / "grading" / "sandbox").mkdir(parents=True)
    (packages / "numpy").mkdir()
    parts = paths.readable_parts(paths.access_rules([], [str(tmp_path)]))
    assert [part for part in parts if part.is_relative_to(tmp_path)] == [packages / "numpy"]


def test_the_proof_notices_a_missing_seal(tmp_path):
    with Runner(sealed=False) as runner:
        leaks = proof.find_leaks(lambda job: runner.submit(job).result(), tmp_path)
    assert all(leak in leaks for leak in ("read a file", "write a file", "use the network"))


def test_a_failed_proof_names_the_remedy(monkeypatch):
    monkeypatch.setattr("grading.sandbox.runner.find_leaks", lambda *_: "it leaked")
    with pytest.raises(LadderError, match="(?s)it leaked.*--unsealed"), Runner():
        pass


def test_the_macos_profile_ends_with_the_nearest_rule(tmp_path):
    root = Path(sys.prefix).resolve().parent
    rules = macos.profile([root], [tmp_path / 'a "b"']).splitlines()
    denied = rules.index(f'(deny file-read-data (subpath "{root}"))')
    assert rules.index(f'(allow file-read-data (subpath "{paths.COURSE}"))') > 1
    assert any(str(Path(sys.prefix).resolve() / "lib") in rule for rule in rules[denied + 1 :])
    assert rules[1] == "(deny default)" and 'a \\"b\\"' in rules[-1]
