"""The way in: a pool that runs jobs behind a proven seal."""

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
from grading.sandbox.attempts import Attempts
from grading.sandbox.control import Control
from grading.sandbox.job import Job, Outcome
from grading.sandbox.processes.environment import Environment
from grading.sandbox.processes.launch import Forker, Spawner
from grading.sandbox.seal.proof import find_leaks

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
            if self.sealed:
                self._prove_seal()
            self._launcher.preload(self.preload)
            self._control = Control(self._run)
            self._pool = ThreadPoolExecutor(self.workers, "sandbox")
            stack.callback(self._pool.shutdown, cancel_futures=True)
            stack.callback(self._closing.set)
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def submit(self, job: Job) -> Future[Outcome]:
        """The future raises if the machinery fails: that is never a score."""
        return self._pool.submit(self._control.run, job)

    def _run(self, job: Job) -> Outcome:
        return Attempts(job, self._environment, self._launcher, self._closing).run()

    def _prove_seal(self) -> None:
        if sys.platform not in ("linux", "darwin"):
            fault = "this system offers no seal"
        else:
            try:
                fault = find_leaks(self._run, self._environment.folder)
            except OSError as error:
                fault = str(error).removeprefix("OSError: ")
        if fault:
            raise LadderError(f"Submissions cannot be sealed here: {fault}.\n{REMEDY}")


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
