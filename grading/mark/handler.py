"""What every marking page shares: the token, the content policy, and the way a change is saved."""

import mimetypes
import secrets
import sqlite3
import traceback
from functools import partial
from typing import Any
from urllib.parse import quote, urlencode

from markupsafe import Markup
from tornado.web import HTTPError, RequestHandler

from grading.assignments.model import Question
from grading.common.errors import LadderError
from grading.gradebook.database import explain, transaction
from grading.gradebook.markers import THE_INSTRUCTOR, marker_with
from grading.gradebook.records import Score
from grading.mark.answers import Answer
from grading.mark.changes import read_points
from grading.mark.files import LinkedFile, other_files
from grading.mark.session import Session
from grading.pages.questions import Work
from grading.pages.render import render

UNKNOWN_TOKEN = (
    "This address no longer works, or is not whole. If ladder mark was restarted, open the new "
    "address that it printed. If you are a marker, ask the instructor for a new link."
)
POLICY = (
    "default-src 'none'; img-src 'self' data:; style-src 'unsafe-inline'; script-src 'nonce-{}'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)


class Forbidden(HTTPError):
    def __init__(self, why: str) -> None:
        super().__init__(403)
        self.why = why


class View(RequestHandler):
    """A POST makes one change, then answers with the page as it now stands."""

    notice = ""
    leaves_answer = True  # whether coming here gives up the answer that the marker had open

    def initialize(self, session: Session, token: str) -> None:
        self.session, self._instructors_token = session, token

    def prepare(self) -> None:
        # There is no cookie: a browser would send it to every other port on this computer.
        self.token = self.field("token")
        if secrets.compare_digest(self.token.encode(), self._instructors_token.encode()):
            self.marker = THE_INSTRUCTOR
        elif marker := marker_with(self.session.db, self.token):
            self.marker = marker
        else:
            raise Forbidden(UNKNOWN_TOKEN)
        self.who, self.purpose = self.marker.name, self.request.headers.get("Ladder-Purpose", "")
        self.admit()
        if self.leaves_answer:
            self.session.claims.release(self.who)

    def admit(self) -> None:
        """Refuse a marker who may not see this page."""

    def require(self, allowed: bool) -> None:
        if not allowed:
            raise Forbidden("Your link does not allow that. The instructor can, under Markers.")

    def may_mark(self, question: Question) -> bool:
        """A test that needs a person is a hold."""
        return question.manual or self.marker.settles

    def may_review(self, marker: str) -> bool:
        return self.marker.is_instructor or marker == self.who

    def should_explain(self, answer: Answer) -> bool:
        return (
            answer.marked and self.may_review(answer.score.mark.by) and answer.score.is_unexplained
        )

    def post(self, *path: str) -> None:
        try:
            with transaction(self.session.db):
                self.notice = self.change(*path)
        except LadderError as refusal:
            self.set_status(409)
            self.notice = str(refusal)
        self.get(*path)

    def write_error(self, status_code: int, **details: Any) -> None:
        error = details.get("exc_info", [None, None])[1]
        if isinstance(error, Forbidden):
            text = error.why
        elif isinstance(error, sqlite3.DatabaseError):
            text = f"Nothing was saved. {explain(self.session.course.gradebook, error)}"
        else:
            text = f"That did not work ({status_code} {self._reason}). Go to the first page again."
        self.set_header("Content-Type", "text/plain; charset=utf-8")
        self.finish(text)

    def log_exception(self, kind: Any, error: BaseException | None, trace: Any) -> None:
        """Tornado's own log would show the token."""
        if not isinstance(error, HTTPError | sqlite3.DatabaseError):
            traceback.print_exception(kind, error, trace)

    def change(self, *path: str) -> str:
        raise HTTPError(405)

    def field(self, name: str) -> str:
        return self.get_argument(name, "").replace("\r\n", "\n")

    def points(self, name: str) -> float | None:
        return read_points(self.field(name))

    def question(self, notebook: str, cell: str) -> Question:
        for question in self.session.assignment.questions:
            if question.key == (notebook, cell):
                self.require(self.may_mark(question))
                return question
        raise HTTPError(404)

    def url(self, *path: str, **query: str) -> str:
        place = "/".join(quote(part, safe="") for part in path)
        return f"/{place}?{urlencode(query | {'token': self.token})}"

    def work(self, student: str) -> Work:
        return Work(self.session.course, self.session.assignment.name, student)

    def with_links(self, html: Markup) -> Markup:
        return self.session.files.link_photographs(html, partial(self.url, "file"))

    def documents(self, student: str, *scores: Score) -> list[tuple[str, str]]:
        """The ending and the address of each. Its name could give the student away."""
        found = []
        for path in other_files(self.session.course, self.session.assignment, student, *scores):
            kind = mimetypes.guess_type(path.name)[0] or "application/octet-stream"
            key = self.session.files.put(LinkedFile(kind, path.read_bytes))
            found.append((path.suffix.lower(), self.url("file", key)))
        return found

    def show(self, template: str, **values: Any) -> None:
        nonce = secrets.token_urlsafe()
        self.set_header("Content-Security-Policy", POLICY.format(nonce))
        self.set_header("Cache-Control", "no-store")
        shared = {"assignment": self.session.assignment, "url": self.url}
        self.write(render(f"mark/{template}", view=self, nonce=nonce, **shared, **values))

    def compute_etag(self) -> None:
        return None


class Leave(View):
    def post(self, *path: str) -> None:
        """A page that closes says so, and its answer returns to the queue at once."""
        self.set_status(204)


class FileView(View):
    leaves_answer = False

    def get(self, key: str) -> None:
        """A student's file is only ever a download or an <img>, so it can run nothing here."""
        if (item := self.session.files.items.get(key)) is None:
            raise HTTPError(404)
        self.set_header("Content-Type", item.kind)
        self.set_header("Content-Disposition", "attachment")
        self.set_header("Content-Security-Policy", "sandbox; default-src 'none'")
        self.write(item.read())
