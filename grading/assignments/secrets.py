"""What an assignment hides from students, and how to know it in another file."""

import html
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cache
from pathlib import Path
from urllib.parse import unquote

from grading.assignments.contents import Closed, contents
from grading.assignments.model import LABEL, Assignment, Cell, Json, Notebook

MARKER = re.compile(
    r"^[^\w\n]*(?:[#=%-] *(?i:begin|start|end)|BEGIN|START|END)(?:[^\w\n]|_)*"
    r"(?i:solutions?|hidden(?:[ _-]*tests?)?|mark(?:ing)?[ _-]*scheme)[^\w\n]*$",
    re.MULTILINE,
)
HIDDEN_TESTS = re.compile(r"(?m)^.*BEGIN HIDDEN TESTS(?s:.*?)END HIDDEN TESTS.*\n?")
ESCAPE = re.compile(r"\\+(?:u([0-9a-fA-F]{4})|([nr])|t)")
TAG = re.compile(r"</?[A-Za-z][^<>\n]*>")
# What Markdown, JSON, typesetting or another encoding adds or changes.
LAYOUT = re.compile("[\\s#*_`$\\\\\"'\x80-\u036f\u2000-\u2bff\ud800-\udfff\U00010000-\U0010ffff]+")
BULLET = re.compile(r"^\s*(?:[-+]|\d+\.) ")
IMPORT = re.compile(r"\s*(?:import|from \S+ import) ")
DEFINITION = re.compile(r"^\s*(?:def|class) .*", re.MULTILINE)


class Kind(StrEnum):
    SOLUTION = "solution"
    TEST = "hidden test"
    RUBRIC = "rubric"
    PICTURE = "attached picture"


# Less text than this, such as `return x`, turns up by chance.
TELLING_LENGTH = {Kind.SOLUTION: 36, Kind.TEST: 20, Kind.RUBRIC: 20, Kind.PICTURE: 20}
TELLING_SHARE, AMPLE_LENGTH = 0.6, 300


@dataclass(frozen=True)
class Secret:
    """Lines that one cell hides, each as `bare` gives it."""

    assignment: str
    cell: str
    kind: Kind
    lines: tuple[str, ...]
    definitions: tuple[str, ...] = ()  # beside its own `def` line, even a short body tells

    def __str__(self) -> str:
        return f"the {self.kind} of {self.cell} in {self.assignment}"

    def without(self, shown: str) -> "Secret":
        """A line that students are given anyway is no secret."""
        return replace(self, lines=tuple(line for line in self.lines if line not in shown))

    def is_in(self, text: str) -> bool:
        """Whether this bare text holds most of the lines, or a long run of them."""
        total = left = sum(map(len, self.lines))
        enough = min(TELLING_SHARE * total, AMPLE_LENGTH)
        for line in self.lines:
            left -= 0 if line in text else len(line)
            if left < enough:
                return False
        named = (definition in text for definition in self.definitions)
        return left >= TELLING_LENGTH[self.kind] or (left > 0 and any(named))


def readable(content: bytes) -> str:
    """The text of a script, notebook or web page. Without its zero bytes, UTF-16 reads too."""
    text = content.replace(b"\0", b"").decode("utf-8", "ignore")
    text = ESCAPE.sub(lambda m: chr(int(m[1], 16)) if m[1] else "\n" if m[2] else " ", text)
    return TAG.sub("", html.unescape(TAG.sub("", text)))


def bare(text: str) -> str:
    r"""What is left of readable text, however it was laid out.

    >>> bare(readable(b'<b>if</b> a &lt; b:\\n  # so')), bare("if a < b:  # So")
    ('ifa<b:so', 'ifa<b:so')
    """
    return LAYOUT.sub("", text).lower()


def bare_source(source: str) -> str:
    return bare(readable(source.encode(errors="ignore")))


def shown_in(assignment: Assignment, *, solved: bool = False) -> str:
    """The bare text and pictures of the cells that go out."""
    parts = []
    for cell, text in outgoing(assignment, solved=solved):
        attached = shown_attachments(cell.master.get("attachments", {}), text)
        parts += [bare_source(text), *_pictures(attached)]
    return "\n".join(parts)


def outgoing(assignment: Assignment, *, solved: bool = False) -> Iterator[tuple[Cell, str]]:
    """Each cell with its text as students get it: released, or with the model answer."""
    for notebook in assignment.notebooks:
        answers = model_answers(notebook) if solved else {}
        for cell in notebook.cells:
            yield cell, answers.get(cell.name, str(cell.released["source"]))


def secrets_of(assignment: Assignment) -> Iterator[Secret]:
    for notebook in assignment.notebooks:
        solutions = model_answers(notebook)
        for cell in notebook.cells:
            definitions = DEFINITION.findall(cell.master["source"]) if cell.is_answer else []
            for kind, lines in _hidden(cell, solutions.get(cell.name, "")).items():
                ordered = tuple(sorted(lines, key=len, reverse=True))
                yield Secret(
                    assignment.name, cell.name, kind, ordered, tuple(map(bare_source, definitions))
                )


def model_answers(notebook: Notebook) -> dict[str, str]:
    """An answer that a person marks may hold hidden tests too."""
    return {name: HIDDEN_TESTS.sub("", text) for name, text in notebook.solutions.items()}


def shown_attachments(attachments: Json, source: str) -> Json:
    """Those that this text of the cell still links to."""
    text = unquote(source)
    return {name: data for name, data in attachments.items() if f"attachment:{name}" in text}


def _pictures(attachments: Json) -> set[str]:
    return {bare("".join(data)) for bundle in attachments.values() for data in bundle.values()}


def _hidden(cell: Cell, solution: str) -> dict[Kind, set[str]]:
    if cell.master["source"] == cell.released["source"]:
        return {}
    attached, kept = (_pictures(c.get("attachments", {})) for c in (cell.master, cell.released))
    hidden = _lines(cell.master["source"]) - _lines(cell.released["source"])
    solved = hidden & _lines(solution)
    other = Kind.TEST if cell.is_code and cell.nbgrader.get("grade") else Kind.RUBRIC
    found = {
        Kind.SOLUTION: solved,
        other: hidden - solved,
        Kind.PICTURE: attached - kept,
    }
    return {kind: lines for kind, lines in found.items() if lines}


def _lines(source: str) -> set[str]:
    lines = (line for line in source.splitlines() if not (MARKER.match(line) or IMPORT.match(line)))
    # A rubric item's label is no secret, and a copy of the item may lack it.
    return {bare_source(LABEL.sub("", BULLET.sub("", line))) for line in lines} - {""}


def is_source_notebook(text: str) -> bool:
    """nbgrader puts a checksum on each answer cell that it has emptied."""
    return "gradeid:" in text and "solution:true" in text and "checksum:" not in text


@cache
def without_copies(assignment: Assignment) -> dict[str, Path]:
    """The files for a student's working folder: all but copies of the source notebooks."""
    if not assignment.files:
        return {}
    shown = shown_in(assignment)
    secrets = [secret.without(shown) for secret in secrets_of(assignment)]

    def is_copy(key: str, path: Path) -> bool:
        with suppress(Closed):  # it may be data that right answers need
            for _, content in contents(key, path.read_bytes()):
                if "grade_id" in (text := readable(content)) or MARKER.search(text):
                    text = bare(text)
                    if any(secret.is_in(text) for secret in secrets):
                        return True
        return False

    return {key: path for key, path in assignment.files.items() if not is_copy(key, path)}
