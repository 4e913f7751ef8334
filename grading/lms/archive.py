"""List the files in a folder or a zip, safely and within limits, without unpacking them."""

import io
import lzma
import os
import re
import stat
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PureWindowsPath

from grading.common.errors import LadderError

LITTER = re.compile(r"\..*|__MACOSX|__pycache__|Thumbs\.db|desktop\.ini", re.IGNORECASE)
# zipfile raises RuntimeError for a password or an unknown compression.
DAMAGED = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError, OSError)


@dataclass(frozen=True)
class Limit:
    megabytes: int
    files: int

    def check(self, size: int, count: int, what: str) -> None:
        if size > self.megabytes * 10**6:
            raise TooLarge(f"{what} unpacks to more than the limit of {self.megabytes:,} MB")
        if count > self.files:
            raise TooLarge(f"{what} holds more than the limit of {self.files:,} files")


class TooLarge(LadderError):
    pass


DOWNLOAD = Limit(megabytes=4000, files=100_000)
SUBMISSION = Limit(megabytes=250, files=5000)


@dataclass(frozen=True, eq=False)
class File:
    path: str
    size: int
    read: Callable[[], bytes]
    saved: float  # only for telling which of two versions is the later
    zipped_crc: int | None = None

    @property
    def crc(self) -> int:
        return zlib.crc32(self.read()) if self.zipped_crc is None else self.zipped_crc


@dataclass
class Listing:
    files: list[File] = field(default_factory=list)
    refused: list[str] = field(default_factory=list)  # a sentence each
    litter: list[str] = field(default_factory=list)


def list_zip(archive: zipfile.ZipFile, prefix: str = "") -> Listing:
    listing = Listing()
    for entry in archive.infolist():
        name = _entry_name(entry)
        parts = [part for part in name.split("/") if part not in ("", ".")]
        if name.endswith("/") or not parts:
            continue
        if ".." in parts or PureWindowsPath(name).root:
            listing.refused.append(f"{prefix}{name}: not taken, as its path leads out of the zip.")
        elif stat.S_ISLNK(entry.external_attr >> 16):
            listing.refused.append(f"{prefix}{name}: not taken, as it is a link.")
        elif any(map(LITTER.fullmatch, parts)):
            listing.litter.append(prefix + name)
        else:
            saved = float("{}{:02}{:02}{:02}{:02}{:02}".format(*entry.date_time))
            read = partial(_read_entry, archive, entry)
            path = prefix + "/".join(parts)
            listing.files.append(File(path, entry.file_size, read, saved, entry.CRC))
    return listing


def list_folder(folder: Path) -> Listing:
    listing = Listing()

    def visit(directory: Path) -> None:
        for path in sorted(directory.iterdir()):
            name = path.relative_to(folder).as_posix()
            if LITTER.fullmatch(path.name):
                listing.litter.append(name)
            elif path.is_symlink() or not (path.is_dir() or path.is_file()):
                listing.refused.append(f"{name}: not taken, as it is a link or a device.")
            elif not os.access(path, os.R_OK):
                listing.refused.append(f"{name}: not taken, as you may not read it.")
            elif path.is_dir():
                visit(path)
            else:
                listing.files.append(on_disk(path, name))
                DOWNLOAD.check(0, len(listing.files), str(folder))

    visit(folder)
    return listing


def on_disk(path: Path, name: str) -> File:
    status = path.stat()
    name = unicodedata.normalize("NFC", os.fsencode(name).decode("utf-8", "replace"))
    return File(name, status.st_size, path.read_bytes, status.st_mtime)


def unpack(files: dict[str, File], notes: list[str]) -> Iterator[tuple[str, bytes]]:
    """One student's files, with each zip among them replaced by a folder of its contents."""
    waiting = [(name, file, 0) for name, file in files.items()]
    size = sum(file.size for file in files.values())
    for name, file, depth in waiting:
        SUBMISSION.check(size, len(waiting), "the submission")
        try:
            content = file.read()
        except DAMAGED as error:
            if not depth:
                raise LadderError(f"{name} is damaged in the download ({error})") from error
            notes.append(f"{file.path}: not taken, as it is damaged or needs a password.")
            continue
        if not is_zip(name):
            yield name, content
        elif depth < 3 and (inner := _list_nested(content, file.path)):
            notes += inner.refused
            size += sum(member.size for member in inner.files)
            waiting += [
                (name[:-4] + member.path.removeprefix(file.path), member, depth + 1)
                for member in inner.files
            ]
        else:
            notes.append(f"{file.path}: not unpacked, as it is damaged or lies within three zips.")
            yield name, content


def is_zip(name: str) -> bool:
    return name.lower().endswith(".zip")


def is_notebook(name: str) -> bool:
    return name.lower().endswith((".ipynb", ".ipynb.txt", ".ipynb.json"))  # as browsers save them


def is_work(name: str) -> bool:
    """Whether a student might hand in this file alone."""
    return is_notebook(name) or name.lower().endswith((".zip", ".pdf"))


def _list_nested(content: bytes, path: str) -> Listing | None:
    with suppress(*DAMAGED, UnicodeError):
        return list_zip(zipfile.ZipFile(io.BytesIO(content)), f"{path}/")
    return None


def _read_entry(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    with archive.open(entry) as stream:  # a bare read() would inflate past the declared size
        return stream.read(entry.file_size + 1)


def _entry_name(entry: zipfile.ZipInfo) -> str:
    name = entry.filename
    if not entry.flag_bits & 0x800:  # macOS writes UTF-8 names without the flag that says so
        with suppress(UnicodeError):
            name = name.encode("cp437").decode("utf-8")
    return unicodedata.normalize("NFC", name.replace("\\", "/"))
