"""How the agent and the judge reach a model, and keeping those secrets from everyone else."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlsplit

from dotenv import dotenv_values

from zelda.errors import Code, ZeldaError

ANTHROPIC = "https://api.anthropic.com"
_KEYS = ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN")
_CLOUDS = {
    "CLAUDE_CODE_USE_BEDROCK": ("AWS_",),
    "CLAUDE_CODE_USE_VERTEX": ("GOOGLE_", "GCLOUD_PROJECT", "CLOUD_ML_REGION", "VERTEX_"),
    "CLAUDE_CODE_USE_FOUNDRY": ("AZURE_",),
}
_CONNECTION = (
    "ANTHROPIC_",
    "CLAUDE_CODE_CLIENT_",
    "CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS",
    "CLAUDE_CODE_GIT_BASH_PATH",
    "CLAUDE_CODE_MAX_RETRIES",
    "CLAUDE_CODE_SKIP_",
    "CLAUDE_CODE_USE_",
)
_SECRET_NAME = re.compile(r"(KEY|KEY_ID|TOKEN|TOKEN_BEDROCK|SECRET|PASSPHRASE|PASSWORD)$")
# Shorter values, such as the `x` that gateways accept, would be found in every text.
_SHORTEST_SECRET = 7

T = TypeVar("T")


@dataclass(frozen=True)
class Access:
    """The variables with which Claude Code reaches one endpoint."""

    variables: Mapping[str, str] = field(repr=False)
    source: str
    """Where the key came from, in words."""

    @property
    def cloud(self) -> str | None:
        return next((name for name in _CLOUDS if _is_on(self.variables.get(name))), None)

    @property
    def url(self) -> str:
        return self.variables.get("ANTHROPIC_BASE_URL", ANTHROPIC).rstrip("/")

    @property
    def endpoint(self) -> str:
        """For messages: a URL can carry a password."""
        if self.cloud:
            return self.cloud.removeprefix("CLAUDE_CODE_USE_").capitalize()
        return re.sub(r"(?<=//)[^/]*@|\?.*", "", self.url)

    @property
    def headers(self) -> dict[str, str]:
        lines = self.variables.get("ANTHROPIC_CUSTOM_HEADERS", "").splitlines()
        pairs = (line.split(":", 1) for line in lines if ":" in line)
        return {name.strip(): value.strip() for name, value in pairs}


@dataclass(frozen=True)
class Credentials:
    agent: Access
    judge: Access
    secrets: frozenset[str] = field(default=frozenset(), repr=False)
    blanked: frozenset[str] = field(default=frozenset(), repr=False)

    def redact(self, value: T) -> T:
        """Blank the secrets in text, in bytes, or anywhere in JSON data."""
        result: Any = value
        if isinstance(value, dict):
            result = {self.redact(key): self.redact(item) for key, item in value.items()}
        elif isinstance(value, list):
            result = [self.redact(item) for item in value]
        elif isinstance(value, str):
            # Half of a surrogate pair, which JSON allows, could not be stored as UTF-8.
            result = self.redact(value.encode(errors="replace")).decode()
        elif isinstance(value, bytes):
            for secret in sorted(self.secrets | self.blanked, key=len, reverse=True):
                result = result.replace(secret.encode(), b"[redacted]")
        return result  # type: ignore[no-any-return]

    def also_blanking(self, variables: Mapping[str, str]) -> "Credentials":
        """For the variables that a suite passes in: those named like a secret are never stored."""
        return replace(self, blanked=self.blanked | _secrets({}, variables))

    def withheld_from(self, environ: Mapping[str, str]) -> dict[str, str]:
        """An environment without credentials, or the settings of a Claude Code that runs Zelda."""
        return {
            name: value
            for name, value in environ.items()
            if not name.startswith(("ANTHROPIC_", "CLAUDE", "PORTKEY_API_KEY"))
            and value not in self.secrets
        }


def read_dotenv(project_root: Path) -> dict[str, str]:
    try:
        values = dotenv_values(project_root / ".env", encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise ZeldaError(
            Code.FILE_ACCESS_FAILED, f"{project_root / '.env'} is not UTF-8", "Save it as UTF-8."
        ) from None
    return {name: value for name, value in values.items() if value}


def find_credentials(
    environ: Mapping[str, str], dotenv: Mapping[str, str], gateway: str | None, judge_model: str
) -> Credentials:
    known = {k: v.strip() for k, v in [*dotenv.items(), *environ.items()] if v.strip()}
    clouds = [name for name in _CLOUDS if _is_on(known.get(name))]
    prefixes = _CONNECTION + tuple(prefix for name in clouds for prefix in _CLOUDS[name])
    variables = {name: value for name, value in known.items() if name.startswith(prefixes)}

    def origin(name: str) -> str:
        if name in environ.get("ZELDA_EDITOR_SECRETS", "").split(","):
            return f"{name} from the editor's secret storage"
        return f"{name} from {'the environment' if environ.get(name) else '.env'}"

    chosen = next((name for name in [*clouds, *_KEYS] if name in variables), None)
    if chosen is None:
        raise ZeldaError(
            Code.API_KEY_MISSING,
            "No API key was found in the environment or the project's .env",
            "Set ANTHROPIC_API_KEY, ANTHROPIC_AUTH_TOKEN for a gateway, or Claude Code's variables "
            "for Bedrock or Vertex. Zelda never reads a stored claude.ai login. "
            "To try a suite without a key, use `zelda run --scripted FILE`.",
        )
    agent = Access(variables, origin(chosen))
    if not agent.url.lower().startswith(("http://", "https://")):
        raise ZeldaError(
            Code.API_UNREACHABLE,
            f"{origin('ANTHROPIC_BASE_URL')} is not an http(s) address",
            "Start it with https://, or unset it to use Anthropic's API.",
        )
    judge = _through_gateway(agent, gateway) if gateway else agent
    if gateway and "PORTKEY_API_KEY" in known and judge.url != ANTHROPIC:
        judge = _through_portkey(judge, known["PORTKEY_API_KEY"], judge_model)
        judge = Access(judge.variables, origin("PORTKEY_API_KEY"))
    return Credentials(agent, judge, _secrets(known, variables))


def scripted_credentials(url: str, environ: Mapping[str, str]) -> Credentials:
    access = Access(
        {
            "ANTHROPIC_BASE_URL": url,
            "ANTHROPIC_API_KEY": "no-key-for-the-scripted-model",
            # Otherwise `env` in the project's settings could send the session to a real model.
            "CLAUDE_CODE_PROVIDER_MANAGED_BY_HOST": "1",
            "NO_PROXY": f"{urlsplit(url).hostname},{environ.get('NO_PROXY', '')}",
            "no_proxy": f"{urlsplit(url).hostname},{environ.get('no_proxy', '')}",
        },
        "no key: the model is scripted",
    )
    real = {name: value for name, value in environ.items() if name.startswith("ANTHROPIC_")}
    return Credentials(access, access, _secrets(environ, real))


def _through_gateway(agent: Access, gateway: str) -> Access:
    url = re.sub(r"(?i)(/v1)?/*([?#].*)?$", "", gateway)  # Claude Code appends /v1 itself.
    if agent.cloud and url == ANTHROPIC and not agent.variables.keys() & _KEYS:
        return agent  # The original's template names Anthropic, whose key this user doesn't have.
    kept = {
        k: v for k, v in agent.variables.items() if k.startswith(_CONNECTION) and k not in _CLOUDS
    }
    if url != agent.url:
        kept.pop("ANTHROPIC_CUSTOM_HEADERS", None)  # They are meant for the agent's endpoint.
    return Access(kept | {"ANTHROPIC_BASE_URL": url}, agent.source)


def _through_portkey(judge: Access, key: str, model: str) -> Access:
    variables = dict(judge.variables)
    headers = {"x-portkey-api-key": key}
    if model.startswith("@") or not variables.keys() & _KEYS:
        # Portkey holds the provider's key. Claude Code only needs some key to start.
        variables = {name: value for name, value in variables.items() if name not in _KEYS}
        variables["ANTHROPIC_AUTH_TOKEN"] = key
    else:
        headers["x-portkey-provider"] = "anthropic"
    lines = "\n".join(f"{name}: {value}" for name, value in (headers | judge.headers).items())
    return Access(variables | {"ANTHROPIC_CUSTOM_HEADERS": lines}, judge.source)


def _secrets(known: Mapping[str, str], variables: Mapping[str, str]) -> frozenset[str]:
    values = [value for name, value in variables.items() if _SECRET_NAME.search(name)]
    values += [known.get(name, "") for name in ("PORTKEY_API_KEY", "CLAUDE_CODE_OAUTH_TOKEN")]
    values += [
        value.removeprefix("Bearer ")
        for name, value in Access(variables, "").headers.items()
        if re.search("(?i)key|token|auth|secret", name)
    ]
    return frozenset(value for value in values if len(value) >= _SHORTEST_SECRET)


def _is_on(value: str | None) -> bool:
    return (value or "").lower() in ("1", "true", "yes", "on")
