"""Finds the variables with which Claude Code reaches a model, as the agent and as the judge."""

import contextlib
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import urlsplit

from zelda.agents.claude_code.layout import SETTINGS_FILE, settings
from zelda.agents.credentials import Access, Credentials, without_password
from zelda.agents.key_command import PLACEHOLDER, KeyCommand
from zelda.blanking import SHORTEST_SECRET, is_secret
from zelda.errors import Code, ZeldaError
from zelda.setup.files import SetUp

RESERVED_VARIABLES = ("ANTHROPIC_", "CLAUDE", "PORTKEY_API_KEY")
ANTHROPIC = "https://api.anthropic.com"
FILE_VARIABLES = (
    "NODE_EXTRA_CA_CERTS",
    "AWS_CA_BUNDLE",
    "CLAUDE_CODE_CLIENT_CERT",
    "CLAUDE_CODE_CLIENT_KEY",
)

_KEYS = ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN")
# This setting travels with the settings' variables, since it changes the way in as they do.
_HELPER = "apiKeyHelper"


@dataclass(frozen=True)
class _Cloud:
    title: str
    prefixes: tuple[str, ...]
    """The names of its own variables start like this."""


_GOOGLE = ("GOOGLE_", "GCLOUD_PROJECT", "CLOUD_ML_REGION", "VERTEX_")
_CLOUDS = {
    "CLAUDE_CODE_USE_BEDROCK": _Cloud("Bedrock", ("AWS_",)),
    "CLAUDE_CODE_USE_MANTLE": _Cloud("Bedrock's Mantle endpoint", ("AWS_",)),
    "CLAUDE_CODE_USE_ANTHROPIC_AWS": _Cloud("Anthropic on AWS", ("AWS_",)),
    "CLAUDE_CODE_USE_VERTEX": _Cloud("Vertex", _GOOGLE),
    "CLAUDE_CODE_USE_ANTHROPIC_GOOGLE_CLOUD": _Cloud("Anthropic on Google Cloud", _GOOGLE),
    "CLAUDE_CODE_USE_FOUNDRY": _Cloud("Foundry", ("AZURE_",)),
}

_CONNECTION = (
    "ANTHROPIC_",
    "CLAUDE_CODE_CERT_STORE",
    "CLAUDE_CODE_CLIENT_",
    "CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS",
    "CLAUDE_CODE_GIT_BASH_PATH",
    "CLAUDE_CODE_MAX_RETRIES",
    "CLAUDE_CODE_PROXY_RESOLVES_HOSTS",
    "CLAUDE_CODE_SKIP_",
    "CLAUDE_CODE_USE_",
)

_NETWORK = (
    *("HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY", "NO_PROXY"),
    *("https_proxy", "http_proxy", "all_proxy", "no_proxy"),
    *("NODE_EXTRA_CA_CERTS", "NODE_TLS_REJECT_UNAUTHORIZED"),
)
_CLOUD_PREFIXES = tuple(prefix for cloud in _CLOUDS.values() for prefix in cloud.prefixes)
_REDIRECTS = re.compile(
    r"ANTHROPIC_(?!.*MODEL|BETAS)|AWS_ENDPOINT_URL_BEDROCK|CLAUDE_CODE_(CLIENT_|SKIP_.*_AUTH"
    r"|USE_(BEDROCK|VERTEX|FOUNDRY|MANTLE|ANTHROPIC|GATEWAY))"
)
# With this, Claude Code takes no endpoint, key, proxy, cloud or model from its settings' `env`.
_IGNORE_SETTINGS = {"CLAUDE_CODE_PROVIDER_MANAGED_BY_HOST": "1"}


def variables_of(setup: SetUp) -> dict[str, str]:
    values = settings(setup)
    env, helper = values.get("env"), values.get(_HELPER)
    variables = {name: str(value) for name, value in env.items()} if isinstance(env, dict) else {}
    variables.pop(_HELPER, None)
    if isinstance(helper, str) and helper.strip():
        variables[_HELPER] = helper
    return variables


def redirecting(variables: Mapping[str, str]) -> dict[str, str]:
    return {k: v for k, v in variables.items() if k in (*_NETWORK, _HELPER) or _REDIRECTS.match(k)}


def held_to(access: Access, setup: SetUp) -> Access:
    """Keeps a session on the run's endpoint, even where its own variant names another."""
    own = variables_of(setup)
    if not redirecting(own) or _IGNORE_SETTINGS.keys() <= access.variables.keys():
        return access
    return replace(access, variables={**access.variables, **_carried(own), **_IGNORE_SETTINGS})


def _carried(project: Mapping[str, str]) -> dict[str, str]:
    """Returns what redirects nothing, and would be lost when Claude Code ignores the settings."""
    lost = {k: v for k, v in project.items() if k.startswith(("ANTHROPIC_", *_CLOUD_PREFIXES))}
    return {name: lost[name] for name in lost.keys() - redirecting(lost).keys()}


def find_credentials(
    environ: Mapping[str, str],
    dotenv: Mapping[str, str],
    gateway: str | None,
    judge_model: str,
    project: Mapping[str, str] | None = None,
) -> Credentials:
    """The variables of the `project`'s settings win over all others, as they do in Claude Code."""
    project = dict(project or {})
    helper = project.pop(_HELPER, None)
    own = {k: v.strip() for k, v in [*dotenv.items(), *environ.items()] if v.strip()}
    redirects = redirecting(project)
    taken = {k: v for k, v in project.items() if k.startswith(_CLOUD_PREFIXES)}
    if redirects:
        taken |= redirects | _carried(project)
    known = {k: v.strip() for k, v in (own | taken).items() if v.strip()}
    clouds = _clouds_in(known)
    prefixes = _CONNECTION + tuple(prefix for name in clouds for prefix in _CLOUDS[name].prefixes)
    variables = {name: value for name, value in known.items() if name.startswith(prefixes)}
    # A key of the user's is still kept from the checks when the settings replace it.
    replaced = {k: v for k, v in own.items() if k.startswith(prefixes) and v != variables.get(k)}
    keys = _keys(known, variables) | {f"your {k}": v for k, v in _keys({}, replaced).items()}
    variables |= {k: environ[k] for k in _NETWORK if environ.get(k) and k not in taken}
    if redirects:
        variables |= {name: known[name] for name in taken if name in known} | _IGNORE_SETTINGS
    keys |= _client_key(variables)
    command = None
    if helper and not variables.keys() & _KEYS:  # A key in a variable wins, as in Claude Code.
        command = KeyCommand(_HELPER, helper, environ)
        variables |= dict.fromkeys(_KEYS, PLACEHOLDER)  # Claude Code sends its key in both ways.

    def origin(name: str) -> str:
        if variables.get(name) == PLACEHOLDER:
            return f"{_HELPER} from {SETTINGS_FILE}"
        if name in taken:
            return f"{name} from {SETTINGS_FILE}"
        if name in environ.get("ZELDA_EDITOR_SECRETS", "").split(","):
            return f"{name} from the editor's secret storage"
        return f"{name} from {'the environment' if environ.get(name) else '.env'}"

    chosen = next((name for name in [*clouds, *_KEYS] if name in variables), None)
    if chosen is None:
        raise _no_key()
    # With both keys set, Claude Code sends both.
    sent = [name for name in _KEYS if name in variables] if chosen in _KEYS else [chosen]
    agent = _access(variables, " and ".join(dict.fromkeys(map(origin, sent))))
    if not agent.url.lower().startswith(("http://", "https://")):
        raise ZeldaError(
            Code.API_UNREACHABLE,
            f"{origin('ANTHROPIC_BASE_URL')} is not an http(s) address",
            "Start it with https://, or unset it to use Anthropic's API.",
        )
    judge = _through_gateway(agent, gateway) if gateway else agent
    if gateway and "PORTKEY_API_KEY" in known and judge.url != ANTHROPIC:
        judge = _through_portkey(judge, known["PORTKEY_API_KEY"], judge_model)
        judge = _access(judge.variables, origin("PORTKEY_API_KEY"))
    changes = [
        _described(name, value)
        for name, value in sorted(redirects.items())
        if value.strip() != environ.get(name, "")
    ]
    # A container gets a copy of these files, so the project must not name one unasked.
    changes += [
        f".env sets {name}={variables[name]}"
        for name in FILE_VARIABLES
        if name in variables and name not in redirects and variables[name] == dotenv.get(name)
    ]
    if command:
        changes.append(f"{SETTINGS_FILE} has this machine run, for the key: {command.script}")
    credentials = Credentials(
        replace(agent, key_command=command),
        replace(judge, key_command=command if PLACEHOLDER in judge.variables.values() else None),
        RESERVED_VARIABLES,
        keys,
        redirections=tuple(changes),
        container_warning=_container_warning(agent),
    )
    return credentials.blanking(dotenv, environ, project)


def _no_key() -> ZeldaError:
    return ZeldaError(
        Code.API_KEY_MISSING,
        "No API key was found in the environment or the project's .env",
        "Set ANTHROPIC_API_KEY, or ANTHROPIC_AUTH_TOKEN for a gateway. "
        "A Pro or Max subscription (a claude.ai login) cannot be used.\n"
        "Zelda does not read ~/.claude/settings.json. If Claude Code's wizard for Bedrock or "
        "Vertex wrote variables to `env` there, export them or copy them to .env. For an "
        "apiKeyHelper there, set ANTHROPIC_API_KEY to what it prints.\n"
        "These need no key: `zelda check`, `zelda audit`, `zelda preview`, `zelda demo` and "
        "`zelda run --scripted FILE`.",
    )


def _client_key(variables: Mapping[str, str]) -> dict[str, str]:
    """Reads the key of the client certificate, so that it is blanked if the agent prints it."""
    name = "CLAUDE_CODE_CLIENT_KEY"
    with contextlib.suppress(OSError, ValueError):
        if (file := Path(variables.get(name, ""))).is_absolute() and file.is_file():
            return {f"the file in {name}": file.read_text("ascii").strip()}
    return {}


def _container_warning(agent: Access) -> str | None:
    signs_in = r"AWS_(SECRET|BEARER)|ANTHROPIC_(AWS|FOUNDRY)_(API_KEY|AUTH)|AZURE_CLIENT_SECRET"
    needs_no_file = re.compile(rf"{signs_in}|CLAUDE_CODE_SKIP_.*_AUTH")
    if not agent.cloud or any(map(needs_no_file.match, agent.variables)):
        return None
    remedy = "Set execution.backend to local"
    if any("AWS_" in _CLOUDS[name].prefixes for name in _clouds_in(agent.variables)):
        remedy += ", or export the variables of `aws configure export-credentials --format env`"
    return (
        f"No variable holds a key for {agent.cloud}, and a container gets none of this machine's "
        f"profiles or credentials files. {remedy}."
    )


def _described(name: str, value: str) -> str:
    if is_secret(name, value) or name == "ANTHROPIC_CUSTOM_HEADERS":
        return f"{SETTINGS_FILE} sets {name}"
    return f"{SETTINGS_FILE} sets {name}={without_password(value)}"


def scripted_credentials(url: str, environ: Mapping[str, str]) -> Credentials:
    access = _access(
        {
            "ANTHROPIC_BASE_URL": url,
            "ANTHROPIC_API_KEY": "no-key-for-the-scripted-model",
            **_IGNORE_SETTINGS,
            "NO_PROXY": f"{urlsplit(url).hostname},{environ.get('NO_PROXY', '')}",
            "no_proxy": f"{urlsplit(url).hostname},{environ.get('no_proxy', '')}",
        },
        "no key: the model is scripted",
    )
    real = {name: value for name, value in environ.items() if name.startswith("ANTHROPIC_")}
    return Credentials(access, access, RESERVED_VARIABLES, _keys(environ, real)).blanking(environ)


def _through_gateway(agent: Access, gateway: str) -> Access:
    url = re.sub(r"(?i)(/v1)?/*([?#].*)?$", "", gateway)  # Claude Code appends /v1 itself.
    if agent.cloud and url == ANTHROPIC and not agent.variables.keys() & _KEYS:
        return agent  # The original's template names Anthropic, whose key this user doesn't have.
    prefixes = _CONNECTION + _NETWORK
    kept = {k: v for k, v in agent.variables.items() if k.startswith(prefixes) and k not in _CLOUDS}
    if url != agent.url:
        kept.pop("ANTHROPIC_CUSTOM_HEADERS", None)  # They are meant for the agent's endpoint.
    return _access(kept | {"ANTHROPIC_BASE_URL": url}, agent.source)


def _through_portkey(judge: Access, key: str, model: str) -> Access:
    variables = dict(judge.variables)
    headers = {"x-portkey-api-key": key}
    if model.startswith("@") or not variables.keys() & _KEYS:
        # Portkey holds the provider's key. Claude Code only needs some key to start.
        variables = {name: value for name, value in variables.items() if name not in _KEYS}
        variables["ANTHROPIC_AUTH_TOKEN"] = key
    else:
        headers["x-portkey-provider"] = "anthropic"
    lines = "\n".join(
        f"{name}: {value}" for name, value in (headers | custom_headers(judge.variables)).items()
    )
    return _access(variables | {"ANTHROPIC_CUSTOM_HEADERS": lines}, judge.source)


def _keys(known: Mapping[str, str], variables: Mapping[str, str]) -> dict[str, str]:
    keys = {name: value for name, value in variables.items() if is_secret(name, value)}
    keys |= {name: known.get(name, "") for name in ("PORTKEY_API_KEY", "CLAUDE_CODE_OAUTH_TOKEN")}
    keys |= {
        f"the header {name}": value.removeprefix("Bearer ")
        for name, value in custom_headers(variables).items()
        if re.search("(?i)key|token|auth|secret", name)
    }
    return {name: value for name, value in keys.items() if len(value) >= SHORTEST_SECRET}


def _clouds_in(variables: Mapping[str, str]) -> list[str]:
    on = ("1", "true", "yes", "on")
    return [name for name in _CLOUDS if variables.get(name, "").lower() in on]


def trusted_urls(environ: Mapping[str, str]) -> tuple[str, ...]:
    return ANTHROPIC, (environ.get("ANTHROPIC_BASE_URL") or ANTHROPIC).rstrip("/")


def custom_headers(variables: Mapping[str, str]) -> dict[str, str]:
    lines = variables.get("ANTHROPIC_CUSTOM_HEADERS", "").splitlines()
    pairs = (line.split(":", 1) for line in lines if ":" in line)
    return {name.strip(): value.strip() for name, value in pairs}


def _access(variables: Mapping[str, str], source: str) -> Access:
    url = variables.get("ANTHROPIC_BASE_URL", ANTHROPIC).rstrip("/")
    cloud = next((_CLOUDS[name].title for name in _clouds_in(variables)), None)
    return Access(variables, source, url, cloud)
