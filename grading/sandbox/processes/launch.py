"""Two ways to start a student's process and its judge, joined by a pair of pipes."""

import json
import os
import select
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from grading.sandbox.processes.environment import Environment
from grading.sandbox.scratch import Scratch
from grading.sandbox.seal import macos


class Pair(NamedTuple):
    pids: list[int]
    finished: Callable[[float], bool]  # waits so many seconds for the judge to end
    exit_codes: Callable[[], list[int | None]]


class Forker:
    """Has a warm process fork both. That process is only ever told the name of a folder."""

    def __init__(self, environment: Environment) -> None:
        self._environment = environment
        self._lock = threading.Lock()
        self._modules: list[str] = []
        self._start_warm()

    def preload(self, modules: list[str]) -> None:
        with self._lock, suppress(OSError):
            self._modules += modules
            _tell(self._control, "preload", modules)

    @contextmanager
    def start(self, scratch: Scratch) -> Iterator[Pair]:
        with self._lock:
            if self._warm.poll() is not None:  # it was killed from outside
                self.close()
                self._start_warm()
            control = self._control
            try:
                _tell(control, "start", scratch.folder)
                reply, (alive,), _, _ = socket.recv_fds(control, 1024, 1)
            except (OSError, ValueError):
                raise ChildProcessError(self._environment.last_error()) from None
        pids = json.loads(reply)
        ended = select.poll()
        ended.register(alive)

        def exit_codes() -> list[int | None]:
            with self._lock:
                _tell(control, "status", pids)
                return json.loads(control.recv(1024) or str([-signal.SIGKILL]))

        try:
            yield Pair(pids, lambda seconds: bool(ended.poll(1000 * seconds)), exit_codes)
        finally:
            os.close(alive)
            with suppress(OSError):  # if the warm process has died, so have they
                for pid in pids:
                    os.kill(pid, signal.SIGKILL)
                _tell(control, "reap", pids)

    def _start_warm(self) -> None:
        self._control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        command, home = self._environment.command("warm"), self._environment.folder / "home"
        with theirs:
            self._warm = self._environment.start(
                command, str(home), stdin=theirs, stdout=subprocess.DEVNULL
            )
        _tell(self._control, "preload", self._modules)

    def close(self) -> None:
        self._control.close()
        with suppress(subprocess.TimeoutExpired):
            self._warm.wait(1)  # it first collects its children
        self._environment.stop(self._warm)


def _tell(control: socket.socket, *request: object) -> None:
    control.send(json.dumps(request).encode())


class Spawner:
    """Starts two new interpreters, where there is no fork or it is not safe."""

    def __init__(self, environment: Environment) -> None:
        self._environment = environment
        self._modules: list[str] = []

    def preload(self, modules: list[str]) -> None:
        self._modules = self._modules or modules  # each process would import any more anew

    @contextmanager
    def start(self, scratch: Scratch) -> Iterator[Pair]:
        with ExitStack() as stack:
            student = self._spawn("student", scratch, subprocess.PIPE, subprocess.PIPE)
            stack.callback(self._environment.stop, student)
            assert student.stdin and student.stdout
            with student.stdin, student.stdout:
                judge = self._spawn("judge", scratch, student.stdout, student.stdin)
            stack.callback(self._environment.stop, judge)

            def finished(seconds: float) -> bool:
                with suppress(subprocess.TimeoutExpired):
                    judge.wait(seconds)
                return judge.returncode is not None

            yield Pair([student.pid, judge.pid], finished, lambda: [student.poll(), judge.poll()])

    def close(self) -> None:
        pass

    def _spawn(
        self, role: str, scratch: Scratch, stdin: Any, stdout: Any
    ) -> subprocess.Popen[bytes]:
        environment = self._environment
        command = environment.command(role, scratch.folder, *self._modules)
        home = Path(scratch.folder, role)  # not among the student's files: it is not yet sealed
        if environment.sealed and sys.platform == "darwin":
            writable = [home, Path(scratch.folder if role == "judge" else scratch.work)]
            command = macos.wrap(command, [*environment.private, environment.folder], writable)
        return environment.start(command, str(home), stdin=stdin, stdout=stdout)
