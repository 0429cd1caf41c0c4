"""Answer the extension's questions that need no key: check, audit and verify."""

import asyncio
import io
import os

from pydantic import Field
from rich.console import Console, RenderableType

from zelda.commands import check as checking
from zelda.commands import verify as verifying
from zelda.commands.audit import Auditor, audited_agent
from zelda.errors import Code, ZeldaError
from zelda.lsp.client import EditorDialogue, progress
from zelda.lsp.requests.params import ProjectParams
from zelda.lsp.state import ServerState
from zelda.process import execute
from zelda.records.files import Record
from zelda.report.terminal.audit import findings_view
from zelda.report.terminal.findings import summary
from zelda.report.terminal.verification import verification_view

_TRIALS = 2
_COLUMNS = 100


class VerifyParams(ProjectParams):
    """These parameters name the suite to verify."""

    suite: str = Field(description="The suite's name.")


class CheckedFiles(Record):
    """This says what a check of a folder found."""

    summary: str = Field(description="The numbers of findings, in a sentence.")
    uris: list[str] = Field(description="The files that have findings.")


class Answer(Record):
    """This is a short answer, with the text behind it."""

    ok: bool = Field(description="Whether an audit found sessions, or a suite is verified.")
    summary: str = Field(description="The answer in a sentence or two.")
    text: str = Field(description="All of it, as plain text.")


async def check(state: ServerState, params: ProjectParams) -> CheckedFiles:
    try:
        found = await asyncio.to_thread(checking.check, [], params.path)
    except ZeldaError as error:
        if error.code is not Code.CONFIG_NOT_FOUND:
            raise
        return CheckedFiles(summary="There are no instructions or skills to check yet.", uris=[])
    uris = dict.fromkeys(one.file.as_uri() for one in found)
    said = f"Checked the set-up: {summary(found)}" if found else summary(found)
    return CheckedFiles(summary=said, uris=list(uris))


async def audit(state: ServerState, params: ProjectParams) -> Answer:
    folder = params.path
    async with progress(state.server, "reading your past sessions"):
        found = await asyncio.to_thread(
            lambda: Auditor(folder, audited_agent(folder, None), os.environ).audit()
        )
    if not found.sessions:
        said = f"{found.folder} has no session of {folder.name}. Work with the agent here first."
        return Answer(ok=False, summary=said, text="")
    said = "Zelda read your past sessions on this machine, and sent nothing anywhere."
    return Answer(ok=True, summary=said, text=_as_text(findings_view(found, folder)))


async def verify(state: ServerState, params: VerifyParams) -> Answer:
    project, dialogue = params.project, EditorDialogue(state.server)
    request = verifying.VerifyRequest([params.suite], project.root, None, _TRIALS)
    work = asyncio.create_task(
        verifying.verify(project, request, dialogue, execute, lambda _: None)
    )

    def cancel() -> None:
        work.cancel()

    async with progress(state.server, f"verifying {params.suite}", cancel):
        await asyncio.wait([work])
    if work.cancelled():
        raise ZeldaError(Code.DECLINED, "The verification was cancelled", "Start it again.")
    results = work.result()
    worst = next((one for one in results if one.status != "verified"), results[0])
    if worst.error:
        raise worst.error
    return Answer(
        ok=worst.status == "verified",
        summary=f"{worst.suite}: {worst.status}. {worst.reason}",
        text="".join(_as_text(verification_view(one)) for one in results),
    )


def _as_text(view: RenderableType) -> str:
    text = io.StringIO()
    Console(file=text, width=_COLUMNS, color_system=None, markup=False, emoji=False).print(view)
    return "".join(f"{line.rstrip()}\n" for line in text.getvalue().splitlines())
