"""Errors for misspelt names."""

import difflib
from collections.abc import Iterable


def unknown(name: object, known: Iterable[object], what: str = "variable") -> ValueError:
    """The error for a misspelt name, which suggests the nearest right one.

    >>> print(unknown("wage", ["Wage", "School"]))
    There is no variable 'wage'. Did you mean 'Wage'? Choose from: Wage, School.
    """
    names = [str(each) for each in known]
    spellings = {each.casefold(): each for each in names}
    near = difflib.get_close_matches(str(name).casefold(), spellings, n=1, cutoff=0.5)
    guess = f" Did you mean {spellings[near[0]]!r}?" if near else ""
    choices = ", ".join(names[:20]) + (", ..." if len(names) > 20 else ".")
    return ValueError(f"There is no {what} {name!r}.{guess} Choose from: {choices}")
