"""The data of a study: measured shares, tables of X against Y, and what is assumed of them."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from course.language.notation import plain


class Share(NamedTuple):
    """A probability, and the number of people it was measured on, if that is known."""

    value: float
    n: float | None = None

    def limits(self, alpha: float) -> tuple[float, float]:
        """Clopper and Pearson's interval, which misses the truth with probability below `alpha`.

        >>> [round(end, 3) for end in Share(0.2, 10).limits(0.05)]
        [0.025, 0.556]
        """
        if not alpha or not self.n:
            return self.value, self.value
        from scipy.special import betaincinv

        yes, no = round(self.value * self.n), round((1 - self.value) * self.n)
        return (
            float(betaincinv(yes, no + 1, alpha / 2)) if yes else 0.0,
            float(betaincinv(yes + 1, no, 1 - alpha / 2)) if no else 1.0,
        )


@dataclass(frozen=True, eq=False)
class Table:
    """People by the X they took and the Y they had: `cells[x, y]` is a count or a share."""

    cells: np.ndarray
    counted: bool

    @property
    def total(self) -> float:
        return float(self.cells.sum())

    def share(self, *cells: tuple[int, int]) -> Share:
        return self._of(sum(self.cells[cell] for cell in cells), self.total)

    def risks(self) -> dict[int, Share]:
        """P(Y=1 | X=x) for each x that someone took."""
        return {x: self._of(row[1], row.sum()) for x, row in enumerate(self.cells) if row.any()}

    def _of(self, part: float, whole: float) -> Share:
        return Share(float(part / whole), float(whole) if self.counted else None)


@dataclass(frozen=True, eq=False)
class Stratum:
    """All that is known about one population, or about one stratum of it.

    `tables` has a table for each level of the instrument. Plain observation is one level, None.
    """

    experiment: Mapping[int, Share]
    tables: Mapping[Hashable, Table]
    assume: frozenset[str]
    max_harm: float = 1.0

    @property
    def harm_limit(self) -> float:
        return 0.0 if "monotone" in self.assume else self.max_harm

    @property
    def counted(self) -> bool:
        """Whether all the data came as counts."""
        arms, tables = self.experiment.values(), self.tables.values()
        return all(arm.n for arm in arms) and all(table.counted for table in tables)

    @property
    def size(self) -> float | None:
        """How many people were observed or, failing that, were in the experiment."""
        if self.tables:
            sizes = [table.total if table.counted else 0 for table in self.tables.values()]
        else:
            sizes = [arm.n or 0 for arm in self.experiment.values()]
        return sum(sizes) if all(sizes) else None

    @property
    def treated(self) -> list[Share]:
        """P(X=1) at each level of the instrument, or in the trial; a half if it is not known."""
        if self.tables:
            return [table.share((1, 0), (1, 1)) for table in self.tables.values()]
        n = self.experiment.get(1, Share(0, 0)).n or 0
        return [Share(n / self.size if self.size else 0.5)]

    @property
    def unsized(self) -> str | None:
        """The randomised variable, if any, whose arms were given without their sizes."""
        if self.size:
            return None
        if not self.tables:
            return "X" if "exogenous" in self.assume else None
        # Shares within each level sum to the number of levels.
        return "Z" if round(sum(table.total for table in self.tables.values())) > 1 else None

    @property
    def assumptions(self) -> list[str]:
        instrument = ["a valid instrument"] if any(z is not None for z in self.tables) else []
        harm = [f"max_harm={plain(self.max_harm)}"] if self.max_harm < 1 else []
        return [*instrument, *sorted(self.assume), *harm]

    @property
    def measurements(self) -> int:
        """How many probabilities were measured, each with its own sampling error."""
        return len(self.experiment) + len(self.tables) * (2 if "exogenous" in self.assume else 4)
