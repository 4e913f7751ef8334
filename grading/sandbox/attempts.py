"""Run a job to its end, starting again without each step that crashes or passes a limit."""

import json
import os
import pickle
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from secrets import token_hex

from grading.common.verdict import Verdict, undecided
from grading.sandbox.job import TESTS, Job, Loss, Outcome, Step
from grading.sandbox.processes.cleanup import remove
from grading.sandbox.processes.environment import Environment
from grading.sandbox.processes.launch import Forker, Spawner
from grading.sandbox.processes.watch import TICK, Watch
from grading.sandbox.scratch import BLOCK, Scratch
from grading.sandbox.script import Script, read

SPARE_USERS = 61000  # as root, each running job has a user of its own, from this id up
MOST_RESTARTS = 50
OUT_OF_TIME = "The notebook as a whole ran out of time before this test."
SLOWED = "It timed out while calling the test's functions, which is slower between processes."


@dataclass
class Attempts:
    job: Job
    environment: Environment
    launcher: Forker | Spawner
    closing: threading.Event
    outcome: Outcome = field(default_factory=Outcome)
    lost: dict[str, Loss] = field(default_factory=dict)
    withheld: set[str] = field(default_factory=set)  # steps whose outputs could quote a test
    talkative: set[str] = field(default_factory=set)  # tests that were called back very often
    seconds: float = 0
    started: float = field(default_factory=time.monotonic)

    def run(self) -> Outcome:
        steps = self.job.steps
        if not self._complete(steps):
            self.outcome.notes.append((steps[-1].name, "The whole notebook ran out of time."))
        elif self.withheld:
            # Code that a hidden test has called can print its inputs later. So what the
            # student gets to see comes from a run in which there was no test.
            last = max(index for index, step in enumerate(steps) if step.name in self.withheld)
            self._complete(tuple(step for step in steps[: last + 1] if step.kind not in TESTS))
        for step in steps:
            if step.kind in TESTS:
                self.outcome.verdicts.setdefault(step.name, Verdict(None, OUT_OF_TIME))
                if step.name in self.talkative and self.lost.get(step.name) is Loss.TIME:
                    self.outcome.verdicts[step.name] = undecided(SLOWED)
            if loss := self.lost.get(step.name):
                self.outcome.outputs.pop(step.name, None)
                effect = "in this test" if step.kind in TESTS else "here, so the cell was left out"
                self.outcome.notes.append((step.name, f"The code {loss} {effect}."))
        self.outcome.notes = list(dict.fromkeys(self.outcome.notes))
        return self.outcome

    def _complete(self, steps: tuple[Step, ...]) -> bool:
        while not self._out_of_time():
            if self._attempt(steps):
                return True
        return False

    def _attempt(self, steps: tuple[Step, ...]) -> bool:
        limits = self.environment.limits
        files = [*self.job.files.values(), *self.job.own_files.values()]
        disk = limits.disk_bytes + sum(path.stat().st_size + 2 * BLOCK for path in files)
        script = Script([(step, read(step)) for step in steps], self.lost, disk)
        scratch = Scratch(os.path.join(self.environment.folder, token_hex(8)))
        try:
            user = SPARE_USERS + threading.get_native_id() % 4000
            scratch.create(self.job, pickle.dumps(script), user)
            with self.launcher.start(scratch) as pair:
                watch, loss = Watch(pair.pids, scratch, limits, disk), None
                while not (pair.finished(TICK) or self._out_of_time(watch.seconds)):
                    if loss := watch.look():
                        break
            self.seconds += watch.seconds
            return self._read_journal(Path(scratch.journal).read_bytes(), loss)
        finally:
            with suppress(OSError):  # the cleanup process takes whatever a dying process still held
                remove(scratch.folder)

    def _read_journal(self, journal: bytes, loss: Loss | None) -> bool:
        """Take in the judge's reports, and return whether it reached the end."""
        current = ""
        for line in journal.split(b"\n")[:-1]:
            match json.loads(line):
                case ["begin", name]:
                    current = name
                case ["verdict", *fields]:
                    self.outcome.verdicts[current] = Verdict(*fields)
                case ["outputs", outputs]:
                    self.outcome.outputs[current] = outputs
                case ["withheld"]:
                    self.withheld.add(current)
                case ["many calls"]:
                    self.talkative.add(current)
                case ["note", note]:
                    self.outcome.notes.append((current, note))
                case ["lost", why]:
                    loss = loss or Loss(why)
                case ["failure", trace]:
                    raise ChildProcessError(f"The judge failed:\n{trace}")
                case ["end"]:
                    return True
        if not current or current in self.lost:
            raise ChildProcessError(self.environment.last_error())
        if not self._out_of_time():
            self.lost[current] = loss or Loss.CRASH
        return False

    def _out_of_time(self, running: float = 0) -> bool:
        if self.closing.is_set():
            raise InterruptedError("Grading was stopped.")
        limits = self.environment.limits
        return (
            self.seconds + running > limits.submission_seconds
            or time.monotonic() - self.started > limits.wall_seconds
            or len(self.lost) > MOST_RESTARTS
        )
