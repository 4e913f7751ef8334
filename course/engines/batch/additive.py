"""The shortcut for tables in which every variable was seen, and has additive noise of its own.

In a linear model the noise cancels: a counterfactual is the row plus total effect times change.
Otherwise the noise is each equation's residual, which is added to the equation's new value.
Any other model raises `NotLinear`, as does a table that may hold an impossible row.
"""

from collections import Counter

import numpy as np

from course.engines.batch.frames import Placeholder
from course.engines.worlds import Mechanisms, Node
from course.equations import examples
from course.equations.affine import Affine, NotLinear, slopes_of, substitute
from course.equations.values import take
from course.equations.vectorised import Vectorised
from course.language.arrays import Columns, Value
from course.language.expressions import Action, evaluate

BLOCK = 2**17  # Rows at a time: few enough to stay in the cache, as each call has a fixed cost.


def counterfactuals(model: Mechanisms, columns: Columns, action: Action, size: int) -> Columns:
    """The new column of each variable that the action changes."""
    if not size:
        raise NotLinear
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
    typed = {name: model.as_own(name, value) for name, value in settings.items()}
    try:
        results = _add_effects(_effects(model, own, columns, typed), columns, typed, size)
    except NotLinear:
        results = _add_residuals(model, own, columns, typed, size)
    return results | {name: np.full(size, value) for name, value in settings.items()}


def _effects(model: Mechanisms, own: set[str], columns: Columns, settings: Columns) -> Columns:
    """The total effect of each setting on each variable that it affects."""
    effects: Columns = {}
    lines: Columns = {}
    for name, equation in model.equations.items():
        lines[name] = line = equation.trace([Affine(0, {x: 1}) for x in equation.parents])
        if not any(_explains(model, u, line, columns, name) for u in slopes_of(line) if u in own):
            raise NotLinear
        effect = sum(slope * effects[p] for p, slope in line.slopes.items() if p in effects)
        if name in settings or slopes_of(effect):
            effects[name] = Affine(0, {name: 1}) if name in settings else effect
    _confirm(model, lines, effects, columns, settings)
    return {name: effect for name, effect in effects.items() if name not in settings}


def _confirm(
    model: Mechanisms, lines: Columns, effects: Columns, columns: Columns, settings: Columns
) -> None:
    """Check each line by real calls, from end to end of what its parents are in either world."""
    used = {parent for equation in model.equations.values() for parent in equation.parents}
    ends = {x: (columns[x].min(), columns[x].max()) for x in columns if x in used or x in settings}
    reach = {x: max(np.max(to) - ends[x][0], ends[x][1] - np.min(to)) for x, to in settings.items()}
    for name, equation in model.equations.items():
        points = {}
        for i, parent in enumerate(equation.parents):
            order = examples.order(i, 8)
            if parent in model.noise:
                points[parent] = model.noise[parent].probes[order]
                continue
            shift = sum(abs(x) * reach[k] for k, x in slopes_of(effects.get(parent)).items())
            low, high = ends[parent][0] - shift, ends[parent][1] + shift
            points[parent] = low + (high - low) / 63 * order
        lists = [points[parent].tolist() for parent in equation.parents]
        if not equation.confirms(lists, substitute(lines[name], points).tolist()):
            raise NotLinear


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
    for start in range(0, size, BLOCK):
        rows = slice(start, start + BLOCK)
        real, imagined = _World(columns, rows), _World(settings | results, rows)
        for name, equation in model.equations.items():
            noise = [parent for parent in equation.parents if parent in model.noise]
            if len(noise) != 1 or noise[0] not in own:
                raise NotLinear
            term = Node(noise[0], noise=model.noise[noise[0]])
            assert term.noise
            value, slope = real.split(equation, term)
            is_checked = term.noise.allows_anything
            if name in results or not is_checked:
                out = imagined.values[name] if name in results else None
                value = np.subtract(real.values[name], value, out=out, dtype=float)
            if not (is_checked or np.all(term.noise.allows(value / slope))):
                raise NotLinear
            if name in results:
                if term.noise.discrete:  # `Blocks` keeps whole numbers whole.
                    raise NotLinear
                new, new_slope = imagined.split(equation, term, real)
                if np.count_nonzero(new_slope != slope):
                    value *= new_slope / slope
                value += new
                value = value[imagined.ends(name)]
            if not np.isfinite(value).all():
                raise NotLinear
    return results


class _World:
    """A block of rows. The extremes of each column are found once, for all its children."""

    def __init__(self, columns: Columns, rows: slice) -> None:
        self.values = {name: take(column, rows) for name, column in columns.items()}
        self._ends: dict[str, list[int]] = {}

    def ends(self, name: str) -> list[int]:
        if name not in self._ends:
            self._ends[name] = examples.extremes([self.values[name]])
        return self._ends[name]

    def split(
        self, equation: Vectorised, noise: Node, real: "_World | None" = None
    ) -> tuple[Value, Value]:
        """For an equation `f(parents) + slope * noise`, the values of f, and the slope.

        A variable that is not in this world is as in the real one.
        """
        values, ends = [], []
        for name in equation.parents:
            world = real if real and name not in self.values else self
            values.append(Affine(0, {noise: 1}) if name == noise.name else world.values[name])
            ends += [] if name == noise.name else world.ends(name)
        line = equation(*values, strict=False, ends=ends)
        if not isinstance(line, Affine) or np.count_nonzero(line.slopes[noise] == 0):
            raise NotLinear
        return line.constant, line.slopes[noise]


def _empty(names: list[str], size: int) -> Columns:
    """One large allocation is much quicker than one for each column."""
    return dict(zip(names, np.empty((len(names), size)), strict=True))
