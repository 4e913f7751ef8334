"""A person as a download or a roster gives them: ids of several kinds, and perhaps a name."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass

Key = tuple[str, str]
"""A kind of id and its value."""

ANY = "id"  # a folder's name or a plain roster's id, which may be of any kind below
LMS, LOGIN, NUMBER, EMAIL = "lms", "login", "number", "email"
PARTICIPANT = "participant in "  # followed by the one assignment in which the id holds


@dataclass(frozen=True)
class Person:
    """Someone named in a download or a roster. The first key is the surest."""

    keys: tuple[Key, ...]
    first_name: str = ""
    last_name: str = ""
    by_name: bool = False  # Brightspace's download and grade sheet may share no id

    @property
    def name(self) -> str:
        return f"{self.first_name} {self.last_name}".strip()


def plain(value: str) -> str:
    """An id as it is compared, whatever a spreadsheet did to it.

    >>> plain("#00123"), plain("123.0"), plain(" Ada@Example.org")
    ('123', '123', 'ada@example.org')
    """
    value = unicodedata.normalize("NFKC", value).strip().lstrip("#'").casefold()
    number = re.fullmatch(r"0*(\d+)(\.0+)?", value)
    return number[1] if number else value


def name_words(name: str) -> tuple[str, ...]:
    letters = unicodedata.normalize("NFKD", name.casefold())
    bare = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return tuple(sorted(re.findall(r"[^\W_]+", bare)))


def spellings(name: str, keys: Iterable[Key]) -> set[tuple[str, ...]]:
    """Some Brightspace sites put the username beside the name."""
    logins = [value for kind, value in keys if kind == LOGIN]
    return {name_words(f"{name} {login}") for login in ["", *logins]} if name else set()
