"""Find the assignment's notebooks among a student's files, by content and not by name."""

import re
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from grading.assignments.model import Assignment, Notebook
from grading.common.digests import digest_files
from grading.common.paths import NOT_COLLECTED
from grading.repair.attachments import attach_linked
from grading.repair.matching import belongs_to, match
from grading.repair.reading import SubmittedCell, Unreadable, read_cells
from grading.repair.rebuild import rebuild
from grading.repair.rebuilt import Rebuilt

DOCUMENT = re.compile(r"\.(pdf|docx?|odt|tex|html?|zip|jpe?g|png|heic)$", re.IGNORECASE)
MAY_BE_A_NOTEBOOK = re.compile(r"\.ipynb|\.(json|txt)$|^[^.]*$", re.IGNORECASE)


@dataclass
class Submission:
    files: dict[str, Path]  # what else was handed in, by relative path
    notebooks: list[Rebuilt] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)  # why the right grade cannot be known


def read_submission(assignment: Assignment, files: dict[str, Path]) -> Submission:
    """Raise `Unreadable` when none of the files is a notebook of this assignment."""
    if NOT_COLLECTED in files:
        raise Unreadable(files[NOT_COLLECTED].read_text(encoding="utf-8", errors="replace")[:500])
    own = {key: path for key, path in files.items() if key not in assignment.files}
    notebooks, damaged = _read_notebooks(own)
    submission = Submission({k: own[k] for k in own if k not in notebooks and k not in damaged})
    versions: dict[Notebook, dict[str, Rebuilt]] = {each: {} for each in assignment.notebooks}
    foreign, attached = [], set[str]()
    for key, cells in notebooks.items():
        cells = [attach_linked(cell, submission.files, attached) for cell in cells]
        if rebuilt := recognise(assignment, cells):
            versions[rebuilt.notebook][key] = rebuilt
        else:
            foreign.append(f"{key} holds something other than {assignment.name}.")
    if not any(versions.values()):
        listed = ", ".join(list(files)[:5]) or "the folder is empty"
        causes = [*damaged.values(), *foreign] or [f"No notebook was handed in ({listed})."]
        raise Unreadable(" ".join([*causes, "The finished .ipynb file must be handed in again."]))

    submission.doubts += damaged.values()
    (submission.notes if all(versions.values()) else submission.doubts).extend(foreign)
    unread = [key for key in submission.files if DOCUMENT.search(key) and key not in attached]
    for notebook in assignment.notebooks:
        submission.notebooks.append(_choose(notebook, versions[notebook], submission))
        submission.notes += submission.notebooks[-1].notes
    if unread:
        _allow_for_documents(submission, {key: own[key] for key in unread})
    return submission


def _allow_for_documents(submission: Submission, documents: dict[str, Path]) -> None:
    listed = ", ".join(list(documents)[:5])
    submission.notes.append(f"Only the notebook was run, and not {listed}.")
    contents = sorted(digest_files({"": path}) for path in documents.values())  # an LMS renames
    for rebuilt in submission.notebooks:
        rebuilt.documents = " ".join(contents)
    if any(rebuilt.blank_writing() for rebuilt in submission.notebooks):
        submission.doubts.append(f"A written answer is blank, and may be in {listed}.")


def _read_notebooks(
    files: dict[str, Path],
) -> tuple[dict[str, list[SubmittedCell]], dict[str, str]]:
    """The cells of each notebook, and the cause for each that cannot be read."""
    notebooks, damaged = {}, {}
    for key, path in files.items():
        if MAY_BE_A_NOTEBOOK.search(path.name) and not DOCUMENT.search(key):
            try:
                notebooks[key] = read_cells(path)
            except Unreadable as cause:
                if ".ipynb" in key.lower():
                    damaged[key] = str(cause)
    return notebooks, damaged


def recognise(assignment: Assignment, cells: list[SubmittedCell]) -> Rebuilt | None:
    matches = {notebook: match(notebook, cells) for notebook in assignment.notebooks}
    likeness = {notebook: belongs_to(notebook, cells, matches[notebook]) for notebook in matches}
    best = max(likeness, key=likeness.__getitem__)
    return rebuild(best, cells, matches[best]) if likeness[best] >= 0.5 else None


def _choose(notebook: Notebook, versions: dict[str, Rebuilt], submission: Submission) -> Rebuilt:
    """Take the version that holds all the others' answers. If none does, a person must decide."""
    usual = f"{notebook.name}.ipynb"
    if not versions:
        submission.notes.append(f"{usual} was not handed in, and counts as blank.")
        return rebuild(notebook, [], {})
    key = next(iter(versions))
    if len(versions) > 1:
        answers = {
            k: {a for a in version.work().items() if a[1]} for k, version in versions.items()
        }
        key = max(versions, key=lambda key: (len(answers[key]), key == usual))
        others = ", ".join(other for other in versions if other != key)
        if all(answers[key] >= other for other in answers.values()):
            submission.notes.append(f"{key} was graded; {others} adds no answer to it.")
        else:
            submission.doubts.append(
                f"{key} was graded, but {others} has different answers. "
                "Accept this, or remove the wrong file and grade again."
            )
    elif key != usual:
        submission.notes.append(f"{usual} had another name, and was recognised by its content.")
    # Code finds its data and modules beside the notebook, wherever that was.
    folder = f"{PurePosixPath(key).parent}/"
    submission.files = {k.removeprefix(folder): path for k, path in submission.files.items()}
    return versions[key]
