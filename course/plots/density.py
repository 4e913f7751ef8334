"""The distribution of an answer as a picture."""

from typing import Any

from course.language.notation import plain
from course.plots.canvas import IMAGINE, Picture, figure


def density(answer: Any, alt: str | None) -> Picture:
    """One `Distribution`, as bars or as a curve."""
    fig, axes = figure()
    if answer.discrete:
        shown = {plain(x): p for x, p in answer.probabilities.items() if p > 1e-6}
        axes.bar(list(shown), list(shown.values()), width=0.6, color=IMAGINE)
        axes.set_xticks(axes.get_xticks()[:: 1 + len(shown) // 12])
    else:
        axes.fill_between(*answer.curve(), color=IMAGINE, alpha=0.6, linewidth=0)
        for value, share in zip(*answer.points, strict=True) if answer.exact else ():
            axes.axvline(value, color=IMAGINE, label=f"{share:.1%} at {plain(value)}")
            axes.legend()
    axes.set(xlabel=answer.name, ylabel="probability" if answer.discrete else "density")
    return Picture(fig, alt=alt or f"The distribution of {answer!r}")
