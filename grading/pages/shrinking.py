"""Keep feedback small enough to send, however large the photographs in the work."""

import base64
import io
import math
import re
import warnings

from PIL import Image, ImageOps

from grading.assignments.model import Json
from grading.repair.reading import as_text

MOST_BYTES = 3_000_000  # for all the large pictures and scans of a page
LONGEST_SIDE = 1600  # pixels
LARGE = re.compile(
    rb"""<img\ [^<>]*?src="data:[\w/+.-]+;base64,(?P<picture>[\w+/=\s]{50000,}+)"[^<>]*>
      | <a\ download="[^"]*"\ href="data:[\w/-]+;base64,[\w+/=\s]{50000,}+">[^<]*</a>""",
    re.VERBOSE,
)
LEFT_OUT = b'<span class="aside">(Too large to repeat here. Your marker has it in full.)</span>'


def shrink_pictures(html: bytes) -> bytes:
    if len(html) < MOST_BYTES or not (count := sum(1 for _ in LARGE.finditer(html))):
        return html
    share = MOST_BYTES // count

    def shrink(found: re.Match[bytes]) -> bytes:
        if found.end() - found.start() <= share:
            return found[0]
        small = found["picture"] and _smaller(found["picture"], share)
        tag = b'<img src="data:image/jpeg;base64,%s" alt="A picture from your work">'
        return tag % small if small else LEFT_OUT

    return LARGE.sub(shrink, html)


def shrink_cells(cells: list[Json]) -> list[Json]:
    """The same for the attachments of a notebook."""
    bundles = [bundle for cell in cells for bundle in cell.get("attachments", {}).values()]
    share = MOST_BYTES // max(1, len(bundles))

    def shrink(bundle: Json) -> Json:
        content = "".join(map(as_text, bundle.values()))
        if len(content) <= share:
            return bundle
        small = _smaller(content.encode(), share)
        return {"image/jpeg": small.decode()} if small else {"text/plain": "Too large to repeat."}

    return [
        cell | {"attachments": {name: shrink(each) for name, each in cell["attachments"].items()}}
        if "attachments" in cell
        else cell
        for cell in cells
    ]


def _smaller(content: bytes, room: int) -> bytes:
    """A JPEG in base64 that fits, or nothing if the picture cannot be read."""
    try:
        with warnings.catch_warnings(action="ignore"):
            file = io.BytesIO(base64.b64decode(content + b"=="))
            image = Image.open(file, formats=["JPEG", "PNG", "GIF", "WEBP", "BMP"])
            image.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
            upright = ImageOps.exif_transpose(image).convert("RGBA")
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return b""
    flat = Image.new("RGB", upright.size, "white")
    flat.paste(upright, mask=upright)
    while True:
        flat.save(saved := io.BytesIO(), "JPEG", quality=75)
        if len(small := base64.b64encode(saved.getvalue())) <= room or max(flat.size) < 100:
            return small
        side = int(0.9 * max(flat.size) * math.sqrt(room / len(small)))
        flat.thumbnail((side, side))
