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

from playwright.async_api import Browser, async_playwright

from grading.common.paths import Course
from grading.common.verdict import Verdict
from grading.gradebook.database import open_gradebook, transaction
from grading.gradebook.markers import Marker, add_marker
from grading.gradebook.records import read_records
from grading.pages.report import write_report
from tests.grading.pages.classroom import Classroom
from tests.grading.pages.marking import ladder_mark

ASSIGNMENT = "02-proofs"
PRESSES = 30
MARKERS = (1, 5)
PAUSE = 1.0  # mean seconds between keys: faster than anyone reads a proof
# From the key press to the frame that shows its result.
TIME_A_KEY = """key => new Promise(done => {
  const start = performance.now();
  new MutationObserver((_, observer) => {
    if (document.body.ariaBusy === "true") return;
    observer.disconnect();
    requestAnimationFrame(() => setTimeout(() => done(performance.now() - start)));
  }).observe(document.body, {attributeFilter: ["aria-busy"]});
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


async def mark(browser: Browser, link: str, presses: int) -> dict[str, list[float]]:
    """One marker's times for each key."""
    page = await (await browser.new_context()).new_page()
    await page.goto(link)
    await page.evaluate(TIME_A_KEY, "n")
    times: dict[str, list[float]] = {"1": [], "n": []}
    for _ in range(presses):
        for key in times:
            await asyncio.sleep(PAUSE * random.uniform(0.5, 1.5))
            times[key].append(await page.evaluate(TIME_A_KEY, key))
    return times


async def mark_together(links: list[str], presses: int) -> dict[str, list[float]]:
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=shutil.which("chromium"))
        each = await asyncio.gather(*(mark(browser, link, presses) for link in links))
        await browser.close()
    return {key: [time for times in each for time in times[key]] for key in each[0]}


def time_keys(room: Classroom, markers: int, presses: int) -> dict[str, list[float]]:
    """Against `ladder mark` itself, which is then killed: every mark must have been kept."""

    def marked() -> int:
        records = read_records(room.db, ASSIGNMENT)
        return sum(s.manual is not None for record in records for s in record.scores.values())

    before = marked()
    tokens = [add_marker(room.db, Marker(f"{n + 1} of {markers}")) for n in range(markers)]
    with ladder_mark(room.course, assignment=ASSIGNMENT) as (server, address):
        links = [f"{address.partition('=')[0]}={token}" for token in tokens]
        times = asyncio.run(mark_together(links, presses))
        server.kill()
    if (kept := marked() - before) != markers * presses:
        raise SystemExit(f"{markers * presses} marks were given, but {kept} were kept.")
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
            presses = min(PRESSES, (students - 1) // sum(MARKERS) - 1)
            keys = {markers: time_keys(room, markers, presses) for markers in MARKERS}
            report = cpu_ms(lambda: write_report(course, room.assignment, db))
    print(f"| {ASSIGNMENT}, {students:,} students | ms |\n| --- | --- |")
    print(f"| Write one feedback page (CPU) | {written / students:.1f} |")
    print(f"| Find that every page is current (CPU) | {current:.0f} |")
    for markers, times in keys.items():
        for key, label in {"n": "Show the next answer", "1": "Save a rubric item"}.items():
            middle, slow = median(times[key]), quantiles(times[key], n=20)[-1]
            what = f"{label}, {markers} marking in Chromium (median; 95th percentile)"
            print(f"| {what} | {middle:.0f}; {slow:.0f} |")
    print(f"| Write the class report (CPU) | {report:.0f} |")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
