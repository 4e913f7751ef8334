"""What data alone can say about a quantity: that it lies between two ends."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from html import escape
from typing import TYPE_CHECKING, NamedTuple, Protocol

from course.language.notation import plain
from course.language.tolerances import within

if TYPE_CHECKING:
    from pandas import DataFrame

    from course.plots.canvas import Picture


class Populations(NamedTuple):
    """Two populations that fit the data equally well, as tables of kinds of people."""

    lower: DataFrame
    upper: DataFrame


class Source(Protocol):
    """The solved question behind an interval."""

    def populations(self) -> Populations: ...
    def confidence(self, level: float) -> Interval: ...


@dataclass(frozen=True, repr=False)
class Interval:
    """Every value from `lower` to `upper`, with the question and what was assumed.

    >>> interval = Interval(0.375, 0.625)
    >>> lower, upper = interval
    >>> lower, interval.width, 0.5 in interval, f"{interval:.1%}"
    (0.375, 0.25, True, '37.5% to 62.5%')
    """

    lower: float
    upper: float
    question: str = field(default="", compare=False)
    assumptions: tuple[str, ...] = field(default=(), compare=False)
    notes: tuple[str, ...] = field(default=(), compare=False)
    source: Source | None = field(default=None, compare=False)

    def __post_init__(self) -> None:
        if not self.lower <= self.upper:
            raise ValueError(
                f"{self.lower} to {self.upper} is no interval. Give two numbers, the lower first."
            )

    @property
    def width(self) -> float:
        return self.upper - self.lower

    @property
    def populations(self) -> Populations:
        """A population that attains each end, which shows that no narrower interval is valid."""
        return self._source().populations()

    def confidence(self, level: float = 0.95) -> Interval:
        """Widen for sampling error: in at least `level` of samples this covers the true bounds."""
        return self._source().confidence(level)

    def plot(self, alt: str | None = None) -> Picture:
        """The interval as a bar."""
        from course.plots.bars import bounds

        return bounds({self.question: self}, alt=alt)

    def _source(self) -> Source:
        if self.source is None:
            raise ValueError("This interval has only its two ends. Ask a Study for one with data.")
        return self.source

    def __iter__(self) -> Iterator[float]:
        return iter((self.lower, self.upper))

    def __len__(self) -> int:
        return 2

    def __getitem__(self, index: int) -> float:
        return (self.lower, self.upper)[index]

    def __contains__(self, value: float) -> bool:
        return within(value, self.lower, self.upper)

    def __float__(self) -> float:
        if not within(self.upper, self.lower, self.lower):
            raise ValueError(f"{self:g} is a range, not one number. Use .lower or .upper.")
        return float(self.lower)

    def __format__(self, spec: str) -> str:
        if not spec:
            return repr(self)
        return f"{self.lower:{spec}} to {self.upper:{spec}}"

    def _claim(self) -> str:
        lower, upper = plain(self.lower), plain(self.upper)
        if not self.question:
            return f"{lower} to {upper}"
        if lower == upper:
            return f"{self.question} = {lower}"
        return f"{lower} ≤ {self.question} ≤ {upper}"

    def _assumed(self) -> str:
        assumed = "assuming " + (", ".join(self.assumptions) or "nothing")
        return "; ".join((assumed, *self.notes)) if self.question else ""

    def __repr__(self) -> str:
        return f"{self._claim()} ({self._assumed()})" if self.question else self._claim()

    def _repr_html_(self) -> str:
        left, right = min(0, self.lower), max(1, self.upper)
        if left < 0:
            left, right = -max(-left, right), max(-left, right)
        start, length = (self.lower - left) / (right - left), self.width / (right - left)
        return (
            f'<div style="font-size:1.15em">{escape(self._claim())}</div>'
            f'<div style="display:flex;align-items:center;gap:6px;font-size:0.8em">{left:.3g}'
            '<div style="width:280px;background:#8883;border-radius:4px;margin:6px 0">'
            f'<div style="margin-left:{272 * start:.0f}px;width:{8 + 272 * length:.0f}px;'
            f'height:8px;background:#009E73;border-radius:4px"></div></div>{right:.3g}</div>'
            f'<div style="font-size:0.9em;opacity:0.75">{escape(self._assumed())}</div>'
        )
