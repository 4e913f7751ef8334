"""The temporary folder of one run, and the clean environment in which its processes start."""

import json
import os
import secrets
import site
import subprocess
import sys
import tempfile
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from grading.common.limits import Limits
from grading.sandbox.processes import cleanup
from grading.sandbox.seal.paths import GRADING

PREFIX = "ladder-run-"
JUDGE_FAILED = 70  # its exit code when it could not even report
# The worker takes `grading` and `course` from where this process did, and nothing else from there.
START = (
    "import sys; sys.path.insert(0, sys.argv[1]); import grading, course; del sys.path[0]; "
    "from grading.sandbox.processes.worker import main; main(*sys.argv[2:])"
)
INHERITED = ("PYTHONHOME", "PYTHONPYCACHEPREFIX", "LD_LIBRARY_PATH", "SYSTEMROOT")
ONE_THREAD = "OMP_NUM_THREADS OPENBLAS_NUM_THREADS MKL_NUM_THREADS VECLIB_MAXIMUM_THREADS"
FIXED = {
    **dict.fromkeys(ONE_THREAD.split(), "1"),
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "MALLOC_ARENA_MAX": "1",  # else each thread reserves 64 MB of the memory limit
    "JOBLIB_MULTIPROCESSING": "0",
    "MPLBACKEND": "module://matplotlib_inline.backend_inline",
    "MPL_IGNORE_SYSTEM_FONTS": "1",  # listing them takes seconds
    "USER": "student",
    "PATH": os.defpath,
}


def home_variables(folder: str) -> dict[str, str]:
    return dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR", "TEMP", "IPYTHONDIR"), folder)


class Environment:
    def __init__(self, private: list[Path], sealed: bool, limits: Limits) -> None:
        self.private, self.sealed, self.limits = private, sealed, limits
        temporary = Path(tempfile.gettempdir()).resolve()
        self.folder = temporary / f"{PREFIX}{secrets.token_hex(8)}"
        self._cleanup = subprocess.Popen(
            [sys.executable, "-I", "-S", cleanup.__file__, self.folder],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            bufsize=0,
            start_new_session=True,
        )
        self.folder.mkdir(0o700)
        self.folder.chmod(0o711)
        self._claim = _claim(self.folder)
        self._log = tempfile.TemporaryFile(dir=self.folder)  # noqa: SIM115
        _sweep(temporary)

    def command(self, role: str, *arguments: str) -> list[str]:
        settings = {
            "base": str(self.folder),
            "private": [str(path) for path in self.private],
            "sealed": self.sealed,
            "limits": asdict(self.limits),
        }
        start = [sys.executable, "-P", "-c", START, str(GRADING.parent)]
        return [*start, json.dumps(settings), role, *arguments]

    def start(self, command: list[str], home: str, **streams: Any) -> subprocess.Popen[bytes]:
        variables = {name: os.environ[name] for name in INHERITED if name in os.environ}
        variables |= FIXED | home_variables(home) | {"PYTHONUSERBASE": site.getuserbase()}
        if extra := os.environ.get("PYTHONPATH"):
            folders = map(os.path.abspath, extra.split(os.pathsep))
            variables["PYTHONPATH"] = os.pathsep.join(folders)
        os.makedirs(home, 0o700, exist_ok=True)
        process = subprocess.Popen(
            command, cwd=home, env=variables, stderr=self._log, start_new_session=True, **streams
        )
        self._tell(f"+{process.pid}")
        return process

    def stop(self, process: subprocess.Popen[bytes]) -> None:
        cleanup.kill(process.pid)
        self._tell(f"-{process.pid}")
        process.wait()

    def last_error(self) -> str:
        """The last line that a process wrote before it began on anyone's work."""
        self._log.seek(0)
        lines = self._log.read().decode(errors="replace").strip().splitlines()
        return lines[-1] if lines else "a worker process ended unexpectedly"

    def close(self) -> None:
        self._log.close()
        self._cleanup.communicate()
        if self._claim is not None:
            os.close(self._claim)

    def _tell(self, line: str) -> None:
        assert self._cleanup.stdin
        self._cleanup.stdin.write(f"{line}\n".encode())


def _claim(folder: Path) -> int | None:
    """Lock a folder for as long as this process lives. Windows has no such lock."""
    if sys.platform == "win32":
        return None
    import fcntl

    descriptor = os.open(folder, os.O_RDONLY | os.O_NOFOLLOW)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError:
        os.close(descriptor)
        return None
    return descriptor


def _sweep(temporary: Path) -> None:
    """Remove the folders of earlier runs that were killed together with their cleanup processes."""
    for folder in temporary.glob(f"{PREFIX}*"):
        with suppress(OSError):
            # A folder is locked before anything is put in it.
            if any(folder.iterdir()) and (claim := _claim(folder)) is not None:
                try:
                    if os.fstat(claim).st_uid == os.geteuid():
                        cleanup.remove(str(folder))
                finally:
                    os.close(claim)
