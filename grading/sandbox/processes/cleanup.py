"""A small process that outlives the grader, however that ends, and clears up after it.

It runs as a script, and hears on its input which processes have started (+pid) and ended (-pid).
"""

import os
import signal
import sys
import time
from contextlib import suppress


def kill(pid: int) -> None:
    """End a process that leads a group of its own, and the rest of that group."""
    with suppress(OSError):
        if sys.platform == "win32":
            os.kill(pid, signal.SIGTERM)
        else:
            os.killpg(pid, signal.SIGKILL)


def remove(folder: str) -> None:
    """Remove a folder, however deep its tree and whatever its modes."""
    waiting, moved = [folder], 0
    while waiting:
        current = waiting.pop()
        for entry in list(os.scandir(current)):
            if not entry.is_dir(follow_symlinks=False):
                os.unlink(entry.path)
                continue
            os.chmod(entry.path, 0o700)
            waiting.append(entry.path)
            if current != folder:  # a path cannot be of any length, so bring it to the top
                moved += 1
                waiting[-1] = os.path.join(folder, f"removing-{time.time_ns()}-{moved}")
                os.rename(entry.path, waiting[-1])
        if current != folder:
            os.rmdir(current)
    os.rmdir(folder)


def main(folder: str) -> None:
    running: set[int] = set()
    for line in sys.stdin:
        (running.add if line.startswith("+") else running.discard)(abs(int(line)))
    for pid in running:
        kill(pid)
    for _ in range(100):  # a dying process may still be writing
        with suppress(OSError):
            remove(folder)
        if not os.path.exists(folder):
            return
        time.sleep(0.05)


if __name__ == "__main__":
    main(sys.argv[1])
