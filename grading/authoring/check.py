"""`ladder check`: is an assignment sound? Each fault names its cell and the remedy."""

from grading.assignments.load import load_assignment
from grading.authoring.leaks import Guard, repeated
from grading.authoring.release import leaks_around
from grading.authoring.structure import structure_faults
from grading.autograde.options import Options
from grading.common.errors import LadderError
from grading.common.paths import Course


def check(
    course: Course, name: str, options: Options | None = None, notes: list[str] | None = None
) -> list[str]:
    """Return the faults. What is worth knowing, but no fault, is added to `notes`."""
    from grading.authoring.scores import score_faults  # it starts kernels, which are slow to import

    try:
        assignment = load_assignment(course, name)
    except LadderError as fault:
        return [str(fault)]
    guard = Guard(course)
    faults = [
        *structure_faults(assignment),
        *guard.in_assignment(assignment),
        *guard.in_cells(assignment, solved=True),
        *repeated(assignment),
        *leaks_around(guard, replaced=[assignment.name]),
        *score_faults(course, assignment, options or Options(), [] if notes is None else notes),
    ]
    return list(dict.fromkeys(faults))
