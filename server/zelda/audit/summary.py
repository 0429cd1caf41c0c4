"""Reduces a past session to the little that an audit needs, so that it can be let go and cached."""

import sys
from collections.abc import Sequence
from dataclasses import replace

import msgspec

from zelda.agents.logs import PastSession
from zelda.audit.first_tries import FailedTry, first_tries
from zelda.audit.places import Places
from zelda.blanking import Secrets
from zelda.config.expectations import Expectation
from zelda.grading.expectations.check import Checked, check
from zelda.records.actions import Adherence


class Result(msgspec.Struct, array_like=True, gc=False):
    result: Adherence
    evidence: str = ""
    timestamp: str = ""


class Summary(msgspec.Struct, array_like=True, gc=False):
    """Its `id` is empty if the logs hold no session in which the agent answered."""

    id: str
    file: str
    folder: str
    started: str
    ended: str
    unreadable: int
    marks: list[str]
    results: list[Result]
    """There is one for each expectation, in their order."""
    used: list[tuple[str, str]]
    """These are the kinds and names of the skills, sub-agents and servers' tools that it called."""
    tried: list[str]
    failed: dict[str, FailedTry]


def summarise(
    session: PastSession, expectations: Sequence[Expectation], places: Places, secrets: Secrets
) -> Summary:
    conduct = places.conduct_of(session)
    results = []
    for expectation, checked in zip(expectations, check(expectations, conduct), strict=True):
        checked = _with_gaps(checked, expectation, session.gaps)
        if checked.result in ("broken", "unknown"):
            timestamp = checked.action.timestamp if checked.action else session.ended
            results.append(Result(checked.result, secrets.blank(checked.evidence), timestamp))
        else:
            results.append(Result(checked.result))
    # A call that failed still shows that the agent reaches for the piece.
    used = {(str(one.helper), one.subject) for one in conduct.actions if one.helper}
    tries = first_tries(conduct.actions)
    return Summary(
        session.id,
        session.file,
        session.folder,
        session.started,
        session.ended,
        session.unreadable,
        sorted(session.marks),
        results,
        sorted(used),
        [sys.intern(secrets.blank(name)) for name in tries],
        {
            secrets.blank(name): FailedTry(secrets.blank(one.evidence), one.timestamp)
            for name, one in tries.items()
            if one
        },
    )


def _with_gaps(checked: Checked, expectation: Expectation, gaps: Sequence[str]) -> Checked:
    """Withdraws a result that a sub-agent whose log is missing could have changed."""
    rule = expectation.must or expectation.never
    if not rule or checked.result not in ("followed", "broken"):
        return checked
    at = checked.action.timestamp if checked.action else ""
    rests_on_absence = checked.result == ("broken" if expectation.must else "followed")
    if rule.after and (expectation.must or not rests_on_absence):
        gaps = [gap for gap in gaps if gap >= at]
    elif not rests_on_absence:
        gaps = []
    elif rule.before and expectation.must:
        gaps = [gap for gap in gaps if gap <= at]
    if not gaps:
        return checked
    return replace(checked, result="unknown", evidence="The log of a sub-agent is missing")
