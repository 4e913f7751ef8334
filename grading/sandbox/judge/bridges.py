"""What else a test shares with an answer in one kernel: files, seeds and printing."""

import builtins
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


def share_state(student: Student, scratch: Scratch) -> None:
    sys.stdout = sys.stderr = open(os.devnull, "w", encoding="utf-8", errors="replace")  # noqa: SIM115
    vars(random)["seed"] = partial(_seed_both, student, "random")
    vars(np.random)["seed"] = partial(_seed_both, student, "numpy")
    if os.path.isdir(scratch.originals):
        import_from(scratch.originals)
        vars(builtins)["open"] = vars(io)["open"] = partial(_open_original, scratch, open)


def _seed_both(student: Student, library: str, seed: Any = None) -> None:
    reseed(library, seed)
    student.ask("seed", library, seed)


def _open_original(
    scratch: Scratch, plain_open: Any, file: Any, mode: str = "r", *rest: Any, **options: Any
) -> Any:
    """Both work in one folder, but a test reads a given file as the author left it."""
    if not isinstance(file, int) and set(mode) <= set("rbt"):
        path = os.path.abspath(os.fsdecode(file))
        original = path.replace(scratch.work, scratch.originals, 1)
        file = original if os.path.isfile(original) else file
    return plain_open(file, mode, *rest, **options)
