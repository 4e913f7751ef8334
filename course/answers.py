"""A number that knows how it was found."""

import math
from typing import Self

from course.language import notation


class Estimate(float):
    """An answer. It works as a float, and says whether it is exact.

    A sampled answer has a standard error, and an effective sample size: the number of independent,
    equally weighted units that would be as informative as the weighted ones behind it.

    >>> Estimate(0.5), Estimate(0.5) * 2
    (0.5 (exact), 1.0)
    >>> Estimate(0.90612, standard_error=0.0023, effective_sample_size=16600)
    0.9061 ± 0.0023 (sampled; effective sample size 16,600)
    """

    standard_error: float
    effective_sample_size: float

    def __new__(
        cls, value: float, standard_error: float = 0.0, effective_sample_size: float = math.inf
    ) -> Self:
        estimate = super().__new__(cls, value)
        estimate.standard_error = float(standard_error)
        estimate.effective_sample_size = float(effective_sample_size)
        return estimate

    @property
    def exact(self) -> bool:
        return self.effective_sample_size == math.inf

    def figure(self) -> str:
        """The number, with no more digits than its standard error supports."""
        error = self.standard_error
        if not 1e-9 * (1 + abs(self)) < error < math.inf:
            return notation.plain(float(self))
        digits = max(0, 1 - math.floor(math.log10(error)))
        return f"{self:.{digits}f} ± {error:.{digits}f}"

    def __repr__(self) -> str:
        if self.exact:
            return f"{self.figure()} (exact)"
        return f"{self.figure()} (sampled; effective sample size {self.effective_sample_size:,.0f})"
