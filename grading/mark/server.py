"""Serve the marking pages to this computer alone."""

import asyncio
import secrets
import signal
import threading
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

from tornado.httpserver import HTTPServer
from tornado.netutil import bind_sockets
from tornado.web import Application

from grading.assignments.model import Assignment
from grading.common.errors import LadderError
from grading.common.paths import Course
from grading.gradebook.database import open_gradebook
from grading.lms.standing import update_standing
from grading.mark import views
from grading.mark.handler import FileView
from grading.mark.session import Session

ROUTES = {
    "/": views.Overview,
    "/question/([^/]+)/([^/]+)": views.OneQuestion,
    "/students": views.Students,
    "/student/([^/]+)": views.OneStudent,
    "/file/([^/]+)": FileView,
}


def serve(
    course: Course, assignment: Assignment, *, port: int = 0, open_browser: bool = True
) -> None:
    """Print the address of the marking pages, and serve them until interrupted."""

    async def run() -> None:
        async with listening(session, port) as address:
            print(f"Mark {assignment.name} at\n\n    {address}\n", flush=True)
            print("Each mark is saved at once. Press Ctrl+C to stop.", flush=True)
            if open_browser:  # in a thread, since some browsers return only when they close
                threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
            await session.keep_feedback_current()

    with open_gradebook(course) as db:
        for note in update_standing(course, assignment, db):
            print(note)
        session = Session(course, assignment, db)
        if not any(record.scores or record.unreadable for record in session.records()):
            raise LadderError(
                f"There is nothing to mark yet. Run `ladder grade {assignment.name}` first."
            )
        if threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGTERM, signal.default_int_handler)
        with suppress(KeyboardInterrupt):
            asyncio.run(run())
        session.reload()


@asynccontextmanager
async def listening(session: Session, port: int = 0) -> AsyncIterator[str]:
    """Start the server, and give its address."""
    try:
        sockets = bind_sockets(port, "127.0.0.1")
    except (OSError, OverflowError) as error:
        raise LadderError(f"Port {port} cannot be used: {error}. Choose another.") from error
    token = secrets.token_urlsafe(24)
    routes: list[Any] = [
        (path, view, {"session": session, "token": token}) for path, view in ROUTES.items()
    ]
    pages = Application(routes, log_function=lambda _: None)  # a log would show the token
    server = HTTPServer(pages, max_body_size=1_000_000)
    server.add_sockets(sockets)
    try:
        yield f"http://127.0.0.1:{sockets[0].getsockname()[1]}/?token={token}"
    finally:
        server.stop()
        await server.close_all_connections()
