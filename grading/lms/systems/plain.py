"""No system at all: a notebook, a zip or a folder for each student, named after them."""

from collections import defaultdict

from grading.gradebook.person import ANY, Person
from grading.lms.archive import File, is_notebook, is_work, is_zip
from grading.lms.systems.base import Claim, Download, System, handed_in_for
from grading.lms.systems.naming import owner_of_file, owner_of_folder

ONESELF = "me"
WRAPPERS = ("submitted", "submissions")


class Plain(System):
    def claims(self, download: Download) -> list[Claim]:
        paths, folder = _unwrapped(download)
        if _is_one_students(paths, download):
            owner = owner_of_folder(folder, download) or ONESELF
            return _claims({file: (owner, path) for file, path in paths.items()}, download)
        owned, students = {}, set()
        for file, path in _without_sections(paths, download).items():
            top, _, below = path.partition("/")
            owner = (
                (owner_of_folder(top, download) or top) if below else owner_of_file(path, download)
            )
            owned[file] = owner, below or path
            if owner and (below or is_work(path) or owner in download.people.students):
                students.add(owner)
        return _claims({file: its for file, its in owned.items() if its[0] in students}, download)


def _claims(owned: dict[File, tuple[str, str]], download: Download) -> list[Claim]:
    """Also reads nbgrader's own layout, `student/assignment/` with a timestamp.txt."""
    inside = download.assignment.name + "/"
    times = {
        owner: file.read().decode("utf-8-sig", "replace").strip()
        for file, (owner, name) in owned.items()
        if name.removeprefix(inside) == "timestamp.txt" and file.size < 100
    }
    return [
        Claim(
            file,
            Person(((ANY, owner),)),
            name=name.removeprefix(inside),
            time=times.get(owner, ""),
            skipped=handed_in_for(top)
            if (top := name.partition("/")[0]) in download.other_assignments
            else None,
        )
        for file, (owner, name) in owned.items()
    ]


def _is_one_students(paths: dict[File, str], download: Download) -> bool:
    """Whether the only notebooks are at the top, and named after nothing but the assignment."""
    books = [path for path in paths.values() if is_notebook(path)]
    named = any("/" in book or owner_of_file(book, download) for book in books)
    return bool(books) and not named and not any(map(is_zip, paths.values()))


def _unwrapped(download: Download) -> tuple[dict[File, str], str]:
    """Paths without the folders that hold the whole class, and the innermost folder's name."""
    paths, folder = {file: file.path for file in download.files}, download.name
    while True:
        work = [path.split("/") for path in paths.values() if is_work(path)]
        if len({parts[0] for parts in work}) != 1 or min(map(len, work)) == 1:
            return paths, folder
        top = work[0][0]
        owners = {
            owner_of_folder(child, download) if below else owner_of_file(child, download)
            for _, child, *below in work
            if below or is_notebook(child) or is_zip(child)
        }
        # Beside the assignment under its own name, a notebook or two may be one student's drafts.
        holds_class = len(owners - {"", *download.other_assignments}) > (2 if "" in owners else 1)
        is_wrapper = top.lower() in WRAPPERS or top in (folder, download.assignment.name)
        if download.people.called(top) or not (holds_class or is_wrapper):
            return paths, folder
        inside = {file: path for file, path in paths.items() if path.startswith(f"{top}/")}
        paths = {file: path.removeprefix(f"{top}/") for file, path in inside.items()}
        folder = folder if top == download.assignment.name else top


def _without_sections(paths: dict[File, str], download: Download) -> dict[File, str]:
    """Look through a folder that is no student's, but holds the work of several on the roster."""
    known, members = download.people.called, defaultdict(set)
    for top, *below in (path.split("/") for path in paths.values() if is_work(path)):
        if below and not known(owner_of_folder(top, download)):
            members[top].update(known(owner_of_file(below[0], download)))
    return {
        file: path.partition("/")[2] if len(members[path.partition("/")[0]]) > 1 else path
        for file, path in paths.items()
    }
