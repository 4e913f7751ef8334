"""Serve the marking pages."""

import asyncio
import secrets
import signal
import threading
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

from tornado.httpserver import HTTPServer
from tornado.web import Application

from grading.assignments.model import Assignment
from grading.common.errors import LadderError
from grading.common.paths import Course
from grading.gradebook.database import open_gradebook
from grading.mark.address import Address
from grading.mark.handler import FileView, Leave
from grading.mark.session import Session
from grading.mark.views.markers import Markers
from grading.mark.views.overview import Overview
from grading.mark.views.question import OneQuestion
from grading.mark.views.second import Sample, SecondMarking
from grading.mark.views.students import OneStudent, Students

ROUTES = {
    "/": Overview,
    "/question/([^/]+)/([^/]+)": OneQuestion,
    "/second/([^/]+)/([^/]+)": SecondMarking,
    "/sample/([^/]+)/([^/]+)": Sample,
    "/students": Students,
    "/student/([^/]+)": OneStudent,
    "/markers": Markers,
    "/file/([^/]+)": FileView,
    "/leave": Leave,
}
THIS_COMPUTER = Address()


def serve(
    course: Course,
    assignment: Assignment,
    where: Address = THIS_COMPUTER,
    open_browser: bool = True,
) -> None:
    """Print the address of the marking pages, and serve them until interrupted."""

    async def run() -> None:
        async with listening(session, where) as address:
            print(
                *session.notes,
                f"Mark {assignment.name} at\n\n    {address}\n",
                sep="\n",
                flush=True,
            )
            print("That address is yours alone. Give others their own links, under Markers.")
            print("Each mark is saved at once. Press Ctrl+C to stop.", flush=True)
            if open_browser:  # in a thread, since some browsers return only when they close
                threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
            await session.keep_feedback_current()

    with open_gradebook(course) as db:
        session = Session(course, assignment, db)
        if not any(record.scores or record.unreadable for record in session.records.values()):
            raise LadderError(
                f"There is nothing to mark yet. Run `ladder grade {assignment.name}` first."
            )
        if threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGTERM, signal.default_int_handler)
        with suppress(KeyboardInterrupt):
            asyncio.run(run())
        session.reload(force=True)


@asynccontextmanager
async def listening(session: Session, where: Address = THIS_COMPUTER) -> AsyncIterator[str]:
    """Start the server, and give the instructor's address."""
    encryption = where.encryption()
    sockets = where.bind(session.course)
    token = secrets.token_urlsafe(24)
    routes: list[Any] = [
        (path, view, {"session": session, "token": token}) for path, view in ROUTES.items()
    ]
    pages = Application(routes, log_function=lambda _: None)  # a log would show the token
    server = HTTPServer(pages, max_body_size=1_000_000, ssl_options=encryption)
    server.add_sockets(sockets)
    try:
        yield f"{where.origin(sockets[0].getsockname()[1])}/?token={token}"
    finally:
        server.stop()
        await server.close_all_connections()
