"""The result of one test cell."""

from dataclasses import dataclass
from enum import StrEnum

UNDECIDED = "This answer could not be checked automatically, so a person will mark it."


class Cause(StrEnum):
    """Why a test gave less than its points, where that changes what happens next."""

    BLANK = "blank"
    BY_HAND = "by hand"


@dataclass(frozen=True)
class Verdict:
    points: float | None  # None when the right score cannot be known
    message: str = ""  # for the student: holds no test code, hidden input or expected value
    detail: str = ""  # for the instructor: the failing call, its value and the expected one
    cause: Cause | None = None


def undecided(why: str) -> Verdict:
    return Verdict(None, UNDECIDED, why)
