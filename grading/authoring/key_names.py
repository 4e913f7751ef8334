"""Know an answer key by its name, since its content may match no cell."""

import re
from collections.abc import Iterable

KEY = re.compile(
    r"solutions?|solns?|sols|solved|answers|answerkeys?|answersheet|rubrics?|hiddentests?"
    r"|mark(ing)?(scheme|guide)|(solutions?|answers|grading)keys?|modelanswer"
)
# Words that say whose key it is. Any other, as in `saline_solution.csv`, makes it something else.
FILLER = re.compile(
    r"\d+|[a-z]|hw|homework|assignment|ps|pset|set|lab|week|unit|ex|exercises?|exam|quiz|midterm"
    r"|questions?|tasks?|problems?|part|final|model|reference|ref|official|correct|expected|full"
    r"|instructors?|teachers?|ta|staff|master|grading|my|our|old|new|copy|backup|bak|private"
    r"|secret|all|the|to|for|with|and|of|notes?"
)


def names_a_key(path: str, titles: Iterable[str]) -> bool:
    """Whether a file, or a folder on its path, is named as the key to one of these titles.

    >>> [names_a_key(path, ["warm-up"]) for path in ("WarmUp_AnswerKey.pdf", "solutions/a.py")]
    [True, True]
    >>> [names_a_key(path, []) for path in ("resolution.csv", "solution_concentration.csv")]
    [False, False]
    """
    own = {word for title in titles for word in (*_words(title), "".join(_words(title)))}
    for part in path.split("/"):
        words = _words(re.sub(r"(?<=.)(\.\w{1,5})+~?$", "", part))
        rest = [w for w in words if KEY.fullmatch(w) or not (w in own or FILLER.fullmatch(w))]
        if KEY.fullmatch("".join(rest)) or (rest and all(map(KEY.fullmatch, rest))):
            return True
        if rest in (["key"], ["answer"]) and len(words) > 1:  # `hw1_key.py`, but not `key.csv`
            return True
    return False


def _words(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"\d+|[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)]
