"""The programme against closed forms in exact arithmetic, brute force, and true models."""

from collections import Counter
from fractions import Fraction
from itertools import product

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx, raises
from scipy.optimize import linprog
from scipy.stats import bernoulli, rv_discrete

from course import SCM, Study, variables
from course.bounds import core

X, Y = variables("X Y")
KINDS = list(product((0, 1), repeat=3))  # (X, Y0, Y1)
quick = settings(max_examples=60, derandomize=True, deadline=None, database=None)
counts = st.lists(st.integers(0, 12), min_size=8, max_size=8).filter(any)


@st.composite
def populations(draw, monotone=False, exogenous=False):
    """Exact shares, often on a limit, with an outcome that is rare, common or neither."""
    people = dict(zip(KINDS, draw(counts), strict=True))
    crowd, outcome = draw(st.sampled_from([0, 0, 10**3, 10**7])), draw(st.sampled_from([0, 1]))
    for x in (0, 1):
        people[x, outcome, outcome] += crowd * draw(st.integers(1, 3))
        people[x, 1, 0] *= not monotone
    people[0, 0, 0] += not any(people.values())
    if exogenous:
        odds = draw(st.integers(1, 9)), draw(st.integers(1, 9))
        people = {(x, *r): odds[x] * (people[0, *r] + people[1, *r]) for x, *r in KINDS}
    return {kind: Fraction(n, sum(people.values())) for kind, n in people.items()}


def data(shares):
    b, a = (sum(share for kind, share in shares.items() if kind[1 + x]) for x in (0, 1))
    p = dict.fromkeys(product((0, 1), repeat=2), 0)
    for (x, *outcomes), share in shares.items():
        p[x, outcomes[x]] += share
    return a, b, p


def agree(question, lower, upper=None, over=1):
    """The answer is (lower, upper) / over, or is undefined where `over` is 0."""
    if over == 0:
        with raises(ValueError, match="undefined"):
            question()
        return
    want = [float(end / over) for end in (lower, lower if upper is None else upper)]
    assert list(question()) == approx(want, rel=1e-6, abs=1e-14 / over)


def tian_pearl(a, b, p):
    """The numerators of the bounds from experiment and observation."""
    py = p[0, 1] + p[1, 1]
    most_helped = min(a, 1 - b, p[1, 1] + p[0, 0], a - b + p[1, 0] + p[0, 1])
    return {
        "pns": (max(0, a - b, py - b, a - py), most_helped, 1),
        "pn": (max(0, py - b), min(p[1, 1], 1 - b - p[0, 0]), p[1, 1]),
        "ps": (max(0, a - py), min(p[0, 0], a - p[1, 1]), p[0, 0]),
        "att": (py - b, py - b, p[1, 0] + p[1, 1]),
        "ate": (a - b, a - b, 1),
    }


@quick
@given(populations())
def test_experiment_alone(shares):
    a, b, _ = data(shares)
    study = Study(experiment={1: a, 0: b}, assume=[])
    agree(study.pns, max(0, a - b), min(a, 1 - b))
    agree(study.harm, max(0, b - a), min(b, 1 - a))
    if 0 < a < 1 and 0 < b < 1:
        agree(study.pn, 0, 1)
        agree(study.ps, 0, 1)


@quick
@given(populations(), st.sampled_from([[], ["monotone"]]))
def test_observation_alone(shares, assume):
    _, _, p = data(shares)
    study = Study(observed=p, assume=assume)
    agree(study.pns, 0, p[1, 1] + p[0, 0])
    agree(study.pn, 0, p[1, 1], over=p[1, 1])
    agree(study.ps, 0, p[0, 0], over=p[0, 0])


@quick
@given(populations())
def test_experiment_and_observation(shares):
    a, b, p = data(shares)
    study = Study(experiment={1: a, 0: b}, observed=p, assume=[])
    for name, bounds in tian_pearl(a, b, p).items():
        agree(getattr(study, name), *bounds)


@quick
@given(populations(exogenous=True), st.sampled_from(["experiment", "observed", "both"]))
def test_exogeneity(shares, source):
    a, b, p = data(shares)
    both = {"experiment": {1: a, 0: b}, "observed": p}
    study = Study(**(both if source == "both" else {source: both[source]}), assume=["exogenous"])
    for question, over in (study.pns, 1), (study.pn, a), (study.ps, 1 - b):
        agree(question, max(0, a - b), min(a, 1 - b), over)
    agree(study.att, a - b)


@quick
@given(populations(monotone=True))
def test_monotonicity(shares):
    a, b, p = data(shares)
    py = p[0, 1] + p[1, 1]
    study = Study(experiment={1: a, 0: b}, observed=p, assume=["monotone"])
    agree(study.pns, a - b)
    agree(study.pn, py - b, over=p[1, 1])
    agree(study.ps, a - py, over=p[0, 0])
    agree(Study(experiment={1: a, 0: b}, assume=["monotone", "exogenous"]).pn, a - b, over=a)


@quick
@given(populations(), st.fractions(0, 1, max_denominator=20))
def test_limited_harm(shares, slack):
    a, b, _ = data(shares)
    limit = min(1, max(0, b - a) * (1 + slack) + slack * a)
    study = Study(experiment={1: a, 0: b}, assume=[], max_harm=limit)
    agree(study.pns, max(0, a - b), min(a, 1 - b, a - b + limit))


@quick
@given(st.lists(st.tuples(populations(), st.integers(1, 9)), min_size=1, max_size=4))
def test_strata_average_their_bounds(strata):
    tables = [data(shares) for shares, _ in strata]
    weights = np.array([Fraction(size, sum(size for _, size in strata)) for _, size in strata])
    parts = [Study(experiment={1: a, 0: b}, observed=p, assume=[]) for a, b, p in tables]
    study = Study(strata=dict(enumerate(parts)), weights=dict(enumerate(weights)))
    for name in "pns", "pn", "ps":
        agree(getattr(study, name), *weights @ [tian_pearl(*table)[name] for table in tables])


@quick
@given(populations(), st.lists(st.integers(-200, 200), min_size=4, max_size=4))
def test_benefit(shares, payoffs):
    a, b, p = data(shares)
    helped, always, never, harmed = payoffs
    base = (always - harmed) * a + harmed * b + never * (1 - b)
    slope = helped - always - never + harmed
    want = sorted(float(base + slope * pns) for pns in tian_pearl(a, b, p)["pns"][:2])
    study = Study(experiment={1: a, 0: b}, observed=p, assume=[])
    got = study.benefit(helped=helped, always=always, never=never, harmed=harmed)
    assert list(got) == approx(want, abs=1e-10)


# For each question, whom it is about, and what it averages over them.
QUESTIONS = {
    "pns": (lambda p: True, lambda p: p.y1 > p.y0),
    "harm": (lambda p: True, lambda p: p.y1 < p.y0),
    "ate": (lambda p: True, lambda p: p.y1 - p.y0),
    "att": (lambda p: p.x, lambda p: p.y1 - p.y0),
    "pn": (lambda p: p.x and p.y1, lambda p: not p.y0),
    "ps": (lambda p: not p.x and not p.y0, lambda p: p.y1),
}


def counted(people, sources):
    data = {
        "experiment": {x: (sum((p.y0, p.y1)[x] for p in people), len(people)) for x in (0, 1)},
        "observed": Counter((p.x, p.y1 if p.x else p.y0) for p in people),
    }
    return {source: data[source] for source in sources}


@settings(quick, max_examples=200)
@given(
    st.lists(st.sampled_from(core.KINDS), min_size=2, max_size=6),
    st.sampled_from([["experiment"], ["observed"], ["experiment", "observed"]]),
    st.sampled_from([0, 1, 6]),
    st.sampled_from(list(QUESTIONS)),
)
def test_bounds_are_those_of_all_groups_that_fit(truth, sources, spare, name):
    size, known = len(truth), counted(truth, sources)
    most_harmed = min(size, sum(p.y1 < p.y0 for p in truth) + spare)
    is_about, value = QUESTIONS[name]

    def fits(people):
        allowed = sum(p.y1 < p.y0 for p in people) <= most_harmed
        return allowed and any(map(is_about, people)) and counted(people, sources) == known

    def question(people):
        values = [value(p) for p in people if is_about(p)]
        return Fraction(sum(values), len(values))

    ask = getattr(Study(**known, assume=[], max_harm=Fraction(most_harmed, size)), name)
    try:
        want = core.bounds(size, fits, question)
    except ValueError:
        agree(ask, 0, over=0)
    else:
        agree(ask, *want)


@quick
@given(populations())
def test_each_end_is_attained_by_a_population_that_fits(shares):
    a, b, p = data(shares)
    interval = Study(experiment={1: a, 0: b}, observed=p, assume=[]).pns()
    for end, table in zip(interval, interval.populations, strict=True):
        got_a, got_b, got_p = data(table.set_index(["X", "Y0", "Y1"]).share.to_dict())
        assert [got_a, got_b, *got_p.values()] == approx([a, b, *p.values()], abs=1e-12)
        assert table.share[table.type == "helped"].sum() == approx(end, abs=1e-12)


@settings(quick, max_examples=200)
@given(
    st.lists(
        st.lists(st.integers(0, 9), min_size=4, max_size=4).filter(any), min_size=1, max_size=4
    ),
    st.sampled_from([None, None, 0, 0.1]),
    st.dictionaries(st.sampled_from([0, 1]), st.sampled_from([0.2, 0.4, 0.5, 0.7])),
)
def test_any_data_are_bounded_or_refused_as_by_brute_force(cells, max_harm, experiment):
    """Balke and Pearl's programme lists what each person would take at every level."""
    table = np.reshape(cells, (-1, 2, 2))
    y0, y1, *takes = np.array(list(product((0, 1), repeat=2 + len(table)))).T
    rows = [(takes[z] == x) & ((y0, y1)[x] == y) for z, x, y in np.ndindex(table.shape)]
    shares = list((table / table.sum(axis=(1, 2), keepdims=True)).ravel())
    rows, shares = rows + [(y0, y1)[x] for x in experiment], shares + list(experiment.values())
    harm = [y0 > y1], [1 if max_harm is None else max_harm]
    least, most = (linprog(sign * (y1 > y0), *harm, rows, shares) for sign in (1, -1))

    name, seen = ("instrument", table) if len(table) > 1 else ("observed", table[0])
    arguments = {name: dict(np.ndenumerate(seen)), "experiment": experiment or None}
    if least.success:
        got = Study(**arguments, assume=[], max_harm=max_harm).pns()
        assert list(got) == approx([least.fun, -most.fun], abs=1e-9)
    else:
        with raises(ValueError, match="must hold, but"):
            Study(**arguments, assume=[], max_harm=max_harm)


@settings(quick, max_examples=20)
@given(
    st.lists(st.integers(1, 9), min_size=4, max_size=4),
    st.lists(st.integers(0, 1), min_size=8, max_size=8),
    st.lists(st.integers(0, 1), min_size=8, max_size=8),
)
def test_a_model_lies_within_the_bounds_from_its_own_data(weights, choice, outcome):
    Z = variables("Z")
    model = SCM(
        U=rv_discrete(values=(range(6), np.array([*weights, 1, 1]) / (sum(weights) + 2))),
        U_Z=bernoulli(0.3),
        Z=lambda U_Z: U_Z,
        # The last two values of U keep PN and PS defined.
        X=lambda Z, U: [*choice, 0, 0, 1, 1][2 * U + Z],
        Y=lambda X, U: [*outcome, 0, 1, 0, 1][2 * U + X],
    )
    trial = {x: model.do(X=x).P(Y == 1) for x in (0, 1)}
    for study in (
        Study(experiment=trial, assume=[]),
        Study(experiment=trial, observed=model.joint(X, Y), assume=[]),
        Study(instrument=model.joint(Z, X, Y), assume=[]),
        Study(experiment=trial, instrument=model.joint(Z, X, Y), assume=[]),
    ):
        for name in "pn", "ps", "pns":
            assert getattr(model, name)(X, Y) in getattr(study, name)(X, Y)
