"""Declared inverses: how to get an equation's noise back from its value."""

from collections.abc import Callable, Sequence

import numpy as np

from course.equations.affine import Affine, NotLinear, substitute
from course.equations.equation import unvectorised
from course.equations.values import size_of, take
from course.equations.vectorised import Vectorised
from course.language.arrays import Value, spread
from course.language.notation import plain, unknown
from course.language.tolerances import equal


class invertible:
    """An equation together with its solution for the noise.

    Evidence on a continuous variable fixes its noise. The library solves for the noise itself
    where the equation is linear in it; otherwise, say how:

    >>> from scipy.stats import norm
    >>> from course import SCM
    >>> growth = invertible(lambda X, U: np.exp(X + U), U=lambda X, Y: np.log(Y) - X)
    >>> model = SCM(U_X=norm(), U=norm(), X=lambda U_X: U_X, Y=growth)
    >>> model.see(X=1, Y=np.e**3).imagine(X=-2).E("Y")
    1 (exact)
    """

    def __init__(self, equation: Callable[..., Value], /, **inverses: Callable[..., Value]) -> None:
        if not inverses or not all(map(callable, (equation, *inverses.values()))):
            raise ValueError(
                "Give the equation, then its inverse under the name of its noise: "
                "invertible(lambda X, U: X * U, U=lambda X, Y: Y / X)."
            )
        equation = unvectorised(equation)
        self.__wrapped__, self.inverses = equation, inverses

    def __call__(self, *args: Value, **parents: Value) -> Value:
        return self.__wrapped__(*args, **parents)


class Inverse:
    """The solution of one equation for one of its parents, which is checked before it is used."""

    def __init__(self, name: str, equation: Vectorised, parent: str, solution: Callable) -> None:
        if parent not in equation.parents:
            error = unknown(parent, equation.parents, "argument")
            raise ValueError(f"The inverse of {name} must solve for one of its arguments. {error}")
        self.name, self.parent, self.position = name, parent, equation.parents.index(parent)
        # The inverse's arguments are the equation's, with the result in place of the unknown.
        self.names = self._with(equation.parents, name)
        self.forward = equation
        self.backward = Vectorised(f"The inverse of {name}", solution, self.names)

    def applies(self, values: Sequence[Value]) -> bool:
        """Whether this parent is the only unknown one."""
        return [i for i, x in enumerate(values) if isinstance(x, Affine)] == [self.position]

    def solve(self, values: Sequence[Value], seen: Value) -> Value:
        """The parent's value, or NaN where none gives `seen`."""
        if np.any(self.verify(values, seen)):
            raise NotLinear  # A whole range of noise gives this value.
        found = self._backward(values, seen)
        reached = self._forward(values, found)
        reached = np.isclose(reached, seen, rtol=1e-7, atol=0) | equal(reached, seen)
        return np.where(reached & np.isfinite(found), found, np.nan)[()]

    def verify(self, values: Sequence[Value], seen: Value) -> np.ndarray:
        """Check the round trip from many noise values. Says where the result is flat at `seen`."""
        rows = np.arange(256) % (size_of([*values, seen]) or 1)
        values, seen = [take(value, rows) for value in values], take(seen, rows)
        line, random = values[self.position], np.random.default_rng(0)
        probes = {u: random.permutation(np.tile(u.noise.probes, 4)) for u in line.slopes}
        start = substitute(line, probes)
        result = self._forward(values, start)
        end = self._backward(values, result)
        margin = 1e-5 * (abs(start) + start.std())
        flat = np.isclose(self._forward(values, start + margin), result, rtol=1e-13, atol=0)
        wrong = np.isfinite(result) & ~flat & ~(abs(end - start) <= margin)
        if wrong.any():
            row = int(wrong.argmax())
            given = zip(self.forward.parents, self._with(values, start), strict=True)
            where = ", ".join(f"{name}={plain(take(value, row))}" for name, value in given)
            raise ValueError(
                f"The inverse of {self.name} is wrong: {where} gives {self.name}="
                f"{plain(result[row])}, from which it finds {self.parent}={plain(end[row])}. Solve "
                f"the equation for {self.parent} again. If two values of {self.parent} give the "
                f"same {self.name}, there is no inverse: give a range as evidence instead."
            )
        return flat & equal(result, seen)

    def slope(self, values: Sequence[Value], at: Value) -> Value:
        """The Jacobian, by central differences with shrinking steps. NaN unless they converge."""
        terms = values[self.position].slopes.items()
        width = sum(np.mean(abs(slope)) * unknown.noise.width for unknown, slope in terms)
        steps = [(abs(at) + 3e-3 * width) * 10.0**-power for power in range(1, 11)]
        rises = [self._forward(values, at + h) - self._forward(values, at - h) for h in steps]
        slopes = np.array([rise / (2 * h) for rise, h in zip(rises, steps, strict=True)])
        changes = np.nan_to_num(abs(np.diff(slopes, axis=0) / slopes[1:]), nan=np.inf)
        # Rounding can make two tiny steps agree by luck, so those pay a penalty.
        best = (changes.T + 1e-16 * 10.0 ** np.arange(2, 11)).T.argmin(axis=0)[None]
        coarse, fine = (np.take_along_axis(slopes, best + i, axis=0)[0] for i in (0, 1))
        return np.where(abs(fine - coarse) <= 1e-4 * abs(fine), fine + (fine - coarse) / 99, np.nan)

    def _forward(self, values: Sequence[Value], parent: Value) -> Value:
        return _numbers(self.forward, self._with(values, parent), parent)

    def _backward(self, values: Sequence[Value], result: Value) -> Value:
        given = dict(zip(self.names, self._with(values, result), strict=True))
        return _numbers(self.backward, [given[name] for name in self.backward.parents], result)

    def _with(self, values: Sequence[Value], replacement: Value) -> list[Value]:
        return [replacement if i == self.position else x for i, x in enumerate(values)]


def _numbers(equation: Vectorised, values: list[Value], like: Value) -> Value:
    result, size = equation(*values, strict=False), size_of([like])
    return np.asarray(spread(result, size) if size else result, float)[()]
