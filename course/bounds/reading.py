"""Reading the dictionaries that people type, and refusing what cannot be data."""

from collections.abc import Hashable, Iterable, Mapping
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np

from course.bounds.data import Share, Stratum, Table
from course.language.arrays import Value
from course.language.notation import unknown

ASSUMPTIONS = ("exogenous", "monotone")
MOST_GROUPS = 1000


def read_stratum(
    experiment: object, observed: object, instrument: object, assume: object
) -> Stratum:
    if experiment is None and observed is None and instrument is None:
        raise ValueError("A study needs data. Give experiment=, observed=, instrument= or strata=.")
    if observed is not None and instrument is not None:
        raise ValueError("`instrument` already says what was observed. Leave out `observed`.")
    tables = {} if observed is None else read_observed(observed)
    return Stratum(
        {} if experiment is None else read_experiment(experiment),
        tables if instrument is None else read_instrument(instrument),
        read_assumptions(assume),
    )


def read_experiment(experiment: object) -> dict[int, Share]:
    """
    >>> read_experiment({1: (16, 1000), 0: 0.014})
    {1: Share(value=0.016, n=1000.0), 0: Share(value=0.014, n=None)}
    """
    arms = {}
    for x, entry in items(experiment, "experiment={1: 0.8, 0: 0.5} or {1: (events, n), ...}"):
        where = f"experiment[{x!r}]"
        if isinstance(entry, tuple | list | np.ndarray) and np.shape(entry) == (2,):
            events, n = (_amount(number, where) for number in entry)
            if events > n or n == 0 or not _all_whole([events, n]):
                raise ValueError(
                    f"{where} is ({events:g}, {n:g}). Give (events, n) as whole numbers, "
                    "where n counts everyone in that arm and is at least 1."
                )
            share = Share(events / n, n)
        else:
            share = Share(probability(entry, where, " For counts, give (events, n)."))
        arms[_binary(x, "X", "experiment")] = share
    return arms


def read_observed(observed: object) -> dict[Hashable, Table]:
    cells = np.zeros((2, 2))
    for key, entry in items(observed, "observed={(x, y): count or share, ...}"):
        x, y = _key(key, "observed", "(x, y)")
        cell = _binary(x, "X", "observed"), _binary(y, "Y", "observed")
        cells[cell] = _amount(entry, f"observed[{key!r}]")
    if not _all_whole(cells):
        _require_total_of_one(cells.sum(), "The shares in `observed`")
    if not cells.any():
        raise ValueError("`observed` holds nobody: every count is 0. Give counts or shares.")
    return {None: Table(cells, _all_whole(cells))}


def read_instrument(instrument: object) -> dict[Hashable, Table]:
    levels: dict[Hashable, np.ndarray] = {}
    for key, entry in items(instrument, "instrument={(z, x, y): count or share, ...}"):
        z, x, y = _key(key, "instrument", "(z, x, y)")
        if z is None or z != z:
            raise ValueError(f"`instrument` has the level {z} (missing or NaN). Leave it out.")
        cell = _binary(x, "X", "instrument"), _binary(y, "Y", "instrument")
        levels.setdefault(z, np.zeros((2, 2)))[cell] = _amount(entry, f"instrument[{key!r}]")
    levels = {z: cells for z, cells in levels.items() if cells.any()}
    if len(levels) < 2:
        raise ValueError(
            "An instrument needs people at two or more levels of z. With one, use `observed`."
        )
    counted = _all_whole(list(levels.values()))
    if not counted and not _is_one(np.sum(list(levels.values()))):
        for z, cells in levels.items():
            _require_total_of_one(cells.sum(), f"The shares in `instrument` for z={z!r}")
    return {z: Table(cells, counted) for z, cells in levels.items()}


def read_assumptions(assume: object) -> frozenset[str]:
    if not isinstance(assume, Iterable):
        raise ValueError(
            'Say what you assume: assume=[] for nothing, or list "exogenous" (X is as good as '
            'randomised) or "monotone" (X never prevents Y) or both.'
        )
    names = [assume] if isinstance(assume, str) else list(assume)
    for name in names:
        if name not in ASSUMPTIONS:
            raise unknown(name, ASSUMPTIONS, "assumption")
    return frozenset(names)


def read_weights(weights: object, strata: Mapping[Hashable, Stratum]) -> dict[Hashable, Share]:
    """The share of each stratum: as given, and then exact, or else as counted."""
    if len(strata) == 1 and weights is None:
        return dict.fromkeys(strata, Share(1.0))
    if weights is None:
        sizes = {label: stratum.size or 0 for label, stratum in strata.items()}
        if not all(sizes.values()):
            raise ValueError("Shares do not say how large each stratum is. Give weights={...}.")
    else:
        entries = items(weights, "weights={label: count or share, ...}")
        sizes = {label: _amount(size, f"weights[{label!r}]") for label, size in entries}
        if set(sizes) != set(strata) or not all(sizes.values()):
            raise ValueError(f"Give a weight above 0 for each of {list(strata)}, and no other.")
        if not _all_whole(list(sizes.values())):
            _require_total_of_one(sum(sizes.values()), "The weights")
    total = sum(sizes.values())
    n = total if weights is None else None
    return {label: Share(sizes[label] / total, n) for label in strata}


def read_level(level: float, counted: bool) -> float:
    if probability(level, "The confidence level", " For 95%, write 0.95.") in (0, 1):
        raise ValueError("The confidence level must lie strictly between 0 and 1, as 0.95 does.")
    if not counted:
        raise ValueError(
            "A confidence interval needs counts, and shares do not say how many people there "
            "were. Give experiment={x: (events, n)} and whole numbers in the other tables."
        )
    return float(level)


def read_payoffs(*gains: float) -> list[float]:
    for gain in gains:
        if not isinstance(gain, Real | Decimal) or not np.isfinite(float(gain)):
            raise ValueError(f"A payoff is {gain!r}. Give finite numbers, and no NaN.")
    return [float(gain) for gain in gains]


def require_few_groups(count: int) -> None:
    if count > MOST_GROUPS:
        raise ValueError(
            f"The strata and the instrument's levels make {count:,} groups, and the limit is "
            f"{MOST_GROUPS:,}. Bin a continuous column first, with pandas.qcut for example."
        )


def items(table: Any, form: str) -> list[tuple[Any, Any]]:
    """The entries of a dictionary or a pandas Series."""
    if not hasattr(table, "items") or hasattr(table, "columns") or len(table) == 0:
        raise ValueError(
            f"Expected a dictionary with entries, as in {form}. "
            "For a DataFrame with a row for each person, use Study.from_frame."
        )
    return list(table.items())


def _amount(entry: object, where: str) -> float:
    """A count or a share. Rounding can leave a computed zero just below it."""
    if not isinstance(entry, Real | Decimal) or not -1e-12 <= float(entry) < np.inf:
        shown = "NaN" if isinstance(entry, float) and np.isnan(entry) else repr(entry)
        raise ValueError(f"{where} is {shown}. Give a finite number that is not negative.")
    return max(0.0, float(entry))


def probability(entry: object, where: str, advice: str = "") -> float:
    value = _amount(entry, where)
    if value > 1 + 1e-12:
        raise ValueError(f"{where} is {value:g}. Give a probability between 0 and 1.{advice}")
    return min(1.0, value)


def _all_whole(numbers: np.ndarray | list) -> bool:
    return np.allclose(numbers, np.round(numbers), rtol=1e-14, atol=0)  # 0.07 * 100 is not quite 7


def _require_total_of_one(total: float, what: str) -> None:
    if not _is_one(total):
        raise ValueError(
            f"{what} sum to {total:.7g}, not 1. Give shares that sum to 1, or whole counts."
        )


def _is_one(total: float) -> bool:
    return abs(total - 1) <= 1e-6


def _key(key: object, table: str, form: str) -> tuple[Value, ...]:
    if not isinstance(key, tuple) or len(key) != form.count(",") + 1:
        raise ValueError(f"`{table}` has the key {key!r}. Each key must be {form}.")
    return key


def _binary(value: int, name: str, table: str) -> int:
    if value not in (0, 1):
        raise ValueError(f"`{table}` has {name}={value!r}. Code X and Y as 0 or 1.")
    return int(value)
