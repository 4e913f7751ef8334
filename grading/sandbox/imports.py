"""Let code import the modules beside its notebook, as a kernel started there would."""

import pkgutil
import sys


def import_from(folder: str) -> None:
    """They come after Python's own modules, and before installed ones that were preloaded."""
    installed = (index for index, path in enumerate(sys.path) if path.endswith("-packages"))
    sys.path.insert(next(installed, len(sys.path)), folder)
    names = {module.name for module in pkgutil.iter_modules([folder or "."])}
    if names := names - {"course", "grading", *sys.stdlib_module_names}:
        for name in [name for name in sys.modules if name.partition(".")[0] in names]:
            del sys.modules[name]
