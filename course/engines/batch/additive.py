"""The shortcut for tables in which every variable was seen, and has additive noise of its own.

In a linear model the noise cancels: a counterfactual is the row plus total effect times change.
Otherwise the noise is each equation's residual, which is added to the equation's new value.
Any other model raises `NotLinear`, as does a table that may hold an impossible row.
"""

from collections import Counter
from itertools import product

import numpy as np

from course.engines.batch.blocks import Placeholder
from course.engines.worlds import Mechanisms
from course.equations.affine import Affine, NotLinear, slopes_of, substitute
from course.equations.values import take
from course.equations.vectorised import Vectorised
from course.language.arrays import Columns, Value
from course.language.expressions import Action, evaluate

BLOCK = 2**17  # Rows at a time: few enough to stay in the cache, as each call has a fixed cost.


def counterfactuals(model: Mechanisms, columns: Columns, action: Action, size: int) -> Columns:
    """The new column of each variable that the action changes."""
    used = [variable for setting in action.values() for variable in setting.mentioned()]
    if any(x.action or x.name not in columns for x in used) or any(model.inverses.values()):
        raise NotLinear
    settings = {k: evaluate(x, lambda name, _: columns[name]) for k, x in action.items()}
    settings = {k: x.column if isinstance(x, Placeholder) else x for k, x in settings.items()}
    kinds = {np.asarray(x).dtype.kind for x in (*columns.values(), *settings.values())}
    if kinds - set("iuf") or any(np.isnan(x).any() for x in settings.values()):
        raise NotLinear
    if columns.keys() != model.equations.keys() or settings.keys() - columns.keys():
        raise NotLinear
    uses = Counter(parent for equation in model.equations.values() for parent in equation.parents)
    own = {noise for noise in model.noise if uses[noise] == 1}
    try:
        results = _add_effects(_effects(model, own, columns, settings), columns, settings, size)
    except NotLinear:
        results = _add_residuals(model, own, columns, settings, size)
    return results | {name: np.full(size, value) for name, value in settings.items()}


def _effects(model: Mechanisms, own: set[str], columns: Columns, settings: Columns) -> Columns:
    """The total effect of each setting on each variable that it affects."""
    effects: Columns = {}
    for name, equation in model.equations.items():
        if own.isdisjoint(equation.parents):
            raise NotLinear
        line = equation(*(Affine(0, {parent: 1}) for parent in equation.parents))
        if not any(_explains(model, u, line, columns, name) for u in slopes_of(line) if u in own):
            raise NotLinear
        effect = sum(slope * effects[p] for p, slope in line.slopes.items() if p in effects)
        if name in settings or slopes_of(effect):
            effects[name] = Affine(0, {name: 1}) if name in settings else effect
    return {name: effect for name, effect in effects.items() if name not in settings}


def _explains(model: Mechanisms, noise: str, line: Affine, columns: Columns, child: str) -> bool:
    """Whether this noise term can account for every row, so that none is impossible."""
    if model.noise[noise].allows_anything:
        return True
    rest = substitute(line, columns)
    needed = (columns[child] - rest.constant) / line.slopes[noise]
    return rest.slopes.keys() == {noise} and bool(np.all(model.noise[noise].allows(needed)))


def _add_effects(effects: Columns, columns: Columns, settings: Columns, size: int) -> Columns:
    changes = {name: np.subtract(x, columns[name], dtype=float) for name, x in settings.items()}
    results = _empty(list(effects), size)
    for name, result in results.items():
        (cause, slope), *others = effects[name].slopes.items()
        np.multiply(float(slope), changes[cause], out=result)
        for cause, slope in others:
            result += float(slope) * changes[cause]
        result += columns[name]
    return results


def _add_residuals(
    model: Mechanisms, own: set[str], columns: Columns, settings: Columns, size: int
) -> Columns:
    affected: list[str] = []
    for name, equation in model.equations.items():
        if name not in settings and any(p in settings or p in affected for p in equation.parents):
            affected.append(name)
    results = _empty(affected, size)
    imagined = columns | settings | results
    for start, (name, equation) in product(range(0, size, BLOCK), model.equations.items()):
        noise = [parent for parent in equation.parents if parent in model.noise]
        if len(noise) != 1 or noise[0] not in own:
            raise NotLinear
        rows, term = slice(start, start + BLOCK), model.noise[noise[0]]
        seen, (value, slope) = columns[name][rows], _split(equation, noise[0], columns, rows)
        if not (term.allows_anything or np.all(term.allows((seen - value) / slope))):
            raise NotLinear
        if name in results:
            new, new_slope = _split(equation, noise[0], imagined, rows)
            if term.discrete or np.any(new_slope != slope):  # `Blocks` keeps whole numbers whole.
                raise NotLinear
            value = np.subtract(seen, value, out=results[name][rows], dtype=float)
            value += new
        if not np.isfinite(value).all():
            raise NotLinear
    return results


def _split(equation: Vectorised, noise: str, values: Columns, rows: slice) -> tuple[Value, Value]:
    """For an equation `f(parents) + slope * noise`, the values of f, and the slope."""
    given = [Affine(0, {x: 1}) if x == noise else take(values[x], rows) for x in equation.parents]
    try:
        line = equation(*given)
    except ValueError:
        raise NotLinear from None  # Another route will name the row at fault.
    if not isinstance(line, Affine) or not np.all(line.slopes[noise]):
        raise NotLinear
    return line.constant, line.slopes[noise]


def _empty(names: list[str], size: int) -> Columns:
    """One large allocation is much quicker than one for each column."""
    return dict(zip(names, np.empty((len(names), size)), strict=True))
