"""Keep each student's latest attempt in submitted/, and those it replaced in attempts/."""

import glob
import json
import shutil
import sqlite3
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from grading.common.digests import digest_of
from grading.common.errors import LadderError
from grading.common.files import safe_name, write_whole
from grading.common.paths import NOT_COLLECTED, Course
from grading.gradebook.results import mark_as_waiting
from grading.lms.archive import File, is_zip, list_folder, unpack
from grading.lms.systems.base import Claim
from grading.lms.times import read_stamp

RECEIPT = ".receipt.json"
TIMESTAMP = "timestamp.txt"


@dataclass(frozen=True)
class Receipt:
    """What is known of an attempt. It lies in the attempt's folder, so the two never part."""

    digest: str = ""
    clock: str = ""  # what `order` counts; two attempts compare only on the same clock
    order: float = 0
    late: bool = False
    reply_to: str = ""
    reply_name: str = ""  # of the upload that `reply_to` stands for
    group: str = ""


def read_receipt(folder: Path) -> Receipt:
    try:
        return Receipt(**json.loads((folder / RECEIPT).read_bytes()))
    except FileNotFoundError:
        return Receipt()


def read_time(folder: Path) -> str:
    try:
        return (folder / TIMESTAMP).read_text(encoding="utf-8-sig", errors="replace").strip()
    except FileNotFoundError:
        return ""


def write_time(folder: Path, time: str) -> None:
    """Record when the work was handed in, unless a later time is known."""
    new, old = read_stamp(time), read_stamp(read_time(folder))
    if new and (not old or new > old):
        write_whole(folder / TIMESTAMP, time.encode())


def stage(course: Course, student: str, assignment: str, claims: list[Claim]) -> list[str]:
    """Lay an attempt ready for `swap_in_staged`, unless it or a later one is already in."""
    folder = course.submitted(student, assignment)
    files = _named(claims)
    new, old = _receipt(claims, files), _current(folder)
    if old and new.digest == old.digest:
        if new.clock != old.clock or new.order >= old.order:
            _stamp(folder, new, claims[0].time)
        return []
    if old and _is_older(new, old, _history(folder)):
        return [
            f"{claims[0].file.path}: not taken, as {student} has handed in newer work. To go back "
            f"to it, move {folder.relative_to(course.root)} away and grade this download again."
        ]
    notes: list[str] = []
    partial = folder.with_name(f".{assignment}.partial")
    try:
        _write(partial, files, notes)
    except LadderError as error:
        # The student did hand something in, so must be neither missing nor left at an old score.
        shutil.rmtree(partial)
        write_whole(partial / NOT_COLLECTED, f"Not collected, as {error}.".encode())
        notes = [f"{claims[0].file.path}: not taken, as {error}."]
        new = replace(new, digest=f"refused {new.digest}")
    if old and new.digest == old.digest:
        shutil.rmtree(partial)
        return notes
    _stamp(partial, new, claims[0].time)
    partial.rename(folder.with_name(f".{assignment}.ready"))
    return notes


def swap_in_staged(course: Course, assignment: str, db: sqlite3.Connection) -> None:
    """Make the staged attempts count. If this is cut short, calling it again finishes it."""
    staged = list(course.root.glob(f"submitted/*/.{glob.escape(assignment)}.ready"))
    mark_as_waiting(db, assignment, [ready.parent.name for ready in staged])
    for ready in staged:
        _swap_in(ready, ready.with_name(assignment))


def is_collected(folder: Path, attempts: list[list[Claim]]) -> bool:
    """Whether this folder holds one of these attempts."""
    current = _current(folder)
    return any(current and current.digest == _digest(_named(claims)) for claims in attempts)


def earlier_attempts(folder: Path) -> list[Path]:
    """The latest first."""
    numbered = (path for path in _history(folder).glob("*") if path.name.isdecimal())
    return sorted(numbered, key=lambda path: -int(path.name))


def take_back(folder: Path, earlier: Path | None) -> None:
    """Move an attempt to attempts/, and let an earlier one count again."""
    _set_aside(folder)
    if earlier:
        shutil.move(earlier, folder)


def _swap_in(ready: Path, folder: Path) -> None:
    if folder.exists():
        _set_aside(folder)
    ready.rename(folder)


def _set_aside(folder: Path) -> None:
    last = max((int(path.name) for path in earlier_attempts(folder)), default=0)
    _history(folder).mkdir(parents=True, exist_ok=True)
    shutil.move(folder, _history(folder) / str(last + 1))


def _history(folder: Path) -> Path:
    return folder.parents[2] / "attempts" / folder.parent.name / folder.name


def _receipt(claims: list[Claim], files: dict[str, File]) -> Receipt:
    last = max(claims, key=lambda claim: claim.serial)
    if time := read_stamp(last.time):
        clock, order = "time", time.timestamp()
    elif last.serial:
        clock, order = "serial", last.serial
    else:
        clock = "disk" if last.file.zipped_crc is None else "zip"
        order = max(claim.file.saved for claim in claims)
    reply = max(claims, key=lambda c: (c.name.lower().endswith(".ipynb"), is_zip(c.name), c.serial))
    return Receipt(_digest(files), clock, order, last.late, reply.reply_to, reply.name, last.group)


def _current(folder: Path) -> Receipt | None:
    if not folder.is_dir():
        return None
    if (receipt := read_receipt(folder)).digest:
        return receipt
    # Put there by hand or by nbgrader.
    files = {file.path: file for file in list_folder(folder).files if file.path != TIMESTAMP}
    time = read_stamp(read_time(folder))
    return Receipt(_digest(files), "time", time.timestamp()) if time else Receipt(_digest(files))


def _is_older(new: Receipt, old: Receipt, history: Path) -> bool:
    if new.clock == old.clock and new.order != old.order:
        return new.order < old.order
    return any((past := _current(path)) and past.digest == new.digest for path in history.glob("*"))


def _digest(files: dict[str, File]) -> str:
    """A zip lists these checksums, so an unchanged download need not be unpacked again."""
    listed = sorted((name, file.size, file.crc) for name, file in files.items())
    return digest_of(listed)


def _stamp(folder: Path, receipt: Receipt, time: str) -> None:
    write_time(folder, time)
    if receipt != read_receipt(folder):
        write_whole(folder / RECEIPT, json.dumps(asdict(receipt)).encode())


def _named(claims: list[Claim]) -> dict[str, File]:
    """A zip may hold one name twice."""
    names = {claim.file: claim.name for claim in claims if claim.name != TIMESTAMP}
    files: dict[str, File] = {}
    for index, (file, name) in enumerate(names.items()):
        files[f"{index}/{name}" if name in files else name] = file
    return files


def _write(folder: Path, files: dict[str, File], notes: list[str]) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    for index, (name, content) in enumerate(unpack(files, notes)):
        parts = [safe_name(part) for part in name.split("/") if part]
        path = folder.joinpath(*parts[:-1][-5:], *parts[-1:] or "_")
        if path == folder / TIMESTAMP or path.exists() or any(map(Path.is_file, path.parents)):
            path = folder / f"{index}-{path.name}"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
