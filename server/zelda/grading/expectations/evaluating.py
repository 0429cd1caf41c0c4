"""Applies a suite's expectations to the work of one evaluation, fresh or stored."""

import asyncio
import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from zelda.agents.protocol import Agent
from zelda.config.expectations import Expectation, listed
from zelda.config.resolution import ResolvedSuite
from zelda.errors import Code, ZeldaError
from zelda.grading.expectations.check import NEEDS_JUDGE, Checked, check, one_line
from zelda.grading.expectations.conduct import AddedLines, Conduct
from zelda.grading.judge.blinding import Blinding
from zelda.grading.judge.criteria import fulfillment
from zelda.grading.judge.evidence import gather
from zelda.grading.judge.judge import Asks, Prompt
from zelda.records.actions import Action, Adherence
from zelda.records.evaluation import ExpectationResult
from zelda.records.transcript import Ending, Transcript, Work
from zelda.workspace.patch import read_patch

_HUNK = re.compile(r"@@ -\S+ \+(\d+)")
_BY_ANSWER: dict[str, Adherence] = {"pass": "followed", "fail": "broken"}


def globs_to_watch(expectations: Sequence[Expectation]) -> list[str]:
    actions = (action for one in expectations for action in one.patterns())
    return sorted({glob for action in actions for glob in listed(action.change)})


def ended_early(suite: ResolvedSuite, ending: Ending) -> bool:
    return ending == "settled" or (suite.is_probe and ending == "max_turns")


def conduct_of(
    transcript: Transcript,
    patch: bytes | None,
    agent: Agent,
    suite: ResolvedSuite,
    project_folder: str,
    root: str = "",
) -> Conduct:
    """`root` is the workspace as the agent saw it, for a transcript that does not say."""
    watched = transcript.watched
    # A look for other files than those that matter now says nothing of these.
    covered = set(globs_to_watch(suite.expectations)) <= set(watched.globs)
    seen = watched.changes if covered else {}
    actions = [
        replace(one, seen_changes=tuple(seen[one.call.id]))
        if one.call and one.call.id and one.call.id in seen
        else one
        for one in agent.actions(transcript)
    ]
    folder = posixpath.normpath(posixpath.join(watched.root or root, project_folder))
    return Conduct(actions, folder, None if patch is None else _added(patch, project_folder))


def results_of(suite: ResolvedSuite, conduct: Conduct, ending: Ending) -> list[ExpectationResult]:
    """Those that need the judge are left `unknown`, for `with_rulings`."""
    own = {one.name for one in suite.expect or ()}

    def result_of(found: Checked) -> ExpectationResult:
        # A probe's limit on turns is part of its own question, but not of the project's.
        was_cut = ending == "settled" or (ended_early(suite, ending) and found.name not in own)
        if was_cut and not found.settled:
            evidence = "The session was ended before this was settled"
            return ExpectationResult(name=found.name, result="unknown", evidence=evidence)
        return ExpectationResult(name=found.name, result=found.result, evidence=found.evidence)

    return [result_of(found) for found in check(suite.expectations, conduct)]


def for_the_judge(suite: ResolvedSuite, results: Sequence[ExpectationResult]) -> dict[str, str]:
    """Returns by name what the judge is to rule on: those of its expectations that applied."""
    still_open = {one.name for one in results if one.evidence == NEEDS_JUDGE}
    return {
        one.name: one.judge for one in suite.expectations if one.judge and one.name in still_open
    }


async def with_rulings(
    results: Sequence[ExpectationResult],
    suite: ResolvedSuite,
    work: Work,
    actions: Sequence[Action],
    blinding: Blinding,
    judge: Asks,
) -> list[ExpectationResult]:
    """The judge rules on them as on criteria. Its failure is an error only if they decide."""
    asked = for_the_judge(suite, results)
    as_criteria = suite.model_copy(update={"acceptance_criteria": list(asked.values())})
    exhibits = await asyncio.to_thread(gather, actions, work.patch, [], blinding, [*asked.values()])
    found: dict[str, tuple[Adherence, str]]
    try:
        measured = await fulfillment(as_criteria, exhibits, _AboutExpectations(judge))
    except ZeldaError as error:
        if error.code != Code.JUDGE_API_FAILED or any(
            one.name in asked for one in suite.expect or ()
        ):
            raise
        found = dict.fromkeys(asked, ("unknown", error.message))
    else:
        found = dict.fromkeys(asked, ("unknown", measured.reasoning))
        for name, ruling in zip(asked, measured.details.criteria, strict=False):
            quote = f" “{ruling.quote}”" if ruling.quote else ""
            found[name] = _BY_ANSWER.get(ruling.answer, "unknown"), ruling.reasoning + quote
    ruled = {
        name: ExpectationResult(name=name, result=result, evidence=one_line(evidence))
        for name, (result, evidence) in found.items()
    }
    return [ruled.get(one.name, one) for one in results]


@dataclass(frozen=True)
class _AboutExpectations:
    """Files the judge's answers apart from those on the acceptance criteria."""

    judge: Asks

    async def ask(self, prompt: Prompt, question: str, schema: dict[str, Any]) -> Any:
        return await self.judge.ask(replace(prompt, metric="expectations"), question, schema)


def _added(patch: bytes, project_folder: str) -> AddedLines:
    added: dict[str, list[tuple[int, str]]] = {}
    for change in read_patch(patch):
        old, new = (
            posixpath.relpath(f"/{path}", f"/{project_folder}")
            for path in (change.old_path, change.path)
        )
        added.setdefault(old, [])
        added[new] = list(_added_lines(change.text))
    return added


def _added_lines(text: str) -> Iterator[tuple[int, str]]:
    number = None
    for line in text.split("\n"):
        if hunk := _HUNK.match(line):
            number = int(hunk[1])
        elif number is not None and line[:1] in ("+", " "):
            if line[0] == "+":
                yield number, line[1:].removesuffix("\r").removeprefix("\ufeff")
            number += 1
