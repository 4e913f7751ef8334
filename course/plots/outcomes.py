"""The table of units, with both potential outcomes or only the one that was seen."""

from numbers import Real
from typing import Any

from course.language.notation import unknown
from course.plots import canvas
from course.plots.canvas import GREY, IMAGINE, INK, SEE, Picture, brief, literal, symbol, tint

ROW = 0.3  # inches
MOST_ROWS = 24


def units(frame: Any, hide: bool = False, *, alt: str | None = None) -> Picture:
    """A row for each unit, from columns X, Y0, Y1 and any others. Long tables are cut short.

    `hide=True` masks the outcome that was not seen, as real data do.

    >>> units({"X": [1, 0], "Y0": [0, 0], "Y1": [1, 1]}, hide=True)
    Picture: A table of 2 units with columns X, Y0, Y1. Each unseen outcome is a question mark.
    """
    table = _read(frame)
    shown = table.head(MOST_ROWS)
    columns = {name: [_text(value) for value in shown[name]] for name in shown}
    if shown.index.dtype.kind not in "iu" or shown.index.name:
        columns = {shown.index.name or "": [_text(label) for label in shown.index]} | columns
    widths = [
        max(0.7, 0.3 + 0.085 * max(map(len, [str(name), *cells])))
        for name, cells in columns.items()
    ]
    more = len(table) - len(shown)
    total, bottom = sum(widths), -ROW * (len(shown) + bool(more))
    margin = max(0.1, (3.3 - total) / 2)
    fig, ax = canvas.diagram(-margin, total + margin, bottom - 0.5, ROW + 0.1)

    left = 0.0
    for (name, cells), width in zip(columns.items(), widths, strict=True):
        _cell(ax, left, ROW, width, symbol(name), size=12)
        for row, (text, x) in enumerate(zip(cells, shown["X"], strict=True)):
            colour = "" if name not in ("Y0", "Y1") else SEE if name == f"Y{x:.0f}" else IMAGINE
            masked = hide and colour == IMAGINE
            _cell(ax, left, -ROW * row, width, "?" if masked else text, GREY if masked else colour)
        left += width
    ax.hlines([0, bottom], 0, total, colors=[INK, GREY], linewidths=0.9)
    if more:
        _cell(ax, 0, bottom + ROW, total, f"and {more:,} more", size=9)
    unseen = ("never seen", GREY) if hide else ("counterfactual", IMAGINE)
    _cell(ax, total / 2 - 1.25, bottom - 0.12, 1.25, "seen", SEE, size=9)
    _cell(ax, total / 2, bottom - 0.12, 1.25, *unseen, size=9)

    names = ", ".join(map(str, table.columns))
    ending = "is a question mark" if hide else "is shown beside the seen one"
    about = f"A table of {len(table):,} units with columns {names}. Each unseen outcome {ending}."
    return Picture(fig, alt or about)


def _read(frame: Any) -> Any:
    from pandas import DataFrame

    table = DataFrame(frame)
    for name in ("X", "Y0", "Y1"):
        if name not in table:
            raise unknown(name, table.columns, "column")
    if not ((table["X"] == 0) | (table["X"] == 1)).all():
        raise ValueError("X says which outcome was seen, so it must be 0 or 1 in every row.")
    return table


def _cell(
    ax: Any, left: float, top: float, width: float, text: str, colour: str = "", size: float = 10
) -> None:
    from matplotlib.patches import Rectangle

    if colour:
        fill = tint(colour, 0.3 if colour == SEE else 0.13)
        ax.add_artist(Rectangle((left, top - ROW), width, ROW, fc=fill, ec="white", lw=2))
    # Weight and slant repeat what colour says, for those who cannot see it.
    font = {SEE: {"weight": "bold"}, IMAGINE: {"style": "italic"}}.get(colour, {})
    centre = left + width / 2, top - ROW / 2
    ax.text(*centre, text, ha="center", va="center_baseline", size=size, color=INK, **font)


def _text(value: object) -> str:
    return brief(float(value), 4) if isinstance(value, Real) else literal(value)
