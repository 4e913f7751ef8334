"""What an equation is: a Python function with named parents, which gives one unit's value."""

import dis
import inspect
from collections.abc import Callable, Collection, Sequence
from fractions import Fraction
from functools import cached_property, partial

import numpy as np

from course.equations.affine import Affine, NotLinear, has_unknowns
from course.equations.values import as_read_only, as_scalar, same
from course.language.arrays import Column, Value, as_column
from course.language.notation import plain, unknown

RANDOM_NAMES = {"random", "rvs", "binomial", "choice", "integers", "uniform"}
"""An equation that uses one of these is called many times, to catch a rare random outcome."""


class Equation:
    """A function of its parents, whether written with `if`, `and` and `or`, or with NumPy."""

    def __init__(
        self,
        label: str,
        function: Callable[..., Value],
        known: Collection[str],
        strict: bool = True,
    ) -> None:
        function = unvectorised(function)
        self.label, self.function = label, function
        self.parents = _parents(label, function, known)
        self.strict = strict  # Otherwise a failure gives NaN.
        inner = inspect.unwrap(function)
        self._code = getattr(inner.func if isinstance(inner, partial) else inner, "__code__", None)
        self._is_deterministic = self._code is None

    def for_unit(self, values: Sequence[Value]) -> Value:
        """One unit's value. The function may insist on whole numbers, or on arrays."""
        failure: Exception | None = None
        for convert in (self._truth_conversion, as_whole, as_array, as_truth):
            given = values if convert is None else [convert(value) for value in values]
            try:
                result = as_scalar(self._run(given))
            except Exception as error:
                failure = failure or error
                continue
            self._check_deterministic(given, result)
            return result
        if has_unknowns(values):
            raise NotLinear
        if not self.strict:
            return np.nan
        where = ", ".join(f"{k}={plain(v)}" for k, v in zip(self.parents, values, strict=True))
        raise ValueError(
            f"{self.label} fails at {where or 'once'} ({type(failure).__name__}: {failure}). "
            "Make it return one value for every input that can occur."
        ) from failure

    def _run(self, values: Sequence[Value]) -> Value:
        if self._code is None:  # It may be a proxy for another process, which takes plain arrays.
            values = [np.asarray(x) if isinstance(x, Column) else x for x in values]
        return self.function(**dict(zip(self.parents, values, strict=True)))

    def _check_deterministic(self, values: Sequence[Value], result: Value) -> None:
        if self._is_deterministic:
            return
        suspect = self._code and not RANDOM_NAMES.isdisjoint(self._code.co_names)
        for _ in range(2000 if suspect else 2 if isinstance(result, Affine) else 16):
            if not same(as_scalar(self._run(values)), result):
                raise ValueError(
                    f"{self.label} gives different values for the same input. Do not draw random "
                    "numbers inside it: add a noise term to the model, and take it as an argument."
                )
        self._is_deterministic = True

    @cached_property
    def _truth_conversion(self) -> Callable[[Value], Value] | None:
        """How to pass True and False, held as 1 and 0, to code that would get those wrong."""
        if self._code is None:
            return None
        steps = {dis.opname[step] for step in self._code.co_code[::2]}
        has_truth = any(isinstance(constant, bool) for constant in self._code.co_consts)
        if ("IS_OP" in steps and has_truth) or "invert" in self._code.co_names:
            return as_truth  # 1 is not True.
        # ~1 is -2, and NumPy's own True + True is True.
        called = [f for f in map(vars(np).get, self._code.co_names) if isinstance(f, np.ufunc)]
        gives_truth = {"d->?", "dd->?"}  # NumPy's codes for floats in, and a truth value out.
        uses_numpy_truth = any("COMPARE_OP" in steps or gives_truth & set(f.types) for f in called)
        return as_read_only if "UNARY_INVERT" in steps or uses_numpy_truth else None


def as_whole(value: Value) -> Value:
    if isinstance(value, float | Fraction):
        return int(value) if value % 1 == 0 else float(value)
    return value


def as_truth(value: Value) -> Value:
    return bool(value) if isinstance(value, int) and value in (0, 1) else value


def as_array(value: Value) -> Value:
    return value if isinstance(value, Affine) else as_read_only(as_column([value]))


def unvectorised(function: Callable[..., Value]) -> Callable[..., Value]:
    """`np.vectorize` is not needed, hides the arguments, and can cut floats to whole numbers."""
    return function.pyfunc if isinstance(function, np.vectorize) else function


def _parents(label: str, function: Callable[..., Value], known: Collection[str]) -> tuple[str, ...]:
    """The names of the arguments, except settings such as `b` in `lambda X, b=2: b * X`."""
    parents = []
    for name, parameter in inspect.signature(function).parameters.items():
        if parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
            raise ValueError(f"{label} must name each of its parents, as in lambda X, U: X + U.")
        if name in known:
            parents.append(name)
        elif parameter.default is parameter.empty:
            raise ValueError(f"{label} takes {name}. {unknown(name, known)}")
    return tuple(parents)
