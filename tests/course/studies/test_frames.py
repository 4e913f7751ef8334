import pandas as pd
import pytest

from course import Study

CELLS = pd.DataFrame(
    {"X": [1, 1, 0, 0] * 2, "Y": [1, 0] * 4, "Z": [0] * 4 + [1] * 4, "n": [8, 2, 5, 5, 3, 27, 1, 9]}
)
PEOPLE = CELLS.loc[CELLS.index.repeat(CELLS["n"])]


@pytest.mark.parametrize("options", [{}, {"strata": "Z"}, {"kind": "experiment"}])
def test_a_weight_counts_as_that_many_rows(options):
    options |= {"assume": ["exogenous"]}
    weighted = Study.from_frame(CELLS.assign(n=CELLS["n"] / 7), weights="n", **options)
    assert tuple(weighted.pns()) == pytest.approx(tuple(Study.from_frame(PEOPLE, **options).pns()))


def test_yes_and_no():
    words = PEOPLE.assign(
        X=PEOPLE["X"].map({1: "Yes", 0: "no"}), Y=PEOPLE["Y"].astype(str).astype("category")
    )
    assert (
        Study.from_frame(words, assume=[]).observed == Study.from_frame(PEOPLE, assume=[]).observed
    )


@pytest.mark.parametrize(
    ("weights", "confidence", "message"),
    [(-1, None, "from 0 up"), (2, 0.95, "Leave out confidence")],
)
def test_bad_weights(weights, confidence, message):
    with pytest.raises(ValueError, match=message):
        Study.from_frame(CELLS.assign(n=weights), weights="n", assume=[], confidence=confidence)
