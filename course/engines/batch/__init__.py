"""Answers for every row of a table, by the quickest route that applies.

`additive` takes models with additive noise, and `blocks` most others, many rows at a time. Each
row that they leave unanswered becomes a query of its own.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import partial

import numpy as np
import pandas as pd

from course import engines
from course.answers import Estimate
from course.engines.batch import additive
from course.engines.batch.blocks import Blocks
from course.engines.batch.frames import Part, Table
from course.engines.rows import Random
from course.engines.sampled import Seed, generator
from course.engines.worlds import Mechanisms, Network
from course.equations.affine import NotLinear
from course.equations.values import take
from course.language.arrays import Columns, Value, store
from course.language.expressions import Action, Expression, Variable


@np.errstate(all="ignore")
def counterfactuals(
    model: Mechanisms, frame: pd.DataFrame, action: Mapping[str, Value], seed: Seed
) -> pd.DataFrame:
    table = Table(model, frame, action)
    if not table.missing:
        with suppress(NotLinear):
            return table.updated(
                additive.counterfactuals(model, table.seen, table.action, len(frame))
            )
    random = None if seed is None else generator(seed)
    results: Columns = {}
    for part in table.parts():
        # A missing cell stays so, unless it is set or drawn.
        names = {**(table.seen if random else part.seen), **part.action}
        for name, column in _counterfactuals(model, table, part, list(names), random).items():
            if table.missing:
                whole = results[name] if name in results else table.copy_of(name)
                column = store(whole, part.rows, column)
            results[name] = column
    return table.updated(results, is_filled=random is not None)


@np.errstate(all="ignore")
def means(
    model: Mechanisms,
    frame: pd.DataFrame,
    action: Mapping[str, Value],
    quantity: Expression,
    ask: Callable[[Network], Estimate],
) -> pd.DataFrame:
    """The mean of the quantity given each row. `ask` answers for a row that needs a query."""
    table = Table(model, frame, action)
    estimates, errors, exact = np.empty(len(frame)), np.zeros(len(frame)), np.ones(len(frame), bool)
    for part in table.parts():
        blocks = Blocks(model, part.seen, [quantity.under(part.action)])
        estimates[part.rows], answered = blocks.means(len(part.rows))
        alone = partial(_mean, model, quantity, ask)
        for rows, answer in _each_alone(table, part, ~answered, alone):
            at = part.rows[rows]
            estimates[at], errors[at], exact[at] = answer, answer.standard_error, answer.exact
    return pd.DataFrame(
        {"estimate": estimates, "standard_error": errors, "exact": exact}, frame.index
    )


def _counterfactuals(
    model: Mechanisms, table: Table, part: Part, names: list[str], random: Random
) -> Columns:
    """The new columns of the variables that change."""
    blocks = Blocks(model, part.seen, [Variable(name, part.action) for name in names])
    changed = {
        k: x for k, x in zip(names, blocks.targets, strict=True) if x is not blocks.real.get(k)
    }
    columns, answered = blocks.values(list(changed.values()), len(part.rows), random)
    alone = partial(_ask, model, list(changed), random)
    for rows, answers in _each_alone(table, part, ~answered, alone):
        columns = [store(x, rows, answer) for x, answer in zip(columns, answers, strict=True)]
    return dict(zip(changed, columns, strict=True))


def _each_alone(
    table: Table, part: Part, which: np.ndarray, ask: Callable[..., Value]
) -> Iterator[tuple[list[int], Value]]:
    """Ask once for each group of equal rows."""
    for rows, evidence, action in part.groups(which):
        try:
            yield rows, ask(evidence, action, len(rows))
        except ValueError as error:
            raise ValueError(f"Row {table.frame.index[part.rows[rows[0]]]}: {error}") from error


def _mean(
    model: Mechanisms,
    quantity: Expression,
    ask: Callable[[Network], Estimate],
    evidence: list[Expression],
    action: Action,
    _: int,
) -> Estimate:
    return ask(Network(model, evidence, [quantity.under(action)]))


def _ask(
    model: Mechanisms,
    names: list[str],
    random: Random,
    evidence: list[Expression],
    action: Action,
    count: int,
) -> list[Value]:
    targets = [Variable(name, action) for name in names]
    if random or not targets:
        return engines.draw(Network(model, evidence, targets), count, random or 0)
    answers = []
    for target in targets:
        found = engines.distribution(Network(model, evidence, [target]), samples=10_000)
        if not (found.exact and found.discrete and len(found.probabilities) == 1):
            raise ValueError(
                f"its values do not fix {target}. Add seed=0 to draw one possibility for each row, "
                f"or ask for each row's mean: each_row(frame).imagine(...).E({target.name})."
            )
        answers.append(take(found.values, 0))
    return answers
