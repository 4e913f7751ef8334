"""Multivariate normal noise, rewritten as independent standard normal terms.

An equation still takes the whole vector, as in `lambda U: U[0]`. U's terms are U_z0, U_z1, ...
"""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from course.equations.parents import bind, with_parents
from course.language.arrays import Value


def with_scalar_noise(parts: dict[str, Any]) -> dict[str, Any]:
    """The parts of a model, with each vector of noise replaced."""
    from scipy import stats

    # SciPy does not export this class.
    vectors = {
        name: _Vector(name, part)
        for name, part in parts.items()
        if type(part).__name__ == "multivariate_normal_frozen"
    }
    if not vectors:
        return parts
    found: dict[str, Any] = {}
    for name, part in parts.items():
        if name in vectors:
            if taken := parts.keys() & vectors[name].terms:
                raise ValueError(f"Rename {min(taken)}: the terms of {name} need that name.")
            found |= dict.fromkeys(vectors[name].terms, stats.norm())
        elif callable(part) and not hasattr(part, "rvs"):
            parents, call = bind(f"The equation for {name}", part, parts)
            found[name] = _rewritten(parents, call, vectors) if vectors.keys() & parents else part
        else:
            found[name] = part
    return found


class _Vector:
    """`mean + factor @ terms`, where the factor is a square root of the covariance."""

    def __init__(self, name: str, distribution: Any) -> None:
        try:
            factor = np.linalg.cholesky(distribution.cov)
        except np.linalg.LinAlgError:  # Some components are functions of the others.
            variances, axes = np.linalg.eigh(distribution.cov)
            kept = variances > 1e-12 * variances.max()
            factor = axes[:, kept] * np.sqrt(variances[kept])
        self.mean, self.factor = distribution.mean.tolist(), factor.tolist()
        self.terms = [f"{name}_z{i}" for i in range(factor.shape[1])]

    def value(self, values: Mapping[str, Value]) -> np.ndarray:
        components = [
            sum((x * values[term] for x, term in zip(row, self.terms, strict=True) if x), mean)
            for mean, row in zip(self.mean, self.factor, strict=True)
        ]
        is_plain = all(type(x) is float for x in components)
        return np.fromiter(components, float if is_plain else object, len(components))


def _rewritten(
    parents: tuple[str, ...], call: Callable[..., Value], vectors: Mapping[str, _Vector]
) -> with_parents:
    names = [name for x in parents for name in (vectors[x].terms if x in vectors else [x])]

    def equation(*given: Value) -> Value:
        values = dict(zip(names, given, strict=True))
        return call(*(vectors[x].value(values) if x in vectors else values[x] for x in parents))

    return with_parents(names, equation)
