"""Makes Codex an `Agent`. What is slow to import is imported only where it is needed."""

import contextlib
import re
from collections.abc import Callable, Iterator, Mapping

from zelda.agents.codex import sign_in, tools
from zelda.agents.codex.config import CONFIG_FILE
from zelda.agents.codex.layout import CodexLayout
from zelda.agents.codex.program import CodexProgram
from zelda.agents.codex.usage import names_of, usage_in
from zelda.agents.credentials import Access, Credentials
from zelda.agents.installs import Installs
from zelda.agents.logs import Logs
from zelda.agents.protocol import Notify, Session
from zelda.agents.scripted.script import Script
from zelda.config.agents import OWN_CHOICE, AgentName
from zelda.config.models import Execution
from zelda.sandbox.protocol import Sandbox
from zelda.setup.files import SetUp

# Left to itself, the version of Codex that the extra installs takes this model.
_BY_DEFAULT = "gpt-6.2-sol"


class Codex:
    name: AgentName = "codex"
    layout = CodexLayout()
    program = CodexProgram()
    settings_file = CONFIG_FILE
    scratch_folders = ()
    model_aliases: Mapping[str, str] = {}

    find_credentials = staticmethod(sign_in.find_credentials)
    trusted_urls = staticmethod(sign_in.trusted_urls)
    actions = staticmethod(tools.actions_in)
    describe_call = staticmethod(tools.describe_call)
    names_of = staticmethod(names_of)
    usage = staticmethod(usage_in)

    @property
    def logs(self) -> Logs:
        from zelda.agents.codex.logs import CodexLogs

        return CodexLogs()

    def owns_model(self, name: str) -> bool:
        return bool(re.match(r"gpt-|codex-|o\d", name))

    def choices(self, execution: Execution, setup: SetUp) -> dict[str, str | None]:
        told = {k: v for k, v in self.layout.conditions(setup).items() if isinstance(v, str)}
        return {
            "model": execution.model or told.get("model"),
            "effort": execution.effort or told.get("model_reasoning_effort"),
        }

    def likely_models(self, name: str | None) -> list[str]:
        return [name if name and name != OWN_CHOICE else _BY_DEFAULT]

    def variables_of(self, setup: SetUp) -> dict[str, str]:
        return {}

    def redirecting(self, variables: Mapping[str, str]) -> dict[str, str]:
        return {}

    def no_credentials(self, environ: Mapping[str, str]) -> Credentials:
        return sign_in.scripted_credentials("", environ)

    def ignored_variables(self, variables: Mapping[str, str]) -> Iterator[str]:
        return iter(())

    async def check_endpoint(self, access: Access) -> None:
        from zelda.agents.codex.endings import check_endpoint

        await check_endpoint(access)

    @contextlib.contextmanager
    def scripted(self, script: Script, environ: Mapping[str, str]) -> Iterator[Credentials]:
        from zelda.agents.scripted.server import ScriptedModel

        with ScriptedModel(script) as model:
            yield sign_in.scripted_credentials(model.url, environ)

    def load(self) -> None:
        import zelda.agents.codex.session  # noqa: F401
        from zelda.agents.prices import Tokens, request_price

        request_price("gpt-5", Tokens(1, 1))  # The first price loads the whole table.

    async def install(
        self, setup: SetUp, sandbox: Sandbox, installs: Installs, progress: Callable[[str], None]
    ) -> None:
        """Nothing of its set-up is downloaded."""

    def new_session(self, credentials: Credentials, notify: Notify) -> Session:
        from zelda.agents.codex.session import CodexSession

        return CodexSession(credentials, notify)
