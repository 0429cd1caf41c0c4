"""Lets an agent in a container reach a model's endpoint on this machine's loopback."""

import ipaddress
import socket
from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import urlsplit

from zelda.errors import Code, ZeldaError
from zelda.sandbox.container.engine import Engine
from zelda.sandbox.detection import Runtime


@dataclass(frozen=True)
class Network:
    mode: str | None = None
    """This is the value of `--network`. With None, the container gets the engine's default."""
    host_name: str | None = None
    """This is what the container calls this machine, in place of the loopback address."""

    def rewrite(self, url: str) -> str:
        parts = urlsplit(url)
        if not (self.host_name and is_loopback(url)):
            return url
        login = "".join(parts.netloc.rpartition("@")[:2])
        port = f":{parts.port}" if parts.port else ""
        return parts._replace(netloc=f"{login}{self.host_name}{port}").geturl()

    def proxy_variables(self, env: Mapping[str, str]) -> dict[str, str]:
        """Returns the variables that must change for a proxy to work as it does on this machine."""
        if not self.host_name:
            return {}
        changed = {}
        for name, value in env.items():
            if name.lower() in ("https_proxy", "http_proxy", "all_proxy"):
                changed[name] = self.rewrite(value if "://" in value else f"http://{value}")
        # No proxy knows this machine by the name that the container has for it.
        direct = env.get("no_proxy") or env.get("NO_PROXY")
        if direct != "*":
            hosts = f"{direct},{self.host_name}" if direct else self.host_name
            changed |= {"NO_PROXY": hosts, "no_proxy": hosts}
        return changed


def first_hop(url: str, proxy: str | None) -> str:
    """Returns the address that decides which network a container needs."""
    return proxy if proxy and not is_loopback(url) else url


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


async def network_for(url: str, engine: Engine, runtime: Runtime, *, in_container: bool) -> Network:
    """Chooses the network from which a container can reach `url`.

    On Linux, a port that listens on loopback can be reached only from the same network.
    """
    if not is_loopback(url):
        return Network()
    # If we use the host's socket, we are one of the engine's containers, and our host name is its
    # id.
    if in_container and await engine.is_running(socket.gethostname()):
        return Network(mode=f"container:{socket.gethostname()}")
    if runtime.in_virtual_machine:
        name = "host.docker.internal" if engine.name == "docker" else "host.containers.internal"
        return Network(host_name=name)
    require_loopback(runtime)
    return Network(mode="host")


def require_loopback(runtime: Runtime) -> None:
    if runtime.hides_loopback:
        raise ZeldaError(
            Code.RUNTIME_UNAVAILABLE,
            f"Containers of rootless Docker {runtime.version} cannot reach this machine's "
            "loopback, where the model or its proxy listens",
            "Upgrade to Docker 29.5 or later, or set execution.backend to local.",
        )
