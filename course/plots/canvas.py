"""Colours, blank figures and finished pictures. Nothing here touches pyplot's global state."""

from __future__ import annotations

import re
from base64 import b64encode
from functools import cached_property
from html import escape
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# One colour for each rung, from Okabe and Ito's palette for colour-blind readers.
SEE, DO, IMAGINE = "#0072B2", "#D55E00", "#009E73"
GREY, INK = "#8A9099", "#24292F"

DOTS_PER_INCH = 144
PAGE_PIXELS_PER_INCH = 96


class Picture:
    """A finished figure, with alt text for those who cannot see it.

    >>> fig, ax = figure()
    >>> _ = ax.plot([0, 1], [0, 1])
    >>> Picture(fig, alt="A line that rises.")
    Picture: A line that rises.
    """

    def __init__(self, figure: Figure, alt: str) -> None:
        if not isinstance(alt, str) or not alt.strip():
            raise ValueError('Say in a sentence what the picture shows: alt="...".')
        self.figure, self.alt = figure, alt

    @cached_property
    def png(self) -> bytes:
        """The image, with a palette of 256 colours, which makes the file a third of the size."""
        from matplotlib.backends.backend_agg import FigureCanvasAgg
        from PIL import Image

        canvas = FigureCanvasAgg(self.figure)
        canvas.draw()
        image = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
        # The quicker octree method would merge pale shading with the white background.
        image.quantize(method=Image.Quantize.MAXCOVERAGE).save(file := BytesIO(), "png")
        return file.getvalue()

    def save(self, path: str | Path) -> None:
        """Write the figure in the format that the name ends with: .png, .svg or .pdf."""
        self.figure.savefig(path)

    def __repr__(self) -> str:
        return f"Picture: {self.alt}"

    def _repr_mimebundle_(self, **_: object) -> tuple[dict[str, str], dict[str, Any]]:
        encoded = b64encode(self.png).decode("ascii")
        width = round(self.figure.get_figwidth() * PAGE_PIXELS_PER_INCH)
        # JupyterLab drops the alt text of a bare PNG, so the page gets an <img> of our own.
        page = (
            f'<img alt="{escape(self.alt)}" width="{width}" style="max-width:100%;height:auto" '
            f'src="data:image/png;base64,{encoded}">'
        )
        data = {"text/html": page, "image/png": encoded, "text/plain": repr(self)}
        return data, {"image/png": {"alt": self.alt, "width": width}}


def figure(
    nrows: int = 1, ncols: int = 1, *, figsize: tuple[float, float] | None = None, **options: Any
) -> tuple[Figure, Any]:
    """Like `pyplot.subplots`, in the style of the course. Show it with `Picture(fig, alt=...)`."""
    fig = _blank(figsize or (min(9.0, 3.6 + 2.4 * ncols), 0.8 + 2.4 * nrows))
    fig.set_layout_engine("constrained", w_pad=0.08, h_pad=0.06)
    axes = fig.subplots(nrows, ncols, **options)
    for ax in fig.axes:
        ax.set_prop_cycle(color=[SEE, DO, IMAGINE, GREY, "#CC79A7", "#E69F00"])
        ax.spines[["top", "right"]].set_visible(False)
        ax.spines[["left", "bottom"]].set_color(GREY)
        ax.tick_params(color=GREY, labelcolor=INK, labelsize=9)
        ax.set_axisbelow(True)
    return fig, axes


def diagram(left: float, right: float, bottom: float, top: float) -> tuple[Figure, Any]:
    """A figure without axes to draw diagrams on, where one unit is one inch."""
    fig = _blank((right - left, top - bottom))
    ax = fig.add_axes((0, 0, 1, 1), xlim=(left, right), ylim=(bottom, top))
    ax.set_axis_off()
    return fig, ax


def _blank(size: tuple[float, float]) -> Figure:
    from matplotlib.figure import Figure

    return Figure(size, dpi=DOTS_PER_INCH, facecolor="white")


def tint(colour: str, strength: float = 0.14) -> tuple[float, float, float]:
    """A pale, opaque version of a colour."""
    from matplotlib.colors import to_rgb

    red, green, blue = (1 - strength * (1 - channel) for channel in to_rgb(colour))
    return red, green, blue


def literal(text: object) -> str:
    """Text that Matplotlib will not read as maths."""
    return str(text).replace("$", r"\$")


def symbol(name: object) -> str:
    """A variable's name, with a subscript where it has the form of U_X or Y0.

    >>> symbol("U_X"), symbol("Y0"), symbol("blood_pressure")
    ('$U_{X}$', '$Y_{0}$', 'blood_pressure')
    """
    if parts := re.fullmatch(r"([A-Za-z])(?:_([A-Za-z0-9]+)|(\d*))", str(name)):
        subscript = parts[2] or parts[3]
        return f"${parts[1]}_{{{subscript}}}$" if subscript else f"${parts[1]}$"
    return literal(name)


def brief(number: float, figures: int = 3) -> str:
    """A number with few figures, for a label.

    >>> brief(0.37512), brief(-12345.6), brief(2e-6)
    ('0.375', '−12,346', '2e−06')
    """
    text = f"{number:,.0f}" if 999 < abs(number) < 1e12 else f"{number + 0.0:.{figures}g}"
    return text.replace("-", "−")
