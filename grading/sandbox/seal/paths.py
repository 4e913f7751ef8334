"""What a sealed process may read: Python, its libraries and `course`."""

import os
import site
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from pathlib import Path

GRADING = Path(__file__).resolve().parents[2]
COURSE = GRADING.with_name("course")
SYSTEM = [
    *("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib", "/usr/share/zoneinfo"),
    *("/etc/ld.so.cache", "/etc/localtime", "/etc/mime.types", "/dev/urandom", "/dev/zero"),
    *("/usr/share/fonts", "/usr/local/share/fonts"),
    *("/proc/cpuinfo", "/proc/meminfo", "/sys/devices/system/cpu"),
]


def access_rules(private: Iterable[Path], import_path: Iterable[str]) -> dict[Path, bool]:
    """Whether each path is readable. The rule of the nearest enclosing path decides."""
    hidden = {path.resolve() for path in (*private, GRADING)}
    prefixes = {sys.prefix, sys.base_prefix}
    installed = _existing(
        *(Path(prefix, part) for prefix in prefixes for part in ("lib", "lib64", "share/zoneinfo")),
        *(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")),
        *site.getsitepackages(),
        site.getusersitepackages(),
        COURSE,
        *SYSTEM,
    )
    # An editable install puts the whole repository on the import path.
    if GRADING.parent not in installed:
        hidden.add(GRADING.parent)
    extras = _existing(*import_path, *os.environ.get("LD_LIBRARY_PATH", "").split(os.pathsep))
    extras = {path for path in extras if not any(map(path.is_relative_to, hidden))}
    readable = extras | installed
    hidden.update(copy for folder in readable for copy in _copies_of_grading(folder))
    return dict.fromkeys(readable, True) | dict.fromkeys(hidden, False)


def readable_parts(rules: dict[Path, bool]) -> Iterator[Path]:
    """The same as a list of what is allowed. A folder with a secret gives way to its parts."""
    hidden = {path for path, readable in rules.items() if not readable}
    holders = {folder for path in hidden for folder in path.parents}
    waiting = [path for path, readable in rules.items() if readable]
    while waiting:
        path = waiting.pop()
        if path in hidden:
            continue
        if path in holders:
            waiting += (part for part in path.iterdir() if not part.is_symlink())
        else:
            yield path


def _copies_of_grading(folder: Path) -> Iterator[Path]:
    """Ladder may be installed for another Python too, and every copy carries the solutions."""
    for packages in (folder, *folder.glob("python*/*-packages")):
        if os.path.isdir(packages / "grading" / "sandbox"):
            yield (packages / "grading").resolve()


def _existing(*paths: str | Path) -> set[Path]:
    return {Path(path).resolve() for path in paths if path and Path(path).exists()}
