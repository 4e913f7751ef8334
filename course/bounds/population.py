"""The kinds of people that a population can hold, and a question's value for each.

A kind is a response type (Y0, Y1) with the X that was taken, at one level of the instrument in
one stratum. Listing instead what each person would take at every level gives the same bounds,
but doubles the list with each level.
"""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from course.bounds.data import Share, Stratum
from course.language.arrays import Value
from course.language.expressions import Expression, evaluate
from course.language.notation import plain, unknown

if TYPE_CHECKING:
    from pandas import DataFrame

# The eight kinds at each level of each stratum, in order.
X = np.array([0, 0, 0, 0, 1, 1, 1, 1])
Y0 = np.array([0, 0, 1, 1, 0, 0, 1, 1])
Y1 = np.array([0, 1, 0, 1, 0, 1, 0, 1])
TYPE = np.array(["never", "helped", "harmed", "always"] * 2)


@dataclass(frozen=True, eq=False)
class Population:
    """Strata with their weights. A study without strata has one, labelled None."""

    strata: dict[Hashable, Stratum]
    weights: Mapping[Hashable, Share]
    stratified_by: tuple[str, ...] = ()
    roles: Mapping[str, str] = field(default_factory=dict)  # a column's name: "X", "Y" or "Z"
    max_harm: float = 1.0  # over all strata together
    level: float | None = None  # of confidence
    left_out: int = 0

    @property
    def counted(self) -> bool:
        return all(stratum.counted for stratum in self.strata.values())

    @cached_property
    def groups(self) -> list[tuple[Value, Hashable]]:
        """Each stratum with each of its levels of the instrument."""
        return [(label, z) for label, each in self.strata.items() for z in each.tables or [None]]

    @cached_property
    def kinds(self) -> dict[str, np.ndarray]:
        """A table with a row for each kind."""
        levels = [z for _, z in self.groups]
        kinds = {"Z": _for_each_kind(levels)} if any(z is not None for z in levels) else {}
        columns = {"X": X, "Y0": Y0, "Y1": Y1, "Y": np.where(X, Y1, Y0), "type": TYPE}
        return kinds | {name: np.tile(column, len(levels)) for name, column in columns.items()}

    @cached_property
    def covariates(self) -> dict[str, np.ndarray]:
        """The values that name each kind's stratum."""
        labels = [(key,) if len(self.stratified_by) == 1 else key for key, _ in self.groups]
        names = enumerate(self.stratified_by)
        return {name: _for_each_kind([label[i] for label in labels]) for i, name in names}

    def table(self, shares: np.ndarray) -> DataFrame:
        """The kinds that have a share, as a DataFrame."""
        from pandas import DataFrame

        own = self.kinds | {"share": shares}
        strata = {f"{k} (stratum)" if k in own else k: v for k, v in self.covariates.items()}
        return DataFrame(strata | own)[shares > 0].infer_objects().reset_index(drop=True)

    def values(self, expression: Expression) -> np.ndarray:
        """The value of an expression for each kind."""
        with np.errstate(all="ignore"):
            return np.broadcast_to(evaluate(expression, self._lookup), self.kinds["X"].shape)

    def role(self, name: str) -> str | None:
        """Whether a name means X, Y or Z; None for a covariate. The data's own names come first."""
        known = {role: role for role in "XYZ" if role in self.kinds}
        roles = {**known, **dict.fromkeys(self.stratified_by), **self.roles}
        if name not in roles:
            raise unknown(name, roles)
        return roles[name]

    def name(self, role: str) -> str:
        """What the data call X or Y."""
        return next((name for name in self.roles if self.roles[name] == role), role)

    def _lookup(self, name: str, action: dict[str, Value]) -> Value:
        x = self.kinds["X"]
        for target, x in action.items():
            if self.role(target) != "X":
                raise ValueError(f"A study can set only {self.name('X')}, and not {target}.")
            if not np.isin(x, (0, 1)).all():
                raise ValueError(f"In a study, {target} is binary. Set it to 0 or 1.")
        role = self.role(name)
        if role is None:
            return self.covariates[name]
        if role == "Y":
            return np.where(x, self.kinds["Y1"], self.kinds["Y0"])
        return x if role == "X" else self.kinds["Z"]

    @cached_property
    def assumptions(self) -> tuple[str, ...]:
        """What is assumed, in words."""
        holders: dict[str, list[Hashable]] = {}
        for label, stratum in self.strata.items():
            for words in stratum.assumptions:
                holders.setdefault(words, []).append(label)
        assumed = [words + self._where(labels) for words, labels in holders.items()]
        if self.stratified_by and any(stratum.unsized for stratum in self.strata.values()):
            assumed.append("the same allocation in each stratum")
        if self.max_harm < 1:
            assumed.append(f"max_harm={plain(self.max_harm)} overall")
        return tuple(assumed)

    @property
    def notes(self) -> tuple[str, ...]:
        notes = [f"{plain(100 * self.level)}% confidence"] if self.level else []
        if self.left_out:
            notes.append(f"{self.left_out:,} incomplete row{'s' * (self.left_out > 1)} left out")
        return tuple(notes)

    def _where(self, labels: list[Hashable]) -> str:
        if not self.stratified_by:
            return ""
        everywhere = len(labels) == len(self.strata)
        return " in each stratum" if everywhere else " in " + " and ".join(map(repr, labels))


def _for_each_kind(labels: list[Hashable]) -> np.ndarray:
    numbers = all(isinstance(label, int | float) for label in labels)
    return (np.array(labels) if numbers else np.fromiter(labels, object)).repeat(len(X))
