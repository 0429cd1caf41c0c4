"""Says how the agent and the judge reach a model, and keeps their keys from everyone else."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeVar
from urllib.parse import urlsplit

from dotenv import dotenv_values

from zelda.agents.key_command import KeyCommand
from zelda.blanking import Secrets
from zelda.errors import Code, ZeldaError

T = TypeVar("T")


@dataclass(frozen=True)
class Access:
    """Says how an agent reaches one model's endpoint."""

    variables: Mapping[str, str] = field(repr=False)
    source: str
    """This says where the key came from."""
    url: str
    cloud: str | None = None
    """This is the name of the cloud that serves the model, where the agent signs in to one."""
    key_command: KeyCommand | None = None

    async def signed_in(self, secrets: Secrets) -> "Access":
        """Returns this access with a fresh key, if a command gives the key."""
        if not self.key_command:
            return self
        variables = await self.key_command.fill(self.variables, secrets)
        return replace(self, variables=variables, key_command=None)

    def at_home(self, folder: Path) -> "Access":
        """Lets the command that gives the key run, in the project's own folder."""
        command = self.key_command and replace(self.key_command, folder=folder)
        return replace(self, key_command=command)

    @property
    def proxy(self) -> str | None:
        """This is the proxy through which the endpoint is reached, if there is one."""
        import urllib.request  # A late import keeps start-up quick.

        # Names in lower case sort last, and so win.
        proxies = {
            name.lower().removesuffix("_proxy"): value
            for name, value in sorted(self.variables.items())
            if name.lower().endswith("_proxy")
        }
        proxies["no"] = ",".join(proxies.get("no", "").split())  # Spaces separate hosts too.
        host = urlsplit(self.url).netloc.rpartition("@")[2]
        proxy = proxies.get("https") or proxies.get("http")
        if not proxy or urllib.request.proxy_bypass_environment(host, proxies):  # type: ignore[attr-defined]
            return None
        return proxy if "://" in proxy else f"http://{proxy}"

    @property
    def endpoint(self) -> str:
        """Names it for messages, without the password that a URL can carry."""
        return self.cloud or without_password(self.url)


@dataclass(frozen=True)
class Credentials:
    agent: Access
    judge: Access
    reserved_variables: tuple[str, ...] = ()
    """Variables whose names start like this are for the agent and the judge alone."""
    keys: Mapping[str, str] = field(default_factory=dict, repr=False)
    """These are the secrets with which the two sign in, each under the name of its variable."""
    secrets: Secrets = field(default_factory=Secrets, repr=False, compare=False)
    """These are the keys, and all other secrets that the agent could come across."""
    redirections: tuple[str, ...] = ()
    """These say, without any secret, what the project's settings change about the connection."""
    container_warning: str | None = None
    """This says why the agent may be unable to sign in from a container, and what to do."""

    def at_home(self, folder: Path) -> "Credentials":
        return replace(self, agent=self.agent.at_home(folder), judge=self.judge.at_home(folder))

    def redact(self, value: T) -> T:
        """Blanks the secrets in text, in bytes, or anywhere in JSON data."""
        return self.secrets.blank(value)

    def blanking(self, *sources: Mapping[str, str]) -> "Credentials":
        """Returns credentials that blank their keys, and the secrets among these variables."""
        return replace(self, secrets=Secrets(*sources, keys=self.keys))

    def withheld_from(self, environ: Mapping[str, str]) -> dict[str, str]:
        """Leaves out credentials, and the settings of an agent that runs Zelda."""
        return {
            name: value
            for name, value in environ.items()
            if not name.startswith(self.reserved_variables) and value not in self.keys.values()
        }


def without_password(url: str) -> str:
    return re.sub(r"(^|(?<=//))[^/]*@|\?.*", "", url)


def read_dotenv(project_root: Path) -> dict[str, str]:
    try:
        values = dotenv_values(project_root / ".env", encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise ZeldaError(
            Code.FILE_ACCESS_FAILED, f"{project_root / '.env'} is not UTF-8", "Save it as UTF-8."
        ) from None
    return {name: value for name, value in values.items() if value}
