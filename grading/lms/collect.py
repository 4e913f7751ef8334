"""Copy a download into submitted/, and say why any file was left out."""

import io
import sqlite3
import zipfile
from collections import defaultdict
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from grading.assignments.model import Assignment
from grading.common.errors import LadderError
from grading.common.paths import Course
from grading.common.wording import some
from grading.gradebook.database import transaction
from grading.gradebook.people import People
from grading.lms import archive
from grading.lms.attempts import stage, swap_in_staged
from grading.lms.groups import groups_by_user, unshared_work
from grading.lms.linking import merge_linked
from grading.lms.remarks import keep_remarks
from grading.lms.roster import persons_in, read_sheet
from grading.lms.systems import read_download, system_of
from grading.lms.systems.base import Claim, Download, Inspector, Reason
from grading.lms.table import Table
from grading.lms.times import read_stamp
from grading.lms.wrong_week import refuse_another_week, take_back_another_week

NAMELESS = Reason("its name does not say whose work it is. Put the student's id in it")
STRAY = Reason("no student's notebook goes with it")
LITTER = Reason("it is a hidden or system file", routine=True)
REPLACED = Reason("a later attempt replaces it")


def collect(
    course: Course,
    assignment: Assignment,
    db: sqlite3.Connection,
    uploads: Inspector,
    source: Path | None,
    roster: Path | None = None,
) -> list[str]:
    """Take in a download, a roster or both. The caller holds the course's lock."""
    swap_in_staged(course, assignment.name, db)  # left by a run that was killed
    name, notes = assignment.name, merge_linked(course, db)
    if source is None and roster is None:
        return notes
    people, table = People(db), read_sheet(roster) if roster else None
    if source and source.resolve() != (course.root / "submitted").resolve():
        others = [other for other in course.assignments() if other != name]
        title = "" if archive.is_notebook(source.name) else source.resolve().name
        groups = groups_by_user(course, name, people, table)
        download = Download(
            title.removesuffix(".zip"), [], assignment, people, others, uploads, groups
        )
        notes += _take_download(course, download, source, table)
        swap_in_staged(course, name, db)
    elif table:
        people.enrol(persons_in(table, name).values())
    notes += merge_linked(course, db)
    if table:
        notes += keep_remarks(course, name, db, table, as_roster=True)
    elif people.needs_linking(name):
        notes.append(
            "This download numbers students afresh, so their work is not under their usual ids. "
            "For Moodle, give this assignment's grading worksheet with --roster."
        )
    return notes + unshared_work(course, name, people)


def _take_download(
    course: Course, download: Download, source: Path, table: Table | None
) -> list[str]:
    if course.root.resolve().is_relative_to(source.resolve()):
        raise LadderError(f"{source} holds the course itself. Give the folder of students' work.")
    name, people = download.assignment.name, download.people
    with ExitStack() as stack:
        listing = _list(source, stack)
        with transaction(people.db):  # so that a refused download leaves no trace of its roster
            persons = persons_in(table, name) if table else {}
            people.enrol(persons.values())  # first, so that new students take the roster's ids
            claims = read_download(replace(download, files=listing.files))
            if table:
                claims = system_of(table.header).share_out(claims, table, persons)
            attempts, skipped = _latest_attempts(claims)
            if not attempts:
                left = [*listing.refused, *(f"A file was left, as {why.text}." for why in skipped)]
                raise LadderError(
                    f"{source} holds no work for {name}. {' '.join(left[:3])}".strip()
                    + " Give the LMS's zip of submissions, or a folder of notebooks."
                )
            refuse_another_week(attempts, download, source)
        notes = listing.refused + take_back_another_week(course, people.db, attempts, download)
        ids = people.enrol(attempt[0].person for attempt in attempts)
        for attempt in attempts:
            notes += stage(course, ids[attempt[0].person], name, attempt)
    claimed = {claim.file for claim in claims}
    for file in listing.files:
        if file not in claimed:
            why = NAMELESS if archive.is_work(file.path) else STRAY
            skipped.setdefault(why, []).append(file.path)
    skipped[LITTER] = listing.litter
    return notes + [line for why, paths in skipped.items() for line in _not_taken(paths, why)]


def _list(source: Path, stack: ExitStack) -> archive.Listing:
    if not source.exists():
        raise LadderError(f"There is no file or folder {source}. Check the path.")
    try:
        if source.is_dir():
            listing = archive.list_folder(source)
        elif archive.is_notebook(source.name):
            listing = archive.Listing([archive.on_disk(source, source.name)])
        else:
            listing = archive.list_zip(stack.enter_context(zipfile.ZipFile(source)))
        _check_size(listing, source)
        return _without_outer_zip(listing, source)
    except archive.TooLarge as error:
        raise LadderError(f"{error}. Download the class in parts, and grade each.") from error
    except (*archive.DAMAGED, UnicodeError) as error:
        raise LadderError(
            f"{source} cannot be read as a zip ({error}). Download it again, or give a folder."
        ) from error


def _check_size(listing: archive.Listing, source: Path) -> None:
    size = sum(file.size for file in listing.files)
    archive.DOWNLOAD.check(size, len(listing.files), str(source))


def _without_outer_zip(listing: archive.Listing, source: Path) -> archive.Listing:
    """A download that was zipped again, or lies alone in a folder, reads as a folder would."""
    work = [file for file in listing.files if archive.is_work(file.path)]
    if len(work) != 1 or not archive.is_zip(work[0].path):
        return listing
    (file,) = work
    if not zipfile.is_zipfile(content := io.BytesIO(file.read())):
        return listing
    inner = archive.list_zip(zipfile.ZipFile(content), f"{file.path[:-4]}/")
    _check_size(inner, source)
    files = [other for other in listing.files if other is not file] + inner.files
    return archive.Listing(files, listing.refused + inner.refused, listing.litter + inner.litter)


def _latest_attempts(claims: list[Claim]) -> tuple[list[list[Claim]], dict[Reason, list[str]]]:
    """Each student's last notebook with whatever followed it, and the other paths by reason."""
    skipped = defaultdict(list)
    attempts: dict[object, dict[str, list[Claim]]] = defaultdict(lambda: defaultdict(list))
    for claim in claims:
        if claim.skipped:
            skipped[claim.skipped].append(claim.file.path)
        else:
            time = claim.time if read_stamp(claim.time) else ""
            attempts[claim.person.keys[0]][time].append(claim)
    latest = []
    for by_time in attempts.values():
        if "" in by_time:  # their order is unknown: the grader sees all, and flags any that differ
            latest.append([replace(c, time="") for attempt in by_time.values() for c in attempt])
            continue
        in_order = [by_time[time] for time in sorted(by_time, key=lambda t: read_stamp(t) or 0)]
        start = max((i for i, each in enumerate(in_order) if _has_notebook(each)), default=0)
        counted = [claim for attempt in in_order[start:] for claim in attempt]
        latest.append([replace(claim, time=counted[-1].time) for claim in counted])
        paths = [claim.file.path for attempt in in_order[:start] for claim in attempt]
        skipped[REPLACED] += paths
    return latest, {why: paths for why, paths in skipped.items() if paths}


def _has_notebook(attempt: list[Claim]) -> bool:
    return any(archive.is_notebook(claim.name) or archive.is_zip(claim.name) for claim in attempt)


def _not_taken(paths: list[str], why: Reason) -> list[str]:
    if why.routine and len(paths) > 1:
        return [f"{some(paths, 3)}: each not taken, as {why.text}."]
    return [f"{path}: not taken, as {why.text}." for path in paths]
