"""Go through the steps in order, and write what happens to the journal that the grader reads."""

import json
import os
import traceback
import zlib
from dataclasses import replace
from typing import Any, NoReturn

from grading.common.limits import Limits
from grading.common.verdict import Cause, Verdict, undecided
from grading.sandbox.job import Kind, Loss, Step
from grading.sandbox.judge import verdicts
from grading.sandbox.judge.bridges import share_state
from grading.sandbox.judge.namespace import Namespace
from grading.sandbox.judge.student import Evidence, Student
from grading.sandbox.outputs import Outputs, storable
from grading.sandbox.scratch import Scratch
from grading.sandbox.script import LAST_VALUE, Reading, Script
from grading.sandbox.seeding import seed_everything
from grading.sandbox.wire.channel import Broken, Channel

TEXT_SIZE = 4000  # bytes of a verdict's message or detail
NOTES = {
    "command": "A `!` or `%pip` line was skipped: no program runs or is installed during grading.",
    "process": "The code tried to start another process, which is not possible during grading.",
    "input": "`input()` was called, but nobody can type an answer during grading.",
    "cut": "The output was too long, and was cut short.",
}


class Session:
    def __init__(self, channel: Channel, scratch: Scratch, journal: int, limits: Limits) -> None:
        self.scratch, self.journal, self.limits = scratch, journal, limits
        self.student = Student(channel, self._lose)
        self.student.on_many_calls = lambda: self._report("many calls")
        self.output_left = limits.output_bytes
        self.exposed = False  # whether the student's process has met a test
        self.trouble: Verdict | None = (
            None  # what went wrong in the answer cells since the last test
        )
        self.last_was_test = False
        self.pool_refused = False  # in the answer cells since the last test

    def run(self, script: Script) -> None:
        try:
            self.student.channel.receive()
        except Broken:
            return  # it failed before any student's code ran, and has said why
        try:
            share_state(self.student, self.scratch)
            self.namespace = Namespace(self.student)
            seed_everything(zlib.crc32(b"".join(_test_code(script))))
            for step, reading in script.steps:
                self._report("begin", step.name)
                self._take(step, reading, script.lost.get(step.name))
                if step.name not in script.lost and self.scratch.exceeds(script.disk):
                    self._lose(Loss.DISK)
            self._report("end")
        except MemoryError:
            self._lose(Loss.MEMORY)
        except BaseException:
            self._report("failure", traceback.format_exc())

    def _take(self, step: Step, reading: Reading, loss: Loss | None) -> None:
        self.student.evidence = Evidence()
        if step.kind in (Kind.GIVEN, Kind.STUDENT):
            if step.stub and self.last_was_test:
                self.trouble, self.pool_refused, self.last_was_test = None, False, False
            error = "" if loss else self._run_cell(step)
            self.trouble = (_trouble(step, loss, error) if step.stub else None) or self.trouble
            self.pool_refused |= "pool" in self.student.evidence.notes
            self.namespace.follow(reading)
            return
        self.exposed = self.last_was_test = True
        if loss:
            verdict = Verdict(0, f"Your code {loss} when the test ran it.", f"The test {loss}.")
        else:
            verdict = self._judge(step, reading)
        texts = (storable(text, TEXT_SIZE) for text in (verdict.message, verdict.detail))
        self._report("verdict", verdict.points, *texts, verdict.cause)

    def _run_cell(self, step: Step) -> str:
        """Run a cell in the student's process, and return the built-in type of its error."""
        is_shown = step.shown and not self.exposed
        allowance = min(self.output_left, self.limits.output_bytes // 4) if is_shown else 0
        sent, cut, notes, error, _ = self._execute(step.code, allowance)
        outputs = Outputs(allowance)
        if is_shown:
            for output in sent:
                outputs.add(output)
            notes += ["cut"] if cut or outputs.cut else []
        elif error and (step.stub or not self.exposed):
            outputs.error(error, "", error)
        self.output_left -= allowance - outputs.left
        self._report("outputs", outputs.finished())
        is_blank = bool(step.stub) and error == "NotImplementedError"
        if not self.exposed:
            self._note(notes)
        elif notes or (step.shown and (cut or (error and not is_blank))):
            self._report("withheld")
        return error

    def _execute(self, code: str, allowance: int) -> tuple[list, bool, list, str, Any]:
        try:
            outputs, cut, notes, kinds, number = self.student.ask("run", code, allowance)
            self.student.evidence.notes.update(notes)
            notes = [key for key in NOTES if key in notes]
            return list(outputs), bool(cut), notes, verdicts.built_in(kinds), number
        except BaseException:  # a cell's own errors come as data, so it has wrecked its process
            self._lose(Loss.CRASH)

    def _judge(self, step: Step, reading: Reading) -> Verdict:
        if reading.obstacle:
            return undecided(reading.obstacle)
        is_open = step.kind is Kind.OPEN_TEST
        verdict = self._run_open_test(step) if is_open else self._run_test(step, reading)
        self._note(self.student.evidence.notes)
        if step.by_hand and "solver" in self.student.evidence.notes:
            self._report("note", verdicts.BY_HAND)
            return Verdict(0, verdicts.BY_HAND, verdict.detail, Cause.BY_HAND)
        if verdict.points != step.points and (
            self.pool_refused or "pool" in self.student.evidence.notes
        ):
            return undecided(f"The answer uses `multiprocessing`.\n{verdict.detail}")
        return verdict

    def _run_test(self, step: Step, reading: Reading) -> Verdict:
        evidence = self.student.evidence
        try:
            self.namespace.run(reading)
            return verdicts.passed(step, self.namespace.names.pop(LAST_VALUE, None), evidence)
        except MemoryError:
            raise
        except BaseException as error:
            return verdicts.failed(step, error, evidence, self.trouble)
        finally:
            self.namespace.settle()

    def _run_open_test(self, step: Step) -> Verdict:
        outputs, _, _, error, number = self._execute(step.code, 0)
        if not error:
            return verdicts.passed(step, number, Evidence())
        trouble = self.trouble if error == "NameError" else None
        return replace(trouble or verdicts.explain(error, theirs=False), detail=repr(outputs))

    def _note(self, keys: Any) -> None:
        for key, note in NOTES.items():
            if key in keys:
                self._report("note", note)

    def _lose(self, loss: Loss) -> NoReturn:
        self._report("lost", loss)
        os._exit(0)

    def _report(self, *entry: Any) -> None:
        os.write(self.journal, json.dumps(entry).encode() + b"\n")


def _test_code(script: Script) -> list[bytes]:
    """The judge's seed comes from what no student knows."""
    return [step.code.encode() for step, _ in script.steps if step.kind is Kind.TEST]


def _trouble(step: Step, loss: Loss | None, error: str) -> Verdict | None:
    if loss:
        return Verdict(0, f"Your answer cell {loss}, so it was left out.")
    if error == "NotImplementedError" or step.code.strip() in (step.stub.strip(), ""):
        return verdicts.UNANSWERED
    return Verdict(0, f"Your answer cell stopped with {error}.") if error else None
