"""Time the feedback, marking and report pages on a synthetic class.

python -m benchmarks.marking [STUDENTS]
"""

import asyncio
import random
import shutil
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median, quantiles

from playwright.async_api import async_playwright

from grading.common.paths import Course
from grading.common.verdict import Verdict
from grading.gradebook.database import open_gradebook, transaction
from grading.mark.server import listening
from grading.mark.session import Session
from grading.pages.report import write_report
from tests.grading.pages.classroom import Classroom

ASSIGNMENT = "02-proofs"
PRESSES = 50
PAUSE = 0.3  # seconds between keys: faster than anyone reads a proof
# From the key press to the frame that shows its result.
TIME_A_KEY = """key => new Promise(done => {
  const start = performance.now();
  new MutationObserver((_, observer) => {
    observer.disconnect();
    requestAnimationFrame(() => setTimeout(() => done(performance.now() - start)));
  }).observe(document.body, {childList: true, subtree: true});
  document.body.dispatchEvent(new KeyboardEvent("keydown", {key, bubbles: true}));
})"""


def enrol(room: Classroom, students: int) -> None:
    """Everyone words the model answers differently, so that no answer is shared or cached."""
    draw = random.Random(0)
    with transaction(room.db):
        for number in range(students):
            answers, verdicts = {}, {}
            for question in room.assignment.questions:
                own = f"\n\nSo $x_{{{number}}} = 1$." if question.manual else f"\n# {number}"
                answers[question.answers[0].name] = question.model_answer + own
                if draw.random() < 0.25:
                    verdicts[question.cell.name] = Verdict(0, "That is the risk difference.")
            room.hand_in(f"synthetic-{number}", verdicts, **answers)


def cpu_ms(job: Callable[[], object]) -> float:
    start = time.process_time()
    job()
    return 1000 * (time.process_time() - start)


async def time_keys(room: Classroom, presses: int) -> dict[str, list[float]]:
    session = Session(room.course, room.assignment, room.db)
    writer = asyncio.create_task(session.keep_feedback_current())
    times: dict[str, list[float]] = {"1": [], "n": []}
    async with listening(session) as address, async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = await browser.new_page()
        await page.goto(address)
        await page.evaluate(TIME_A_KEY, "n")
        for _ in range(presses):
            for key in times:
                await asyncio.sleep(PAUSE)
                times[key].append(await page.evaluate(TIME_A_KEY, key))
        await browser.close()
    writer.cancel()
    return times


def main(students: int = 1000) -> None:
    with tempfile.TemporaryDirectory() as folder:
        course = Course(Path(folder))
        source = Course(Path(__file__).parents[1]).source(ASSIGNMENT)
        shutil.copytree(source, course.source(ASSIGNMENT))
        with open_gradebook(course) as db:
            room = Classroom(course, db, ASSIGNMENT)
            enrol(room, students)
            written, current = cpu_ms(room.refresh), cpu_ms(room.refresh)
            keys = asyncio.run(time_keys(room, min(PRESSES, students - 1)))
            report = cpu_ms(lambda: write_report(course, room.assignment, db))
    print(f"| {ASSIGNMENT}, {students:,} students | ms |\n| --- | --- |")
    print(f"| Write one feedback page (CPU) | {written / students:.1f} |")
    print(f"| Find that every page is current (CPU) | {current:.0f} |")
    for key, label in {"n": "Show the next answer", "1": "Save a rubric item"}.items():
        middle, slow = median(keys[key]), quantiles(keys[key], n=20)[-1]
        print(f"| {label}, in Chromium (median; 95th percentile) | {middle:.0f}; {slow:.0f} |")
    print(f"| Write the class report (CPU) | {report:.0f} |")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
