"""Makes Claude Code an `Agent`. What is slow to import is imported only where it is needed."""

import contextlib
from collections.abc import Callable, Iterator, Mapping

from zelda.agents.claude_code import choices, sign_in, tools
from zelda.agents.claude_code.layout import SETTINGS_FILE, ClaudeCodeLayout
from zelda.agents.claude_code.program import ClaudeCodeProgram
from zelda.agents.claude_code.usage import names_of, usage_in
from zelda.agents.credentials import Access, Credentials
from zelda.agents.installs import Installs
from zelda.agents.logs import Logs
from zelda.agents.protocol import Notify, Session
from zelda.agents.scripted.script import Script
from zelda.config.agents import AgentName
from zelda.sandbox.protocol import Sandbox
from zelda.setup.files import SetUp


class ClaudeCode:
    name: AgentName = "claude-code"
    layout = ClaudeCodeLayout()
    program = ClaudeCodeProgram()
    settings_file = SETTINGS_FILE
    scratch_folders = (".claude/worktrees",)  # A sub-agent with `isolation: worktree` works here.
    # Full names go out of date between releases, so only the aliases are known here.
    model_aliases = {
        "sonnet": "The latest Sonnet: for most tasks",
        "opus": "The latest Opus: for the hardest tasks",
        "haiku": "The latest Haiku: fast and cheap",
    }

    owns_model = staticmethod(choices.owns_model)
    likely_models = staticmethod(choices.likely_models)
    choices = staticmethod(choices.choices)
    find_credentials = staticmethod(sign_in.find_credentials)
    variables_of = staticmethod(sign_in.variables_of)
    redirecting = staticmethod(sign_in.redirecting)
    trusted_urls = staticmethod(sign_in.trusted_urls)
    actions = staticmethod(tools.actions_in)
    describe_call = staticmethod(tools.describe_call)
    usage = staticmethod(usage_in)
    names_of = staticmethod(names_of)

    @property
    def logs(self) -> Logs:
        from zelda.agents.claude_code.logs.folder import ClaudeCodeLogs

        return ClaudeCodeLogs()

    def no_credentials(self, environ: Mapping[str, str]) -> Credentials:
        return sign_in.scripted_credentials("", environ)

    def ignored_variables(self, variables: Mapping[str, str]) -> Iterator[str]:
        if variables.get(name := "CLAUDE_CODE_EFFORT_LEVEL"):
            yield (
                f"The agent does not get your {name}, which is no part of the project. "
                "To choose an effort, use --effort or execution.effort."
            )

    async def check_endpoint(self, access: Access) -> None:
        from zelda.agents.claude_code.endpoint import check_endpoint

        await check_endpoint(access)

    @contextlib.contextmanager
    def scripted(self, script: Script, environ: Mapping[str, str]) -> Iterator[Credentials]:
        from zelda.agents.scripted.server import ScriptedModel

        with ScriptedModel(script) as model:
            yield sign_in.scripted_credentials(model.url, environ)

    def load(self) -> None:
        import zelda.agents.claude_code.session  # noqa: F401

    async def install(
        self, setup: SetUp, sandbox: Sandbox, installs: Installs, progress: Callable[[str], None]
    ) -> None:
        from zelda.agents.claude_code.plugins.installing import install_plugins

        await install_plugins(setup, sandbox, installs, self.program.on_host, progress)

    def new_session(self, credentials: Credentials, notify: Notify) -> Session:
        from zelda.agents.claude_code.session import ClaudeCodeSession

        return ClaudeCodeSession(credentials, notify)
