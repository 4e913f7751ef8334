"""Do once, before the forks, what every child would otherwise do for itself."""

import gc
import importlib
import pkgutil
from contextlib import suppress

import course

# What `course` imports only when it is first needed.
BEHIND_COURSE = ["pandas", "opt_einsum", "scipy.optimize", "matplotlib.pyplot"]


def import_all(modules: list[str]) -> None:
    for name in modules:
        with suppress(Exception):  # the cell that imports it will say what is wrong
            importlib.import_module(name)
    gc.freeze()  # else the collector would touch, and in a child copy, every page


def warm_up(modules: list[str]) -> None:
    if "course" in modules:
        parts = pkgutil.walk_packages(course.__path__, "course.")
        modules = [*modules, *(part.name for part in parts), *BEHIND_COURSE]
    import_all(modules)
