"""The seal on macOS: a profile for `sandbox-exec`, in which the last matching rule decides."""

import json
import sys
from collections.abc import Iterable
from pathlib import Path

from grading.sandbox.seal.paths import GRADING, access_rules

SYSTEM = ("/System", "/usr/share", "/private/var/db", "/Library/Apple", "/dev/random")
HOMEBREW = ("/opt/homebrew/Cellar", "/usr/local/Cellar")  # its Python links to libraries there
RULES = """(version 1)
(deny default)
(allow process-exec sysctl-read file-read-metadata)
(allow signal process-info* (target self))
(allow file-read* (literal "/"))
(allow file-read* file-write-data (literal "/dev/null"))"""


def wrap(command: list[str], private: list[Path], writable: list[Path]) -> list[str]:
    return ["/usr/bin/sandbox-exec", "-p", profile(private, writable), *command]


def profile(private: list[Path], writable: list[Path]) -> str:
    python = [sys.base_prefix, *SYSTEM, *HOMEBREW]
    rules = access_rules([*private, Path.home()], [*python, *sys.path[1:]])
    # The worker starts under the seal, so it must read its own code, which holds no test.
    rules[GRADING / "sandbox"] = rules[GRADING / "common"] = True
    start_up = [GRADING.parent, GRADING, GRADING / "__init__.py", Path(sys.prefix, "pyvenv.cfg")]
    lines = [
        _rule(f"{'allow' if rules[path] else 'deny'} file-read-data", "subpath", [path])
        for path in sorted(rules, key=lambda path: len(path.parts))
    ]
    lines.append(_rule("allow file-read-data", "literal", [*start_up, Path(sys.executable)]))
    lines.append(_rule("allow file-read-data file-read* file-write*", "subpath", writable))
    return "\n".join([RULES, "(allow file-map-executable)", *lines])


def _rule(action: str, match: str, paths: Iterable[Path]) -> str:
    quoted = (json.dumps(str(path.resolve()), ensure_ascii=False) for path in paths)
    return f"({action} {' '.join(f'({match} {path})' for path in quoted)})"
