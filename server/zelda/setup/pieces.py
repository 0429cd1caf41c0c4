"""A set-up cut into the pieces that can be told apart, hashed and left out one by one."""

import hashlib
import json
import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

from zelda.config.reader import read_document
from zelda.errors import Code
from zelda.setup.files import SetUp, is_within
from zelda.setup.mcp import mcp_servers

Kind = Literal["section", "rule", "skill", "agent", "command", "mcp", "file"]
_KINDS: list[tuple[Kind, re.Pattern[str]]] = [
    ("rule", re.compile(r"(?:^|/)\.claude/rules/(.+)\.md$")),
    ("skill", re.compile(r"(?:^|/)\.claude/skills/([^/]+)/SKILL\.md$")),
    ("agent", re.compile(r"(?:^|/)\.claude/agents/(?:.+/)?([^/]+)\.md$")),
    ("command", re.compile(r"(?:^|/)\.claude/commands/(.+)\.md$")),
    ("section", re.compile(r"(?:^|/)((?:CLAUDE|AGENTS)\.md)$")),
]
FRONT_MATTER = re.compile(r"\A---[ \t]*\r?\n(.*?)^---[ \t]*\r?$", re.DOTALL | re.MULTILINE)


@dataclass(frozen=True)
class Piece:
    id: str
    """Its file relative to the project, with `#heading` or `#server` where it is part of one."""
    kind: Kind
    name: str
    file: str
    content: bytes
    lines: range | None = None
    """A section's lines in its file, counted from 0."""

    @property
    def tokens(self) -> int:
        """Roughly what it adds to every session. Of a skill or a sub-agent, that is its listing."""
        if self.kind in ("section", "rule"):
            return -(-len(self.content) // 4)
        listed = self.kind in ("skill", "agent", "command")
        return (
            len(f"- {self.name}: {front_matter(self.content).get('description', '')}".encode())
            // 4
            * listed
        )

    @property
    def sha256(self) -> str:
        return hashlib.sha256(self.content).hexdigest()


def pieces(setup: SetUp) -> list[Piece]:
    """Every piece. A file that is none of the known kinds, such as a hook, is a `file`."""
    kinds = {
        path: _classify(setup, path) for path in sorted(setup.steering()) if path in setup.files
    }
    skills = [posixpath.dirname(path) for path, (kind, _) in kinds.items() if kind == "skill"]
    found: list[Piece] = []
    for path, (kind, name) in kinds.items():
        id, content = setup.scope.relative(path), setup.files[path]
        if kind == "section":
            found += _sections(id, path, content)
        elif kind == "skill":
            found.append(Piece(id, kind, name, path, _whole_skill(setup, path)))
        elif kind != "mcp" and not any(is_within(path, skill) for skill in skills):
            found.append(Piece(id, kind, name, path, content))
    for server in mcp_servers(setup):
        id = f"{setup.scope.relative(server.file)}#{server.name}"
        config = json.dumps(server.config, sort_keys=True).encode()
        found.append(Piece(id, "mcp", server.name, server.file, config))
    return found


def front_matter(content: bytes) -> dict[str, Any]:
    """Empty where there is none."""
    found = FRONT_MATTER.match(content.decode("utf-8-sig", errors="replace"))
    value = read_document(found[1], Code.SETUP_FILE_INVALID).root.value if found else None
    return value if isinstance(value, dict) else {}


def _classify(setup: SetUp, path: str) -> tuple[Kind, str]:
    for alias in setup.aliases(path):
        for kind, pattern in _KINDS:
            if found := pattern.search(alias):
                return kind, found[1]
        if posixpath.basename(alias) == ".mcp.json":
            return "mcp", alias
    return "section" if path in setup.imported else "file", posixpath.basename(path)


def _whole_skill(setup: SetUp, path: str) -> bytes:
    folder = posixpath.dirname(path)
    return setup.files[path] + b"".join(
        f"\0{other.removeprefix(folder)}\0".encode(errors="replace") + setup.files[other]
        for other in sorted(setup.files)
        if other != path and is_within(other, folder)
    )


def _sections(id: str, path: str, content: bytes) -> Iterator[Piece]:
    lines = content.splitlines(keepends=True)
    headings = _dividing_headings(content.decode("utf-8-sig", errors="replace"))
    starts = [(range(0), ""), *headings]
    ends = [heading.start for heading, _ in headings] + [len(lines)]
    seen: Counter[str] = Counter()
    for (heading, title), end in zip(starts, ends, strict=True):
        if not b"".join(lines[heading.stop : end]).removeprefix(b"\xef\xbb\xbf").strip():
            continue  # A title with nothing under it steers nothing.
        seen[title] += 1
        anchor = f"#{title}" * bool(title) + f" ({seen[title]})" * (seen[title] > 1)
        text = b"".join(lines[heading.start : end]).rstrip()
        yield Piece(id + anchor, "section", title or id, path, text, range(heading.start, end))


def _dividing_headings(text: str) -> list[tuple[range, str]]:
    """Headings down to the first level that has several: a lone title does not swallow the rest."""
    from markdown_it import MarkdownIt

    body = FRONT_MATTER.sub(lambda found: "\n" * found[0].count("\n"), text)
    tokens = MarkdownIt("commonmark").disable("inline").parse(body)
    headings = [
        (token.tag, range(*token.map), " ".join(tokens[index + 1].content.split()))
        for index, token in enumerate(tokens)
        if token.type == "heading_open" and token.level == 0 and token.map
    ]
    levels = Counter(tag for tag, _, _ in headings)
    deepest = min((tag for tag, count in levels.items() if count > 1), default="h6")
    return [(lines, title) for tag, lines, title in headings if tag <= deepest]
