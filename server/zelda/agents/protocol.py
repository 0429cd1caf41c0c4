"""Says what Zelda needs of a coding agent. What it knows of a particular one lies behind this."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any, Protocol

from zelda.agents.credentials import Access, Credentials
from zelda.agents.installs import Installs
from zelda.agents.logs import Logs
from zelda.agents.scripted.script import Script
from zelda.config.agents import AgentName
from zelda.config.models import Execution
from zelda.config.resolution import ResolvedSuite
from zelda.records.actions import Action
from zelda.records.events import EventType
from zelda.records.transcript import ToolCall, Transcript
from zelda.sandbox.protocol import AgentProgram, Sandbox
from zelda.setup.files import SetUp
from zelda.setup.layout import Layout
from zelda.setup.pieces import Piece
from zelda.setup.usage import Usage

Notify = Callable[[EventType, str], None]


@dataclass(frozen=True)
class JudgeQuestion:
    model: str
    instructions: str
    text: str
    schema: dict[str, Any]
    """This is the JSON Schema that the answer must follow."""
    seconds: float


class Watcher(Protocol):
    """Follows the agent's work from outside, call by call."""

    @property
    def looks_at_files(self) -> bool: ...

    async def after_call(self, id: str) -> None:
        """If it looks at files, the agent waits for this after each call that may change one."""

    def has_seen_enough(self, transcript: Callable[[], Transcript]) -> bool:
        """It is asked after each call's result. If so, the session ends as `settled`."""


class Session(Protocol):
    """Holds one conversation with a model. A limit is an ending; a failure raises ZeldaError."""

    def watch(self, watcher: Watcher) -> None:
        """Lets a watcher follow the work that comes next."""

    async def work(self, sandbox: Sandbox, suite: ResolvedSuite, setup: SetUp) -> None:
        """Gives the agent the suite's task, with the whole set-up and nothing else."""

    async def answer(self, sandbox: Sandbox, question: JudgeQuestion) -> Any:
        """Asks as the judge, with no tools and no set-up. Returns None if no answer came."""

    def transcript(self) -> Transcript:
        """Returns what has happened so far. It is whole at any moment, and holds no secret."""


class Agent(Protocol):
    @property
    def name(self) -> AgentName: ...

    @property
    def layout(self) -> Layout: ...

    @property
    def logs(self) -> Logs: ...

    @property
    def program(self) -> AgentProgram: ...

    @property
    def model_aliases(self) -> Mapping[str, str]:
        """These are the short names of its models, each with a description."""

    @property
    def settings_file(self) -> str:
        """This file of a project's can give the agent environment variables."""

    def choices(self, execution: Execution, setup: SetUp) -> dict[str, str | None]:
        """Returns the `model` and the `effort` in force, with None where the agent chooses.

        It raises if the set-up would overrule what `execution` asks for.
        """

    def owns_model(self, name: str) -> bool:
        """Tells whether this is surely one of its makers' models, which decides who can judge."""

    def likely_models(self, name: str | None) -> list[str]:
        """Returns the names under which price lists have the models that `name` may stand for."""

    @property
    def scratch_folders(self) -> Sequence[str]:
        """It keeps copies of the repository in these, which are no part of its work."""

    def find_credentials(
        self,
        environ: Mapping[str, str],
        dotenv: Mapping[str, str],
        gateway: str | None,
        judge_model: str,
        project: Mapping[str, str] | None = None,
    ) -> Credentials:
        """Raises where there is no key. `gateway` is the judge's own endpoint, if it has one.

        `project` holds the variables of the working tree's set-up, which count for every variant.
        """

    def variables_of(self, setup: SetUp) -> dict[str, str]:
        """Returns the environment variables that a set-up gives the agent."""

    def redirecting(self, variables: Mapping[str, str]) -> dict[str, str]:
        """Picks the variables that change where a session or its key goes."""

    def no_credentials(self, environ: Mapping[str, str]) -> Credentials:
        """Returns credentials that reach no model, and still know what to keep from others."""

    def ignored_variables(self, variables: Mapping[str, str]) -> Iterable[str]:
        """Yields a sentence for each of the user's variables that would steer it, and does not."""

    def trusted_urls(self, environ: Mapping[str, str]) -> Sequence[str]:
        """Returns the endpoints that may get the user's key without a question."""

    async def check_endpoint(self, access: Access) -> None:
        """Raises, at no cost, if the endpoint is surely unreachable or refuses the key."""

    def scripted(
        self, script: Script, environ: Mapping[str, str]
    ) -> AbstractContextManager[Credentials]:
        """Serves the script as a model, and gives the credentials that lead to it."""

    def load(self) -> None:
        """Does the slow imports that sessions need, ahead of the first one."""

    async def install(
        self, setup: SetUp, sandbox: Sandbox, installs: Installs, progress: Callable[[str], None]
    ) -> None:
        """Gives a sandbox the parts of a set-up that are downloaded, such as plugins."""

    def new_session(self, credentials: Credentials, notify: Notify) -> Session: ...

    def actions(self, transcript: Transcript) -> Iterable[Action]: ...

    def describe_call(self, call: ToolCall) -> str:
        """Names the tool and the argument that says most, as in `Edit basket.py`."""

    def names_of(self, piece: Piece, setup: SetUp) -> set[str]:
        """Returns the names by which a skill, a sub-agent, a command or a server is called."""

    def usage(
        self, transcript: Transcript, setup: SetUp, prompt: str, changed: Sequence[str]
    ) -> list[Usage]:
        """Says of each piece whether the session loaded it, and how often it used it."""
