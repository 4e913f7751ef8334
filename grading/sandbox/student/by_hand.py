"""Notice each call of the library's solvers, which some tasks are to be worked without."""

from collections.abc import Callable

from course import solvers


def watch_solvers(notice: Callable[[], None]) -> None:
    """A solver reports its own calls, so it is noticed under any name and however imported."""
    solvers.listeners.append(notice)
