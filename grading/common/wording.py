"""Phrases that messages share."""

import difflib
from collections.abc import Collection


def some(items: list[str], most: int = 10) -> str:
    """
    >>> some(["a", "b", "c", "d"], 2)
    'a, b and 2 more'
    """
    rest = f" and {len(items) - most} more" if len(items) > most else ""
    return ", ".join(items[:most]) + rest


def suggest(word: str, known: Collection[str]) -> str:
    near = difflib.get_close_matches(word, known, n=1)
    return f"Did you mean {near[0]}?" if near else f"Choose from {', '.join(known)}."
