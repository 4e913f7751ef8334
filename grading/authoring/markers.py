"""Signs, in a cell that goes out, that something meant to be hidden was left in."""

import difflib
import json
import re
from collections.abc import Iterator

from grading.assignments.model import RUBRIC_ITEM, RUBRIC_TITLE, Cell
from grading.assignments.secrets import MARKER

PUBLIC = "public"  # the tag of a cell that is meant to show what looks like a secret
RUBRIC_HEADING = re.compile(
    r"^[#*_ ]*(?:(?:grading|marking|scoring) )?"
    r"(?:rubrics?|(?:mark|marking|grading) (?:scheme|guide|notes?))"
    r"[*_ ]*(?:\(.*\))?[*_ ]*(?::|$)",
    re.IGNORECASE | re.MULTILINE,
)
REGIONS = ("SOLUTION", "HIDDEN TESTS", "MARK SCHEME")
SPELLING = (
    "Spell markers as BEGIN SOLUTION and END SOLUTION, or BEGIN HIDDEN TESTS and END HIDDEN "
    "TESTS, in an answer or a test cell."
)


def left_in(cell: Cell, text: str) -> Iterator[str]:
    """`text` is the cell as it would go out: released, or with its model answer."""
    if PUBLIC in cell.tags:
        return
    if marker := next(filter(_is_marker, text.splitlines()), None):
        yield f"{cell.name}: students would see what follows {marker.strip()!r}. {SPELLING}"
    elif region := _never_begun(cell, text):
        yield f"{cell.name}: students would see what comes before END {region}. {SPELLING}"
    if _shows_rubric(cell, text):
        yield (
            f"{cell.name}: students would see the rubric. Move it above END SOLUTION, under a "
            f"line that says only **Rubric**, or tag the cell `{PUBLIC}`."
        )
    if re.search(r'"\w*(rubric|model_answer)\w*":', json.dumps(cell.released["metadata"]).lower()):
        yield f"{cell.name}: students get its metadata. Move the rubric into the cell."


def _is_marker(line: str) -> bool:
    """
    >>> [_is_marker(line) for line in ("# BEGN HIDEN TESTS", "# Start your solution here")]
    [True, False]
    """
    words = re.findall(r"[a-z]+", line.lower())
    is_code = not (line.isupper() or line.lstrip().startswith(("#", "=", "<!--")))
    if is_code or len(words) < 2:
        return bool(MARKER.match(line))
    if _is_near(words[0], "begin", "start") and _is_near(words[1], "hidden"):
        return True
    rest = [word for word in words if not _is_near(word, "begin", "start")]
    named = _is_near("".join(rest), "solution", "hiddentests", "markscheme")
    return (named and len(rest) < len(words)) or bool(MARKER.match(line))


def _is_near(word: str, *meant: str) -> bool:
    fitting = [other for other in meant if abs(len(other) - len(word)) <= 2]
    return bool(difflib.get_close_matches(word, fitting, cutoff=0.8))


def _never_begun(cell: Cell, text: str) -> str:
    """nbgrader drops an END that has no BEGIN, and keeps the lines above it."""
    for region in REGIONS:
        for part in cell.master["source"].split(f"END {region}")[:-1]:
            above = "\n".join(part.split("\n")[1:-1]).strip()
            if f"BEGIN {region}" not in part and above and above in text:
                return region
    return ""


def _shows_rubric(cell: Cell, text: str) -> bool:
    if RUBRIC_TITLE.search(text) and RUBRIC_ITEM.search(text):
        return True
    if not cell.is_answer:
        return False
    # What stands above the solution is the question, which may say how it is marked.
    source = cell.master["source"]
    question, below = source.partition("BEGIN SOLUTION")[0], source.split("END SOLUTION")[1:]
    question = question if below else ""
    headings = [each[0] for each in RUBRIC_HEADING.finditer(text) if each[0] not in question]
    items = RUBRIC_ITEM.findall(below[-1]) if below else []
    return bool(headings) or any(words in text and len(words.split()) > 1 for _, words in items)
