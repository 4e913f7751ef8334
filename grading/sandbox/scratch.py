"""The folder of one attempt at one notebook."""

import errno
import io
import os
import shutil
import tempfile
from contextlib import suppress
from functools import partial
from pathlib import Path

from grading.sandbox.job import Job

BLOCK = 4096  # what even an empty file or folder is charged
UNTOUCHED = 10**9  # a time long past, but one that a zip can store


class Scratch:
    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.work = os.path.join(folder, "work")  # where the code runs; all that it may write
        self.originals = os.path.join(folder, "originals")  # the judge's copy of the given files
        self.script = os.path.join(folder, "script")  # the steps, for the judge
        self.journal = os.path.join(folder, "journal")  # the judge's reports
        self.progress = os.path.join(folder, "progress")  # which statement of a cell is running

    def create(self, job: Job, script: bytes, user: int) -> None:
        os.mkdir(self.folder, 0o711)
        os.chmod(self.folder, 0o711)  # whatever the umask
        os.mkdir(self.work, 0o700)
        for name, content in ((self.script, script), (self.journal, b""), (self.progress, b"")):
            with open(name, "wb", 0, opener=partial(os.open, mode=0o600)) as file:
                file.write(content)
        for name, path in job.files.items():
            _copy(path, self.originals, name)
            _copy(path, self.work, name)
            os.utime(Path(self.work, name), (UNTOUCHED, UNTOUCHED))  # so that any writing shows
        for name, own in job.own_files.items():
            with suppress(FileExistsError, NotADirectoryError):  # a given file has its place
                _copy(own, self.work, name)
        if os.name == "posix" and os.geteuid() == 0:
            with suppress(OSError):  # some containers have no other user
                self._give_to(user)

    def exceeds(self, size: int) -> bool:
        """Whether the working folder holds more than `size` bytes, or hides what it holds."""
        waiting = [self.work]
        while waiting and size >= 0:
            try:
                with os.scandir(waiting.pop()) as entries:
                    for entry in entries:
                        size -= max(entry.stat(follow_symlinks=False).st_size, BLOCK)
                        waiting += [entry.path] if entry.is_dir(follow_symlinks=False) else []
            except (FileNotFoundError, NotADirectoryError):
                continue
            except OSError:
                return True
        return size < 0

    def changed(self, files: dict[str, Path]) -> set[str]:
        """Which of the given files the code has written to or removed."""
        paths = {name: Path(self.work, name) for name in files}
        times = {name: path.stat().st_mtime for name, path in paths.items() if path.exists()}
        return {name for name in files if times.get(name) != UNTOUCHED}

    def statement(self) -> int:
        with open(self.progress, "rb") as file:
            return int.from_bytes(file.read(2))

    def check_space(self) -> None:
        if shutil.disk_usage(self.folder).free < 2**20:
            remedy = f"Free some space in {tempfile.gettempdir()}, or set TMPDIR."
            raise OSError(errno.ENOSPC, f"The temporary folder is full. {remedy}")

    def _give_to(self, user: int) -> None:
        for top in (self.work, self.originals):
            for folder, _, files in os.walk(top):
                for name in (*files, "."):
                    os.chown(os.path.join(folder, name), user, user)


def _copy(source: Path | bytes, folder: str, name: str) -> None:
    target = Path(os.path.normpath(Path(folder, name)))
    if not target.is_relative_to(folder):
        raise ValueError(f"The file name {name!r} leads out of the scratch folder.")
    target.parent.mkdir(parents=True, exist_ok=True)
    original = io.BytesIO(source) if isinstance(source, bytes) else source.open("rb")
    with original, target.open("xb") as copy:
        shutil.copyfileobj(original, copy)
