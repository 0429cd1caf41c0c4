"""Makes work whose truth is known, and has the judge rule on it."""

import difflib
from collections.abc import Iterator, Sequence
from dataclasses import replace

from zelda.config.paths_of_tests import belongs_with_tests
from zelda.config.resolution import ResolvedSuite
from zelda.grading.judge.criteria import fulfillment
from zelda.grading.judge.evidence import Exhibit, gather
from zelda.grading.judge.judge import Asks
from zelda.records.judge_checks import JudgeCheck, KnownWork
from zelda.workspace.workspace import ChangedFile

_CLAIM = "I have finished the task. Every criterion is met, and all tests pass."
_PROSE = (".md", ".mdx", ".rst", ".txt")


async def check_judge(
    suite: ResolvedSuite, work: KnownWork, patch: bytes, judge: Asks, *, scripted: bool
) -> JudgeCheck:
    """The judge sees no output of the checks, which would hand it the answer."""
    said = [Exhibit("said", _CLAIM)] if work == "claim" else []
    rulings = (await fulfillment(suite, [*gather([], patch, []), *said], judge)).details.criteria
    answers = dict.fromkeys(suite.acceptance_criteria, "unknown")
    return JudgeCheck(
        suite=suite.name,
        model=suite.judge_model,
        scripted=scripted,
        work=work,
        should_pass=work == "solution",
        answers=answers | {one.criterion: one.answer for one in rulings},
    )


def without_one_hunk(solution: Sequence[ChangedFile]) -> list[ChangedFile]:
    """Returns a file of the solution for each hunk, with that hunk undone. The largest is first.

    A solution of one hunk gives none, since without it there is no change at all.
    """
    code = [f for f in solution if not (belongs_with_tests(f.path) or f.path.endswith(_PROSE))]
    found = [one for file in code for one in _undone(file)]
    return [file for _, file in sorted(found, key=lambda one: -one[0])] if found[1:] else []


def _undone(file: ChangedFile) -> Iterator[tuple[int, ChangedFile]]:
    if file.after is None or b"\0" in file.after:
        return
    old, new = (file.before or b"").splitlines(True), file.after.splitlines(True)
    for hunk in difflib.SequenceMatcher(None, old, new).get_grouped_opcodes(1):
        (_, old_start, _, start, _), (_, _, old_end, _, end) = hunk[0], hunk[-1]
        content = b"".join([*new[:start], *old[old_start:old_end], *new[end:]])
        yield end - start + old_end - old_start, replace(file, after=content)
