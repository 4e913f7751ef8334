"""What else a test shares with an answer in one kernel: files, seeds, printing and source."""

import builtins
import inspect
import io
import os
import random
import sys
from functools import partial
from typing import Any

import numpy as np

from grading.sandbox.imports import import_from
from grading.sandbox.judge.student import Student
from grading.sandbox.scratch import Scratch
from grading.sandbox.seeding import reseed
from grading.sandbox.wire.proxies import ClassProxy, FunctionProxy, Proxy


def share_state(student: Student, scratch: Scratch) -> None:
    sys.stdout = sys.stderr = open(os.devnull, "w", encoding="utf-8", errors="replace")  # noqa: SIM115
    vars(random)["seed"] = partial(_seed_both, student, "random")
    vars(np.random)["seed"] = partial(_seed_both, student, "numpy")
    vars(inspect)["getsourcelines"] = partial(_source, student, inspect.getsourcelines)
    if os.path.isdir(scratch.originals):
        import_from(scratch.originals)
        vars(builtins)["open"] = vars(io)["open"] = partial(_open_original, scratch, open)


def _seed_both(student: Student, library: str, seed: Any = None) -> None:
    reseed(library, seed)
    student.ask("seed", library, seed)


def _source(student: Student, own_source: Any, value: Any) -> tuple[list[str], int]:
    is_theirs = isinstance(value, FunctionProxy | ClassProxy | Proxy)
    return student.ask("source", value) if is_theirs else own_source(value)


def _open_original(
    scratch: Scratch, plain_open: Any, file: Any, mode: str = "r", *rest: Any, **options: Any
) -> Any:
    """Both work in one folder, but a test reads a given file as the author left it."""
    if not isinstance(file, int) and set(mode) <= set("rbt"):
        path = os.path.abspath(os.fsdecode(file))
        original = path.replace(scratch.work, scratch.originals, 1)
        file = original if os.path.isfile(original) else file
    return plain_open(file, mode, *rest, **options)
