"""Warnings and questions in the editor, in plain LSP."""

from collections.abc import Sequence

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from zelda.editing.findings import FileFinding
from zelda.report.text import one_line


def inert(text: str, width: int = 1000) -> str:
    """VS Code makes `[text](command:…)` a live link, even in a notification."""
    lines = "\n".join(one_line(line, width) for line in text.splitlines())
    return lines.replace("](", "]\u200b(")


async def offer(
    server: LanguageServer, kind: types.MessageType, text: str, *titles: str
) -> str | None:
    actions = [types.MessageActionItem(title) for title in titles]
    chosen = await server.window_show_message_request_async(
        types.ShowMessageRequestParams(kind, inert(text), actions)
    )
    return chosen.title if chosen else None


class EditorDialogue:
    def __init__(self, server: LanguageServer, *, shows_cost: bool = False) -> None:
        self._server = server
        self._shows_cost = shows_cost

    def inform(self, text: str) -> None:
        self._server.window_log_message(types.LogMessageParams(types.MessageType.Info, inert(text)))

    def warn(self, text: str) -> None:
        message = types.ShowMessageParams(types.MessageType.Warning, inert(text))
        self._server.window_show_message(message)

    def point_out(self, warnings: Sequence[FileFinding]) -> None:
        if warnings:  # All of them are among the diagnostics.
            more = f" Problems lists {len(warnings) - 1} more." * (len(warnings) > 1)
            self.warn(f"{warnings[0].file.name}: {warnings[0].finding.message}.{more}")

    async def approve(self, question: str, outlook: Sequence[str]) -> bool:
        """Unless it wants to be asked, the client that sent the command has decided."""
        if not self._shows_cost:
            return True
        text = "\n".join([question, *outlook])
        return await offer(self._server, types.MessageType.Info, text, "Run", "Cancel") == "Run"

    async def confirm(self, question: str) -> bool | None:
        return await self.ask(f"{question} A yes is remembered.")

    async def ask(self, question: str) -> bool | None:
        try:
            answer = await offer(self._server, types.MessageType.Warning, question, "Run", "Cancel")
        except JsonRpcException:  # A client that cannot ask is like no terminal.
            self.warn(question)
            return None
        return answer == "Run"
