"""What `zelda preview` found."""

from dataclasses import dataclass

from rich.console import RenderableType

from zelda.report.terminal import Cell, grid, plain, stack


@dataclass(frozen=True)
class PreviewRow:
    piece: str
    kind: str
    bytes: int
    tokens: int
    loaded: bool
    later: str | None


@dataclass(frozen=True)
class Preview:
    suite: str
    rows: list[PreviewRow]
    problems: list[str]

    def as_json(self) -> dict[str, object]:
        return {
            "suite": self.suite,
            "pieces": [vars(row) for row in self.rows],
            "problems": self.problems,
        }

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
        said = (
            f"About {total:,} tokens of the set-up are in every session, without the MCP tools. "
            "Of a skill or a sub-agent, only the description is."
        )
        return stack(
            grid(rows, ["piece", "kind", "bytes", "tokens", "loaded"], right=[2, 3])
            if rows
            else None,
            plain(said if rows else "The project has no set-up.", "dim"),
            *[plain(problem, "red") for problem in self.problems]
            or [plain("No problems found.", "green")],
        )


def _state(row: PreviewRow) -> Cell:
    return (
        plain("yes", "green")
        if row.loaded
        else plain(row.later or "no", "dim" if row.later else "red")
    )
