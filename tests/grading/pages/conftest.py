import asyncio
import threading
from concurrent.futures import Future

import pytest

from grading.gradebook.database import open_gradebook
from grading.gradebook.markers import Marker, add_marker
from grading.mark.server import listening
from grading.mark.session import Session
from tests.grading.pages.classroom import Classroom
from tests.grading.pages.marking import QUESTION, at


@pytest.fixture
def room(tiny):
    with open_gradebook(tiny) as db:
        yield Classroom(tiny, db)


@pytest.fixture
def address(room):
    started, stop = Future(), threading.Event()

    async def run():
        with open_gradebook(room.course) as db:
            async with listening(Session(room.course, room.assignment, db)) as address:
                started.set_result(address)
                await asyncio.to_thread(stop.wait)

    server = threading.Thread(target=asyncio.run, args=[run()])
    server.start()
    yield started.result(timeout=60)
    stop.set()
    server.join()


@pytest.fixture
def tab(browser, address, room):
    """Opens a tab on a student's proof, or on a path, as the instructor or by a link."""
    context, errors = browser.new_context(), []
    context.on("weberror", errors.append)

    def open_tab(student=None, path=QUESTION, link=address):
        page = context.new_page()
        place = f"&at={room.proof(student).id}" if student else ""
        page.goto(at(link, path) + place)
        return page

    yield open_tab
    context.close()
    assert not errors


@pytest.fixture
def link(room, address):
    """Adds a marker, and gives their address."""

    def add(name, **allowed):
        return f"{address.partition('=')[0]}={add_marker(room.db, Marker(name, **allowed))}"

    return add
