"""Refusing a study that no population fits, with the reason."""

from dataclasses import replace

from course.bounds.constraints import constraints
from course.bounds.inequalities import failures
from course.bounds.population import Population
from course.bounds.programme import extremes
from course.bounds.questions import Question
from course.language.notation import plain

# Whether sampling error could explain a failure; None where there are no counts to tell by.
ADVICE = {
    True: "Sampling error could explain this. Pass confidence=0.95 to allow for it.",
    False: "The gap is too large for sampling error. Check the data, or assume less.",
    None: "Check the data, or assume less. Counts would show whether chance is to blame.",
}


def require_fit(population: Population) -> None:
    """Raise a `ValueError` unless some population fits, within sampling error if it has a level."""
    refusal = _within_strata(population) or _across_strata(population)
    if refusal and not (population.level and _fits(population, population.level)):
        raise ValueError(refusal)


def _within_strata(population: Population) -> str | None:
    strata = population.strata
    failed = [(label, each) for label, stratum in strata.items() for each in failures(stratum)]
    if not failed:
        return None
    by_chance = None
    if population.counted:
        # The more that was measured, the likelier a gap somewhere.
        alpha = 0.05 / sum(stratum.measurements for stratum in strata.values())
        beyond = [(label, each) for label, each in failed if each.gap() > each.margin(alpha)]
        failed, by_chance = beyond or failed, not beyond and _fits(population, 0.95)
    label, inequality = failed[0]
    premises = " and ".join(sorted({floor.premise for floor in inequality.floors} - {""}))
    premises = premises or "the experiment and the observations describe the same population"
    where = f" in stratum {label!r}" if population.stratified_by else ""
    return (
        f"The data{where} refute the assumption that {premises}: {inequality}. " + ADVICE[by_chance]
    )


def _across_strata(population: Population) -> str | None:
    """Each stratum fits, so only a limit on the harm in all of them together can fail."""
    if population.max_harm == 1 or _fits(population, None):
        return None
    harm = Question(replace(population, max_harm=1.0, level=None)).harm()
    limit = plain(population.max_harm)
    return (
        f"The data refute the assumption that at most {limit} are harmed: over all strata, "
        f"harm ≤ max_harm must hold, but the least possible harm is {plain(harm.lower)} > {limit}. "
        + ADVICE[_fits(population, 0.95) if population.counted else None]
    )


def _fits(population: Population, level: float | None) -> bool:
    x = population.kinds["X"]
    known = constraints(replace(population, level=level))
    return extremes(known, values=0.0 * x, evidence=x >= 0) is not None
