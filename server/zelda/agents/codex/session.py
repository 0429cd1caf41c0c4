"""Chooses the configuration that Codex is started with, as the agent and as the judge."""

import asyncio
import contextlib
import json
from collections.abc import AsyncIterator, Mapping, Sequence
from typing import Any

from zelda.agents.codex import endings, sign_in
from zelda.agents.codex.config import merged_config
from zelda.agents.codex.connection import Connection, connect
from zelda.agents.codex.recorder import Recorder
from zelda.agents.credentials import Access, Credentials
from zelda.agents.prices import Tokens, request_price
from zelda.agents.protocol import JudgeQuestion, Notify, Watcher
from zelda.config.agents import OWN_CHOICE
from zelda.config.models import Execution
from zelda.config.resolution import ResolvedSuite
from zelda.records.transcript import LIMITS, Ending, Transcript
from zelda.sandbox.protocol import Sandbox
from zelda.setup.files import SetUp

_JUDGE_TURNS = 4
# These would fetch things, carry over between trials, or retry without end.
_OFF = ("apps", "plugins", "memories", "api_key_model_discovery", "unbounded_connection_retries")
# This takes the place of the user's own file, so the project's configuration overrules it.
_HOME_CONFIG = """\
model_provider = "zelda"
model_providers.zelda = {{ name = "zelda", base_url = {url} }}
projects = {{ {root} = {{ trust_level = "trusted" }} }}
analytics.enabled = false
# A login shell would read the user's profile, and lose the sandbox's PATH.
allow_login_shell = false
features.shell_snapshot = false
""" + "".join(f"features.{name} = false\n" for name in _OFF)
_JUDGE_TOOLS_OFF = ("shell_tool", "unified_exec", "view_image", "goals", "sleep_tool", "hooks")
_JUDGE_CONFIG = {
    **{f"features.{name}": False for name in (*_JUDGE_TOOLS_OFF, "image_generation")},
    "agents.enabled": False,
    "web_search": "disabled",
    "tools.experimental_request_user_input.enabled": False,
    "skills.bundled.enabled": False,
    "skills.include_instructions": False,
    "include_environment_context": False,
    "include_permissions_instructions": False,
    "project_doc_max_bytes": 0,
}


class CodexSession:
    def __init__(self, credentials: Credentials, notify: Notify) -> None:
        self._credentials = credentials
        self._recorder = Recorder(credentials, notify)
        self._watcher: Watcher | None = None
        self._model = ""

    def watch(self, watcher: Watcher) -> None:
        """Codex cannot be made to wait after a call, so the watcher gets no look at the files."""
        self._watcher = watcher

    def transcript(self) -> Transcript:
        return self._recorder.transcript()

    async def work(self, sandbox: Sandbox, suite: ResolvedSuite, setup: SetUp) -> None:
        execution, recorder = suite.execution, self._recorder
        servers = [server.name for server in setup.mcp_servers(execution.mcp_servers)]
        others = {s.name: {"enabled": False} for s in setup.mcp_servers() if s.name not in servers}
        # Codex runs only hooks that a person has reviewed, and its fresh home knows of none.
        config: dict[str, Any] = {"bypass_hook_trust": True, "mcp_servers": others}
        if execution.effort:
            config["model_reasoning_effort"] = execution.effort
        thread = {"model": execution.model or None, "sandbox": "danger-full-access"}
        async with self._thread(sandbox, self._credentials.agent, thread, config) as connection:
            if execution.max_cost_usd and request_price(self._model, Tokens(1, 1)) is None:
                raise endings.no_price(self._model)
            await connection.require_servers(servers)
            recorder.ending = await connection.take_turn(
                self._turn(suite.prompt), execution.timeout_seconds, lambda: self._limit(execution)
            )
            has_hooks = "hooks" in merged_config(setup) or any(
                b"SessionEnd" in text for text in setup.files.values()
            )
            if recorder.ending == "finished" and (servers or has_hooks):
                await connection.leave()

    async def answer(self, sandbox: Sandbox, question: JudgeQuestion) -> Any:
        thread: dict[str, Any] = {
            "model": None if question.model in ("", OWN_CHOICE) else question.model,
            "baseInstructions": question.instructions,
            # Some models keep a tool for patches whatever is turned off. It can then write nothing.
            "sandbox": "read-only",
            "environments": [],
            "ephemeral": True,
        }
        recorder, access = self._recorder, self._credentials.judge
        text = self._credentials.secrets.without_credentials(question.text)
        async with self._thread(sandbox, access, thread, _JUDGE_CONFIG) as connection:
            recorder.ending = await connection.take_turn(
                self._turn(text) | {"outputSchema": _strict(question.schema)},
                question.seconds,
                lambda: self._limit(Execution(max_turns=_JUDGE_TURNS)),
            )
        if recorder.ending in ("context_full", "max_tokens", "refusal"):
            raise endings.session_failed(LIMITS[recorder.ending])
        with contextlib.suppress(ValueError):
            return json.loads(recorder.last_text())
        return None

    @contextlib.asynccontextmanager
    async def _thread(
        self, sandbox: Sandbox, access: Access, thread: Mapping[str, Any], config: Mapping[str, Any]
    ) -> AsyncIterator[Connection]:
        recorder = self._recorder
        recorder.root = sandbox.root
        home = _HOME_CONFIG.format(url=_quoted(access.url), root=_quoted(sandbox.root))
        env = sign_in.environment_of(access) | {"CODEX_HOME": sandbox.agent_home}
        entrance = await sandbox.enter(env, {"config.toml": home.encode()})
        # The key goes through the pipe, so it is in no file, variable or command line.
        provider = {
            "name": "zelda",
            "base_url": entrance.env[sign_in.URL_VARIABLE],  # A container may know it otherwise.
            "experimental_bearer_token": access.variables[sign_in.KEY_VARIABLE],
            "http_headers": sign_in.headers_of(access),
        }
        async with connect(sandbox, entrance, access, recorder) as connection:
            skills = (await connection.call("skills/list", {}))["data"][0]["skills"]
            own = [one for one in skills if one["scope"] in ("repo", "system")]
            recorder.skills = [one["name"] for one in own if one["enabled"]]
            whole = {
                **config,
                **{f"features.{name}": False for name in _OFF},
                "model_providers.zelda": provider,
                "skills.config": _turned_off([one for one in skills if one not in own]),
            }
            fixed = {"approvalPolicy": "never", "experimentalRawEvents": True, "config": whole}
            started = await connection.call("thread/start", {**thread, **fixed})
            recorder.note_start(started)
            self._model = started["model"]
            # The first price takes half a second, which must not hold up a session's limits.
            await asyncio.to_thread(request_price, self._model, Tokens(1, 1))
            yield connection

    def _turn(self, prompt: str) -> dict[str, Any]:
        return {"threadId": self._recorder.thread, "input": [{"type": "text", "text": prompt}]}

    def _limit(self, execution: Execution) -> Ending | None:
        recorder = self._recorder
        if execution.max_cost_usd and recorder.unpriced:
            raise endings.no_price(recorder.unpriced)
        goes_on = recorder.is_between_turns or not recorder.awaits_model
        if goes_on and execution.max_cost_usd and recorder.cost_usd >= execution.max_cost_usd:
            return "max_cost"
        if not recorder.is_between_turns:
            return None
        if self._watcher and self._watcher.has_seen_enough(recorder.transcript):
            return "settled"
        if execution.max_turns and recorder.turns >= execution.max_turns:
            return "max_turns"
        return None


def _turned_off(skills: Sequence[Mapping[str, Any]]) -> list[dict[str, Any]]:
    """Codex finds skills in the user's home whatever CODEX_HOME says."""
    return [{"path": skill["path"], "enabled": False} for skill in skills]


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)  # TOML's strings are escaped as JSON's are.


def _strict(schema: Any) -> Any:
    """The Responses API takes only schemas whose objects require all properties, and no more."""
    if isinstance(schema, list):
        return [_strict(part) for part in schema]
    if not isinstance(schema, dict):
        return schema
    strict = {key: _strict(value) for key, value in schema.items()}
    if strict.get("type") == "object":
        strict |= {"required": list(strict.get("properties", {})), "additionalProperties": False}
    return strict
