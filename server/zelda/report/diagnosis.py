"""What `zelda doctor` found."""

from dataclasses import dataclass
from pathlib import Path

from rich.console import RenderableType
from rich.text import Text

from zelda.config.models import Backend
from zelda.errors import ZeldaError
from zelda.report.terminal import facts, problem, stack
from zelda.sandbox.detection import Runtime


@dataclass(frozen=True)
class Diagnosis:
    runtime: Runtime
    agentbox: Path | None
    devcontainer_cli: Path | None
    orbstack: bool
    inside_container: bool
    git: str | None
    key: str | None
    """Where the key comes from, never the key."""
    backend: Backend
    suites: dict[str, Backend]
    problems: list[ZeldaError]

    def as_json(self) -> dict[str, object]:
        return {
            "runtime": self.runtime.name,
            "runtimeVersion": self.runtime.version,
            "devcontainerCli": str(self.devcontainer_cli) if self.devcontainer_cli else None,
            "agentbox": str(self.agentbox) if self.agentbox else None,
            "orbstack": self.orbstack,
            "insideContainer": self.inside_container,
            "keySource": self.key,
            "backend": self.backend,
            "suites": [{"suite": name, "backend": used} for name, used in self.suites.items()],
            "problems": [error.as_json() for error in self.problems],
        }

    def render(self) -> RenderableType:
        engine = f"{self.runtime.name or 'none'} {self.runtime.version or ''}".strip()
        rows = {
            "Runtime": f"{engine}. {self.runtime.cause}" if self.runtime.cause else engine,
            "OrbStack": "yes" if self.orbstack else "no",
            "agentbox": str(self.agentbox or "not found"),
            "devcontainer CLI": str(self.devcontainer_cli or "not found"),
            "In a container": "yes" if self.inside_container else "no",
            "git": self.git or "not found",
            "API key": self.key or "not set",
            "Backend": self.backend,
        }
        rows |= {f"  {name}": used for name, used in self.suites.items()}
        problems = [problem(error.as_json(), "problem") for error in self.problems]
        return stack(
            facts(rows), *problems, None if problems else Text("No problems found.", "green")
        )
