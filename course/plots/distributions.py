"""Distributions: that of an answer, and the prior and posterior of the noise."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from course.language.notation import plain, unknown
from course.plots import canvas
from course.plots.canvas import GREY, IMAGINE, INK, SEE, Picture, brief, literal, symbol, tint

MOST_PANELS = 12
MOST_LABELS = 10


def noise(query: Any, names: Sequence[str] | None = None, *, alt: str | None = None) -> Picture:
    """A panel for each noise term, or for those in `names`: `noise(model.see(X=1, Y=5))`.

    The panels show each term alone. After the evidence, the terms may depend on each other.
    """
    from matplotlib.patches import Patch

    known = list(query.model.noise)
    chosen = known if names is None else [names] if isinstance(names, str) else list(names)
    for name in chosen:
        if name not in known:
            raise unknown(name, known, "noise term")
    if not chosen:
        raise ValueError("There is no noise term to draw.")
    panels = {name: (query.prior(name), query.posterior(name)) for name in chosen[:MOST_PANELS]}

    rows = -(-len(panels) // 4)
    columns = -(-len(panels) // rows)
    size = (max(4.2, min(8.8, 2.7 * columns)), 0.5 + 1.9 * rows)
    fig, axes = canvas.figure(rows, columns, figsize=size, squeeze=False)
    fig.set_layout_engine("constrained", wspace=0.08, hspace=0.1, h_pad=0.06)
    for ax in axes.flat[len(panels) :]:
        ax.remove()
    for ax, (name, (before, after)) in zip(axes.flat, panels.items(), strict=False):
        ax.set_yticks([])
        (_bars if before.discrete else _curves)(ax, before, after)
        ax.set_title(symbol(name), size=12, color=INK)
        ax.set_ylim(0, None)
        ax.spines["left"].set_visible(False)
    key = [Patch(color=tint(GREY, 0.5)), Patch(color=SEE)]
    labels = ["before the evidence", "after the evidence"]
    cut = f"The first {len(panels)} of {len(chosen)} terms" if len(chosen) > len(panels) else None
    fig.legend(key, labels, loc="outside lower center", ncols=2, frameon=False, title=cut)

    changes = "; ".join(
        f"{name}: {_summary(a)}, then {_summary(b)}" for name, (a, b) in panels.items()
    )
    return Picture(fig, alt or f"The noise before and after the evidence. {changes}.")


def distribution(answer: Any, alt: str | None) -> Picture:
    """One `Distribution`, as bars or as a curve."""
    fig, axes = canvas.figure()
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


def _bars(ax: Any, before: Any, after: Any) -> None:
    from matplotlib.ticker import MaxNLocator

    values = list(before.probabilities)
    few = len(values) <= MOST_LABELS
    for shift, found, colour in (-0.2, before, tint(GREY, 0.5)), (0.2, after, SEE):
        heights = [found.probabilities.get(value, 0) for value in values]
        bars = ax.bar(np.arange(len(values)) + shift, heights, 0.38, color=colour)
        if len(values) <= 3:
            ax.bar_label(bars, [brief(p, 2) for p in heights], size=8, color=INK, padding=2)
    ticks = range(0, len(values), 1 if few else len(values) // 4)
    ax.set_xticks(ticks, [literal(plain(values[i])) for i in ticks])
    if len(values) <= 3:
        ax.set_ylim(0, 1.15)
    else:  # There is no room to label each bar.
        ax.yaxis.set_major_locator(MaxNLocator(3))
        ax.set_ylabel("Probability")


def _curves(ax: Any, before: Any, after: Any) -> None:
    x, density = before.curve()
    ax.fill_between(x, density, color=tint(GREY, 0.5), linewidth=0)
    if after.discrete:
        # The evidence left only a few values. A density cannot show those, so stems do.
        values, chances = np.array(list(after.probabilities.items()), dtype=float).T
        heights = 1.15 * np.max(density[np.isfinite(density)]) * chances / chances.max()
        ax.vlines(values, 0, heights, color=SEE, linewidth=2)
        ax.plot(values, heights, "o", color=SEE)
        for value, height in list(zip(values, heights, strict=True))[: 3 * (len(values) <= 3)]:
            where = {"xytext": (0, 6), "textcoords": "offset points", "ha": "center"}
            ax.annotate(brief(round(value, 12)), (value, height), size=9, color=INK, **where)
        ax.margins(x=0.08, y=0.2)
    else:
        x, density = after.curve()
        ax.fill_between(x, density, color=SEE, alpha=0.25, linewidth=0)
        ax.plot(x, density, color=SEE, linewidth=1.8)


def _summary(found: Any) -> str:
    if found.discrete:
        value, chance = max(found.probabilities.items(), key=lambda item: round(item[1], 9))
        if chance > 1 - 1e-12:
            return f"exactly {plain(value)}"
        return f"{plain(value)} with probability {brief(chance, 2)}"
    low, high = (round(end, 9) for end in found.interval(0.95))
    return f"probably {brief(low, 2)} to {brief(high, 2)}"
