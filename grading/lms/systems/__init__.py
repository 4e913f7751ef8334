"""Tell from a download's file names, or a sheet's header, which system wrote it."""

from grading.common.errors import LadderError
from grading.lms.archive import is_notebook
from grading.lms.systems.base import Claim, Download, System
from grading.lms.systems.blackboard import Blackboard
from grading.lms.systems.brightspace import Brightspace
from grading.lms.systems.canvas import Canvas, CanvasGroups
from grading.lms.systems.exchange import Exchange
from grading.lms.systems.moodle import Moodle
from grading.lms.systems.plain import Plain
from grading.lms.table import Row

LMSES = (Canvas(), Brightspace(), Blackboard(), Moodle())


def read_download(download: Download) -> list[Claim]:
    """A few names can fit a system by chance, so most of the notebooks must."""
    if claims := Exchange().claims(download):
        return claims
    claims = max((system.claims(download) for system in reversed(LMSES)), key=len)
    others = {file for file in download.files if is_notebook(file.path)}
    others -= {claim.file for claim in claims}
    return claims if claims and len(claims) >= len(others) else Plain().claims(download)


def system_of(header: Row) -> System:
    return next((each for each in (*LMSES, CanvasGroups()) if each.is_header(header)), Plain())


def system_called(name: str) -> System:
    for system in LMSES:
        if system.name == name.lower():
            return system
    known = ", ".join(sorted(system.name for system in LMSES))
    raise LadderError(f"Ladder knows no system called {name!r}. Choose from {known}.")
