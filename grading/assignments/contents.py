"""Open a file, and every archive within it, so that all it holds can be searched."""

import bz2
import gzip
import io
import logging
import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

MAX_MEGABYTES, MAX_FILES, MAX_DEPTH = 500, 100_000, 5  # for what one file unpacks to
STREAMS: dict[bytes, Callable[..., Any]] = {
    rb"\x1f\x8b\x08": gzip.open,
    rb"BZh\d(1AY&SY|\x17rE8P)": bz2.open,
    rb"\xfd7zXZ\x00|\x5d\x00\x00..\xff{8}": lzma.open,
}
# 7-Zip, RAR, Zstandard, LZ4 and compress, which Python cannot open.
OTHER_ARCHIVE = re.compile(rb"7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd|\x04\x22\x4d\x18|\x1f\x9d")
ARCHIVE_NAME = re.compile(r"\.(zip|tar|t?gz|t?bz2?|t?xz|lzma|7z|rar|zst|lz4?|cab|dmg)$", re.I)
DAMAGED = (
    zipfile.BadZipFile,
    tarfile.TarError,
    zlib.error,
    lzma.LZMAError,
    EOFError,
    OSError,
    RuntimeError,  # a password, or an unknown compression
    ValueError,
)


class Closed(Exception):
    """An archive cannot be searched. The message says which, and why."""


@dataclass
class _Allowance:
    size: int = MAX_MEGABYTES * 10**6
    files: int = MAX_FILES

    def take(self, name: str, size: int, files: int) -> None:
        self.size, self.files = self.size - size, self.files - files
        if self.size < 0 or self.files < 0:
            raise Closed(
                f"{name} unpacks to more than the limit of {MAX_MEGABYTES} MB "
                f"or {MAX_FILES:,} files"
            )


def contents(name: str, content: bytes) -> Iterator[tuple[str, bytes]]:
    """The file itself, or else each file within it, under a path such as `old.zip/key.py`."""
    return _contents(name, content, _Allowance(), 0)


def _contents(
    name: str, content: bytes, left: _Allowance, depth: int
) -> Iterator[tuple[str, bytes]]:
    try:
        members = _members(name, content, left)
    except DAMAGED as error:
        raise Closed(f"{name} is damaged or needs a password") from error
    if members is None:
        yield name, content + _pdf_text(content) if content.startswith(b"%PDF") else content
    elif depth == MAX_DEPTH:
        raise Closed(f"{name} is nested deeper than the limit of {MAX_DEPTH} archives")
    for path, member in members or ():
        yield from _contents(path, member, left, depth + 1)


def _members(name: str, content: bytes, left: _Allowance) -> list[tuple[str, bytes]] | None:
    """None for a file that is no archive. The kind is told by content, since names change."""
    file = io.BytesIO(content)
    for signature, open_stream in STREAMS.items():
        if re.match(signature, content, re.DOTALL):
            inner = open_stream(file).read(left.size + 1)
            left.take(name, len(inner), 1)
            return [(ARCHIVE_NAME.sub("", name), inner)]
    if content[257:262] == b"ustar":
        with tarfile.open(fileobj=file, mode="r:", ignore_zeros=True) as tar:
            files = [member for member in tar if member.isfile()]
            left.take(name, sum(member.size for member in files), len(files))
            streams = ((member.name, tar.extractfile(member)) for member in files)
            return [(f"{name}/{path}", stream.read()) for path, stream in streams if stream]
    if content.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        with zipfile.ZipFile(file) as archive:
            entries = [entry for entry in archive.infolist() if not entry.is_dir()]
            left.take(name, sum(entry.file_size for entry in entries), len(entries))
            # A bare read() would inflate past the declared size.
            return [
                (f"{name}/{entry.filename}", archive.open(entry).read(entry.file_size + 1))
                for entry in entries
            ]
    if OTHER_ARCHIVE.match(content) or ARCHIVE_NAME.search(name):
        raise Closed(f"{name} is damaged, or is an archive other than zip, tar, gz, bz2 and xz")
    return None


def _pdf_text(content: bytes) -> bytes:
    from pypdf import PdfReader

    logging.getLogger("pypdf").setLevel(logging.CRITICAL)
    with suppress(Exception):  # pypdf reports a damaged file with many types
        pages = PdfReader(io.BytesIO(content)).pages
        return "".join(f"\n{page.extract_text()}" for page in pages).encode(errors="ignore")
    return b""
