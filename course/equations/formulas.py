"""Equations and noise as a reader would write them. Only for showing: no answer depends on it."""

import ast
import inspect
from collections.abc import Mapping
from contextlib import suppress

from course.equations.equation import Equation
from course.equations.noise import Frozen
from course.language import notation
from course.language.expressions import Expression, Variable, as_expression, latex


class _Symbol(Variable):
    """Never the same as another, so that `1 if X == M else 0` prints in full when both are 2."""

    def same_as(self, other: object) -> bool:
        return False


def formula(name: str, equation: Equation, known: Mapping[str, object]) -> tuple[str, str]:
    """The right-hand side as text and as LaTeX, with numbers in place of the known parents."""
    # Wrap known values as symbols, so that `2 + 3` prints unevaluated.
    shown = {p: notation.plain(known[p]) if p in known else p for p in equation.parents}
    with suppress(Exception):
        traced = equation.call(*(_Symbol(shown[p], {}) for p in equation.parents))
        if isinstance(traced, Expression | int | float) or not equation.parents:
            return str(as_expression(traced)), latex(as_expression(traced))
    with suppress(OSError, TypeError, ValueError, SyntaxError):
        text = _source(equation, shown)
        return text, notation.code(text)
    arguments = ", ".join(map(notation.name, shown.values()))
    return f"f_{name}({', '.join(shown.values())})", f"f_{{{notation.name(name)}}}({arguments})"


def _source(equation: Equation, shown: Mapping[str, str]) -> str:
    """The body of a lambda that branches, if it can be told apart from others on its line."""
    function = inspect.unwrap(equation.function)
    lines, _ = inspect.findsource(function)
    [body] = [
        node.body
        for node in ast.walk(ast.parse("".join(lines)))
        if isinstance(node, ast.Lambda)
        and node.lineno == function.__code__.co_firstlineno
        and tuple(argument.arg for argument in node.args.args) == equation.parents
    ]
    for node in ast.walk(body):
        if isinstance(node, ast.Name):
            text = shown.get(node.id, node.id)
            node.id = f"({text})" if text.startswith("-") else text
    return ast.unparse(body)


def law(distribution: Frozen) -> str:
    """A SciPy distribution as it was written.

    >>> from scipy.stats import norm
    >>> law(norm(0, scale=2))
    'norm(0, scale=2)'
    """
    if not hasattr(distribution, "rvs"):
        return " ".join(str(distribution).split())
    family: Frozen = getattr(distribution, "dist", distribution)
    settings = [notation.plain(value) for value in getattr(distribution, "args", ())]
    settings += [f"{k}={notation.plain(v)}" for k, v in getattr(distribution, "kwds", {}).items()]
    if hasattr(family, "xk"):
        pairs = [f"{notation.plain(x)}: {p:.3g}" for x, p in zip(family.xk, family.pk, strict=True)]
        return f"discrete({', '.join(pairs[:8] + ['...'] * (len(pairs) > 8) + settings)})"
    return f"{family.name}({', '.join(settings)})"
