"""What the doctests of the two cores leave out. The property tests compare them with the rest."""

from fractions import Fraction

import pytest

from course import core
from course.bounds.core import bounds


def test_evidence_that_only_units_of_probability_zero_fit_is_refused():
    everyone = core.worlds({"U": core.coin(Fraction(1))}, {"X": lambda w: w["U"]})
    with pytest.raises(ValueError, match="No unit fits"):
        core.given(everyone, lambda w: w["X"] == 0)


def test_an_action_leaves_the_real_world_alone():
    real = core.World({"U": 1}, {"X": lambda w: w["U"], "Y": lambda w: w["X"] + w["U"]})
    assert (real.do(X=5)["Y"], real["Y"]) == (6, 2)


def test_an_action_on_noise_is_not_ignored():
    real = core.World({"U": 1}, {"X": lambda w: 2 * w["U"]})
    assert real.do(U=3)["X"] == 6


def test_data_that_no_group_fits_are_refused():
    with pytest.raises(ValueError, match="No group"):
        bounds(2, lambda people: sum(p.y1 for p in people) == 3, len)
