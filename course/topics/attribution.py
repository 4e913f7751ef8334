"""The probabilities of causation, each as a conditional probability of potential outcomes."""

from collections.abc import Callable

from course.language.arrays import Value
from course.language.expressions import Expression, Variable, as_action, under


def definition(
    kind: str, cause: Variable, effect: Expression, treated: Value, untreated: Value
) -> tuple[list[Expression], list[Expression]]:
    """The events that are given, and those whose probability is PN, PS or PNS."""
    with_it, without = (under(effect, as_action({cause.name: x})) for x in (treated, untreated))
    return {
        "PN": ([cause == treated, effect == 1], [~without]),
        "PS": ([cause == untreated, effect == 0], [with_it]),
        "PNS": ([], [with_it, ~without]),
    }[kind]


def contrast(
    kind: str, cause: Variable, treated: Value, untreated: Value, P: Callable[[Expression], float]
) -> tuple[Value, Value]:
    """The two values of the cause to compare. Only a binary cause may leave them unsaid."""
    if (treated is None or untreated is None) and P((cause != 0) & (cause != 1)) > 0:
        raise ValueError(
            f"{cause} is not always 0 or 1, so say which two values {kind} compares: "
            "treated=..., untreated=..."
        )
    treated = 1 - (untreated or 0) if treated is None else treated
    return treated, 1 - treated if untreated is None else untreated


def undefined(kind: str, cause: Variable, treated: Value, untreated: Value) -> ValueError:
    """The error for a PN or PS that is about nobody."""
    seen, outcome = (treated, "occurs") if kind == "PN" else (untreated, "does not occur")
    return ValueError(
        f"{kind} is undefined: it is about the units with {cause} = {seen!r} in which the "
        f"effect {outcome}, and none were found. "
        "Check the model, or ask for PNS, which is about everyone."
    )
