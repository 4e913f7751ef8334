"""A question asked of each row of a table, with that row as the evidence."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from course import engines
from course.answers import Estimate
from course.engines.worlds import Network
from course.language.arrays import Value
from course.language.expressions import Expression
from course.query import Quantity, all_of, check_sampling
from course.solvers import solver

if TYPE_CHECKING:
    import pandas as pd

    from course.scm import SCM

SAMPLES = 10_000


class EachRow:
    """What `model.each_row(frame)` returns. A missing cell counts as not seen.

    Each answer is a table with the frame's index: `estimate`, `standard_error` and `exact`.
    """

    def __init__(self, model: SCM, frame: pd.DataFrame, action: Mapping[str, Value]) -> None:
        self.model, self.frame, self.action = model, frame, action

    def imagine(self, /, **action: Value) -> EachRow:
        """A setting is a value, an expression such as `X + 1`, or a value for each row."""
        self.model._check_settings(action)
        return EachRow(self.model, self.frame, {**self.action, **action})

    @solver
    def E(
        self, quantity: Quantity, *, samples: int = SAMPLES, seed: int | None = 0
    ) -> pd.DataFrame:
        """Each row's expected value."""
        check_sampling(samples, seed)
        return self._means(quantity, lambda x: engines.distribution(x, samples, seed, True).mean)

    @solver
    def P(self, *events: Expression, samples: int = SAMPLES, seed: int | None = 0) -> pd.DataFrame:
        """Each row's probability that all these events hold."""
        check_sampling(samples, seed)
        event = all_of(events, {})
        return self._means(event, lambda x: engines.distribution(x, samples, seed).chance_of(1))

    def _means(self, quantity: Quantity, ask: Callable[[Network], Estimate]) -> pd.DataFrame:
        from course.engines import batch  # It loads pandas, which is slow.

        quantity = self.model._checked(quantity)
        return batch.means(self.model.mechanisms, self.frame, self.action, quantity, ask)
