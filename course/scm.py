"""Structural causal models."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import TYPE_CHECKING

from course.engines.worlds import Mechanisms
from course.equations.formulas import formula, law
from course.equations.inverses import Inverse, invertible
from course.equations.noise import Frozen, as_noise
from course.equations.vectorised import Vectorised
from course.language import notation
from course.language.arrays import Value
from course.language.expressions import Constant, Expression, as_expression
from course.query import Query, check_seed
from course.solvers import solver

if TYPE_CHECKING:
    import pandas as pd

    from course.plots.canvas import Picture


class SCM(Query):
    """A structural causal model. Distributions are its noise, and functions its equations.

    The names of a function's arguments are its parents. Here is Joe, from section 4.2 of Pearl,
    Glymour and Jewell's *Primer*: encouragement X, homework H and exam score Y.

    >>> from scipy.stats import norm
    >>> from course import variables
    >>> X, H, Y = variables("X H Y")
    >>> school = SCM(U_X=norm(), U_H=norm(), U_Y=norm(),
    ...              X=lambda U_X: U_X,
    ...              H=lambda X, U_H: 0.5 * X + U_H,
    ...              Y=lambda X, H, U_Y: 0.7 * X + 0.4 * H + U_Y)
    >>> school.see(H=2).E(Y)
    1.36 (exact)
    >>> school.do(H=2).E(Y)
    0.8 (exact)
    >>> school.see(X=0.5, H=1, Y=1.5).imagine(H=2).E(Y)
    1.9 (exact)
    >>> school.E(Y(X=1, H=H(X=0)) - Y(X=0))
    0.7 (exact)
    """

    def __init__(self, /, **parts: Frozen | Callable[..., Value]) -> None:
        if not parts:
            raise ValueError("A model needs noise and equations: SCM(U=norm(), X=lambda U: U).")
        noise, equations = {}, {}
        for name, part in parts.items():
            if isinstance(part, Expression):
                raise ValueError(f"Write {name} as a function of its parents: lambda ...: {part}")
            if callable(part) and not hasattr(part, "rvs"):
                equations[name] = Vectorised(f"The equation for {name}", part, parts)
            else:
                noise[name] = as_noise(name, part)
        equations = {name: equations[name] for name in _causal_order(equations)}
        inverses = {
            name: [Inverse(name, equations[name], *solved) for solved in part.inverses.items()]
            for name, part in parts.items()
            if isinstance(part, invertible)
        }
        self.mechanisms = Mechanisms(noise, equations, inverses)
        super().__init__(self, (), {})

    @property
    def noise(self) -> dict[str, Frozen]:
        """The SciPy distribution of each noise term."""
        return {name: each.distribution for name, each in self.mechanisms.noise.items()}

    @property
    def equations(self) -> dict[str, Callable[..., Value]]:
        """The function for each variable, causes before their effects."""
        return {name: each.function for name, each in self.mechanisms.equations.items()}

    @property
    def parents(self) -> dict[str, tuple[str, ...]]:
        """The arguments of each equation, noise included."""
        return {name: each.parents for name, each in self.mechanisms.equations.items()}

    def do(self, /, **action: Value) -> SCM:
        """Rung 2: a new model with these equations replaced, each by a value or a function."""
        self._check_names(*action)
        replaced = {name: _as_equation(name, setting) for name, setting in action.items()}
        return SCM(**{**self.noise, **self.equations, **replaced})

    @solver
    def counterfactuals(
        self, frame: pd.DataFrame, /, *, seed: int | None = None, **action: Value
    ) -> pd.DataFrame:
        """What each row of the table would have been under the action.

        A setting is a value, an expression such as `X + 1`, or a column with a value for each row.
        A row that leaves its counterfactual open is refused, unless there is a `seed`: then one
        possibility is drawn for it.

        >>> import pandas as pd
        >>> from scipy.stats import norm
        >>> model = SCM(U_X=norm(), U=norm(), X=lambda U_X: U_X, Y=lambda X, U: 2 * X + U)
        >>> model.counterfactuals(pd.DataFrame({"X": [3, 1], "Y": [7, 5]}), X=5)
           X     Y
        0  5  11.0
        1  5  13.0
        """
        from course.engines import batch  # It loads pandas, which is slow.

        self._check_names(*action)
        check_seed(seed)
        for setting in action.values():
            if isinstance(setting, Expression):
                self._checked(setting)
        return batch.counterfactuals(self.mechanisms, frame, action, seed)

    @classmethod
    def fit(cls, frame: pd.DataFrame, parents: Mapping[str, Sequence[str]]) -> SCM:
        """Fit a linear equation with additive normal noise for each variable, by least squares.

        The noise of Y is called U_Y. The data cannot confirm that the equations have this form.

        >>> import pandas as pd
        >>> frame = pd.DataFrame({"X": [0, 1, 2, 3], "Y": [1.5, 2.5, 4.5, 7.5]})
        >>> round(SCM.fit(frame, {"Y": ["X"]}).equations["Y"].slopes["X"], 3)
        2.0
        """
        from course.topics.fitting import fit_linear

        return cls(**fit_linear(frame, parents))

    def plot(self) -> Picture:
        """The causal graph."""
        from course.plots.graphs import graph

        return graph(self)

    def __repr__(self) -> str:
        lines = [f"{name} ~ {law(distribution)}" for name, distribution in self.noise.items()]
        for name, equation in self.mechanisms.equations.items():
            lines.append(f"{name} := {formula(name, equation, {})[0]}")
        return "\n".join(lines)

    def _repr_latex_(self) -> str | None:
        laws = {name: notation.text(law(distribution)) for name, distribution in self.noise.items()}
        lines = [rf"{notation.name(name)} &\sim {text}" for name, text in laws.items()]
        for name, equation in self.mechanisms.equations.items():
            lines.append(f"{notation.name(name)} &:= {formula(name, equation, {})[1]}")
        return r"$$\begin{aligned}" + r" \\ ".join(lines) + r"\end{aligned}$$"


def _causal_order(equations: Mapping[str, Vectorised]) -> list[str]:
    """Causes before effects: the order in which they were written, if that will do."""
    causes = {k: [p for p in v.parents if p in equations] for k, v in equations.items()}
    place = {name: i for i, name in enumerate(equations)}
    if all(place[cause] < place[name] for name in causes for cause in causes[name]):
        return list(equations)
    try:
        return list(TopologicalSorter(causes).static_order())
    except CycleError as error:
        raise ValueError(
            f"The equations form a cycle: {' -> '.join(error.args[1])}. Remove one of these "
            "arrows, or give each time step its own variable."
        ) from None


def _as_equation(name: str, setting: Value) -> Callable[..., Value]:
    if callable(setting) and not isinstance(setting, Expression) and not hasattr(setting, "rvs"):
        return setting
    constant = as_expression(setting)
    if not isinstance(constant, Constant):
        raise ValueError(
            f"do takes a value or a function. To set {name} from what happens in the real world, "
            f"write imagine({name}={setting})."
        )
    return lambda: constant.value
