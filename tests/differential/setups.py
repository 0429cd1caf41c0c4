"""Generates set-ups from a seed. Each stretch of text holds a marker word of its own."""

import itertools
import json
import posixpath
import random
from dataclasses import dataclass, field

MARKER = r"MK\d+X"
SOURCES = ["src/a.ts", "src/deep/b.py", "lib/c.ts", "top.js"]

MENTIONS = [
    *(f"See @{{}}{sign} for more." for sign in ["", ".", ",", ":", ")", ";", "!", "?", "'", "。"]),
    *["@{}", "@./{}", "@{}#part", "**@{}**", "*@{}*", "_@{}_", "~~@{}~~", "(@{})", '"@{}"'],
    *["`@{}`", "me@{}", "\\@{}", "[@{}](x.md)", "[a](@{})", "> @{}", "### @{}", "a\n@{}\nb"],
    *["- @{}", "- **@{}**", "- see `@{}`", "- run `cat @{} now`", "1. a\n   - @{}.", "- [ ] @{}"],
    *["- a\n\n- run `cat @{} now`", "| a |\n|---|\n| @{} |", "a <b>@{}</b>", "<div>\n@{}\n</div>"],
    *["<!-- @{} -->", "<!--\n@{}\n-->", "a <!-- @{} --> b", "<!-- a --> @{}", "- <!-- @{} -->"],
    *["```\n@{}\n```", "~~~\n@{}\n~~~", "a\n\n    @{}", "1. a\n\n    ```\n    @{}\n    ```"],
]
PROSE = [
    *["{}", "Use {} here.", "- {}\n- b", "> {}", "```\n{}\n```", "Größe 🛒 {}", "Ask @acme/q. {}"],
    *["<!-- {} -->", "<!--\n{}\n\nb\n-->", "a <!-- {} --> b", "<!-- a --> {}", "  <!-- {} -->"],
    *["```\n<!-- {} -->\n```", "- a\n  <!-- {} -->", "a\n<!-- {} -->\nb", "> <!-- {} -->"],
]
PATHS = [
    *["**/*.ts", '"**/*.ts"', "src/**", '["*.py", "lib/*"]', "\n  - src/deep/**", "src", "**"],
    *["./src/**", "**/*.{ts,py}", "*.js, lib/**", "/top.js", "deep/", "\n  - '*.TS'", "[]", "*"],
]
DESCRIPTIONS = [
    *["{}", "Use when: {}", '"{}: quoted"', "[a] {}", "|\n  a\n  {}", ">-\n  {}\n  b", "`a` {}"],
    *["a #b {}", "a --- {}", "a\n  {}", "{}\nstray words", "'{}", "{{a}} {}", "a" * 1600 + " {}"],
]
OTHER_KEYS = [
    *["argument-hint: [a] [b]", "disable-model-invocation: true", "user-invocable: false"],
    *["disable-model-invocation: 'false'", "# A comment", "metadata:\n\tkey: value", "", "", ""],
]
NAMES = ["a.md", "b.md", "c.MD", "d.txt", "e.mdx", "f.json", "g", "my notes.md", "größe.md"]


@dataclass
class Case:
    files: dict = field(default_factory=dict)
    links: dict = field(default_factory=dict)
    folder: str = ""
    """The session starts here."""
    reads: str = ""
    """The agent reads this file, which sets off what loads later."""


def generate(seed):
    return _Generator(seed).case()


class _Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.pick = self.random.choice
        self.numbers = itertools.count()
        self.files = {}

    def case(self):
        folder = "src" if self.chance(0.15) else ""
        for home in ["", "src", "src/deep", "lib"]:
            for name, share in [("CLAUDE.md", 0.6), ("AGENTS.md", 0.4), (".claude/CLAUDE.md", 0.1)]:
                if self.chance(share):
                    self.instructions(posixpath.join(home, name))
        for _ in range(self.random.randint(3, 8)):
            home = self.pick(["", "", "", "src/", "lib/"])
            self.pick([self.rule, self.skill, self.command, self.sub_agent])(f"{home}.claude")
        if self.chance(0.2):
            settings = self.pick(
                [
                    {"claudeMdExcludes": ["**/rules/**"]},
                    {"claudeMdExcludes": ["**/src/CLAUDE.md", "**/a.md"]},
                    {"skillOverrides": {"one": self.pick(["off", "name-only"])}},
                    {"permissions": {"deny": ["Agent(one)"]}},
                ]
            )
            self.files[posixpath.join(folder, ".claude/settings.json")] = json.dumps(settings)
        links = {}
        if "AGENTS.md" in self.files and "CLAUDE.md" not in self.files and self.chance(0.5):
            links["CLAUDE.md"] = "AGENTS.md"
        reads = self.pick([path for path in SOURCES if path.startswith(folder)])
        return Case(self.files | dict.fromkeys(SOURCES, "code\n"), links, folder, reads)

    def chance(self, share):
        return self.random.random() < share

    def marker(self):
        return f"MK{next(self.numbers)}X"

    def save(self, path, text):
        if self.chance(0.1):
            text = text.replace("\n", "\r\n")
        self.files[path] = f"\ufeff{text}" if self.chance(0.05) else text

    def instructions(self, path, head="", depth=0):
        self.files[path] = ""
        blocks = []
        for _ in range(self.random.randint(1, 3)):
            if self.chance(0.5):
                blocks.append(f"{'#' * self.random.randint(1, 3)} {self.pick('ABC')}")
            blocks.append(self.pick(PROSE).format(self.marker()))
        for _ in range(self.random.randint(0, 3) if depth == 0 else int(depth < 6)):
            # Plain imports make the long chains that find the greatest depth.
            is_plain = depth > 0 and self.chance(0.7)
            name = "a.md" if is_plain or self.chance(0.5) else self.pick(NAMES)
            name = f"d{next(self.numbers)}/{name}"
            written = name.replace(" ", self.pick([" ", "\\ "]))
            blocks.append(("@{}" if is_plain else self.pick(MENTIONS)).format(written))
            if self.chance(0.9):
                target = posixpath.join(posixpath.dirname(path), name)
                self.instructions(target, depth=depth + 1)
        if depth == 0 and self.chance(0.2):
            blocks.append(self.pick(["@AGENTS.md", "@CLAUDE.md", "@src/AGENTS.md"]))
        if not head and self.chance(0.1):
            head = f"---\nnote: {self.marker()}\n---\n"
        self.save(path, head + "\n\n".join(blocks) + "\n")

    def rule(self, home):
        name = self.pick(["rules/r.md", "rules/s.md", "rules/in/t.md", "rules/u.mdc", "rule/v.md"])
        head = f"---\npaths: {self.pick(PATHS)}\n---\n" if self.chance(0.6) else ""
        self.instructions(f"{home}/{name}", head)

    def offer(self, path, *keys):
        keys = [*keys, self.pick(OTHER_KEYS)]
        if self.chance(0.9):
            keys.append(f"description: {self.pick(DESCRIPTIONS).format(self.marker())}")
        head = "\n".join(["---", *filter(None, keys), "---"])
        head = self.pick([head] * 10 + ["", f"\n{head}"])
        self.save(path, f"{head}\n# {self.marker()}\n\n{self.marker()}\n")

    def name(self):
        return self.pick(["one", "two", "three", "four", "five", "six"])

    def skill(self, home):
        place = self.pick(["{}/SKILL.md"] * 8 + ["{}.md", "{}/skill.md", "in/{}/SKILL.md"])
        keys = ["", "", f"name: {self.name()}", f"when_to_use: {self.marker()}"]
        keys.append(f"paths: {self.pick(PATHS)}")
        self.offer(f"{home}/skills/{place.format(self.name())}", self.pick(keys))

    def command(self, home):
        self.offer(f"{home}/commands/{self.pick(['', 'in/'])}{self.name()}.md")

    def sub_agent(self, home):
        name = self.name()
        named = f"name: {name}" if self.chance(0.9) else ""
        self.offer(f"{home}/agents/{name}.md", named)
