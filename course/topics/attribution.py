"""The probabilities of causation, each as a conditional probability of potential outcomes."""

from typing import Any

from course.answers import Estimate
from course.engines.refusals import Impossible
from course.language.arrays import Value
from course.language.expressions import Expression, Variable, as_action


def attribute(
    query: Any,
    kind: str,
    cause: Variable,
    effect: Expression,
    treated: Value = None,
    untreated: Value = None,
    **options: int | None,
) -> Estimate:
    """PN, PS or PNS, asked of a `Query` with its own `see` and `P`."""
    if treated is None or untreated is None:
        if query.model.P((cause != 0) & (cause != 1)) > 0:
            raise ValueError(
                f"{cause} is not always 0 or 1, so say which two values {kind} compares: "
                "treated=..., untreated=..."
            )
        treated = 1 - (untreated or 0) if treated is None else treated
        untreated = 1 - treated if untreated is None else untreated
    with_it, without = (effect.under(as_action({cause.name: x})) for x in (treated, untreated))
    if kind == "PNS":
        return query.distribution(with_it & ~without, **options).chance_of(1)
    seen, happened, asked = (treated, 1, ~without) if kind == "PN" else (untreated, 0, with_it)
    try:
        given = query.see(cause == seen, effect == happened)
        return given.distribution(asked, **options).chance_of(1)
    except Impossible as error:
        raise ValueError(
            f"{kind} is undefined: it is about the units with {cause} = {seen!r} in which the "
            f"effect {'occurs' if happened else 'does not occur'}, and none were found. "
            "Check the model, or ask for PNS, which is about everyone."
        ) from error
