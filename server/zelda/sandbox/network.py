"""How an agent in a container reaches a model's endpoint on this machine's loopback."""

import ipaddress
import socket
from dataclasses import dataclass
from urllib.parse import urlsplit

from zelda.sandbox.detection import Runtime
from zelda.sandbox.engine import Engine


@dataclass(frozen=True)
class Network:
    mode: str | None = None
    """For `--network`; None leaves the container the engine's own."""
    host_name: str | None = None
    """What the container calls this machine, in place of the loopback address."""

    def rewrite(self, url: str) -> str:
        parts = urlsplit(url)
        if not (self.host_name and is_loopback(url)):
            return url
        login = "".join(parts.netloc.rpartition("@")[:2])
        port = f":{parts.port}" if parts.port else ""
        return parts._replace(netloc=f"{login}{self.host_name}{port}").geturl()


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


async def network_for(url: str, engine: Engine, runtime: Runtime, *, in_container: bool) -> Network:
    """On Linux a port that listens on loopback can be reached only from the same network."""
    if not is_loopback(url):
        return Network()
    # With the host's socket we are one of the engine's containers, and named after its id.
    if in_container and await engine.is_running(socket.gethostname()):
        return Network(mode=f"container:{socket.gethostname()}")
    if runtime.in_virtual_machine:
        name = "host.docker.internal" if engine.name == "docker" else "host.containers.internal"
        return Network(host_name=name)
    return Network(mode="host")
