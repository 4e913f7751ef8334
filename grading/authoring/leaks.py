"""Ways in which solutions and hidden tests reach the release."""

import json
import re
from collections.abc import Iterator

from grading.assignments.model import RUBRIC_ITEM, RUBRIC_TITLE, Assignment, Cell, Role

MARKER = re.compile(
    r"^\W*(BEGIN|END|START)[\W_]*(SOLUTIONS?|HIDDEN([\W_]*TESTS?)?|MARK(ING)?[\W_]*SCHEME)\W*$",
    re.IGNORECASE | re.MULTILINE,
)
KEY_FILE = re.compile(r"solution|rubric|answers?[\W_]*key", re.IGNORECASE)
TELLING_LENGTH = 40  # shorter code, such as `return x`, turns up by chance


def stray_markers(assignment: Assignment) -> Iterator[str]:
    """Signs that something meant to be secret was left in. These stop a release."""
    for notebook in assignment.notebooks:
        for cell in notebook.cells:
            text = cell.released["source"]
            if marker := MARKER.search(text):
                yield (
                    f"{cell.name}: students would see what follows {marker[0].strip()!r}. Spell "
                    "markers as BEGIN SOLUTION and END SOLUTION, or BEGIN HIDDEN TESTS and END "
                    "HIDDEN TESTS, in an answer or a test cell."
                )
            if cell.role is Role.WRITTEN and RUBRIC_TITLE.search(text) and RUBRIC_ITEM.search(text):
                yield f"{cell.name}: students would see the rubric. Move it above END SOLUTION."
            if re.search(
                r'"\w*(rubric|model_answer)\w*":', json.dumps(cell.released["metadata"]).lower()
            ):
                yield f"{cell.name}: students get its metadata. Move the rubric into the cell."


def given_away(assignment: Assignment) -> Iterator[str]:
    """Secrets that also stand, word for word, somewhere that students can read."""
    cells = [cell for notebook in assignment.notebooks for cell in notebook.cells]
    public = {f"the cell {cell.name}": cell.released["source"] for cell in cells}
    for key, path in assignment.files.items():
        public[f"the file {key}"] = path.read_text(encoding="utf-8", errors="replace")
        if KEY_FILE.search(key):
            yield f"{key}: every file beside a notebook is released. Move it out of source/."
    public = {place: "".join(text.split()) for place, text in public.items()}
    for cell in cells:
        secret = _secret(cell)
        for place, text in public.items() if len(secret) >= TELLING_LENGTH else ():
            if secret in text:
                yield f"{cell.name}: what it hides also stands in {place}. Remove it there."


def _secret(cell: Cell) -> str:
    shown = {line.strip() for line in cell.released["source"].splitlines()}
    lines = RUBRIC_TITLE.split(cell.master["source"])[0].splitlines()
    hidden = (line for line in lines if line.strip() not in shown and not MARKER.match(line))
    return "".join("".join(hidden).split())
