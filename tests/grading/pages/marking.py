"""Use the marking pages as a person does."""

import re
import subprocess
import sys
from contextlib import contextmanager
from urllib.request import ProxyHandler, build_opener

from tests.grading.builders import NAME

fetch = build_opener(ProxyHandler({})).open
QUESTION = "question/tiny/proof"


def at(address, path):
    return address.replace("?", f"{path}?")


def read(address):
    with fetch(address) as response:
        return response.read().decode()


def state_shown(address):
    return re.search(r'data-seen="(\w+)"', read(address))[1]


@contextmanager
def ladder_mark(course, *options, assignment=NAME):
    """The command itself. Yields its process and the address that it printed."""
    command = [
        sys.executable,
        "-m",
        "grading",
        "mark",
        assignment,
        "--no-browser",
        *map(str, options),
    ]
    with subprocess.Popen(command, cwd=course.root, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server, next(line.strip() for line in server.stdout if "://" in line)
        finally:
            server.terminate()


def settle(page):
    page.wait_for_function("() => document.body.ariaBusy !== 'true'")


def press(page, *keys):
    """Type as fast as can be, waiting only at the end."""
    for key in keys:
        page.keyboard.press(key) if key[0].isupper() and key.isalpha() else page.keyboard.type(key)
    settle(page)


def marks(room, *students):
    return [room.proof(student).points for student in students]
