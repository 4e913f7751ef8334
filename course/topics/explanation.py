"""The three steps of a counterfactual, written out with one unit's numbers."""

from collections.abc import Sequence
from dataclasses import dataclass

from course.distributions import Distribution
from course.engines import distribution
from course.engines.worlds import Mechanisms, Network, ancestors
from course.equations.formulas import formula
from course.language import notation
from course.language.arrays import Value
from course.language.expressions import Action, Expression, Variable, latex

Seen = Sequence[Expression]
Line = tuple[str, str]
"""One line of working, as text and as LaTeX."""


@dataclass(repr=False)
class Explanation:
    """Three steps, each a heading and its lines. A notebook shows them as maths."""

    steps: dict[str, list[Line]]
    answer: Distribution

    def __repr__(self) -> str:
        return "\n".join(
            f"{number}. {heading}" + "".join(f"\n     {text}" for text, _ in lines)
            for number, (heading, lines) in enumerate(self.steps.items(), 1)
        )

    def _repr_markdown_(self) -> str:
        return "\n\n".join(
            f"**{number}. {heading}**\n" + "".join(f"\n- ${maths}$" for _, maths in lines)
            for number, (heading, lines) in enumerate(self.steps.items(), 1)
        )


def explain(model: Mechanisms, evidence: Seen, action: Action, quantity: Expression) -> Explanation:
    if isinstance(quantity, Variable) and quantity.action:
        own = {name: value.under(action) for name, value in quantity.action.items()}
        action, quantity = {**action, **own}, Variable(quantity.name, {})
    target = quantity.under(action)
    answer = distribution(Network(model, evidence, [target]))
    answer.name = str(target)
    settings = [
        (f"{name} := {value}", f"{notation.name(name)} := {latex(value)}")
        for name, value in action.items()
    ]
    steps = {
        "Abduction: what the evidence says about the noise": _abduction(model, evidence, target),
        "Action: replace these equations, and keep the noise": settings or [_words("none")],
        "Prediction: run the changed model": _prediction(model, evidence, action, quantity, answer),
    }
    return Explanation(steps, answer)


def _abduction(model: Mechanisms, evidence: Seen, target: Expression) -> list[Line]:
    relevant = {x.name for x in ancestors(Network(model, (), [target, *evidence]).targets)}
    names = [name for name in (*model.noise, *model.equations) if name in relevant]
    real = {x: distribution(Network(model, evidence, [Variable(x, {})])) for x in names}
    seen = ", ".join(str(event).replace("==", "=") for event in evidence)
    maths = r"\text{seen: }" + r",\ ".join(map(latex, evidence))
    lines = [(f"seen: {seen}", maths) if seen else _words("nothing was seen")]
    numbers = {name: x for name, x in _fixed(real).items() if name in model.equations}
    for name, number in numbers.items():
        if any(parent in model.noise for parent in model.equations[name].parents):
            text, maths = formula(name, model.equations[name], numbers)
            maths = rf"{notation.name(name)}\colon\ {notation.value(number)} = {maths}"
            lines.append((f"{name}: {notation.plain(number)} = {text}", maths))
    return lines + [_result(Variable(x, {}), real[x]) for x in model.noise if x in real]


def _prediction(
    model: Mechanisms, evidence: Seen, action: Action, quantity: Expression, answer: Distribution
) -> list[Line]:
    equations = model.equations
    needed = {variable.name for variable in quantity.mentioned() if not variable.action}
    for name in reversed(list(equations)):
        if name in needed and name not in action:
            needed.update(equations[name].parents)
    imagined = {x: distribution(Network(model, evidence, [Variable(x, action)])) for x in needed}
    numbers = _fixed(imagined)
    lines = [
        _result(Variable(name, action), imagined[name], formula(name, equation, numbers))
        for name, equation in equations.items()
        if name in needed and name not in action
    ]
    if not lines or not isinstance(quantity, Variable):
        others = dict.fromkeys(x.under(action) for x in quantity.mentioned() if x.action)
        lines += [_result(x, distribution(Network(model, evidence, [x]))) for x in others]
        lines.append(_result(quantity.under(action), answer))
    return lines


def _fixed(distributions: dict[str, Distribution]) -> dict[str, Value]:
    """The values that are known for certain."""
    return {
        name: next(iter(found.probabilities))
        for name, found in distributions.items()
        if found.exact and found.discrete and len(found.probabilities) == 1
    }


def _result(subject: Expression, found: Distribution, working: Line | None = None) -> Line:
    text, maths, summary = str(subject), latex(subject), found.summary()
    if working and working[0] != summary:
        text, maths = f"{text} = {working[0]}", f"{maths} = {working[1]}"
    if _fixed({"": found}):
        return f"{text} = {summary}", f"{maths} = {notation.value(summary)}"
    summary += "" if found.exact else " (sampled)"
    return f"{text}: {summary}", maths + notation.text(f": {summary}")


def _words(words: str) -> Line:
    return words, notation.text(words)
