"""The ways in which an engine gives up."""

import numpy as np

from course.engines.worlds import Node
from course.language.arrays import Value
from course.language.notation import plain, unknown


class Inexact(Exception):
    """This engine cannot answer exactly, so the next one is asked."""


class Impossible(ValueError):
    """No unit fits the evidence."""


def impossible(node: Node | None = None, seen: Value = None, found: Value = None) -> Impossible:
    """Say that the evidence cannot happen and, if that is known, which part of it."""
    cause = f"has {describe(node, seen)} together with the rest" if node else "fits it"
    message = (
        f"The evidence is impossible: in this model no unit {cause}. "
        "Check the values, or give the model noise that can produce them."
    )
    if node and node.is_operation:
        message += " To equate two continuous variables, write see(Y - X == 0)."
    words = [x for x in np.ravel(found)[:1000].tolist() if isinstance(x, str)]
    if words:
        message += f" {unknown(seen, dict.fromkeys(words), 'value')}"
    elif isinstance(seen, str):
        message += f" {seen!r} is text: if it stands for a number, convert it first."
    return Impossible(message)


def describe(node: Node, seen: Value) -> str:
    return "that event" if node.is_operation else f"{node.name} = {plain(seen)}"


def needs_inverse(node: Node, seen: Value) -> ValueError:
    return ValueError(
        f"Cannot work back from {describe(node, seen)} to the noise: {node.name} is continuous, "
        "and its equation is not additive in its noise. Declare the inverse, as in "
        "Y=invertible(lambda X, U: np.exp(X + U), U=lambda X, Y: np.log(Y) - X), "
        "or give a range as evidence, as in see(Y > 1, Y < 1.1). If it is additive, "
        "take away any float() or math function around the noise, which hides that."
    )
