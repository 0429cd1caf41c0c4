"""Finds how Codex reaches a model, as the agent and as the judge."""

from collections.abc import Mapping
from dataclasses import replace
from urllib.parse import urlsplit

from zelda.agents.credentials import Access, Credentials
from zelda.blanking import SHORTEST_SECRET
from zelda.errors import Code, ZeldaError

OPENAI = "https://api.openai.com/v1"
RESERVED_VARIABLES = ("OPENAI_", "CODEX_")
KEY_VARIABLE = "OPENAI_API_KEY"
URL_VARIABLE = "OPENAI_BASE_URL"
FILE_VARIABLES = ("CODEX_CA_CERTIFICATE", "SSL_CERT_FILE")

_KEYS = ("CODEX_API_KEY", KEY_VARIABLE)  # The first wins, as it does in `codex exec`.
_HEADERS = {"OPENAI_ORGANIZATION": "OpenAI-Organization", "OPENAI_PROJECT": "OpenAI-Project"}
_NETWORK = (
    *("HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY", "NO_PROXY"),
    *("https_proxy", "http_proxy", "all_proxy", "no_proxy"),
    *FILE_VARIABLES,
)


def find_credentials(
    environ: Mapping[str, str],
    dotenv: Mapping[str, str],
    gateway: str | None,
    judge_model: str,
    project: Mapping[str, str] | None = None,
) -> Credentials:
    """The set-up has no say here, since Codex takes no endpoint from a project's files."""
    known = {k: v.strip() for k, v in [*dotenv.items(), *environ.items()] if v.strip()}
    if not (name := next((name for name in _KEYS if name in known), None)):
        raise ZeldaError(
            Code.API_KEY_MISSING,
            "No API key for Codex was found in the environment or the project's .env",
            f"Set {KEY_VARIABLE}, and {URL_VARIABLE} for a gateway. A ChatGPT login is not used.\n"
            "These need no key: `zelda check`, `zelda preview` and `zelda run --scripted FILE`.",
        )
    url = known.get(URL_VARIABLE, OPENAI).rstrip("/")
    if not url.lower().startswith(("http://", "https://")):
        raise ZeldaError(
            Code.API_UNREACHABLE,
            f"{URL_VARIABLE} is not an http(s) address",
            "Start it with https://, or unset it to use OpenAI's API.",
        )
    place = "the environment" if environ.get(name) else ".env"
    if name in environ.get("ZELDA_EDITOR_SECRETS", "").split(","):
        place = "the editor's secret storage"
    variables = {k: environ[k] for k in _NETWORK if environ.get(k)}
    variables |= {k: known[k] for k in _HEADERS if k in known} | {KEY_VARIABLE: known[name]}
    judge = agent = Access(variables, f"{name} from {place}", url)
    if gateway:
        judge = replace(agent, url=f"{gateway.rstrip('/').removesuffix('/v1')}/v1")
    return Credentials(agent, judge, RESERVED_VARIABLES, _keys(known)).blanking(dotenv, environ)


def scripted_credentials(url: str, environ: Mapping[str, str]) -> Credentials:
    direct = {k: f"{urlsplit(url).hostname},{environ.get(k, '')}" for k in ("NO_PROXY", "no_proxy")}
    variables = {KEY_VARIABLE: "no-key-for-the-scripted-model", **direct}
    access = Access(variables, "no key: the model is scripted", f"{url}/v1")
    return Credentials(access, access, RESERVED_VARIABLES, _keys(environ)).blanking(environ)


def trusted_urls(environ: Mapping[str, str]) -> tuple[str, ...]:
    return OPENAI, (environ.get(URL_VARIABLE) or OPENAI).strip().rstrip("/")


def headers_of(access: Access) -> dict[str, str]:
    return {header: access.variables[k] for k, header in _HEADERS.items() if k in access.variables}


def environment_of(access: Access) -> dict[str, str]:
    """Returns the variables of Codex's process. The key is not one, so no command inherits it."""
    return {k: v for k, v in access.variables.items() if k in _NETWORK} | {URL_VARIABLE: access.url}


def _keys(known: Mapping[str, str]) -> dict[str, str]:
    return {name: known[name] for name in _KEYS if len(known.get(name, "")) >= SHORTEST_SECRET}
