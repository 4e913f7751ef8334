"""The way in: a pool that runs jobs behind a proven seal."""

import errno
import os
import sys
import threading
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import Self

from grading.common.errors import LadderError
from grading.common.limits import Limits
from grading.common.verdict import Cause
from grading.sandbox.attempts import Attempts, Request, Run
from grading.sandbox.control import Control, run_control, without_solution
from grading.sandbox.job import Job, Outcome, Step
from grading.sandbox.processes.environment import Environment
from grading.sandbox.processes.launch import Forker, Spawner
from grading.sandbox.protocol import grade
from grading.sandbox.script import read
from grading.sandbox.seal.proof import find_leaks

PAUSES = (0.1, 0.5)  # seconds before each further try
REMEDY = (
    "Grade on Linux 5.13 or later (on Windows, inside WSL2), as docs/sandbox.md describes. "
    "If you trust every submission with your files, pass --unsealed."
)


class Runner:
    """`preload` names modules to import once; `private` names folders that must stay unread."""

    def __init__(
        self,
        workers: int | None = None,
        preload: Iterable[str] = (),
        private: Iterable[Path] = (),
        sealed: bool = True,
        spawn: bool = False,
        limits: Limits | None = None,
    ) -> None:
        self.workers = workers or _usable_cores()
        self.preload = list(preload)
        self.private = [Path(path).resolve() for path in private]
        self.sealed = sealed
        self.spawn = spawn or sys.platform != "linux"
        self.limits = limits or Limits()

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            self._closing = threading.Event()
            self._environment = Environment(self.private, self.sealed, self.limits)
            stack.callback(self._environment.close)
            self._launcher = Spawner(self._environment) if self.spawn else Forker(self._environment)
            stack.callback(self._launcher.close)
            self._lock = threading.Lock()
            self._controls: dict[tuple[Step, ...], Control] = {}
            self._pool = ThreadPoolExecutor(self.workers, "sandbox")
            stack.callback(self._pool.shutdown, cancel_futures=True)
            stack.callback(self._closing.set)
            if self.sealed:
                self._prove_seal()
            self._launcher.preload(self.preload)
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def submit(self, job: Job) -> Future[Outcome]:
        """The future raises if the machinery fails: that is never a score."""
        request = Request(job, {step: read(step) for step in (*job.steps, *job.solved)})
        return self._pool.submit(lambda: grade(request, self._control(request), self._run))

    def _control(self, request: Request) -> Control:
        if not (solved := request.job.solved):
            return without_solution(request)
        with self._lock:
            if solved not in self._controls:
                control = run_control(request, self._run)
                self._controls[solved] = control
                self._launcher.preload(control.solution.modules)
            return self._controls[solved]

    def _run(self, request: Request) -> Run:
        """A fault of the machine is tried again. If it lasts, no student's control rests on it."""
        for pause in (*PAUSES, None):
            try:
                run = Attempts(request, self._environment, self._launcher, self._closing).run()
                faults = [each.subject for each in run.obstacles if each.cause is Cause.MACHINE]
                if not faults or (pause is None and not request.is_solution):
                    break
                raise ChildProcessError(f"The author's solution was stopped by {faults[0]}.")
            except OSError:
                if pause is None or self._closing.wait(pause):
                    raise
        return run

    def _prove_seal(self) -> None:
        if sys.platform not in ("linux", "darwin"):
            fault = "this system offers no seal"
        else:
            try:
                fault = find_leaks(lambda job: self.submit(job).result(), self._environment.folder)
            except OSError as error:
                if error.errno == errno.ENOSPC:
                    raise
                fault = str(error).removeprefix("OSError: ")
        if fault:
            raise LadderError(f"Submissions cannot be sealed here: {fault}.\n{REMEDY}")


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
