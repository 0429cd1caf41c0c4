"""Drafts a suite from a past session: its prompt, its starting commit and what it broke."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from zelda.agents.logs import PastSession
from zelda.agents.protocol import Agent
from zelda.commands.audit import Auditor, SessionLogs
from zelda.commands.authoring.new import SuiteDraft, blank_suite, suite_text
from zelda.config.project import Project
from zelda.errors import Code, ZeldaError
from zelda.git.timeline import Timeline
from zelda.language.drafting.drafts import as_yaml
from zelda.records.files import write_atomically

_REVIEW = """\
REVIEW the prompt: it is the first of a past session, and must make sense on its own.
The agent starts from ref, with today's set-up."""


def suite_from_session(
    project: Project,
    id: str,
    folder: Path | None,
    agent: Agent,
    environ: Mapping[str, str],
) -> SuiteDraft:
    auditor = Auditor(project.root, agent, environ, folder)
    logs = _find(auditor, id)
    results = zip(auditor.instructions, logs.summary.results, strict=True)
    broken = [one.expectation for one, found in results if found.result == "broken"]
    session = agent.logs.read(logs.files)
    if not (broken and session.prompts):
        what = "has no prompt on record" if broken else "broke no expectation"
        remedy = (
            "Choose one of the examples of `zelda audit`, or write a suite with `zelda new NAME`."
        )
        raise ZeldaError(Code.INVALID_ARGUMENT, f"Session {session.id} {what}", remedy)
    commit, gaps = _starting_commit(session, auditor.timeline)
    if later := len(session.prompts) - 1:
        gaps.append(
            (
                f"The suite has only the first of the {later + 1} prompts of the session",
                "Add what they asked for, if that is where the expectation was broken.",
            )
        )
    prompt = auditor.secrets.blank(session.prompts[0]).strip()
    text = suite_text((_REVIEW, {"prompt": prompt, "ref": commit}))
    text += f"\n# The session broke these.\nexpect:\n{as_yaml(broken)}"
    # The blank suite takes the name, and refuses to replace a suite that has it.
    made = blank_suite(project, "session-" + "".join(filter(str.isalnum, session.id))[:8])
    write_atomically(made.file, text.encode())
    return replace(made, warnings=[ZeldaError(Code.DRAFT_INCOMPLETE, *gap) for gap in gaps])


def _find(auditor: Auditor, id: str) -> SessionLogs:
    found = [one for one in auditor.sessions() if id and one.summary.id.startswith(id)]
    if not found:
        remedy = "Take an id from `zelda audit`, and give the same --sessions as there."
        raise ZeldaError(Code.ID_NOT_FOUND, f"No session '{id}' in {auditor.folder}", remedy)
    if len(found) > 1:
        message = f"{len(found)} sessions start with '{id}'"
        raise ZeldaError(Code.ID_AMBIGUOUS, message, "Give more of the id.")
    return found[0]


def _starting_commit(
    session: PastSession, timeline: Timeline
) -> tuple[str | None, list[tuple[str, str]]]:
    if session.commit and (commit := timeline.commit_at(session.commit)):
        return commit, []
    for branch in filter(None, (session.branch, "HEAD")):
        if commit := timeline.commit_at(branch, session.started):
            guess = f"The session's own commit is not known here, so ref is {branch} as it was then"
            return commit, [(guess, "Check that the task still had to be done there.")]
    lack = "Found no commit from before the session, so the suite starts from today's code"
    return None, [(lack, "Add a ref, if the task has been done since.")]
