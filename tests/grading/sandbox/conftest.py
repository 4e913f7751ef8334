from functools import partial

import pytest

from grading.common.limits import Limits
from grading.sandbox.runner import Runner
from tests.grading.sandbox.cells import Graded

MB = 2**20


@pytest.fixture(scope="session")
def runner():
    preload = ["course", "scipy.stats", "pytest", "unittest.mock"]
    with Runner(workers=2, preload=preload) as runner:
        yield runner


@pytest.fixture
def grade(runner):
    return partial(Graded, runner)


@pytest.fixture(scope="session")
def grade_strictly():
    limits = Limits(
        cell_seconds=0.4,
        idle_seconds=0.4,
        submission_seconds=1.6,
        memory_bytes=200 * MB,
        threads=4,
        disk_bytes=MB,
        output_bytes=40_000,
        wire_bytes=MB,
    )
    with Runner(workers=1, limits=limits) as runner:
        yield partial(Graded, runner)
