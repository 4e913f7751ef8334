"""The seal on Linux. It needs no namespace, so it holds in containers too."""

import os
import signal
import struct
import sys
from pathlib import Path

from grading.sandbox.scratch import Scratch
from grading.sandbox.seal import landlock, seccomp
from grading.sandbox.seal.libc import call, prctl
from grading.sandbox.seal.paths import GRADING, access_rules, readable_parts

PR_SET_PDEATHSIG, PR_SET_SECUREBITS, PR_SET_NO_NEW_PRIVS = 1, 28, 38
KEEP_CAPABILITIES = 1 << 2  # SECBIT_NO_SETUID_FIXUP
IGNORE_FILE_MODES = 1 << 1  # CAP_DAC_OVERRIDE
CAPABILITY_HEADER = struct.pack("Ii", 0x20080522, 0)


class Seal:
    """Prepared once in the warm process, and applied in each of its children."""

    def __init__(self, base: Path, private: list[Path]) -> None:
        self.private = [*private, GRADING]
        self.filter = seccomp.build()
        self.libraries = None
        if landlock.version():
            rules = access_rules([*private, base, Path.home()], sys.path)
            self.roots = [(str(path), landlock.READ) for path, allowed in rules.items() if allowed]
            self.roots.append((os.devnull, landlock.WRITE))
            # In a wheel `grading` lies among the libraries, whose folder Python must list.
            holders = (path.parent for path in rules if path.name == GRADING.name)
            listed = [(path, landlock.LIST) for path in holders if rules.get(path)]
            parts = [(path, landlock.READ) for path in readable_parts(rules)]
            shared = [(path, landlock.WRITE) for path in (base, os.devnull)]
            self.libraries = landlock.ruleset([*parts, *listed, *shared, ("/proc", landlock.READ)])

    def apply(self, scratch: Scratch, readable: list[str]) -> None:
        prctl(PR_SET_NO_NEW_PRIVS, 1)
        if self.libraries is None:
            self._rely_on_permissions(scratch)
        else:
            own = [(path, landlock.READ) for path in (*readable, "/proc/self")]
            landlock.restrict(landlock.ruleset([*self.roots, *own, (scratch.work, landlock.WRITE)]))
            landlock.restrict(self.libraries)
            _drop_privileges(scratch, with_landlock=True)
        die_with_parent()  # a change of user cancels it
        seccomp.install(self.filter)

    def _rely_on_permissions(self, scratch: Scratch) -> None:
        if not _drop_privileges(scratch, with_landlock=False):
            raise OSError("this system has no Landlock (Linux 5.13 or later), and you are not root")
        for path in self.private:
            if os.access(path, os.X_OK):
                raise OSError(f"this system has no Landlock, so first run: chmod 700 '{path}'")


def die_with_parent() -> None:
    prctl(PR_SET_PDEATHSIG, signal.SIGKILL)


def _drop_privileges(scratch: Scratch, with_landlock: bool) -> bool:
    """Give up root's powers. Return whether the process now is a user of its own."""
    owner = os.stat(scratch.work).st_uid
    changes_user = owner != os.geteuid()
    # Python may lie in root's home. Landlock then decides what can be read, not file modes.
    kept = IGNORE_FILE_MODES if changes_user and with_landlock else 0
    if changes_user:
        if kept:  # gVisor refuses the call
            prctl(PR_SET_SECUREBITS, KEEP_CAPABILITIES)
        os.setgroups([])
        os.setresgid(owner, owner, owner)
        os.setresuid(owner, owner, owner)
    call("capset", CAPABILITY_HEADER, struct.pack("6I", kept, kept, 0, 0, 0, 0))
    return changes_user
