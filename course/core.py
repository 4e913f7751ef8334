"""A counterfactual in three steps, by listing every unit. Read this file first.

The firing squad: a court gives the order with probability 1/2. Rifleman B shoots on the order.
Rifleman A does too, but is nervous one time in ten, and then shoots without it.

>>> noise = {"Order": coin(Fraction(1, 2)), "Nervous": coin(Fraction(1, 10))}
>>> equations = {"A": lambda w: w["Order"] or w["Nervous"],
...              "B": lambda w: w["Order"],
...              "Dead": lambda w: w["A"] or w["B"]}
>>> everyone = worlds(noise, equations)
>>> print(mean(everyone, lambda w: w["Dead"]))
11/20

The prisoner is dead. Would he be, had A held fire? Keep the units that fit (abduction), replace
A's equation (action), and take the mean (prediction):

>>> dead = given(everyone, lambda w: w["Dead"] == 1)
>>> print(mean(dead, lambda w: w.do(A=0)["Dead"]))
10/11

`SCM` gives the same answers. The rest of the library is there for continuous noise, for speed,
and to explain mistakes. `@solver` only tells the grader that a task was not done by hand.
"""

from collections.abc import Callable
from fractions import Fraction
from itertools import product
from math import prod

from course.solvers import solver

Chances = dict[int, Fraction]  # The probability of each value of a noise term.
Quantity = Callable[["World"], int]  # An event is a quantity too: 1 if it holds, and 0 if not.
Population = dict["World", Fraction]  # The probability of each unit's world.


def coin(p: Fraction) -> Chances:
    """Noise that is 1 with probability p, and otherwise 0."""
    return {1: p, 0: 1 - p}


class World:
    """One unit under some equations. A unit is a value for each noise term.

    >>> w = World({"U": 1}, {"X": lambda w: 3, "Y": lambda w: 2 * w["X"] + w["U"]})
    >>> w["Y"], w.do(X=5)["Y"]
    (7, 11)
    """

    def __init__(self, unit: dict[str, int], equations: dict[str, Quantity]) -> None:
        self.unit, self.equations = unit, equations

    @solver
    def __getitem__(self, name: str) -> int:
        """A variable is what its equation makes of this world. Noise has none: look it up."""
        return self.equations[name](self) if name in self.equations else self.unit[name]

    @solver
    def do(self, **action: int) -> "World":
        """Action: the same unit, with the equations of these variables replaced by constants."""
        return World(self.unit, self.equations | {name: constant(x) for name, x in action.items()})


def constant(value: int) -> Quantity:
    return lambda world: value


@solver
def worlds(noise: dict[str, Chances], equations: dict[str, Quantity]) -> Population:
    """List every unit. The noise terms are independent, so their probabilities multiply."""
    units = [dict(zip(noise, values, strict=True)) for values in product(*noise.values())]
    return {World(u, equations): Fraction(prod(noise[k][u[k]] for k in u)) for u in units}


@solver
def given(population: Population, evidence: Quantity) -> Population:
    """Abduction: keep the units that fit the evidence, and scale them to sum to 1 again."""
    kept = {world: p for world, p in population.items() if p and evidence(world)}
    if not (total := sum(kept.values())):
        raise ValueError("No unit fits the evidence.")
    return {world: p / total for world, p in kept.items()}


@solver
def mean(population: Population, quantity: Quantity) -> Fraction:
    """Prediction: the expected value of a quantity, which for an event is its probability."""
    return Fraction(sum(p * quantity(world) for world, p in population.items()))
