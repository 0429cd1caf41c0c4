"""In generated projects, the workspaces of any two variants differ only in the set-up.

The generator says which files are set-up, so the test does not depend on Zelda's own opinion.
`ZELDA_TEST_SEEDS=200` tries more projects.
"""

import itertools
import json
import os
import posixpath
import random

import pytest

from tests.experiment.sides import differing, lay_out_from, snapshot
from tests.machine import commit_all, git, write

SEEDS = range(int(os.environ.get("ZELDA_TEST_SEEDS", "6")))
SHARED = ["money.py", "package.json", "README.md", "docs/api.md"]
SETTINGS = ".claude/settings.json"


class GeneratedProject:
    """Has two commits and uncommitted work, in each of which the code and the set-up change."""

    def __init__(self, root, seed):
        self.root, self.random = root, random.Random(seed)
        self.folder = "packages/shop" if seed % 2 else ""
        self.home = root / self.folder
        self.ending = self.random.choice(["\n", "\r\n"])
        self.instructions = self.random.choice(["CLAUDE.md", "AGENTS.md"])
        self.skills = self.random.choice([".claude/skills", ".agents/skills", "tools/skills"])
        self.setup = set()
        self._link()
        self._write("first")
        commit_all(root)
        git(root, "config", "core.autocrlf", self.random.choice(["true", "false", "input"]))
        self._write("second")
        commit_all(root)
        self._write("third")

    def path(self, name):
        return posixpath.join(self.folder, name)

    def _link(self):
        ignored = ["build/"]
        write(self.home, {"build/out.txt": "ignored", ".claude/settings.local.json": "{}"})
        if self.instructions != "CLAUDE.md":
            (self.home / "CLAUDE.md").symlink_to(self.instructions)
        if self.skills != ".claude/skills":
            target = self.random.choice([f"../{self.skills}", self.home / self.skills])
            (self.home / ".claude/skills").symlink_to(target)
            ignored += self.random.choice([[], [".claude/skills"]])
        config = {"setupPaths": ignored[1:]}
        write(self.home, {".gitignore": "\n".join(ignored), "zelda.yaml": json.dumps(config)})
        self.setup |= {self.path("CLAUDE.md"), self.path(".claude/skills")}

    def _write(self, age):
        def some(names):
            return [name for name in names if self.random.random() < 0.6]

        imports = " ".join(f"@{name}" for name in some([*SHARED, "docs/style.md"]))
        settings = {"model": age, "effortLevel": age, "env": {"ANTHROPIC_BASE_URL": age}}
        setup = {
            self.instructions: f"# Style\nBe {age}.\n# Reading\n{imports}\n",
            f"{self.skills}/release/SKILL.md": f"Release {age}.\n",
            SETTINGS: json.dumps({key: settings[key] for key in some(settings)} | {"hooks": {}}),
        }
        setup |= dict.fromkeys(some([".claude/rules/a.md", "docs/style.md"]), f"{age}\n")
        code = dict.fromkeys([*some(SHARED), "app.py"], f"{age}\n")
        code["test_docs.py"] = "open('docs/api.md')\n"
        files = {self.path(name): text for name, text in (setup | code).items()}
        if self.folder:
            files |= {"CLAUDE.md": f"Root {age}.\n", "packages/other/CLAUDE.md": f"{age}\n"}
        self.setup |= {"CLAUDE.md", *map(self.path, setup)}
        write(self.root, {name: text.replace("\n", self.ending) for name, text in files.items()})

    def conditions(self, files):
        settings = json.loads(files.get(self.path(SETTINGS), "{}"))
        return [settings.get(key) for key in ("model", "effortLevel", "env")]


@pytest.mark.slow
@pytest.mark.parametrize("seed", SEEDS)
async def test_any_two_variants_differ_only_in_the_set_up(tmp_path, seed):
    project = GeneratedProject(tmp_path, seed)
    suites = [{}, {"ref": "HEAD~1"}]
    start, variants = await snapshot(project.home), {}
    with start.history(print) as history:
        for asked in ({"against": "none"}, {"against": "HEAD"}, {"ablate": []}):
            laid = await lay_out_from(start, history, suites, **asked)
            assert len({one.blinding for each in laid.origins.values() for one in each}) == 1
            variants |= laid.workspaces

    assert {"none", "ref:HEAD", f"without:{project.instructions}#Style"} <= variants.keys()
    for (name, ours), (other, theirs) in itertools.combinations(variants.items(), 2):
        for one, two in zip(ours, theirs, strict=True):
            assert differing(one, two) <= project.setup, (name, other)
            assert project.conditions(one) == project.conditions(two), (name, other)
    for name, (_, old) in variants.items():
        code = [old.get(project.path(path), "first").strip() for path in [*SHARED, "app.py"]]
        assert set(code) == {"first"}, name
    instructions = project.path(project.instructions)
    for suite in range(len(suites)):
        assert "Be third." in variants["working-tree"][suite][instructions]
        assert "Be second." in variants["ref:HEAD"][suite][instructions]
        assert instructions not in variants["none"][suite]
