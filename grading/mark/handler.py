"""What every marking page shares: the token, the content policy, and the way a change is saved."""

import mimetypes
import secrets
import sqlite3
from functools import partial
from typing import Any
from urllib.parse import quote, urlencode

from markupsafe import Markup
from tornado.web import HTTPError, RequestHandler

from grading.assignments.model import Question
from grading.common.errors import LadderError
from grading.gradebook.database import transaction
from grading.mark.changes import read_points
from grading.mark.files import LinkedFile
from grading.mark.session import Session
from grading.pages.questions import Work
from grading.pages.render import render

POLICY = (
    "default-src 'none'; img-src 'self' data:; style-src 'unsafe-inline'; script-src 'nonce-{}'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)


class View(RequestHandler):
    """A POST makes one change, then answers with the page as it now stands."""

    notice = ""

    def initialize(self, session: Session, token: str) -> None:
        self.session, self.token = session, token

    def prepare(self) -> None:
        # There is no cookie: a browser would send it to every other port on this computer.
        if not secrets.compare_digest(self.field("token").encode(), self.token.encode()):
            self.set_status(403)
            self.finish("Open the whole address that `ladder mark` printed, with its token.")

    def post(self, *path: str) -> None:
        try:
            with transaction(self.session.db):
                self.notice = self.change(*path)
        except (LadderError, sqlite3.OperationalError) as refusal:
            self.set_status(409)
            self.notice = str(refusal)
        self.get(*path)

    def change(self, *path: str) -> str:
        raise HTTPError(405)

    def field(self, name: str) -> str:
        return self.get_argument(name, "").replace("\r\n", "\n")

    def points(self, name: str) -> float | None:
        return read_points(self.field(name))

    def question(self, notebook: str, cell: str) -> Question:
        for question in self.session.assignment.questions:
            if question.key == (notebook, cell):
                return question
        raise HTTPError(404)

    def url(self, *path: str, **query: str) -> str:
        place = "/".join(quote(part, safe="") for part in path)
        return f"/{place}?{urlencode(query | {'token': self.token})}"

    def work(self, student: str) -> Work:
        return Work(self.session.course, self.session.assignment.name, student)

    def with_links(self, html: Markup) -> Markup:
        return self.session.files.link_photographs(html, partial(self.url, "file"))

    def documents(self, student: str) -> list[tuple[str, str]]:
        """The ending and the address of each. Its name could give the student away."""
        found = []
        for path in self.session.documents(student):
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


class FileView(View):
    def get(self, key: str) -> None:
        """A student's file is only ever a download or an <img>, so it can run nothing here."""
        if (item := self.session.files.items.get(key)) is None:
            raise HTTPError(404)
        self.set_header("Content-Type", item.kind)
        self.set_header("Content-Disposition", "attachment")
        self.set_header("Content-Security-Policy", "sandbox; default-src 'none'")
        self.write(item.read())
