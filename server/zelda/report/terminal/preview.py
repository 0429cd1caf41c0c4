"""Shows what `zelda preview` found."""

from dataclasses import dataclass

from rich.console import RenderableType

from zelda.report.terminal.blocks import Cell, grid, plain, stack

_UNCOUNTED = {"plugin": "the plugins", "mcp": "the MCP tools"}


@dataclass(frozen=True)
class PreviewRow:
    piece: str
    kind: str
    bytes: int
    tokens: int
    loaded: bool
    later: str | None
    never: str | None = None


@dataclass(frozen=True)
class Preview:
    suite: str
    rows: list[PreviewRow]
    errors: list[str]
    warnings: list[str]
    """These do not make the command fail."""

    @property
    def problems(self) -> list[str]:
        return self.errors + self.warnings

    def render(self) -> RenderableType:
        rows: list[list[Cell]] = [
            [
                row.piece,
                row.kind,
                f"{row.bytes:,}",
                f"{row.tokens:,}" if row.tokens else "–",
                _state(row),
            ]
            for row in self.rows
        ]
        total = sum(row.tokens for row in self.rows if row.loaded)
        kinds = {row.kind for row in self.rows}
        said = f"About {total:,} tokens of the set-up are in every session"
        uncounted = " and ".join(words for kind, words in _UNCOUNTED.items() if kind in kinds)
        said += f", without {uncounted}." if uncounted else "."
        if kinds & {"skill", "agent"}:
            said += " Of a skill or a sub-agent, only the description is."
        return stack(
            grid(rows, ["piece", "kind", "bytes", "tokens", "loaded"], right=[2, 3])
            if rows
            else None,
            plain(said if rows else "The project has no set-up.", "dim"),
            *[plain(error, "red") for error in self.errors],
            *[plain(warning, "yellow") for warning in self.warnings],
            None if self.problems else plain("No problems found.", "green"),
        )


def _state(row: PreviewRow) -> Cell:
    if row.loaded:
        return plain("yes", "green")
    if row.never:
        return plain(f"never: {row.never}", "yellow")
    return plain(row.later, "dim") if row.later else plain("no", "red")
