"""Shows what `zelda doctor` found."""

from dataclasses import dataclass
from pathlib import Path

from rich.console import RenderableType
from rich.text import Text

from zelda.config.models import Backend
from zelda.errors import ZeldaError
from zelda.report.terminal.blocks import facts, problem, stack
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
    """This says where the key comes from. It is never the key itself."""
    backend: Backend
    suites: dict[str, Backend]
    problems: list[ZeldaError]
    agent: str
    agent_version: str
    suite_versions: dict[str, str]
    """This holds the version of the agent that each suite would get."""

    def render(self) -> RenderableType:
        engine = f"{self.runtime.name or 'none'} {self.runtime.version or ''}".strip()
        rows = {
            "Runtime": f"{engine}. {self.runtime.cause}" if self.runtime.cause else engine,
            "OrbStack": "yes" if self.orbstack else "no",
            "agentbox": str(self.agentbox or "not found"),
            "devcontainer CLI": str(self.devcontainer_cli or "not found"),
            "In a container": "yes" if self.inside_container else "no",
            "git": self.git or "not found",
            "Agent": f"{self.agent} {self.agent_version}",
            "API key": self.key or "not set",
            "Backend": self.backend,
        }
        for name, used in self.suites.items():
            own = self.suite_versions[name]
            rows[f"  {name}"] = used if own == self.agent_version else f"{used}, {self.agent} {own}"
        problems = [problem(error.as_json(), "problem") for error in self.problems]
        return stack(
            facts(rows), *problems, None if problems else Text("No problems found.", "green")
        )
