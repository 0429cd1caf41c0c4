"""Grades a large diff beside one of a tenth of its size, with a judge that answers at once."""

import asyncio
import os
import resource
import time

from tests.bench.figures import Row, medians
from tests.fake_agent import FakeAgent, evaluate_in, project_with
from tests.machine import tested_by
from zelda.grading.judge.evidence import gather, in_parts

METRICS = dict.fromkeys(["requirementFulfillment", "toolUsage", "complexity"], True)
LINE = "a generated line of the data file, number "
RULING = {"number": 1, "verdict": "pass", "reason": "", "quote": f"{LINE}1"}


def cpu_milliseconds(action):
    """Counts this process and its children, such as git, so that other load matters little."""

    def used():
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.process_time() + children.ru_utime + children.ru_stime

    started = used()
    action()
    return (used() - started) * 1000


async def longest_pause(work):
    """Returns the longest time, in ms, for which the work kept the event loop from others."""
    task, longest = asyncio.create_task(work), 0
    while not task.done():
        started = time.perf_counter()
        await asyncio.sleep(0.005)
        longest = max(longest, time.perf_counter() - started - 0.005)
    await task
    return longest * 1000


def measure(folder):
    os.environ["XDG_CACHE_HOME"] = str(folder / "cache")
    project = project_with(folder, {"zelda/test-a.yaml": tested_by("true", metrics=METRICS)})
    patches = {}

    async def evaluate(megabytes):
        script = f"seq -f '{LINE}%.0f' 9999999 | head -c {megabytes}000000 > data.txt"
        agent = FakeAgent(script, judge=lambda _: {"criteria": [RULING]})
        record, heard = await evaluate_in(project, agent)
        assert record.outcome == ("passed" if megabytes < 9 else "ungraded"), record.error
        patches[megabytes] = heard.patch

    def whole(megabytes):
        return lambda: cpu_milliseconds(lambda: asyncio.run(evaluate(megabytes)))

    def evidence(megabytes):
        return lambda: cpu_milliseconds(lambda: in_parts(gather([], patches[megabytes], [])))

    yield Row("grading a 50 MB diff, beside 5 MB, CPU ms", *medians(3, whole(50), whole(5)), 12)
    yield Row("of that, gathering the evidence, CPU ms", *medians(5, evidence(50), evidence(5)))
    pause = asyncio.run(longest_pause(evaluate(50)))
    yield Row("the event loop's longest pause over 50 MB, ms", pause)
