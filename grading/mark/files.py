"""Large pictures and scans, which a marking page links to so that it stays small and quick."""

import base64
import re
import secrets
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from markupsafe import Markup, escape

from grading.assignments.model import Assignment
from grading.common.paths import Course, handed_in
from grading.gradebook.records import Score
from grading.repair.submission import DOCUMENT

PHOTOGRAPH = re.compile(
    r'(?P<tag><img [^<>]*?src=")data:(?P<kind>image/(?:png|jpe?g|gif|webp));base64,'
    r'(?P<content>[A-Za-z0-9+/=\s]{50000,}+)(?=")'
)
MOST_BYTES = 300_000_000


def other_files(course: Course, assignment: Assignment, student: str, *scores: Score) -> list[Path]:
    """The scans and the like that came with a notebook. A proof may be in any of them."""
    folder = course.submitted(student, assignment.name)
    named = {key for score in scores for key in score.may_be_elsewhere}
    return [
        path
        for key, path in (handed_in(folder) if folder.is_dir() else {}).items()
        if (DOCUMENT.search(key) or key in named) and key not in assignment.files
    ]


@dataclass(frozen=True)
class LinkedFile:
    kind: str
    read: Callable[[], bytes]
    size: int = 0  # in memory


@dataclass
class LinkedFiles:
    """Holds what the latest pages link to, under keys that say nothing of a student."""

    items: dict[str, LinkedFile] = field(default_factory=dict)
    size: int = 0

    def put(self, item: LinkedFile) -> str:
        self.size += item.size
        while self.size > MOST_BYTES and self.items:
            self.size -= self.items.pop(next(iter(self.items))).size
        key = secrets.token_hex(8)
        self.items[key] = item
        return key

    def link_photographs(self, html: Markup, address: Callable[[str], str]) -> Markup:
        """Replace each embedded photograph in sanitised HTML by a link to it."""

        def link(found: re.Match[str]) -> str:
            content = found["content"]
            item = LinkedFile(found["kind"], lambda: base64.b64decode(content + "=="), len(content))
            return found["tag"] + str(escape(address(self.put(item))))

        return Markup(PHOTOGRAPH.sub(link, html))
