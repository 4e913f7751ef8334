"""List, name and write files."""

import os
import re
from pathlib import Path
from uuid import uuid4

RESERVED = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)


def visible_files(folder: Path) -> dict[str, Path]:
    """The ordinary files under a folder, by relative path, without editors' litter or links."""
    found: dict[str, Path] = {}
    for path in sorted(folder.iterdir()):
        if path.name.startswith((".", "__MACOSX", "__pycache__")) or path.is_symlink():
            continue
        if path.is_dir():
            found |= {f"{path.name}/{key}": file for key, file in visible_files(path).items()}
        elif path.is_file():
            found[path.name] = path
    return found


def safe_name(name: str) -> str:
    """A visible file name that Linux, macOS and Windows all accept.

    >>> safe_name("../aux: why?.ipynb"), safe_name("NUL.txt")
    ('_aux_ why_.ipynb', '_NUL.txt')
    """
    name = re.sub(r'[\x00-\x1f\x7f<>:"/\\|?*]', "_", name).strip(". ") or "_"
    if len(encoded := name.encode()) > 150:
        name = (encoded[:100] + b"~" + encoded[-40:]).decode("utf-8", "ignore")
    return f"_{name}" if RESERVED.match(name) else name


def write_whole(path: Path, content: bytes) -> None:
    """Replace a file in one step, so that a killed run leaves the old file or the new one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid4().hex}.partial")
    partial.write_bytes(content)
    os.replace(partial, path)
