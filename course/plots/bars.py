"""Bounds as bars."""

import re
import textwrap
from collections.abc import Mapping
from typing import Any

import numpy as np

from course.language.tolerances import within
from course.plots.canvas import DO, GREY, IMAGINE, INK, Picture, brief, figure, literal, tint

Ends = tuple[float, float]


def bounds(
    intervals: Mapping[Any, Any],
    *,
    xlabel: str = "",
    truth: float | None = None,
    threshold: float | None = None,
    alt: str | None = None,
) -> Picture:
    """A bar for each interval or (lower, upper) pair, and a dot for each single number.

    `truth` and `threshold` each add an upright line.

    >>> bounds({"exogenous": (0.375, 0.625), "and monotone": 0.375}, xlabel="PN")
    Picture: Bounds on PN. exogenous: 0.375 to 0.625; and monotone: 0.375.
    """
    if not hasattr(intervals, "items") or not len(intervals):
        raise ValueError('Give a label for each bar, as in bounds({"PN": study.pn()}).')
    rows = {label: _interval(label, value) for label, value in intervals.items()}
    lines = {"truth": (truth, INK, "-"), "threshold": (threshold, DO, "--")}
    marks = {name: float(at) for name, (at, *_) in lines.items() if at is not None}

    labels = [_wrapped(label) for label in rows]
    row_height = max(0.42, 0.1 + 0.17 * max(label.count("\n") + 1 for label in labels))
    height = 0.45 + row_height * len(rows) + 0.2 * bool(xlabel) + 0.3 * bool(marks)
    fig, ax = figure(figsize=(7.4, height))
    lower, upper = np.array(list(rows.values())).T
    y = np.arange(len(rows))
    ax.barh(y, upper - lower, 0.18 / row_height, left=lower, color=tint(IMAGINE, 0.55), zorder=2)
    point = lower == upper
    ends = np.concatenate([lower[~point], upper[~point]]), np.tile(y[~point], 2)
    ax.plot(*ends, "|", color=IMAGINE, markersize=13, markeredgewidth=2, zorder=3)
    ax.plot(lower[point], y[point], "o", color=IMAGINE, markersize=9, zorder=3)
    for name, at in marks.items():
        _, colour, dashes = lines[name]
        ax.axvline(at, color=colour, ls=dashes, lw=1.2, zorder=2.5, label=f"{name}: {brief(at)}")
    if marks:
        ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, frameon=False, fontsize=9)
    # The numbers have a column of their own, where they cannot collide with anything.
    for row, interval in enumerate(rows.values()):
        where = ax.get_yaxis_transform()
        ax.text(1.02, row, _in_words(interval), transform=where, va="center", size=9, color=INK)

    ax.set_yticks(y, labels, size=10)
    ax.set(xlabel=_label(xlabel), ylim=(len(rows) - 0.45, -0.55))
    ax.set_xlim(_range([*lower, *upper, *marks.values()]))
    ax.tick_params(axis="y", length=0)
    ax.spines["left"].set_visible(False)
    ax.grid(color=tint(GREY, 0.22))
    return Picture(fig, alt or _description(rows, xlabel, marks))


def _interval(label: object, value: Any) -> Ends:
    try:
        lower, upper = map(float, value if np.iterable(value) else (value, value))
    except (TypeError, ValueError):
        raise ValueError(f"{label!r} needs an interval, (lower, upper) or a number.") from None
    if not np.isfinite([lower, upper]).all():
        raise ValueError(f"{label!r} runs from {lower} to {upper}. A bar needs finite ends.")
    # A formula can leave the ends of a single point the wrong way round in the last digit.
    if within(upper, lower, lower):
        return lower, lower
    if upper < lower:
        raise ValueError(f"{lower} to {upper} is no interval. Give two numbers, the lower first.")
    return lower, upper


def _range(values: list[float]) -> Ends:
    """Probabilities are shown against all of 0 to 1, unless they would vanish there."""
    low, high = min(0, *values), max(0, *values)
    if low == high or (low == 0 and 0.25 < high <= 1):
        high = 1
    return low - 0.025 * (high - low), high + 0.025 * (high - low)


def _label(label: object) -> str:
    """Keep $Y_0$ as maths, but "$5 or $10" as money."""
    text = str(label)
    return text if re.fullmatch(r"[^$]*(\$[^$]*[^$\s]\$(?!\d)[^$]*)*", text) else literal(text)


def _wrapped(label: object) -> str:
    text = _label(label)
    has_maths = "$" in text.replace(r"\$", "")
    return text if has_maths or "\n" in text else textwrap.fill(text, 32)


def _in_words(interval: Ends) -> str:
    for figures in (3, 4, 5, 6):
        lower, upper = (brief(end, figures) for end in interval)
        if lower != upper:
            return f"{lower} to {upper}"
    return brief(interval[0])


def _description(rows: dict[object, Ends], xlabel: str, marks: dict[str, float]) -> str:
    bars = "; ".join(
        f"{label}: {_in_words(each)}".removeprefix(": ") for label, each in rows.items()
    )
    lines = "".join(f" The {name} is {brief(at)}." for name, at in marks.items())
    return f"Bounds{' on ' + xlabel if xlabel else ''}. {bars}.{lines}"
