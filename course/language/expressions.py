"""The language of questions: variables, potential outcomes, and sums and events made of them.

An expression only records what was written. A model or a study gives it values.

>>> X, Y = variables("X Y")
>>> (Y(X=1) == 1) & (Y(X=0) == 0)
(Y(X=1) == 1) & (Y(X=0) == 0)
>>> evaluate(Y(X=1) - Y(X=0), lambda name, action: 5 + 2 * action["X"])
2
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from course.language import notation
from course.language.arrays import Value, widened
from course.language.tolerances import equal

ARITHMETIC: dict[str, Callable[..., Value]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "**": operator.pow,
    "%": operator.mod,
    "//": operator.floordiv,
}
LOGIC: dict[str, Callable[..., Value]] = {
    "&": np.logical_and,
    "|": np.logical_or,
    "^": np.logical_xor,
    "~": np.logical_not,
}
COMPARISONS: dict[str, Callable[..., Value]] = {
    "==": equal,
    "!=": lambda left, right: ~equal(left, right),
    "<": lambda left, right: (left < right) & ~equal(left, right),
    ">": lambda left, right: (left > right) & ~equal(left, right),
    "<=": lambda left, right: (left < right) | equal(left, right),
    ">=": lambda left, right: (left > right) | equal(left, right),
}


def _method(symbol: str, reflected: bool = False) -> Any:
    def method(self: Expression, other: object) -> Expression:
        operands = (self, as_expression(other))
        return Operation(symbol, operands[::-1] if reflected else operands)

    return method


class Expression:
    """Something with a value for each unit: a variable, or what operators make of variables."""

    __add__, __radd__ = _method("+"), _method("+", reflected=True)
    __sub__, __rsub__ = _method("-"), _method("-", reflected=True)
    __mul__, __rmul__ = _method("*"), _method("*", reflected=True)
    __truediv__, __rtruediv__ = _method("/"), _method("/", reflected=True)
    __pow__, __rpow__ = _method("**"), _method("**", reflected=True)
    __mod__, __floordiv__ = _method("%"), _method("//")
    __and__, __rand__ = _method("&"), _method("&", reflected=True)
    __or__, __ror__ = _method("|"), _method("|", reflected=True)
    __xor__, __rxor__ = _method("^"), _method("^", reflected=True)
    __eq__, __ne__ = _method("=="), _method("!=")
    __lt__, __le__, __gt__, __ge__ = _method("<"), _method("<="), _method(">"), _method(">=")

    def same_as(self, other: object) -> bool:
        """Whether two expressions are written alike. The order of the settings does not matter.

        `a == b` builds an event, which is true to Python if the two are the same, and otherwise
        has no truth value until a model is asked. So expressions work in sets and as dictionary
        keys, but `in` on a list or tuple is refused when it meets a different one.

        >>> X, M, Y = variables("X M Y")
        >>> Y(X=1, M=0).same_as(Y(M=0, X=1)), (X + Y).same_as(Y + X)
        (True, False)
        >>> Y(X=1) in {Y(X=0), Y(X=1)}, Y in {Y(X=0), Y(X=1)}
        (True, False)
        """
        return isinstance(other, Expression) and _structure(self) == _structure(other)

    def mentioned(self) -> list[Variable]:
        """Every variable in the expression, those inside an action too."""
        return []

    def under(self, action: Action) -> Expression:
        """The same expression in the world where `action` is taken. A variable's own action wins.

        >>> X, Y = variables("X Y")
        >>> (Y - Y(X=1)).under(as_action({"X": 0}))
        Y(X=0) - Y(X=1)
        """
        return self

    def __hash__(self) -> int:
        return hash(_structure(self))

    def __invert__(self) -> Expression:
        return Operation("~", (self,))

    def __neg__(self) -> Expression:
        return -1 * self

    def __abs__(self) -> Expression:
        return Operation("abs", (self,))

    def __array_ufunc__(self, function: np.ufunc, method: str, *inputs: object) -> Expression:
        """Make `np.exp(Y)` an expression too."""
        symbol = _NUMPY_SYMBOLS.get(function.__name__, function.__name__)
        return Operation(symbol, tuple(map(as_expression, inputs)))

    def __bool__(self) -> bool:
        # Sets and dictionaries ask this of keys with equal hashes. Answering False for two
        # different expressions would let `X == Y and Z == 1` silently drop an event.
        match self:
            case Operation("==" | "!=" as symbol, (left, right)) if left.same_as(right):
                return symbol == "=="
        raise ValueError(
            f"{self} is neither true nor false until a model is asked. Join events with &, | and ~ "
            "instead of `and`, `or` and `not`, and bracket each comparison: (0 < Y) & (Y < 1). "
            "In an equation, list every variable that it uses among its arguments. "
            "To ask whether two expressions are the same, write a.same_as(b)."
        )

    def _repr_latex_(self) -> str:
        return f"${latex(self)}$"


_NUMPY_SYMBOLS = {
    **{"add": "+", "subtract": "-", "multiply": "*", "divide": "/", "power": "**"},
    **{"equal": "==", "not_equal": "!=", "less": "<", "greater": ">"},
    **{"less_equal": "<=", "greater_equal": ">=", "absolute": "abs"},
}


@dataclass(frozen=True, eq=False, repr=False)
class Constant(Expression):
    value: Value

    def __repr__(self) -> str:
        return notation.plain(self.value) if isinstance(self.value, float) else repr(self.value)


@dataclass(frozen=True, eq=False, repr=False)
class Variable(Expression):
    """A variable. Call it to get a potential outcome: `Y(X=0)` is Y had X been 0."""

    name: str
    action: Action

    def __call__(self, /, **action: object) -> Variable:
        return Variable(self.name, {**self.action, **as_action(action)})

    def mentioned(self) -> list[Variable]:
        return [self, *(x for value in self.action.values() for x in value.mentioned())]

    def under(self, action: Action) -> Variable:
        own = {name: value.under(action) for name, value in self.action.items()}
        return Variable(self.name, {**action, **own})

    def __repr__(self) -> str:
        settings = ", ".join(f"{name}={value}" for name, value in self.action.items())
        return f"{self.name}({settings})" if settings else self.name


@dataclass(frozen=True, eq=False, repr=False)
class Operation(Expression):
    symbol: str
    operands: tuple[Expression, ...]

    def mentioned(self) -> list[Variable]:
        return [x for operand in self.operands for x in operand.mentioned()]

    def under(self, action: Action) -> Operation:
        return Operation(self.symbol, tuple(x.under(action) for x in self.operands))

    def __repr__(self) -> str:
        if self.symbol[0].isalpha():
            return f"{self.symbol}({', '.join(map(repr, self.operands))})"
        parts = self.parts(repr)
        return f"~{parts[0]}" if self.symbol == "~" else f" {self.symbol} ".join(parts)

    def parts(self, show: Callable[[Expression], str]) -> list[str]:
        """The operands as text, in brackets where a reader needs them."""
        parts = [show(operand) for operand in self.operands]
        for i, operand in enumerate(self.operands):
            if notation.needs_brackets(self.symbol, i, getattr(operand, "symbol", None), parts[i]):
                parts[i] = f"({parts[i]})"
        return parts


Action = Mapping[str, Expression]
"""The value that an intervention gives to each variable that it sets."""


def _structure(part: object) -> Hashable:
    """An expression as nested tuples, which compare and hash in the ordinary way."""
    match part:
        case Variable(name, action):
            return Variable, name, frozenset((k, _structure(v)) for k, v in action.items())
        case Operation(symbol, operands):
            return Operation, symbol, _structure(operands)
        case Constant(value):
            return Constant, _structure(value)
        case tuple():
            return tuple(map(_structure, part))
        case int() | float() | Fraction():  # As text, since Python gives -1 and -2 the same hash.
            return Fraction, str(part if abs(part) == np.inf else Fraction(part))
    return part


def variables(names: str | Iterable[str]) -> Any:
    """Make the variables to ask questions with. One name gives one variable, not a tuple.

    >>> X, M, Y = variables("X M Y")
    >>> Y(X=1, M=M(X=0)) - Y(X=0)
    Y(X=1, M=M(X=0)) - Y(X=0)
    """
    single = isinstance(names, str)
    listed = names.replace(",", " ").split() if isinstance(names, str) else list(names)
    if not listed:
        raise ValueError('Name at least one variable, as in variables("X Y").')
    made = tuple(Variable(name, {}) for name in listed)
    return made[0] if single and len(made) == 1 else made


def as_expression(value: Value) -> Expression:
    """Wrap a plain value. NaN is refused: it equals nothing, so it would answer silently."""
    if isinstance(value, Expression):
        return value
    if isinstance(value, np.generic | np.ndarray) and value.ndim == 0:
        value = widened(value).item()
    if hasattr(value, "rvs"):
        raise ValueError(
            "Expected one value, not a distribution. To set a variable at random, give the model "
            "a noise term for that, such as Coin, and write do(X=lambda Coin: Coin)."
        )
    if callable(value) or (hasattr(value, "__len__") and not isinstance(value, str | tuple)):
        raise ValueError(
            f"Expected one value or an expression such as X + 1, not a {type(value).__name__}."
        )
    if value is None or (value != value) is not False:
        raise ValueError(f"{value} (missing or NaN) is not a value. Leave out what is not known.")
    return Constant(value)


def as_action(settings: Mapping[str, object]) -> dict[str, Expression]:
    return {name: as_expression(value) for name, value in settings.items()}


def as_events(events: Iterable[object], values: Mapping[str, object]) -> tuple[Expression, ...]:
    """The arguments of `see(Y > 2, X=1)` as events that all hold, with each `&` taken apart."""
    found: list[Expression] = []
    for event in events:
        if not isinstance(event, Expression):
            raise ValueError(
                f"{event!r} is not an event. Write X=1, or a comparison such as Y > 2 "
                'after X, Y = variables("X Y").'
            )
        if isinstance(event, Operation) and event.symbol == "&":
            found += as_events(event.operands, {})
        else:
            found.append(event)
    return (*found, *(Variable(name, {}) == value for name, value in values.items()))


def apply(symbol: str, *operands: Value) -> Value:
    """Carry out one operation on numbers or arrays. In arithmetic, True counts as 1."""
    if symbol in LOGIC:
        return LOGIC[symbol](*operands)
    if symbol in COMPARISONS:
        return COMPARISONS[symbol](*operands)
    function = ARITHMETIC.get(symbol) or getattr(np, symbol)
    return function(*(x * 1 if isinstance(x, np.ndarray | np.bool_) else x for x in operands))


def evaluate(expression: Expression, lookup: Callable[[str, dict[str, Value]], Value]) -> Value:
    """The value of an expression, where `lookup("Y", {"X": 1})` gives that of Y(X=1)."""
    if isinstance(expression, Variable):
        action = {name: evaluate(value, lookup) for name, value in expression.action.items()}
        return lookup(expression.name, action)
    if isinstance(expression, Operation):
        return apply(expression.symbol, *(evaluate(x, lookup) for x in expression.operands))
    assert isinstance(expression, Constant)
    return expression.value


def latex(expression: Expression) -> str:
    """An expression as maths, without the dollars."""
    if isinstance(expression, Variable):
        settings = [f"{notation.name(k)}={latex(v)}" for k, v in expression.action.items()]
        name = notation.name(expression.name)
        return f"{{{name}}}_{{{','.join(settings)}}}" if settings else name
    if isinstance(expression, Operation):
        return notation.operation(expression.symbol, expression.parts(latex))
    assert isinstance(expression, Constant)
    return notation.value(expression.value)
