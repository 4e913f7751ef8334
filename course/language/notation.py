"""Names, values and operators as a reader sees them: in text, in LaTeX and in errors."""

import difflib
import keyword
import re
from collections.abc import Iterable
from numbers import Real

OPERATORS = {
    **{"==": "=", "!=": r"\ne", "<=": r"\le", ">=": r"\ge", "<": r"\lt", ">": r"\gt"},
    **{"&": r"\land", "|": r"\lor", "^": r"\oplus", "*": r"\cdot", "%": r"\bmod"},
}
TIGHTNESS = {"+": 1, "-": 1, "*": 2, "/": 2, "//": 2, "%": 2, "**": 3}


def plain(content: object) -> str:
    """A value for reading: six significant figures, and no trailing zeros.

    >>> plain(0.1 + 0.2), plain(2.0), plain(True), plain("yes")
    ('0.3', '2', '1', 'yes')
    """
    content = content.item() if hasattr(content, "item") else content
    if not isinstance(content, Real):
        return str(content)
    number = float(content) + 0.0  # Adding 0 turns -0 into 0.
    return f"{number:.0f}" if 1e5 <= abs(number) < 1e15 else f"{number:.6g}"


def text(words: str) -> str:
    """Words inside maths. Whatever LaTeX or HTML could act on becomes a space."""
    return r"\text{" + re.sub(r"[^\w .,:;=()/+±'-]|_", " ", words) + "}"


def name(variable: str) -> str:
    r"""
    >>> print(name("U_X"), name("wage"))
    U_{X} \text{wage}
    """
    if re.fullmatch(r"-?[\d.]+", variable):
        return variable
    head, _, tail = variable.partition("_")
    if len(head) == 1 and tail:
        return f"{name(head)}_{{{name(tail)}}}"
    return variable if re.fullmatch(r"[^\W_]\d*", variable) else text(variable)


def value(content: object) -> str:
    shown = plain(content)
    return shown if re.fullmatch(r"-?[\d.]+", shown) else text(shown)


def code(source: str) -> str:
    """A Python expression inside maths, with its names and operators as maths."""
    tokens = re.findall(r"'[^']*'|[\d.]+|\w+|[=!<>]=|\S", source)
    return " ".join(
        text(f" {token} ") if keyword.iskeyword(token) else _token(token) for token in tokens
    )


def _token(token: str) -> str:
    braces = {"{": r"\lbrace", "}": r"\rbrace", "~": r"\lnot", '"': "'"}
    return (OPERATORS | braces).get(token, token if token in "+-/()[],:" else name(token))


def operation(symbol: str, parts: list[str]) -> str:
    if symbol[0].isalpha():
        return rf"\operatorname{{{symbol.replace('_', ' ')}}}({', '.join(parts)})"
    if symbol == "~":
        return rf"\lnot {parts[0]}"
    if symbol == "**":
        return f"{{{parts[0]}}}^{{{parts[1]}}}"
    return f" {OPERATORS.get(symbol, symbol)} ".join(parts)


def needs_brackets(outer: str, position: int, inner: str | None, shown: str) -> bool:
    """Whether the operand at this position, made by `inner`, needs brackets under `outer`."""
    if outer[0].isalpha():
        return False
    if inner is None or inner[0].isalpha():
        return shown.startswith("-") and outer in TIGHTNESS and (position > 0 or outer == "**")
    if inner not in TIGHTNESS or outer in ("~", "&", "|", "^", "**"):
        return True
    return TIGHTNESS[inner] < TIGHTNESS.get(outer, 0) + position * (outer in TIGHTNESS)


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
