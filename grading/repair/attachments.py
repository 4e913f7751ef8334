"""Photographs and scans that a written answer links to."""

import base64
import mimetypes
import re
from dataclasses import replace
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from grading.repair.reading import ATTACHABLE, MAX_MEGABYTES, SubmittedCell

LINK = re.compile(
    r"""!?\[[^\]\n]{0,200}\]\(<?([^()<>\n]{1,500})>?\)"""
    r"""|<img [^<>]{0,200}?src=["']([^"'<>]{1,500})["'][^<>]{0,200}>"""
)
mimetypes.add_type("image/heic", ".heic")


def attach_linked(cell: SubmittedCell, files: dict[str, Path], used: set[str]) -> SubmittedCell:
    """Attach the linked files, so that they are part of the answer. Add their keys to `used`."""
    if cell.cell_type == "code" or cell.locked or not files:
        return cell
    attachments = dict(cell.attachments)

    def attach(link: re.Match[str]) -> str:
        target = unquote(link[1] or link[2]).replace("\\", "/")
        key = _find(target, files)
        kind = mimetypes.guess_type(key)[0] or ""
        if not ATTACHABLE.fullmatch(kind) or files[key].stat().st_size > MAX_MEGABYTES * 2**20:
            return link[0]
        used.add(key)
        name = re.sub(r"[^\w.]", "_", target)
        if name not in attachments:
            attachments[name] = {kind: base64.b64encode(files[key].read_bytes()).decode()}
        return f"![{name}](attachment:{name})"

    return replace(cell, text=LINK.sub(attach, cell.text), attachments=attachments)


def _find(target: str, files: dict[str, Path]) -> str:
    """An LMS flattens folders and renames a second upload, and many computers ignore case."""
    for spelling in (str.casefold, _bare):
        name = spelling(PurePosixPath(target).name)
        namesakes = [key for key in files if spelling(PurePosixPath(key).name) == name]
        in_place = [key for key in namesakes if key.endswith(target.removeprefix("./"))]
        if len(fitting := in_place or namesakes) == 1:
            return fitting[0]
    return ""


def _bare(name: str) -> str:
    """
    >>> {_bare(name) for name in ("my proof.jpg", "my+proof-1.JPG", "My_proof (2).jpg")}
    {'myproofjpg'}
    """
    return re.sub(r"(-\d+| ?\(\d+\))(?=\.\w+$)|[\W_]", "", name).casefold()
