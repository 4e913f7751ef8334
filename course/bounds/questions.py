"""Questions to a study, in the language of models. Each is answered with bounds."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

import numpy as np

from course.bounds.population import Population
from course.bounds.problem import Problem, Undefined
from course.bounds.reading import read_payoffs
from course.intervals import Interval
from course.language.arrays import Value
from course.language.expressions import Action, Expression, Variable, as_action, as_events, latex
from course.solvers import solver


class Question:
    """A population, with what was done to it, what was then seen, and what is imagined."""

    def __init__(
        self,
        population: Population,
        done: Action | None = None,
        evidence: tuple[Expression, ...] = (),
        imagined: Action | None = None,
    ) -> None:
        self.population, self.evidence = population, evidence
        self.done, self.imagined = done or {}, imagined or {}

    def see(self, /, *events: Expression, **values: Value) -> Question:
        """Rung 1: keep the people with these values, or for whom these events hold."""
        if self.imagined:
            raise ValueError("See first, and imagine after: see(...).imagine(...).")
        seen = [event.under(self.done) for event in as_events(events, values)]
        self._where(seen)
        return Question(self.population, self.done, (*self.evidence, *seen))

    def do(self, /, **action: Value) -> Question:
        """Rung 2: set X for everyone."""
        if self.evidence or self.imagined:
            raise ValueError("Write do(...) first, or see(...).imagine(...) for a counterfactual.")
        return Question(self.population, self._setting(action))

    def imagine(self, /, **action: Value) -> Question:
        """Rung 3: the same people, with X set whatever they really took."""
        return Question(self.population, self.done, self.evidence, self._setting(action))

    @solver
    def P(self, /, *events: Expression, **values: Value) -> Interval:
        """Bounds on the probability that all these events hold: `P(Y(X=1) == 1, Y(X=0) == 0)`."""
        asked = [event.under(self._world) for event in as_events(events, values)]
        if not asked:
            raise ValueError("P needs an event, as in P(Y == 1).")
        return self._bounds(self._written("P", asked), self._where(asked))

    @solver
    def E(self, quantity: Expression | str) -> Interval:
        """Bounds on a mean: `E(Y(X=1) - Y(X=0))`."""
        quantity = _as_variable(quantity).under(self._world)
        return self._bounds(self._written("E", [quantity]), self.population.values(quantity))

    @solver
    def pn(self, cause: object = None, effect: object = None) -> Interval:
        """Necessity: of those with X=1 and Y=1, the share who would have had Y=0 without X.

        A model must be told the cause and the effect. A study has only one of each.
        """
        x, y, y0, _ = self._variables(cause, effect)
        return self._named("PN", y0 == 0, x == 1, y == 1)

    @solver
    def ps(self, cause: object = None, effect: object = None) -> Interval:
        """Sufficiency: of those with X=0 and Y=0, the share who would have had Y=1 with X."""
        x, y, _, y1 = self._variables(cause, effect)
        return self._named("PS", y1 == 1, x == 0, y == 0)

    @solver
    def pns(self, cause: object = None, effect: object = None) -> Interval:
        """Necessity and sufficiency: the share who have Y=1 with X and Y=0 without it."""
        _, _, y0, y1 = self._variables(cause, effect)
        return self._named("PNS", y1 > y0)

    @solver
    def harm(self) -> Interval:
        """The share in whom X prevents Y."""
        _, _, y0, y1 = self._variables()
        return self._named("harm", y1 < y0)

    @solver
    def ate(self) -> Interval:
        """The average treatment effect."""
        _, _, y0, y1 = self._variables()
        return self._named("ATE", y1 - y0)

    @solver
    def att(self) -> Interval:
        """The average effect on the treated: those who took X=1."""
        x, _, y0, y1 = self._variables()
        return self._named("ATT", y1 - y0, x == 1)

    @solver
    def benefit(self, *, helped: float, always: float, never: float, harmed: float) -> Interval:
        """The mean gain from treating someone, given the gain for each response type.

        >>> from course import Study
        >>> trial = Study(experiment={1: 0.8, 0: 0.5}, assume=[])
        >>> trial.benefit(helped=100, always=-60, never=0, harmed=-140)
        0 ≤ benefit ≤ 4 (assuming nothing)
        """
        _, _, y0, y1 = self._variables()
        helped, always, never, harmed = read_payoffs(helped, always, never, harmed)
        gain = y1 * (y0 * always + (1 - y0) * helped) + (1 - y1) * (y0 * harmed + (1 - y0) * never)
        return self._named("benefit", gain)

    def _variables(self, cause: object = None, effect: object = None) -> tuple[Variable, ...]:
        """X, Y, Y0 and Y1, under the names that the data gave them."""
        x, y = (Variable(self.population.name(role), {}) for role in "XY")
        values = self.population.values
        for given, own in (cause, x), (effect, y):
            if given is not None and not np.array_equal(values(_as_variable(given)), values(own)):
                raise ValueError(f"This study is about the effect of {x} on {y}, not {given}.")
        if self.imagined:
            raise ValueError("This quantity imagines its own worlds. Leave out imagine(...).")
        return x, y, y(**{x.name: 0}), y(**{x.name: 1})

    def _named(self, name: str, quantity: Expression, *among: Expression) -> Interval:
        given = f" given {_listed(self.evidence)}" if self.evidence else ""
        return self.see(*among)._bounds(name + given, self.population.values(quantity))

    def _bounds(self, name: str, values: np.ndarray) -> Interval:
        evidence = self._where(self.evidence)
        if any(isinstance(value, str) for value in values):
            raise ValueError(
                f"{name} is a mean of text. Ask for the probability of a value instead."
            )
        values = np.where(evidence, values, 0).astype(float)
        if not np.isfinite(values).all():
            raise ValueError(f"{name} is not finite for some people. Is there a division by 0?")
        try:
            return Problem(self.population, name, values, evidence).interval()
        except Undefined:
            raise ValueError(
                f"{name} is undefined: the evidence {_listed(self.evidence)} is impossible, with "
                "probability 0 in every population that fits. Check the data and the evidence, or "
                "ask for PNS, which is about everyone."
            ) from None

    def _where(self, events: Iterable[Expression]) -> np.ndarray:
        """For each kind of person, whether all these events hold."""
        holds = np.full(len(self.population.kinds["X"]), True)
        for event in events:
            values = self.population.values(event)
            if not ((values == 0) | (values == 1)).all():
                raise ValueError(f"{event} is not an event. Compare it with a value: Y == 1.")
            holds &= values == 1
        return holds

    @property
    def _world(self) -> Action:
        return self.imagined or self.done

    def _setting(self, action: Mapping[str, Value]) -> Action:
        settings = {name: value.under(self.done) for name, value in as_action(action).items()}
        self.population.values(Variable(self.population.name("Y"), settings))
        return settings

    def _written(self, symbol: str, asked: list[Expression]) -> str:
        given = f" | {_listed(self.evidence)}" if self.evidence else ""
        return f"{symbol}({_listed(asked)}{given})"

    def __repr__(self) -> str:
        return self._written("P", [Variable(self.population.name("Y"), self._world)])

    def _repr_latex_(self) -> str | None:
        outcome = latex(Variable(self.population.name("Y"), self._world))
        given = ", ".join(map(latex, self.evidence))
        return rf"$P({outcome} \mid {given})$" if given else f"$P({outcome})$"


def _as_variable(quantity: object) -> Expression:
    if isinstance(quantity, str):
        return Variable(quantity, {})
    if not isinstance(quantity, Expression):
        raise ValueError(f'{quantity!r} is no variable. Make one with X, Y = variables("X Y").')
    return quantity


def _listed(events: Iterable[Expression]) -> str:
    return ", ".join(map(repr, events)).replace(" == ", "=")
